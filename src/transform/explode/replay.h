/* A table that is read only as a pass needs it, so that the host makes its batches beside the work, and that is kept
 * for the next pass. */
#ifndef GS_TRANSFORM_EXPLODE_REPLAY_H
#define GS_TRANSFORM_EXPLODE_REPLAY_H

#include "arrow/driver.h"

/* The caller opens the input. */
typedef struct gs_replay {
    gs_input input;
    gs_table kept;  /* Without a type. */
    gs_error fault; /* The input's, which each pass meets in the same place. */
    size_t next_batch;
    bool is_last_pass; /* What it reads need not be kept. */
    int64_t row_count; /* Read so far. */
} gs_replay;

/* Runs the driver from the first row. */
gs_status gs_replay_drive(gs_replay *replay, gs_driver driver, gs_error *error);
void gs_replay_free(gs_replay *replay);

#endif
