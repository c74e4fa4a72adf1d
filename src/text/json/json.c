/* The structure of the text, with short cuts for the commonest strings and numbers. */
#include "text/json/json.h"

#include "text/json/reader.h"
#include "text/number/number.h"

/* Keeps every size and span within 32 bits. */
#define MAX_TEXT_BYTES ((size_t)1 << 30)
/* Up to this many keys are checked for duplicates as they are read. */
#define FEW_KEYS 32

static const char *read_container(gs_json_reader *reader, const char *at, int depth);

GS_ALWAYS_INLINE const char *skip_space(gs_json_reader *reader, const char *at)
{
    static const bool may_be_space[256] = {[' '] = true,  ['\n'] = true, ['\r'] = true, ['\t'] = true,
                                           ['\f'] = true, ['#'] = true,  ['\\'] = true};
    if (!may_be_space[(unsigned char)at[0]])
        return at;
    if (at[0] == ' ' && !may_be_space[(unsigned char)at[1]])
        return at + 1;
    return gs_json_skip_any_space(reader, at);
}

/* Whether a token surely ends before this byte. */
GS_ALWAYS_INLINE bool ends_token(char c)
{
    static const bool ends[256] = {[','] = true, [':'] = true, [']'] = true, ['}'] = true, ['\0'] = true};
    return ends[(unsigned char)c];
}

static bool grow_values(gs_json_reader *reader)
{
    gs_buffer *values = &reader->parser->values;
    values->size = reader->count * sizeof(gs_json);
    if (!gs_buffer_reserve(values, sizeof(gs_json))) {
        (void)gs_fail_memory(reader->error);
        return false;
    }
    reader->values = (gs_json *)(void *)values->data;
    reader->capacity = values->capacity / sizeof(gs_json);
    return true;
}

GS_ALWAYS_INLINE bool make_room(gs_json_reader *reader)
{
    return GS_LIKELY(reader->count < reader->capacity) || grow_values(reader);
}

GS_ALWAYS_INLINE const char *read_string(gs_json *value, gs_json_reader *reader, const char *at, char quote)
{
    const char *end = at + 1;
    size_t plain;
    while ((plain = gs_json_plain_size(end, quote)) == GS_JSON_STEP)
        end += GS_JSON_STEP;
    end += plain;
    if (GS_UNLIKELY(end[0] != quote || !ends_token(end[1])))
        return gs_json_read_string(value, reader, at);
    *value = (gs_json){at + 1, (uint32_t)(end - at - 1), 1, GS_JSON_STRING, GS_JSON_PLAIN};
    return end + 1;
}

GS_ALWAYS_INLINE const char *skip_digits(const char *at)
{
    while (gs_is_digit(*at))
        at++;
    return at;
}

GS_ALWAYS_INLINE const char *read_number(gs_json *value, gs_json_reader *reader, const char *at)
{
    const char *digits = at + (*at == '-');
    const char *end = *digits == '0' ? digits + 1 : skip_digits(digits);
    bool has_digits = end > digits;
    uint8_t kind = GS_JSON_INTEGER;
    if (end[0] == '.' && gs_is_digit(end[1])) {
        kind = GS_JSON_NUMBER;
        end = skip_digits(end + 2);
    }
    if (GS_UNLIKELY(!has_digits || !ends_token(*end)))
        return gs_json_read_scalar(value, reader, at);
    *value = (gs_json){at, (uint32_t)(end - at), 1, kind, 0};
    return end;
}

/* Reads "set()" as the tuple that it ends with, so that it counts towards the depth. */
static const char *read_empty_set(gs_json_reader *reader, const char *at, int depth)
{
    at = read_container(reader, at + strlen("set"), depth);
    reader->values[reader->count - 1].flags = 0;
    return at;
}

/* Adds a value that lies inside `depth` containers. */
GS_ALWAYS_INLINE const char *read_value(gs_json_reader *reader, const char *at, int depth)
{
    if (!make_room(reader))
        return NULL;
    gs_json *value = &reader->values[reader->count++];
    if (*at == '"')
        return read_string(value, reader, at, '"');
    if (*at == '\'' && gs_json_allow_python(reader))
        return read_string(value, reader, at, '\'');
    if (gs_is_digit(*at) || *at == '-')
        return read_number(value, reader, at);
    if (*at == '{' || *at == '[' || (*at == '(' && gs_json_allow_python(reader)))
        return read_container(reader, at, depth + 1);
    if (GS_UNLIKELY(*at == 's') && memcmp(at, "set()", 5) == 0 && gs_json_allow_python(reader))
        return read_empty_set(reader, at, depth + 1);
    return gs_json_read_scalar(value, reader, at);
}

static void close_container(gs_json_reader *reader, size_t index, uint32_t size, uint8_t kind, uint8_t flags)
{
    reader->values[index] = (gs_json){NULL, size, (uint32_t)(reader->count - index), kind, flags};
}

static const char *fail_expecting_comma(gs_json_reader *reader, const char *at, char closer)
{
    char cause[] = "expected \",\" or \"?\"";
    *strchr(cause, '?') = closer;
    return gs_json_fail_at(reader, at, closer ? cause : "expected the end of the text");
}

/* Moves from the end of an item or a member to the start of the next, or to the closer. */
GS_ALWAYS_INLINE const char *read_separator(gs_json_reader *reader, const char *at, char closer)
{
    if (*at != ',') {
        at = skip_space(reader, at);
        if (*at == closer)
            return at;
        if (*at != ',')
            return fail_expecting_comma(reader, at, closer);
    }
    at = skip_space(reader, at + 1);
    if (GS_UNLIKELY(*at == closer) && !gs_json_allow_python(reader))
        return gs_json_fail_at(reader, at, "expected more after \",\"");
    return at;
}

/* Reads the items of the array at `index` that follow its first `size`, and stops at the closer. */
static const char *read_items(gs_json_reader *reader, const char *at, size_t index, uint32_t size, char closer,
                              int depth)
{
    for (; *at != closer; size++)
        if (!(at = read_value(reader, at, depth)) || !(at = read_separator(reader, at, closer)))
            return NULL;
    close_container(reader, index, size, GS_JSON_ARRAY, 0);
    return at;
}

/* Reads a tuple, or a single value in parentheses. */
static const char *read_parentheses(gs_json_reader *reader, const char *at, char closer, int depth)
{
    size_t index = reader->count - 1;
    uint32_t size = 0;
    if (*at != closer) {
        if (!(at = read_value(reader, at, depth)))
            return NULL;
        at = skip_space(reader, at);
        if (*at == closer) {
            reader->count--;
            memmove(&reader->values[index], &reader->values[index + 1], (reader->count - index) * sizeof(gs_json));
            return at;
        }
        if (!(at = read_separator(reader, at, closer)))
            return NULL;
        size = 1;
    }
    at = read_items(reader, at, index, size, closer, depth);
    reader->values[index].flags = GS_JSON_TUPLE;
    return at;
}

/* Reads on from the end of the first item of what has turned out to be a set. */
static const char *read_set(gs_json_reader *reader, const char *at, size_t index, int depth)
{
    if (!(at = read_separator(reader, at, '}')) || !(at = read_items(reader, at, index, 1, '}', depth)))
        return NULL;
    for (size_t i = index + 1; i < reader->count; i++) {
        const gs_json *item = &reader->values[i];
        if (item->kind == GS_JSON_OBJECT || (item->kind == GS_JSON_ARRAY && !(item->flags & GS_JSON_TUPLE)))
            return gs_json_fail_at(reader, at, "a list, a dict or a set inside the set that ends");
    }
    return at;
}

/* Turns a key that is no string into one, written as json.dumps does. False for a container. */
static bool name_bare_key(gs_json *key)
{
    gs_text name = gs_json_text(key);
    if (key->kind == GS_JSON_ARRAY || key->kind == GS_JSON_OBJECT)
        return false;
    if (key->kind == GS_JSON_NULL)
        name = key->flags & GS_JSON_NAN ? GS_TEXT("NaN") : GS_TEXT("null");
    else if (key->kind == GS_JSON_BOOLEAN)
        name = key->flags & GS_JSON_TRUE ? GS_TEXT("true") : GS_TEXT("false");
    else if (key->flags & GS_JSON_INFINITE)
        name = key->text[0] == '-' ? GS_TEXT("-Infinity") : GS_TEXT("Infinity");
    *key = (gs_json){name.data, (uint32_t)name.size, 1, GS_JSON_STRING, GS_JSON_PLAIN | GS_JSON_BARE_KEY};
    return true;
}

/* Whether `key`, the last of its object so far, repeats an earlier one. `filter` is a one-hash Bloom filter of those,
 * which spares most keys any comparison. */
GS_ALWAYS_INLINE bool repeats_key(uint64_t *filter, const gs_json *object, const gs_json *key)
{
    const unsigned char *text = (const unsigned char *)key->text;
    uint32_t size = key->size;
    uint64_t bit = UINT64_C(1) << (size ? (size * 9 + text[0] + text[size - 1] * 5u) % 64 : 0);
    if (*filter & bit)
        for (const gs_json *earlier = object + 1; earlier < key; earlier += 1 + earlier[1].span)
            if (earlier->size == size && gs_text_equal(gs_json_text(earlier), gs_json_text(key)))
                return true;
    *filter |= bit;
    return false;
}

static const char *read_members(gs_json_reader *reader, const char *at, int depth)
{
    size_t index = reader->count - 1;
    uint32_t size = 0;
    uint64_t filter = 0;
    bool may_have_duplicates = false;
    for (; *at != '}'; size++) {
        const char *key_start = at;
        size_t key_index = reader->count;
        if (GS_UNLIKELY(*at != '"' && reader->is_strict))
            return gs_json_fail_at(reader, at, "expected a key in double quotes");
        if (!(at = read_value(reader, at, depth)))
            return NULL;
        if (GS_UNLIKELY(*at != ':') && *(at = skip_space(reader, at)) != ':') {
            if (size == 0 && (*at == ',' || *at == '}') && gs_json_allow_python(reader))
                return read_set(reader, at, index, depth);
            return gs_json_fail_at(reader, at, "expected \":\"");
        }
        gs_json *key = &reader->values[key_index];
        if (GS_UNLIKELY(key->kind != GS_JSON_STRING) && !(gs_json_allow_python(reader) && name_bare_key(key)))
            return gs_json_fail_at(reader, key_start, "a container cannot be a key");
        if (size >= FEW_KEYS || repeats_key(&filter, &reader->values[index], key))
            may_have_duplicates = true;
        if (!(at = read_value(reader, skip_space(reader, at + 1), depth)) || !(at = read_separator(reader, at, '}')))
            return NULL;
    }
    close_container(reader, index, size, GS_JSON_OBJECT, 0);
    if (GS_UNLIKELY(may_have_duplicates)) {
        if (!gs_json_merge_duplicates(&reader->values[index], &reader->parser->scratch)) {
            (void)gs_fail_memory(reader->error);
            return NULL;
        }
        reader->count = index + reader->values[index].span;
    }
    return at;
}

/* Fills the last value, and adds all that it holds. */
static const char *read_container(gs_json_reader *reader, const char *at, int depth)
{
    _Static_assert(GS_MAX_DEPTH == 256, "the message names the limit");
    if (depth > GS_MAX_DEPTH)
        return gs_json_fail_with(reader, at, GS_ERROR_LIMIT, "nesting deeper than 256 levels");
    const char *inside = skip_space(reader, at + 1);
    const char *closer = *at == '{'   ? read_members(reader, inside, depth)
                         : *at == '[' ? read_items(reader, inside, reader->count - 1, 0, ']', depth)
                                      : read_parentheses(reader, inside, ')', depth);
    return closer ? closer + 1 : NULL;
}

static bool read_document(gs_json_reader *reader)
{
    char *first_decoded = reader->decoded;
    const char *start = skip_space(reader, reader->start);
    reader->count = 0;
    const char *at = read_value(reader, start, 0);
    if (at && *(at = skip_space(reader, at)) == ',' && gs_json_allow_python(reader)) {
        /* The first value was an item of a tuple without parentheses. */
        reader->count = 1;
        reader->decoded = first_decoded;
        at = read_parentheses(reader, start, '\0', 1);
    }
    reader->decoded = first_decoded;
    if (at && at != reader->end)
        at = gs_json_fail_at(reader, at, "expected the end of the text");
    return at != NULL;
}

gs_status gs_json_parse(const gs_json **root, gs_json_parser *parser, gs_text text, gs_json_dialect dialect,
                        gs_error *error)
{
    if (text.size > MAX_TEXT_BYTES)
        return gs_fail(error, GS_ERROR_LIMIT, "nested text is longer than %zu bytes", MAX_TEXT_BYTES);

    /* The copy and its zeros, then room for what is decoded. No token doubles: ".5" becomes "0.5". */
    char *copy = gs_buffer_reserve(&parser->decoded, text.size + GS_JSON_STEP + 2 * text.size);
    if (!copy)
        return gs_fail_memory(error);
    if (text.size > 0)
        memcpy(copy, text.data, text.size);
    memset(copy + text.size, 0, GS_JSON_STEP);

    gs_json_reader reader = {
        .parser = parser,
        .error = error,
        .start = copy,
        .end = copy + text.size,
        .values = (gs_json *)(void *)parser->values.data,
        .capacity = parser->values.capacity / sizeof(gs_json),
        .decoded = copy + text.size + GS_JSON_STEP,
        .is_strict = dialect == GS_JSON_STRICT,
    };
    if (!read_document(&reader))
        return error->status;
    /* Only text that looked like JSON at an ambiguous escape, and then was not, takes a second pass. */
    if (GS_UNLIKELY(reader.is_python && reader.assumed_json) && !read_document(&reader))
        return error->status;
    *root = reader.values;
    return GS_OK;
}

void gs_json_parser_free(gs_json_parser *parser)
{
    gs_buffer_free(&parser->values);
    gs_buffer_free(&parser->decoded);
    gs_buffer_free(&parser->scratch);
}

bool gs_json_to_count(int64_t *count, const gs_json *value)
{
    return gs_json_is(value, GS_JSON_INTEGER) && gs_int64_parse(count, gs_json_text(value)) == GS_NUMBER_OK &&
           *count >= 0;
}

gs_status gs_json_add_names(gs_names *names, const gs_json *list, gs_error *error)
{
    GS_JSON_EACH_ITEM (name, list)
        if (name->kind == GS_JSON_STRING)
            GS_TRY(gs_names_add(NULL, names, gs_json_text(name), error));
    return GS_OK;
}
