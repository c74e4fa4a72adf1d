#include "write/records/column_encoder.h"

#include "arrow/cell_format.h"
#include "text/number/number.h"

#define LONGEST_TEXT (GS_PIECE_SIZE - (sizeof "\"\"," - 1))

#define BYTES_AHEAD 1024

/* Each function formats a value at `out` and returns its end, or returns NULL to leave it to the row's loop. */

GS_ALWAYS_INLINE char *format_string(char *out, gs_cell cell)
{
    gs_span span = gs_cell_span(cell);
    cell.at = cell.array->offset + cell.array->length - 1;
    if (GS_UNLIKELY((size_t)(span.end - span.start) > LONGEST_TEXT ||
                    span.start + GS_PIECE_SIZE > gs_cell_span(cell).end))
        return NULL;
    return gs_quote_short_string(
        out, (gs_text){(const char *)cell.array->buffers[2] + span.start, (size_t)(span.end - span.start)});
}

/* Lengths are too irregular for a branch on where the text lies, so masks choose. */
GS_ALWAYS_INLINE char *format_view(char *out, gs_cell cell)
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
    return gs_quote_short_string(out, (gs_text){text, view->size});
}

GS_ALWAYS_INLINE char *format_value(char *out, gs_cell cell, gs_encoding encoding)
{
    const void *values = cell.array->buffers[1];
    switch (encoding) {
    case GS_ENCODING_VIEW:
        return format_view(out, cell);
    case GS_ENCODING_STRING:
        return format_string(out, cell);
    case GS_ENCODING_INT64:
        return gs_int64_format(out, ((const int64_t *)values)[cell.at]);
    case GS_ENCODING_DOUBLE: {
        double value = ((const double *)values)[cell.at];
        return GS_LIKELY(isfinite(value)) ? gs_float_end(gs_double_format(out, value), cell.type) : NULL;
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

GS_ALWAYS_INLINE char *format_pieces(char *out, gs_cell first, uint64_t rows, gs_encoding encoding)
{
    /* Copies, which the stores cannot alias. */
    const gs_type type = *first.type;
    const struct ArrowArray array = *first.array;
    for (; rows; rows &= rows - 1) {
        char *end = format_value(out + 1, (gs_cell){&type, &array, first.at + __builtin_ctzll(rows)}, encoding);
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

char *gs_column_encoder_run(char *out, gs_column_encoder *column, int64_t first_row, uint64_t rows)
{
    static const char no_pieces[GS_BLOCK_ROWS];
    gs_cell first = {column->first.type, column->first.array, column->first.at + first_row};
    column->piece = out;
    switch (column->encoding) {
    case GS_ENCODING_VIEW:
        return format_pieces(out, first, rows, GS_ENCODING_VIEW);
    case GS_ENCODING_STRING:
        return format_pieces(out, first, rows, GS_ENCODING_STRING);
    case GS_ENCODING_INT64:
        return format_pieces(out, first, rows, GS_ENCODING_INT64);
    case GS_ENCODING_DOUBLE:
        return format_pieces(out, first, rows, GS_ENCODING_DOUBLE);
    case GS_ENCODING_BOOLEAN:
        return format_pieces(out, first, rows, GS_ENCODING_BOOLEAN);
    case GS_ENCODING_TIMESTAMP:
        return format_pieces(out, first, rows, GS_ENCODING_TIMESTAMP);
    default:
        column->piece = no_pieces;
        return out;
    }
}
