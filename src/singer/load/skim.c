/* Turning a record into a row of CSV while skimming it.
 *
 * Room for the longest row that the text could give is reserved first, so the copies need no checks and may move
 * whole vectors. Null is an empty cell, the empty string is "", and a nested value is its JSON without spaces. */
#include "base/utf8.h"
#include "singer/load/load.h"

#define PIECE_BYTES 32
/* An integer this short shows nothing but its kind. */
#define SHORT_DIGITS 15

/* Where a copy has got to. `at` is NULL once the text is in doubt. */
typedef struct cursor {
    const char *at;
    char *out;
} cursor;

#define IN_DOUBT ((cursor){NULL, NULL})

/* Stops at `stop`, a quote, a backslash or a control character. */
GS_ALWAYS_INLINE cursor copy_plain(cursor c, char stop)
{
    for (;; c.at += GS_JSON_STEP, c.out += GS_JSON_STEP) {
        size_t size = gs_json_plain_size(c.at, stop);
        memcpy(c.out, c.at, GS_JSON_STEP);
        if (size < GS_JSON_STEP)
            return (cursor){c.at + size, c.out + size};
    }
}

GS_ALWAYS_INLINE cursor copy_up_to(cursor c, const char *end)
{
    size_t size = (size_t)(end - c.at);
    memcpy(c.out, c.at, PIECE_BYTES);
    if (GS_UNLIKELY(size > PIECE_BYTES))
        memcpy(c.out, c.at, size);
    return (cursor){end, c.out + size};
}

GS_ALWAYS_INLINE cursor copy_quote(cursor c)
{
    memcpy(c.out, "\"\"", 2);
    return (cursor){c.at + 1, c.out + 2};
}

static cursor copy_nested_escapes(cursor c)
{
    const char *end = gs_skim_rest_of_string(c.at);
    if (!end)
        return IN_DOUBT;
    while (c.at < end) {
        *c.out++ = *c.at;
        *c.out = '"';
        c.out += *c.at++ == '"';
    }
    return c;
}

GS_ALWAYS_INLINE cursor copy_nested_string(cursor c)
{
    c = copy_plain(copy_quote(c), '"');
    return GS_LIKELY(*c.at == '"') ? copy_quote(c) : copy_nested_escapes(c);
}

static cursor copy_container(cursor c, int depth);

GS_ALWAYS_INLINE cursor copy_nested_value(cursor c, int depth)
{
    if (*c.at == '"')
        return copy_nested_string(c);
    if (*c.at == '{' || *c.at == '[')
        return copy_container(c, depth + 1);
    const char *end = gs_skim_bare(&(gs_json_kind){0}, c.at);
    return end ? copy_up_to(c, end) : IN_DOUBT;
}

static cursor copy_container(cursor c, int depth)
{
    if (depth > GS_MAX_DEPTH)
        return IN_DOUBT;
    char closer = *c.at == '{' ? '}' : ']';
    *c.out++ = *c.at;
    for (bool more = gs_skim_first(&c.at, closer); more; c.out += more = gs_skim_next(&c.at)) {
        if (closer == '}') {
            if (*c.at != '"' || !(c = copy_nested_string(c)).at || !(c.at = gs_skim_mark(c.at, ':')))
                return IN_DOUBT;
            *c.out++ = ':';
        }
        if (!(c = copy_nested_value(c, depth)).at)
            return IN_DOUBT;
        *c.out = ',';
    }
    *c.out = closer;
    return *c.at == closer ? (cursor){c.at + 1, c.out + 1} : IN_DOUBT;
}

GS_ALWAYS_INLINE char *write_byte(char *out, char byte)
{
    out[0] = byte;
    out[1] = '"';
    return out + 1 + (byte == '"');
}

static cursor write_long_escape(cursor c)
{
    uint32_t character;
    if (!(c.at = gs_skim_long_escape(&character, c.at)))
        return IN_DOUBT;
    return (cursor){c.at, character < 0x80 ? write_byte(c.out, (char)character) : gs_utf8_encode(c.out, character)};
}

static cursor write_quoted_string(cursor c)
{
    *c.out++ = *c.at++;
    while (*(c = copy_plain(c, '"')).at == '\\') {
        char byte = gs_short_escapes[(unsigned char)c.at[1]];
        if (GS_LIKELY(byte))
            c = (cursor){c.at + 2, write_byte(c.out, byte)};
        else if (!(c = write_long_escape(c)).at)
            return IN_DOUBT;
    }
    *c.out = '"';
    return *c.at == '"' ? (cursor){c.at + 1, c.out + 1} : IN_DOUBT;
}

GS_ALWAYS_INLINE cursor write_string(cursor start, unsigned known)
{
    cursor c = copy_plain((cursor){start.at + 1, start.out}, ',');
    gs_text value = gs_text_between(start.at + 1, c.at);
    if (GS_LIKELY(*c.at == '"' && value.size > 0))
        c.at++;
    else if ((c = write_quoted_string(start)).at)
        value = gs_text_between(start.out + 1, c.out - 1);
    else
        return IN_DOUBT;
    return known & GS_FACT_BITS(GS_FACT_NOT_DATETIME) || !(gs_string_bits(value, known) & ~known) ? c : IN_DOUBT;
}

GS_ALWAYS_INLINE cursor write_bare(cursor c, unsigned known)
{
    const unsigned settled = GS_FACT_BITS(GS_FACT_FRACTION | GS_FACT_PAST_DOUBLE);
    gs_json_kind kind;
    const char *end = gs_skim_bare(&kind, c.at);
    if (!end || !(known & GS_HAS(kind)))
        return IN_DOUBT;
    gs_text text = gs_text_between(c.at, end);
    if ((kind == GS_JSON_NUMBER || text.size > SHORT_DIGITS) && (known & settled) != settled &&
        gs_number_bits(text, kind, known) & ~known)
        return IN_DOUBT;
    return copy_up_to(c, end);
}

GS_ALWAYS_INLINE cursor write_cell(cursor c, unsigned known)
{
    if (*c.at == '"' && GS_LIKELY(!(known & GS_TEXT_AS_JSON)))
        return write_string(c, known);
    if (gs_skim_is_null(c.at))
        return (cursor){c.at + strlen("null"), c.out};
    if (*c.at != '{' && *c.at != '[' && *c.at != '"')
        return write_bare(c, known);
    if (*c.at != '"' && !(known & GS_HAS(*c.at == '{' ? GS_JSON_OBJECT : GS_JSON_ARRAY)))
        return IN_DOUBT;
    *c.out++ = '"';
    if ((c = *c.at == '"' ? copy_nested_string(c) : copy_container(c, GS_RECORD_DEPTH + 1)).at)
        *c.out++ = '"';
    return c;
}

GS_ALWAYS_INLINE char *write_commas(char *out, size_t count)
{
    memset(out, ',', PIECE_BYTES);
    if (GS_UNLIKELY(count > PIECE_BYTES))
        memset(out, ',', count);
    return out + count;
}

/* Puts the cells of a row of `size` bytes, just past the output's end, in the order of their columns. */
static bool sort_cells(gs_skimmer *skimmer, size_t size, const gs_field_mark *marks, size_t width)
{
    char *row = gs_buffer_reserve(&skimmer->output, 2 * (size + PIECE_BYTES) + width);
    if (!row)
        return false;
    char *sorted = row + size + PIECE_BYTES, *out = sorted;
    for (const gs_field_mark *mark = marks; mark < marks + width; mark++) {
        if (mark->serial == skimmer->serial)
            out = copy_up_to((cursor){row + mark->start, out}, row + mark->start + mark->size).out;
        *out++ = ',';
    }
    memmove(row, sorted, size);
    return true;
}

const char *gs_load_skim(const gs_tap_stream *stream, const char *at, const char *limit, gs_skimmer *skimmer)
{
    const gs_loaded_stream *loaded = (const gs_loaded_stream *)stream;
    const gs_key_index key_index = loaded->key_index;
    const gs_loaded_column *columns = key_index.count ? gs_loaded_column_at(loaded, 0) : NULL;
    gs_buffer *output = &skimmer->output;
    gs_field_mark *marks = gs_skimmer_marks(skimmer, key_index.count);
    char *row = gs_buffer_reserve(output, 2 * (size_t)(limit - at) + key_index.count);
    if (!marks || !row || !key_index.names)
        return NULL;

    uint64_t serial = ++skimmer->serial;
    size_t commas = 0, index = GS_NO_INDEX;
    bool is_sorted = true;
    cursor c = {at, row};
    for (bool more = gs_skim_first(&c.at, '}'); more; more = gs_skim_next(&c.at)) {
        if (!(c.at = gs_key_index_skim_key(&index, &key_index, c.at, skimmer)))
            return NULL;
        if (GS_UNLIKELY(index == GS_NO_INDEX || marks[index].serial == serial))
            return NULL;
        if (index < commas) {
            is_sorted = false;
        } else {
            c.out = write_commas(c.out, index - commas);
            commas = index;
        }
        char *cell = c.out;
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a key was found, so there are columns. */
        if (!(c = write_cell(c, columns[index].known)).at || GS_UNLIKELY((size_t)(c.out - cell) > GS_MAX_CELL_BYTES))
            return NULL;
        marks[index] = (gs_field_mark){serial, (size_t)(cell - row), (size_t)(c.out - cell)};
    }
    if (key_index.count > 0)
        c.out = write_commas(c.out, key_index.count - 1 - commas);
    size_t size = (size_t)(c.out - row);
    if (*c.at != '}' || (!is_sorted && !sort_cells(skimmer, size, marks, key_index.count)))
        return NULL;
    output->size += size;
    output->data[output->size++] = '\n';
    return c.at + 1;
}
