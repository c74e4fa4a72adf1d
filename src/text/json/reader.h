/* What the parts of the JSON parser share.
 *
 * They read a copy of the text that ends in GS_JSON_STEP zeros, so no loop checks for its end. Each gs_json_read_
 * function takes the place where its token starts and returns the place after it, or NULL once it has filled the
 * reader's error. */
#ifndef GS_TEXT_JSON_READER_H
#define GS_TEXT_JSON_READER_H

#include "base/simd/json_string.h"
#include "text/json/json.h"

typedef struct gs_json_reader {
    gs_json_parser *parser;
    gs_error *error;
    const char *start, *end;
    gs_json *values; /* The parser's, which move when they grow. */
    size_t count, capacity;
    char *decoded; /* The next free byte for strings and numbers that differ from their source. */
    bool is_strict;
    bool is_python;    /* Something has been read that is not JSON. */
    bool assumed_json; /* An escape that JSON and Python disagree on was read as JSON. */
} gs_json_reader;

/* Fails with "`cause` at line L, column C". */
const char *gs_json_fail_with(gs_json_reader *reader, const char *at, gs_status status, const char *cause)
    __attribute__((cold));
#define gs_json_fail_at(reader, at, cause) gs_json_fail_with(reader, at, GS_ERROR_DATA, cause)

const char *gs_json_read_string(gs_json *value, gs_json_reader *reader, const char *at);

/* Reads a number in any notation, or a word such as None. */
const char *gs_json_read_scalar(gs_json *value, gs_json_reader *reader, const char *at);

/* Passes over white space, which in Python includes comments and joined lines. Never fails. */
const char *gs_json_skip_any_space(gs_json_reader *reader, const char *at);

/* Leaves one member for each key of `object`, whose span may shrink. False if memory ran out. */
bool gs_json_merge_duplicates(gs_json *object, gs_buffer *scratch);

/* Asks to read something that only Python allows, and notes that the text is then not JSON. */
static inline bool gs_json_allow_python(gs_json_reader *reader)
{
    reader->is_python = !reader->is_strict;
    return reader->is_python;
}

static inline bool gs_json_is_quote(char c)
{
    return c == '"' || c == '\'';
}

static inline bool gs_json_starts_string(const char *at)
{
    char prefix = gs_to_lower(at[0]);
    return gs_json_is_quote(at[0]) || ((prefix == 'u' || prefix == 'r') && gs_json_is_quote(at[1]));
}

/* The value of a digit in any base up to 16, or 16 for another byte. */
static inline unsigned gs_json_digit_value(char c)
{
    char letter = gs_to_lower(c);
    return (unsigned)(gs_is_digit(c) ? c - '0' : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : 16);
}

#endif
