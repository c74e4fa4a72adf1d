/* Scripts read and prune a snapshot of fingerprints like any other, so they must meet the pending ones in it. */
#ifndef GS_STATE_CHANGES_EDIT_H
#define GS_STATE_CHANGES_EDIT_H

#include "state/snapshot/stored.h"

bool gs_pending_exists(const char *folder, const char *name);

/* gs_stored_load, with the snapshot's pending rows merged in. */
gs_status gs_pending_load(gs_stored *stored, const char *folder, const char *name, const gs_table *batch,
                          const gs_snapshot_options *options, gs_error *error);

/* Makes `rows` the whole of a snapshot. Those that are pending stay so, and the others are written. */
gs_status gs_pending_replace(const char *folder, const char *name, const gs_table *rows,
                             const gs_snapshot_options *options, gs_error *error);

#endif
