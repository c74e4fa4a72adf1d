/* Work on a table, a range of its rows at a time, in parallel. */
#ifndef GS_TRANSFORM_RANGES_H
#define GS_TRANSFORM_RANGES_H

#include "arrow/builder.h"
#include "arrow/table.h"

/* How often a loop over rows on the calling thread asks whether the host was interrupted. */
#define GS_ROWS_BETWEEN_CHECKS 65536

/* Points `rows`, which is for free(), at a cell for each row of the table. */
gs_status gs_table_list_rows(gs_cell **rows, const gs_table *table, gs_error *error);

/* The index of a column that the caller named, or GS_ERROR_ARGUMENT. */
gs_status gs_type_find_column(size_t *index, const gs_type *table, const char *name, gs_error *error);

/* A table that is read only as a pass needs it, and kept for the next pass. The caller opens the input. */
typedef struct gs_range_source {
    gs_input input;
    gs_table kept;  /* Without a type. */
    gs_error fault; /* The input's, which each pass meets in the same place. */
} gs_range_source;

void gs_range_source_free(gs_range_source *source);

/* What every task starts with. */
typedef struct gs_range {
    int64_t start, end;
    gs_cell *rows;      /* From `start` on, if the pass has a source. */
    gs_builder builder; /* Of the result's type, if there is a result. */
    struct ArrowArray batch;
} gs_range;

typedef struct gs_range_pass {
    const gs_host *host;
    int64_t count;
    gs_range_source *source; /* May be NULL. The pass ends with its rows, if they are fewer than `count`. */
    void *context;
    size_t task_size; /* Tasks start zeroed and are reused. */
    gs_status (*work)(void *context, void *task, gs_error *error);
    /* One of these two: the table, with its type set, that gets the rows that `work` builds, or what takes each
     * finished task in order. */
    gs_table *result;
    gs_status (*consume)(void *context, void *task, gs_error *error);
    void (*free_task)(void *task); /* May be NULL. */
} gs_range_pass;

/* Covers 0 to `count`. */
gs_status gs_range_pass_run(const gs_range_pass *pass, gs_error *error);

#endif
