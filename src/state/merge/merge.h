/* The keyed merge. */
#ifndef GS_STATE_MERGE_MERGE_H
#define GS_STATE_MERGE_MERGE_H

#include "state/snapshot/stored.h"

/* Merges in memory. The result and its metadata take the place of the stored ones. */
gs_status gs_merge_into(gs_stored *stored, const gs_table *batch, const char *label, const gs_snapshot_options *options,
                        gs_error *error);

/* Merges into the snapshot's file, under its lock. */
gs_status gs_merge_file(const char *folder, const char *name, const gs_table *batch, gs_unmatched unmatched,
                        const gs_snapshot_options *options, gs_error *error);

/* The same as a user's call, which is logged. `merged`, unless NULL, gets the result. It must be zeroed, and freed also
 * after a failure. */
gs_status gs_merge_file_and_log(gs_snapshot *merged, const char *folder, const char *name, const gs_table *batch,
                                const gs_snapshot_options *options, int64_t started, gs_error *error);

/* Removes the stored rows that agree with any of `rows` in the options' keys. The file keeps its format. */
gs_status gs_merge_remove(const char *folder, const char *name, const gs_table *rows,
                          const gs_snapshot_options *options, gs_error *error);

#endif
