/* The text of a cell, for every output. A failure names the cause; the caller adds the row and column. */
#ifndef GS_ARROW_CELL_FORMAT_H
#define GS_ARROW_CELL_FORMAT_H

#include "arrow/cell.h"
#include "base/buffer.h"

/* Appends a cell that is not null as plain text: the inside of its JSON string, or else its JSON.
 * A NaN or an infinity is nan, inf or -inf. */
gs_status gs_cell_write_text(gs_buffer *out, gs_cell cell, gs_error *error);

/* Appends any cell as JSON. `trim_nulls` leaves out the null members and items of nested values. */
gs_status gs_cell_write_json(gs_buffer *out, gs_cell cell, bool trim_nulls, gs_error *error);

/* What users call a type: "integer", "date-time", "object". */
const char *gs_type_describe(const gs_type *type);

/* Where a finite float that was formatted up to `end` is to end. */
GS_ALWAYS_INLINE char *gs_float_end(char *end, const gs_type *type)
{
    return type->omits_point_zero && end[-2] == '.' && end[-1] == '0' ? end - 2 : end;
}

/* The error for a value that JSON cannot hold. */
#define gs_fail_infinity(error) gs_fail(error, GS_ERROR_DATA, "an infinity cannot be written as JSON")

#endif
