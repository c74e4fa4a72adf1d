/* The columns and types that hold both a snapshot's rows and a batch's. */
#ifndef GS_STATE_MERGE_WIDEN_H
#define GS_STATE_MERGE_WIDEN_H

#include "state/snapshot/stored.h"

/* Fills a zeroed type with the stored columns, then the batch's others. Where the two types of a column differ, its
 * values are read to find the narrowest one that changes none. Sets the snapshot's `notation`. */
gs_status gs_widen(gs_type *united, gs_stored *stored, const gs_table *batch, const gs_snapshot_options *options,
                   gs_error *error);

#endif
