/* A parallel pass over a table, whose rows are first given the columns and types of another. */
#ifndef GS_STATE_WALK_H
#define GS_STATE_WALK_H

#include "arrow/driver.h"
#include "state/canonical.h"
#include "value/convert.h"

/* Some rows in the walk's type, and what a worker keeps between them. */
typedef struct gs_slice {
    const gs_type *type;
    gs_shared *rows; /* NULL once a filter has kept none. */
    int64_t count;   /* Before any filter. */
    int64_t first_row;
    gs_formatter formatter;
    gs_buffer results; /* From `work` to `consume`. Empty at first. */
    gs_buffer kept;
    gs_builder *builders; /* Of each column. */
    gs_builder other;     /* For work that makes rows of another type, which it must set. */
} gs_slice;

typedef gs_status (*gs_slice_step)(void *context, gs_slice *slice, gs_error *error);

typedef struct gs_walk {
    const gs_host *host;
    const gs_type *type;  /* Columns are matched by name, and those that the input lacks are null. */
    const char *source;   /* Names the input in errors, unless NULL. */
    gs_notation notation; /* Of text that is converted. */
    void *context;
    gs_slice_step work;    /* On any thread, beside others. May be NULL, as may the next two. */
    gs_slice_step consume; /* In the order of the rows. */
    gs_table *into;        /* Gets the rows that are left. */

    gs_input input;
    /* The walk's own. */
    size_t *places;
    gs_driver driver;
} gs_walk;

/* Goes on for one slice of the open input a thread, so that memory stays flat, or to its end. */
gs_status gs_walk_run(gs_walk *walk, bool to_end, gs_error *error);

/* Closes the input too. */
void gs_walk_close(gs_walk *walk);

/* Runs the walk to its end if `status`, that of opening its input, is GS_OK, and closes it. */
gs_status gs_walk_finish(gs_walk *walk, gs_status status, gs_error *error);

/* Opens, runs and closes a walk over a table. */
gs_status gs_walk_table(gs_walk walk, const gs_table *table, gs_error *error);

/* Fills a zeroed table with the rows, in `type`, whose byte in `keep` is not 0. NULL keeps all. */
gs_status gs_table_filter(gs_table *kept, const gs_table *table, const gs_type *type, const uint8_t *keep,
                          const gs_host *host, gs_error *error);

static inline gs_cell gs_slice_cell(const gs_slice *slice, size_t column, int64_t row)
{
    return gs_cell_at(&slice->type->children[column], gs_shared_array(slice->rows)->children[column], row);
}

/* Puts the row and the column before a failure. */
gs_status gs_slice_locate(gs_error *error, gs_status status, const gs_slice *slice, size_t column, int64_t row);

/* Notes a row for gs_slice_filter, in ascending order. */
static inline void gs_slice_keep(gs_slice *slice, int64_t row)
{
    gs_buffer_append(&slice->kept, &(int32_t){(int32_t)row}, sizeof(int32_t));
}

gs_status gs_slice_filter(gs_slice *slice, gs_error *error);

/* Puts the rows that `other` has built in the place of the slice's. */
gs_status gs_slice_become_other(gs_slice *slice, gs_error *error);

#endif
