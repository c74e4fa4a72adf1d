/* The one parser of nested text: JSON, and Python literals as str() and repr() write them. It evaluates nothing. */
#ifndef GS_TEXT_JSON_H
#define GS_TEXT_JSON_H

#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/names.h"
#include "base/text.h"

typedef enum gs_json_kind {
    GS_JSON_NULL,
    GS_JSON_BOOLEAN,
    GS_JSON_INTEGER, /* A number with no point or exponent, of any length. */
    GS_JSON_NUMBER,
    GS_JSON_STRING,
    GS_JSON_ARRAY,
    GS_JSON_OBJECT,
} gs_json_kind;

enum gs_json_flag {
    GS_JSON_TRUE = 1,      /* A boolean's value. */
    GS_JSON_PLAIN = 2,     /* A string that JSON can hold with no escapes. */
    GS_JSON_SURROGATE = 4, /* A string with half a surrogate pair, held as three bytes (WTF-8). */
    GS_JSON_NAN = 8,       /* A null that was written NaN or nan. */
    GS_JSON_INFINITE = 16, /* A number written Infinity or inf, whose text is "inf" or "-inf". */
    GS_JSON_TUPLE = 32,    /* An array that was a Python tuple. */
    GS_JSON_BARE_KEY = 64, /* A key that was a number, a boolean or None, held as its JSON text. */
};

/* Values lie in one array in document order: a container, then all that it holds. An object holds a key (a string),
 * then that key's value, and so on. No key occurs twice: as in Python, the last value takes the first one's place. */
typedef struct gs_json {
    const char *text; /* A string's decoded bytes, or a number in JSON's grammar. */
    uint32_t size;    /* The bytes of `text`, or how many items or members a container has. */
    uint32_t span;    /* How many values this one takes up, itself included. */
    uint8_t kind;
    uint8_t flags;
} gs_json;

/* Holds the result of one parse and keeps its memory for the next. Zeroed is ready. */
typedef struct gs_json_parser {
    gs_buffer values;
    gs_buffer decoded;
    gs_buffer scratch;
} gs_json_parser;

typedef enum gs_json_dialect {
    GS_JSON_STRICT,    /* RFC 8259. */
    GS_JSON_OR_PYTHON, /* What is JSON means what JSON says; other text is read as a Python literal. */
} gs_json_dialect;

/* Parses one value from valid UTF-8. The result borrows from `text` and from the parser, until its next parse.
 * A failure names the cause, with the line and column in `text`. Nesting past GS_MAX_DEPTH is GS_ERROR_LIMIT. */
gs_status gs_json_parse(const gs_json **root, gs_json_parser *parser, gs_text text, gs_json_dialect dialect,
                        gs_error *error);

void gs_json_parser_free(gs_json_parser *parser);

static inline gs_text gs_json_text(const gs_json *value)
{
    return (gs_text){value->text, value->size};
}

/* The helpers below take NULL for an absent value, so look-ups can be chained. */

static inline bool gs_json_is(const gs_json *value, gs_json_kind kind)
{
    return value && value->kind == kind;
}

static inline bool gs_json_is_string(const gs_json *value, const char *string)
{
    return gs_json_is(value, GS_JSON_STRING) && gs_text_is(gs_json_text(value), string);
}

/* The value under `key`, or NULL if there is none or `object` is no object. */
const gs_json *gs_json_find(const gs_json *object, gs_text key);

static inline const gs_json *gs_json_get(const gs_json *object, const char *key)
{
    return gs_json_find(object, gs_text_of(key));
}

/* False unless the value is an integer from 0 to INT64_MAX. */
bool gs_json_to_count(int64_t *count, const gs_json *value);
/* Adds the strings of a list, and passes over anything else. */
gs_status gs_json_add_names(gs_names *names, const gs_json *list, gs_error *error);

/* Parsed values by name. It borrows the values. Zeroed is empty. */
typedef struct gs_json_index {
    gs_names names;
    gs_buffer values; /* A gs_json pointer for each name. */
} gs_json_index;

/* The first value of a name keeps it. */
gs_status gs_json_index_add(gs_json_index *index, gs_text name, const gs_json *value, gs_error *error);
/* NULL if no value has the name. */
const gs_json *gs_json_index_find(const gs_json_index *index, gs_text name);
void gs_json_index_free(gs_json_index *index);

/* Loops that run no times over anything but an array, or an object. A member's value is `key + 1`. */
#define GS_JSON_EACH_ITEM(item, array)                                                                                 \
    for (const gs_json *item = gs_json_is(array, GS_JSON_ARRAY) ? (array) + 1 : NULL;                                  \
         item && item < (array) + (array)->span; item += item->span)
#define GS_JSON_EACH_MEMBER(key, object)                                                                               \
    for (const gs_json *key = gs_json_is(object, GS_JSON_OBJECT) ? (object) + 1 : NULL;                                \
         key && key < (object) + (object)->span; key += 1 + key[1].span)

#endif
