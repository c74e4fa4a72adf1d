/* Passing over strict JSON in place, without building anything: the short cut that nearly every RECORD takes.
 *
 * The text is valid UTF-8, ends with a line feed and is followed by GS_SLACK readable bytes. No token holds a line
 * feed, so no loop checks for the end. Each function takes the place where its token starts and returns the place
 * after it, or NULL for anything in doubt. The line then goes to the full parser, which can say what is wrong. */
#ifndef GS_SINGER_SKIM_H
#define GS_SINGER_SKIM_H

#include "text/json/reader.h"
#include "text/number/digits.h"

/* How deep a record lies, counting itself and its message. */
#define GS_RECORD_DEPTH 2

/* One thread's working memory. Zeroed is ready. */
typedef struct gs_skimmer {
    gs_buffer output;
    gs_json_parser parser; /* For strings with escapes. */
    /* A field was met in the current object if its mark has that object's serial number. */
    gs_buffer marks;
    uint64_t serial;
} gs_skimmer;

typedef struct gs_field_mark {
    uint64_t serial;
    size_t start, size; /* Of what was written for it, within its row. */
} gs_field_mark;

void gs_skimmer_free(gs_skimmer *skimmer);

/* NULL if memory ran out. */
static inline gs_field_mark *gs_skimmer_marks(gs_skimmer *skimmer, size_t count)
{
    size_t size = (count + 1) * sizeof(gs_field_mark);
    if (GS_UNLIKELY(skimmer->marks.size < size) && !gs_buffer_append_zeros(&skimmer->marks, size - skimmer->marks.size))
        return NULL;
    return (gs_field_mark *)(void *)skimmer->marks.data;
}

GS_ALWAYS_INLINE const char *gs_skim_space(const char *at)
{
    while (GS_UNLIKELY((unsigned char)*at <= ' ') && (*at == ' ' || *at == '\t' || *at == '\r'))
        at++;
    return at;
}

/* Stops at the first quote, backslash or control character. */
GS_ALWAYS_INLINE const char *gs_skim_plain(const char *at)
{
    size_t size;
    while ((size = gs_json_plain_size(at, '"')) == GS_JSON_STEP)
        at += GS_JSON_STEP;
    return at + size;
}

/* From anywhere between the characters of a string. */
const char *gs_skim_rest_of_string(const char *at);

GS_ALWAYS_INLINE const char *gs_skim_string(const char *at)
{
    at = gs_skim_plain(at + 1);
    return GS_LIKELY(*at == '"') ? at + 1 : gs_skim_rest_of_string(at);
}

/* What a backslash and this byte stand for, or 0. */
extern const char gs_short_escapes[256];

/* Gives the character of a \u escape, or of a surrogate pair of them. Half of a pair is in doubt. */
const char *gs_skim_long_escape(uint32_t *code_point, const char *at);

/* The value of the string from `at` to `end`. Its data is NULL if memory ran out. */
gs_text gs_skim_decode(const char *at, const char *end, gs_skimmer *skimmer);

/* Gives a string's value, which lasts until the next one and is followed by GS_SLACK readable bytes. */
GS_ALWAYS_INLINE const char *gs_skim_text(gs_text *text, const char *at, gs_skimmer *skimmer)
{
    const char *end = gs_skim_plain(at + 1);
    *text = gs_text_between(at + 1, end);
    if (GS_LIKELY(*end == '"'))
        return end + 1;
    if (!(end = gs_skim_rest_of_string(end)))
        return NULL;
    *text = gs_skim_decode(at, end, skimmer);
    return text->data ? end : NULL;
}

/* Passes over `mark` and the space around it. */
GS_ALWAYS_INLINE const char *gs_skim_mark(const char *at, char mark)
{
    if (GS_UNLIKELY(*at != mark) && *(at = gs_skim_space(at)) != mark)
        return NULL;
    return gs_skim_space(at + 1);
}

/* Goes on to the start of the member's value. */
GS_ALWAYS_INLINE const char *gs_skim_key(gs_text *key, const char *at, gs_skimmer *skimmer)
{
    return *at == '"' && (at = gs_skim_text(key, at, skimmer)) ? gs_skim_mark(at, ':') : NULL;
}

/* These two step into a container and from one of its values to the next. They return whether one follows, and
 * otherwise leave `at` where the closing bracket should be. */
GS_ALWAYS_INLINE bool gs_skim_first(const char **at, char closer)
{
    *at = gs_skim_space(*at + 1);
    return **at != closer;
}

GS_ALWAYS_INLINE bool gs_skim_next(const char **at)
{
    if (**at != ',' && *(*at = gs_skim_space(*at)) != ',')
        return false;
    *at = gs_skim_space(*at + 1);
    return true;
}

/* At least one. */
GS_ALWAYS_INLINE const char *gs_skim_digits(const char *at)
{
    const char *start = at;
    uint64_t faults;
    while (!(faults = gs_digits_faults(gs_digits_load(at))))
        at += sizeof faults;
    at += __builtin_ctzll(faults) / 8;
    return at > start ? at : NULL;
}

GS_ALWAYS_INLINE const char *gs_skim_number(gs_json_kind *kind, const char *at)
{
    const char *digits = at + (*at == '-');
    *kind = GS_JSON_INTEGER;
    if (!(at = gs_skim_digits(digits)) || GS_UNLIKELY((*digits == '0') & (at > digits + 1)))
        return NULL;
    if (*at == '.') {
        *kind = GS_JSON_NUMBER;
        if (!(at = gs_skim_digits(at + 1)))
            return NULL;
    }
    if (GS_UNLIKELY((*at | 0x20) == 'e')) {
        *kind = GS_JSON_NUMBER;
        at = gs_skim_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    }
    return at;
}

GS_ALWAYS_INLINE bool gs_skim_is_null(const char *at)
{
    return memcmp(at, "null", 4) == 0;
}

/* A number, a boolean or null. */
GS_ALWAYS_INLINE const char *gs_skim_bare(gs_json_kind *kind, const char *at)
{
    if (*at <= '9')
        return gs_skim_number(kind, at);
    /* Which of the three it is cannot be predicted, so nothing branches on that. */
    bool is_null = gs_skim_is_null(at), is_true = memcmp(at, "true", 4) == 0;
    bool is_false = (*at == 'f') & (memcmp(at + 1, "alse", 4) == 0);
    *kind = is_null ? GS_JSON_NULL : GS_JSON_BOOLEAN;
    return GS_LIKELY(is_null | is_true | is_false) ? at + 4 + is_false : NULL;
}

/* Any value that lies inside `depth` containers. */
const char *gs_skim_value(const char *at, int depth);

#endif
