/* Writing the file of a planned merge, to an open draft of `target`. */
#ifndef GS_STATE_MERGE_WRITE_H
#define GS_STATE_MERGE_WRITE_H

#include "state/merge/plan.h"

/* Stored text is written back as it was read. */
gs_status gs_write_merged_csv(const gs_draft *draft, const char *target, const gs_merge_plan *plan, gs_error *error);

/* Whether the stored file is Parquet whose row groups the result could take as they are. */
bool gs_can_copy_groups(const gs_merge_plan *plan);

/* Rewrites the row groups that lose rows or are small, and copies the others as bytes where it can. `result` has all
 * rows if they are at hand, or is NULL. */
gs_status gs_write_merged_parquet(const gs_draft *draft, const char *target, const gs_merge_plan *plan,
                                  const gs_table *result, gs_error *error);

#endif
