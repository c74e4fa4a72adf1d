/* Some rows of one part, on their way through inference or a cast. */
#ifndef GS_READ_TASK_H
#define GS_READ_TASK_H

#include "read/plan.h"

/* How many rows to take through all columns at a time, so that they stay in the cache. */
#define GS_TILE_ROWS 128

/* A cell that did not fit. Its value is a range of the task's `bad_values`. */
typedef struct gs_misfit {
    uint32_t row;
    uint32_t column;
    size_t value_start, value_size;
    const char *problem;
    bool may_be_null;
} gs_misfit;

/* A slot of the pipeline. Zeroed is ready, and its memory is reused. */
typedef struct gs_read_task {
    const gs_part *part;
    int64_t most_rows;
    size_t row_count;
    gs_csv_chunk chunk; /* The rows are here, */
    gs_shared *batch;   /* or in this from `start` on, and begin at `first_row` of the part. */
    int64_t start, first_row;
    gs_type batch_type; /* What the port gave, which may have fewer columns than the file. */
    size_t *places;     /* Of the pass's columns, in the chunk or the batch. */

    size_t tile_start, tile_size; /* The rows at hand. */
    gs_buffer filled;             /* For CSV, which of their cells have bytes. */
    gs_buffer cells, texts, recoded;
    gs_caster caster;
    gs_stats *stats;
    gs_builder builder;
    struct ArrowArray result;

    uint32_t column_at_hand;
    gs_buffer bad_cells, bad_values, rejects;
} gs_read_task;

/* Takes in hand up to GS_TILE_ROWS rows from `first` on. */
gs_status gs_task_start_tile(gs_read_task *task, size_t first, gs_error *error);

/* Gives the tile's cells of the column at `place` as text, until the next call. */
gs_status gs_task_gather(gs_text_cells *cells, gs_read_task *task, size_t place, const gs_column *column,
                         gs_error *error);

/* Turns gathered cells into JSON for a column of mixed values, and out of the JSON that `load` wrote for any other. */
gs_status gs_task_recode(gs_text_cells *cells, gs_text_cell *items, gs_read_task *task, size_t place,
                         const gs_column *column, gs_error *error);

/* The column at `place` of the task's batch. */
static inline gs_cell gs_read_task_cell(const gs_read_task *task, size_t place, size_t row)
{
    gs_cell whole_row = gs_cell_at(&task->batch_type, gs_shared_array(task->batch), task->start + (int64_t)row);
    return gs_cell_field(whole_row, place);
}

/* Checks that a column which passes through is UTF-8, since not every port does. */
gs_status gs_task_check_text(const gs_read_task *task, size_t place, gs_error *error);

/* For gs_caster, with the task as its context. */
void gs_task_add_bad_cell(void *task, gs_text_cell cell, const char *problem, bool may_be_null);

/* Fails with the first bad cell or, with `set_aside`, appends a line of JSON to `rejects` for each. */
gs_status gs_task_report_bad_cells(gs_read_task *task, const gs_scan *plan, bool set_aside, gs_error *error);

/* Appends lines to a rejects file, but for those in `recorded`, which it loads from the file at first use.
 * So reading a stream again adds nothing. */
gs_status gs_rejects_append(const gs_scan *plan, gs_text lines, gs_names *recorded, bool is_first, gs_error *error);

#endif
