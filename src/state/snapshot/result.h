/* A loaded snapshot, as its reader is to get it. */
#ifndef GS_STATE_SNAPSHOT_RESULT_H
#define GS_STATE_SNAPSHOT_RESULT_H

#include "state/snapshot/stored.h"

gs_status gs_result_from_stored(gs_snapshot *result, const gs_stored *stored, const gs_snapshot_options *options,
                                gs_error *error);

/* Logs that a call, which began at `started`, looked for a snapshot and found none. */
void gs_log_missing_snapshot(const char *folder, const char *name, const gs_host *host, int64_t started);

#endif
