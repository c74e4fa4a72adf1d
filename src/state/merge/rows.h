/* The rows that a planned merge leaves. */
#ifndef GS_STATE_MERGE_ROWS_H
#define GS_STATE_MERGE_ROWS_H

#include "state/merge/plan.h"

/* A stream of the stored rows that stay, in `type`, and then of the added ones if `and_added`, for which that must be
 * the plan's. `source` is a pass over the stored rows from `first_row` on, or zeroed for none, and is taken also on
 * failure. The plan and the type must outlive the stream. */
gs_status gs_merged_rows(struct ArrowArrayStream *rows, const gs_merge_plan *plan, const gs_type *type,
                         gs_input *source, int64_t first_row, bool and_added, gs_error *error);

/* Fills a zeroed table with all rows of the result. */
gs_status gs_merged_table(gs_table *table, const gs_merge_plan *plan, gs_error *error);

#endif
