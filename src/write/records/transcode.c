/* The text is copied before zeros and the output never outgrows it, so no loop checks for the end of either. */
#include "write/records/transcode.h"

#include "base/simd/json_string.h"

/* `at` is NULL once the text is in doubt. */
typedef struct cursor {
    const char *at;
    char *out;
} cursor;

#define IN_DOUBT ((cursor){NULL, NULL})

static cursor copy_container(cursor c, const gs_shape *shape, int depth);

GS_ALWAYS_INLINE const char *skip_spaces(const char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

/* A string without escapes. */
GS_ALWAYS_INLINE cursor copy_string(cursor c)
{
    char quote = *c.at++;
    *c.out++ = '"';
    for (size_t size = GS_JSON_STEP; size == GS_JSON_STEP; c.at += size, c.out += size) {
        size = gs_json_plain_size(c.at, quote);
        memcpy(c.out, c.at, GS_JSON_STEP);
    }
    *c.out = '"';
    return *c.at == quote ? (cursor){c.at + 1, c.out + 1} : IN_DOUBT;
}

GS_ALWAYS_INLINE cursor copy_digits(cursor c)
{
    if (!gs_is_digit(*c.at))
        return IN_DOUBT;
    while (gs_is_digit(*c.at))
        *c.out++ = *c.at++;
    return c;
}

/* A number without an exponent. */
GS_ALWAYS_INLINE cursor copy_number(cursor c, unsigned kinds)
{
    if (*c.at == '-')
        *c.out++ = *c.at++;
    if ((c.at[0] == '0' && gs_is_digit(c.at[1])) || !(kinds & GS_HAS(GS_JSON_INTEGER)) || !(c = copy_digits(c)).at)
        return IN_DOUBT;
    if (*c.at != '.')
        return c;
    *c.out++ = *c.at++;
    return kinds & GS_HAS(GS_JSON_NUMBER) ? copy_digits(c) : IN_DOUBT;
}

/* JSON's words and Python's are of one length. */
GS_ALWAYS_INLINE cursor copy_word(cursor c, unsigned kinds)
{
    bool is_null = memcmp(c.at, "null", 4) == 0 || memcmp(c.at, "None", 4) == 0;
    bool is_true = gs_to_lower(*c.at) == 't' && memcmp(c.at + 1, "rue", 3) == 0;
    bool is_false = gs_to_lower(*c.at) == 'f' && memcmp(c.at + 1, "alse", 4) == 0;
    if (!(is_null | is_true | is_false) || !(kinds & GS_HAS(is_null ? GS_JSON_NULL : GS_JSON_BOOLEAN)))
        return IN_DOUBT;
    memcpy(c.out, is_null ? "null" : is_true ? "true" : "false", sizeof "true");
    return (cursor){c.at + 4 + is_false, c.out + 4 + is_false};
}

/* A NULL shape allows anything. */
GS_ALWAYS_INLINE cursor copy_value(cursor c, const gs_shape *shape, int depth)
{
    if (shape && (shape->has_limits || shape->alternatives.count > 0 || gs_format_is_temporal(shape->format)))
        return IN_DOUBT;
    unsigned kinds = gs_shape_kinds(shape);
    if (*c.at == '"' || *c.at == '\'')
        return kinds & GS_HAS(GS_JSON_STRING) ? copy_string(c) : IN_DOUBT;
    if (*c.at == '{' || *c.at == '[')
        return kinds & GS_HAS(*c.at == '{' ? GS_JSON_OBJECT : GS_JSON_ARRAY) ? copy_container(c, shape, depth + 1)
                                                                             : IN_DOUBT;
    return *c.at <= '9' ? copy_number(c, kinds) : copy_word(c, kinds);
}

static cursor copy_container(cursor c, const gs_shape *shape, int depth)
{
    bool is_object = *c.at == '{';
    char closer = is_object ? '}' : ']';
    /* Only listed names can be told from repeated ones at this speed. */
    if (depth == GS_MAX_DEPTH ||
        (is_object ? !shape || gs_shape_keyword(shape, GS_TEXT("required")) : shape && shape->first_items.count > 0))
        return IN_DOUBT;
    const gs_shape *inner = shape ? shape->items : NULL;
    uint64_t met = 0; /* A bit for each member's index, modulo 64. */
    size_t next = 0;
    *c.out++ = *c.at;
    c.at = skip_spaces(c.at + 1);
    for (bool has_more = *c.at != closer; has_more;) {
        if (is_object) {
            const char *key = c.at + 1;
            if ((*c.at != '"' && *c.at != '\'') || !(c = copy_string(c)).at || *c.at != ':')
                return IN_DOUBT;
            size_t index = gs_names_find_near(&shape->names, gs_text_between(key, c.at - 1), next);
            if (index == GS_NO_INDEX || met >> index % 64 & 1)
                return IN_DOUBT;
            met |= UINT64_C(1) << index % 64;
            next = index + 1;
            inner = gs_shape_property_at(shape, index);
            *c.out++ = ':';
            c.at = skip_spaces(c.at + 1);
        }
        if (!(c = copy_value(c, inner, depth)).at)
            return IN_DOUBT;
        if ((has_more = *c.at == ',')) {
            *c.out++ = ',';
            c.at = skip_spaces(c.at + 1);
        }
    }
    *c.out = closer;
    return *c.at == closer ? (cursor){c.at + 1, c.out + 1} : IN_DOUBT;
}

bool gs_transcode(gs_buffer *out, gs_text text, const gs_shape *shape, gs_buffer *scratch)
{
    if (text.size == 0 || text.size > GS_MAX_CELL_BYTES || (*text.data != '{' && *text.data != '[') ||
        gs_shape_is_open(shape))
        return false;
    scratch->size = 0;
    char *copy = gs_buffer_reserve(scratch, text.size), *room = gs_buffer_reserve(out, text.size);
    if (!copy || !room)
        return false;
    memcpy(copy, text.data, text.size);
    memset(copy + text.size, 0, GS_JSON_STEP);
    cursor end = copy_value((cursor){copy, room}, shape, 0);
    if (end.at == copy + text.size)
        gs_buffer_commit(out, end.out);
    return end.at == copy + text.size;
}
