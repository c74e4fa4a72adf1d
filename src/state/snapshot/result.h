/* A loaded snapshot, as its reader is to get it. */
#ifndef GS_STATE_SNAPSHOT_RESULT_H
#define GS_STATE_SNAPSHOT_RESULT_H

#include "state/snapshot/stored.h"

gs_status gs_result_from_stored(gs_snapshot *result, const gs_stored *stored, const gs_snapshot_options *options,
                                gs_error *error);

#endif
