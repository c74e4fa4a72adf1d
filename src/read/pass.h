/* One pass over the parts of a plan, for some of its columns: collecting their stats, or a cast into batches. */
#ifndef GS_READ_PASS_H
#define GS_READ_PASS_H

#include "read/task.h"

/* Zeroed is closed. */
typedef struct gs_pass {
    const gs_scan *plan;
    size_t *columns; /* Indexes into the plan's. */
    size_t column_count;
    unsigned threads;
    bool calls_host; /* For the rows of some part. */
    gs_read_task *tasks;

    /* What the pass is for. */
    gs_status (*work)(void *pass, void *task, gs_error *error);
    gs_status (*consume)(void *pass, void *task, gs_error *error);

    /* How far it has come. */
    size_t next_part;
    const gs_part *part; /* The open one, or NULL. */
    gs_csv_splitter splitter;
    gs_input input;
    int64_t part_rows, rows_left;
    size_t tasks_left;
    bool is_done;
    int64_t bytes_read; /* Of CSV, and of Parquet files that were read to their end. */
} gs_pass;

/* Takes `columns`. Close the pass also after a failure. */
gs_status gs_pass_open(gs_pass *pass, const gs_scan *plan, size_t *columns, size_t column_count, gs_error *error);

/* Runs up to `task_count` further tasks. */
gs_status gs_pass_run(gs_pass *pass, size_t task_count, gs_error *error);

void gs_pass_close(gs_pass *pass);

/* The first thing that `work` does: finds and checks the task's rows, and with `checks_text` their encoding too. */
gs_status gs_task_find_rows(gs_read_task *task, bool checks_text, gs_error *error);

/* Collects the stats of the columns that need them. */
typedef struct gs_inference {
    gs_pass pass;    /* First, since the callbacks get its address. */
    gs_stats *stats; /* Apart from the plan, which workers are reading. */
    size_t count;
} gs_inference;

/* Close the inference also after a failure. */
gs_status gs_inference_open(gs_inference *inference, const gs_scan *plan, gs_error *error);
gs_status gs_inference_run(gs_inference *inference, size_t task_count, gs_error *error);
/* Moves the stats into the plan's columns, and chooses the types. */
gs_status gs_inference_settle(gs_inference *inference, gs_scan *plan, gs_error *error);
void gs_inference_close(gs_inference *inference);

/* All of those, over all rows. */
gs_status gs_plan_infer(gs_scan *plan, gs_error *error);

/* Chooses the types that nearly always turn out right, from the schema or the first rows, for a caller that can start
 * over. A wrong guess is GS_ERROR_DATA when its row is cast, and gs_plan_infer then puts it right. Leaves `guessed`
 * unset and the plan as it was if there is nothing to guess, or a column that cannot be. */
gs_status gs_plan_guess(bool *guessed, gs_scan *plan, gs_error *error);

/* Casts all rows into memory. A trial fails at any bad cell, and records none. */
gs_status gs_plan_read_whole(struct ArrowArrayStream *rows, const gs_scan *plan, bool is_trial, gs_error *error);

#endif
