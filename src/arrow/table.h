/* A table in memory: a type and a list of batches. */
#ifndef GS_ARROW_TABLE_H
#define GS_ARROW_TABLE_H

#include "arrow/cell.h"
#include "arrow/stream.h"
#include "base/buffer.h"

/* How often a loop over rows on the calling thread asks whether the host was interrupted. */
#define GS_ROWS_BETWEEN_CHECKS 65536

/* Zeroed is safe to free. */
typedef struct gs_table {
    gs_type type;
    gs_buffer batches; /* Of gs_shared pointers. None is empty. */
    int64_t row_count;
} gs_table;

/* These fill a zeroed table, which must be freed also after a failure. */

/* Takes up to `most` rows from an input. */
gs_status gs_table_take(gs_table *table, gs_input *input, int64_t most, gs_error *error);
/* Takes a whole stream. */
gs_status gs_table_collect(gs_table *table, struct ArrowArrayStream *rows, gs_error *error);

/* Takes what is left of an input, which then gives those rows again. */
gs_status gs_table_hold(gs_table *table, gs_input *input, gs_error *error);

/* Takes the batch, also on failure. */
gs_status gs_table_add(gs_table *table, struct ArrowArray *batch, gs_error *error);
/* Shares the batches of a table of the same type. */
gs_status gs_table_append(gs_table *table, const gs_table *more, gs_error *error);

static inline size_t gs_table_batch_count(const gs_table *table)
{
    return table->batches.size / sizeof(gs_shared *);
}

static inline gs_shared *gs_table_batch(const gs_table *table, size_t index)
{
    return ((gs_shared **)(void *)table->batches.data)[index];
}

/* A loop in which `row` is a gs_cell. `break` only goes on to the next batch. */
#define GS_TABLE_EACH_ROW(row, table)                                                                                  \
    for (size_t batch_ = 0; batch_ < gs_table_batch_count(table); batch_++)                                            \
        for (gs_cell row = gs_cell_at(&(table)->type, gs_shared_array(gs_table_batch(table, batch_)), 0);              \
             (row).at < (row).array->offset + (row).array->length; (row).at++)

/* Whether the column has any value that is not missing. */
bool gs_table_has_values(const gs_table *table, size_t column);

/* A stream of the same batches, which may outlive the table. It lets go of each batch as it hands it on. */
gs_status gs_table_stream(struct ArrowArrayStream *rows, const gs_table *table, gs_error *error);

/* Opens an input on such a stream. */
gs_status gs_table_open(gs_input *input, const gs_table *table, gs_error *error);

/* Points `rows`, which is for free(), at a cell for each row. */
gs_status gs_table_list_rows(gs_cell **rows, const gs_table *table, gs_error *error);

/* The index of a column that the caller named, or GS_ERROR_ARGUMENT. */
gs_status gs_type_find_column(size_t *index, const gs_type *table, const char *name, gs_error *error);

void gs_table_free(gs_table *table);

#endif
