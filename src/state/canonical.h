/* One text for each value, whatever type holds it. Stored fingerprints depend on it, so it must never change. */
#ifndef GS_STATE_CANONICAL_H
#define GS_STATE_CANONICAL_H

#include "arrow/cell.h"
#include "base/buffer.h"
#include "text/json/json.h"

/* Appends to `text`, and keeps its memory between values. Zeroed is ready. */
typedef struct gs_formatter {
    gs_buffer text;
    gs_json_parser parser;
    gs_buffer members;
} gs_formatter;

/* JSON with sorted members, in which 1, 1.0 and 1.00 are all 1, and a struct has no null fields. */
gs_status gs_canonical_write_json(gs_formatter *formatter, gs_cell cell, gs_error *error);

/* The same for a cell that is not missing, but a string has no quotes or escapes: 7, 7.0 and "7" are all 7. */
gs_status gs_canonical_write_text(gs_formatter *formatter, gs_cell cell, gs_error *error);

/* Gives each of `count` formatters `label` and the value of one cell, unless that is missing. The cells follow each
 * other in an array without a dictionary. The label lies in a gs_buffer. A value that fails leaves its place in
 * `count`. */
gs_status gs_canonical_write_column(gs_formatter *formatters, size_t *count, gs_text label, gs_cell first,
                                    gs_error *error);

typedef struct gs_canonical_style {
    void (*write_scalar)(gs_buffer *out, const gs_json *value);
    bool omits_null_members;
} gs_canonical_style;

/* A parsed value with sorted members, for a caller that has its own way to write the rest. */
void gs_canonical_write_styled(gs_formatter *formatter, const gs_json *value, gs_canonical_style style);

/* Compact JSON, with members in their order. A bare number has its one form, and loses no digit. */
void gs_canonical_write_parsed(gs_buffer *out, const gs_json *value);

void gs_formatter_free(gs_formatter *formatter);

/* The indexes of a struct's fields, by the bytes of their names. For free(). */
gs_status gs_sort_fields(size_t **order, const gs_type *type, gs_error *error);

#endif
