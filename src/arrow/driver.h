/* Working on a table in parallel: its rows are cut into tasks, which run on the pipeline. */
#ifndef GS_ARROW_DRIVER_H
#define GS_ARROW_DRIVER_H

#include "arrow/builder.h"
#include "arrow/table.h"

/* Some rows of one batch, and what was made of them. */
typedef struct gs_task {
    const gs_type *type; /* The input's. */
    gs_shared *batch;
    int64_t start, count;
    int64_t first_row; /* In the whole table. */
    void *state;       /* The work's own: zeroed at first, and kept for this slot's next task. */

    gs_buffer text;           /* Empty at first. */
    gs_builder builder;       /* Of the type of `into`, if the driver `builds`. */
    struct ArrowArray result; /* Rows for `into`, if it does not. Released at first. */
} gs_task;

typedef gs_status (*gs_task_step)(void *context, gs_task *task, gs_error *error);

typedef struct gs_driver {
    const gs_host *host;
    gs_input *input;   /* Is read on the calling thread. If NULL, tasks only count rows. */
    int64_t row_limit; /* With an input, 0 is no limit. */
    int64_t task_rows; /* The most in a task. With 0, as many as give a text that stays in the cache. */
    void *context;
    gs_task_step work;    /* On any thread, beside others. */
    gs_task_step consume; /* On any thread, in the order of the rows. May be NULL, as may the next two. */
    gs_table *into;       /* Has its type set, and gets the tasks' rows in order. */
    void (*free_state)(void *state);
    size_t state_size;
    bool builds;

    bool has_ended;
    /* The driver's own. */
    gs_task *tasks;
    size_t slot_count;
    unsigned threads;
    int64_t next_row, next_task_rows, tasks_left;
} gs_driver;

/* Runs all tasks. */
gs_status gs_drive(gs_driver driver, gs_error *error);

/* Goes on for one task a thread, so that memory stays flat, or to the end. Close the driver afterwards. */
gs_status gs_driver_advance(gs_driver *driver, bool to_end, gs_error *error);
void gs_driver_close(gs_driver *driver);

/* `row` counts from the task's start, here and below. */
static inline gs_cell gs_task_row(const gs_task *task, int64_t row)
{
    return gs_cell_at(task->type, gs_shared_array(task->batch), task->start + row);
}

static inline gs_cell gs_task_cell(const gs_task *task, size_t column, int64_t row)
{
    return gs_cell_field(gs_task_row(task, row), column);
}

/* Puts the row and the column before a failure. */
gs_status gs_task_locate(gs_error *error, gs_status status, const gs_task *task, size_t column, int64_t row);

#endif
