#include "write/column_encoder.h"

#include "arrow/cell_format.h"
#include "base/simd/simd.h"
#include "text/number/number.h"

#define LONGEST_TEXT (GS_PIECE_SIZE - (sizeof "\"\"," - 1))

#define BYTES_AHEAD 1024

/* Each function spells a value at `out` and returns its end, or returns NULL to leave it unstaged. */

/* Takes whole vectors, so GS_PIECE_SIZE bytes from the start of the text must be readable. */
GS_ALWAYS_INLINE char *spell_text(char *out, gs_text text)
{
    typedef uint8_t half __attribute__((vector_size(GS_PIECE_SIZE / 2)));
    static const uint64_t ones_then_zeros[2 * GS_PIECE_SIZE / 8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    half bytes[2], kept[2];
    memcpy(bytes, text.data, sizeof bytes);
    memcpy(kept, (const char *)ones_then_zeros + GS_PIECE_SIZE - text.size, sizeof kept);
    half escapes = ((half)GS_NEEDS_ESCAPE(bytes[0]) & kept[0]) | ((half)GS_NEEDS_ESCAPE(bytes[1]) & kept[1]);
    uint64_t words[2];
    memcpy(words, &escapes, sizeof words);
    if (GS_UNLIKELY(words[0] | words[1]))
        return NULL;
    out[0] = '"';
    memcpy(out + 1, bytes, sizeof bytes);
    out[1 + text.size] = '"';
    return out + text.size + 2;
}

GS_ALWAYS_INLINE char *spell_string(char *out, gs_cell cell)
{
    gs_span span = gs_cell_span(cell);
    cell.at = cell.array->offset + cell.array->length - 1;
    if (GS_UNLIKELY((size_t)(span.end - span.start) > LONGEST_TEXT ||
                    span.start + GS_PIECE_SIZE > gs_cell_span(cell).end))
        return NULL;
    return spell_text(out,
                      (gs_text){(const char *)cell.array->buffers[2] + span.start, (size_t)(span.end - span.start)});
}

/* Lengths are too irregular for a branch on where the text lies, so masks choose. */
GS_ALWAYS_INLINE char *spell_view(char *out, gs_cell cell)
{
    static const int64_t no_sizes[1];
    const struct ArrowArray *array = cell.array;
    const gs_view *views = array->buffers[1], *view = views + cell.at;
    const int64_t *sizes = array->n_buffers > 3 ? array->buffers[array->n_buffers - 1] : no_sizes;
    uintptr_t outside = -(uintptr_t)(view->size > GS_VIEW_INLINE_BYTES);
    uintptr_t buffer = view->buffer & outside, base = (uintptr_t)array->buffers[2 + buffer];
    uintptr_t start = ((base + view->offset) & outside) | ((uintptr_t)view->prefix & ~outside);
    uintptr_t end =
        ((base + (uintptr_t)sizes[buffer]) & outside) | ((uintptr_t)(views + array->offset + array->length) & ~outside);
    if (GS_UNLIKELY(view->size > LONGEST_TEXT || start + GS_PIECE_SIZE > end))
        return NULL;
    const char *text = (const char *)start; // NOLINT(performance-no-int-to-ptr)
    __builtin_prefetch(text + BYTES_AHEAD);
    return spell_text(out, (gs_text){text, view->size});
}

GS_ALWAYS_INLINE char *spell(char *out, gs_cell cell, gs_encoding way)
{
    const void *values = cell.array->buffers[1];
    switch (way) {
    case GS_ENCODING_VIEW:
        return spell_view(out, cell);
    case GS_ENCODING_STRING:
        return spell_string(out, cell);
    case GS_ENCODING_INT64:
        return gs_int64_format(out, ((const int64_t *)values)[cell.at]);
    case GS_ENCODING_DOUBLE: {
        double value = ((const double *)values)[cell.at];
        return GS_LIKELY(isfinite(value)) ? gs_double_format(out, value) : NULL;
    }
    case GS_ENCODING_BOOLEAN: {
        size_t value = gs_bit(values, cell.at);
        return (char *)memcpy(out, &"false\0\0\0true\0\0\0"[8 * value], 8) + 5 - value;
    }
    default: {
        gs_instant value = gs_cell_instant(cell);
        if (GS_UNLIKELY(!gs_instant_is_writable(value)))
            return NULL;
        *out = '"';
        out = gs_instant_format(out + 1, value);
        *out = '"';
        return out + 1;
    }
    }
}

GS_ALWAYS_INLINE char *stage(char *out, gs_cell first, uint64_t rows, gs_encoding way)
{
    /* Copies, which the stores cannot alias. */
    const gs_type type = *first.type;
    const struct ArrowArray array = *first.array;
    for (; rows; rows &= rows - 1) {
        char *end = spell(out + 1, (gs_cell){&type, &array, first.at + __builtin_ctzll(rows)}, way);
        if (GS_LIKELY(end)) {
            *end = ',';
            *out = (char)(end - out);
            out = end + 1;
        } else {
            *out++ = 0;
        }
    }
    return out;
}

char *gs_column_encoder_run(char *out, gs_column_encoder *lane, int64_t first_row, uint64_t rows)
{
    static const char unstaged[GS_BLOCK_ROWS];
    gs_cell first = {lane->first.type, lane->first.array, lane->first.at + first_row};
    lane->piece = out;
    switch (lane->way) {
    case GS_ENCODING_VIEW:
        return stage(out, first, rows, GS_ENCODING_VIEW);
    case GS_ENCODING_STRING:
        return stage(out, first, rows, GS_ENCODING_STRING);
    case GS_ENCODING_INT64:
        return stage(out, first, rows, GS_ENCODING_INT64);
    case GS_ENCODING_DOUBLE:
        return stage(out, first, rows, GS_ENCODING_DOUBLE);
    case GS_ENCODING_BOOLEAN:
        return stage(out, first, rows, GS_ENCODING_BOOLEAN);
    case GS_ENCODING_TIMESTAMP:
        return stage(out, first, rows, GS_ENCODING_TIMESTAMP);
    default:
        lane->piece = unstaged;
        return out;
    }
}
