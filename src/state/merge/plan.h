/* A merge that has been worked out but not carried out: its type, the stored rows that go, and the rows that come. */
#ifndef GS_STATE_MERGE_PLAN_H
#define GS_STATE_MERGE_PLAN_H

#include "state/merge/match.h"

enum { GS_BY_KEY, GS_BY_PARENT };

/* Set the first group of fields, which it borrows. Free it also after a failure. */
typedef struct gs_merge_plan {
    gs_stored *stored; /* Open. */
    const gs_snapshot_options *options;
    const char *label; /* Names the snapshot in errors. */
    bool only_removes; /* The batch just names keys. */
    gs_unmatched unmatched;

    gs_batch_keys indexes[2];
    gs_type type;
    gs_snapshot_metadata metadata; /* Of the result. */
    gs_matches removed;
    gs_table batch;
    uint8_t *keep;  /* A byte for each of its rows. */
    gs_table added; /* Those rows, in the result's type. */
} gs_merge_plan;

gs_status gs_merge_plan_make(gs_merge_plan *plan, const gs_table *batch, gs_error *error);
void gs_merge_plan_free(gs_merge_plan *plan);

static inline int64_t gs_merge_plan_row_count(const gs_merge_plan *plan)
{
    return plan->removed.row_count - plan->removed.count + plan->added.row_count;
}

#endif
