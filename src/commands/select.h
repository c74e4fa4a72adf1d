/* Some of a table's rows and columns, without a copy. */
#ifndef GS_COMMANDS_SELECT_H
#define GS_COMMANDS_SELECT_H

#include "arrow/stream.h"
#include "base/names.h"

/* A stream of the input's next `count` rows at most, with those of its columns that `names` has. It borrows the input.
 */
gs_status gs_rows_select(struct ArrowArrayStream *rows, gs_input *input, int64_t count, const gs_names *names,
                         gs_error *error);

/* The same for all that is left of the input, and a list of names. */
gs_status gs_rows_select_named(struct ArrowArrayStream *rows, gs_input *input, const gs_strings *names,
                               gs_error *error);

/* Adds to `count` the rows that pass. Leaves `rows` released on failure. */
gs_status gs_rows_count_into(struct ArrowArrayStream *rows, int64_t *count, gs_error *error);

#endif
