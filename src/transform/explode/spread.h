/* Spreads the values of a nested column over new columns, whose names and types only the values can tell.
 *
 * A walker says which value goes to which column. The columns are chosen from the stats of the first rows, and
 * then built.
 * If a later value does not fit them, they are chosen from all rows and built again, so the result never depends on the
 * sample. Parsing again costs less than keeping what was parsed. */
#ifndef GS_TRANSFORM_EXPLODE_SPREAD_H
#define GS_TRANSFORM_EXPLODE_SPREAD_H

#include "gluestick/transform.h"

#include "transform/explode/node.h"

typedef struct gs_spread_task gs_spread_task;

typedef struct gs_spread {
    const char *column;
    const gs_transform_options *options;
    const gs_pair *picks; /* If set, the new columns are just these. Otherwise they are named {column}.{path}. */
    size_t pick_count;
    bool adds_rows;    /* The walker ends each row itself, and the result starts with the rows' parents. */
    bool expects_keys; /* The options' `expected_keys` apply. */
    /* `path` is empty, and the walker's to use. */
    gs_status (*walk)(gs_spread_task *task, const gs_node *value, gs_buffer *path, const struct gs_spread *spread,
                      gs_error *error);
} gs_spread;

/* Takes `rows`. */
gs_status gs_spread_run(struct ArrowArrayStream *result, struct ArrowArrayStream *rows, const gs_spread *spread,
                        gs_error *error);

/* Gives a column its value in the current row. A second one is an error, unless it `replaces` the first, as all of
 * that row's then must. */
gs_status gs_spread_put(gs_spread_task *task, gs_text path, const gs_node *value, bool replaces, gs_error *error);

/* The same for the column that keeps the source's name. */
void gs_spread_keep(gs_spread_task *task, const gs_node *value);

gs_status gs_spread_end_row(gs_spread_task *task, gs_error *error);

#endif
