/* A row in one form, whatever format it came from, so that equal rows are equal bytes.
 *
 * A row is its digest, its size and its fields in the order of their numbers. A field is its number, its size and its
 * value. */
#ifndef GS_DIFF_ROW_H
#define GS_DIFF_ROW_H

#include "diff/value.h"
#include "singer/key_index.h"
#include "state/canonical.h"
#include "state/digest.h"

/* The fields of a stream, numbered as they were first met on either side, and how to read their values. */
typedef struct gs_row_shape {
    gs_names names;
    gs_key_index index;
    gs_buffer ignored;    /* A bool for each name. */
    bool is_untyped;      /* One side is CSV, so text may stand for any value. */
    bool has_nested_text; /* Objects and arrays may be stored as text on one side alone. */
    bool omits_nulls;
} gs_row_shape;

/* Appends rows to a skimmer's output. Set the first two members, and zero the rest. */
typedef struct gs_row_writer {
    const gs_row_shape *shape;
    gs_skimmer *skimmer;
    gs_formatter formatter, cell;
    gs_field_mark *marks;
    size_t start, next_field;
    bool is_shuffled;
} gs_row_writer;

/* False if memory ran out. Later failures stick in the output. */
bool gs_row_begin(gs_row_writer *writer);
void gs_row_add_json(gs_row_writer *writer, size_t field, const gs_json *value);
/* Adds the cells of a table's row, each as its entry in `fields`. A failure leaves its place in `column`. */
gs_status gs_row_add_cells(size_t *column, gs_row_writer *writer, const size_t *fields, gs_cell row, gs_error *error);
void gs_row_end(gs_row_writer *writer);
void gs_row_writer_free(gs_row_writer *writer);

/* The short cut for an object whose fields are all known, by the rules of singer/skim.h. */
const char *gs_row_skim(const gs_row_shape *shape, const char *at, gs_skimmer *skimmer);

typedef struct gs_diff_row {
    gs_digest digest;
    gs_text fields;
} gs_diff_row;

typedef struct gs_diff_field {
    size_t number; /* GS_NO_INDEX after the last. */
    gs_text value;
} gs_diff_field;

/* These cut the first item off the text. */
gs_diff_row gs_take_row(gs_text *rows);
gs_diff_field gs_take_field(gs_text *fields);

#endif
