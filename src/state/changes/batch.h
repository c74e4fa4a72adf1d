/* The rows that a caller gives to change detection, with their fingerprints. */
#ifndef GS_STATE_CHANGES_BATCH_H
#define GS_STATE_CHANGES_BATCH_H

#include "gluestick/snapshot.h"

#include "state/changes/legacy.h"
#include "state/changes/prints.h"

/* Zeroed is safe to free. */
typedef struct gs_printed_batch {
    const gs_snapshot_options *options; /* Never NULL. */
    gs_key key;
    char *name;     /* Of the fingerprints' snapshot. */
    gs_table rows;  /* Left empty unless they may be needed again. */
    gs_table table; /* The key's columns and `hash`. */
    gs_prints prints;
} gs_printed_batch;

/* Takes the rows. Free the batch also after a failure. */
gs_status gs_printed_batch_open(gs_printed_batch *batch, const char *folder, const char *name,
                                struct ArrowArrayStream *rows, bool keeps_rows, const gs_snapshot_options *options,
                                gs_error *error);

/* hotglue's fingerprint of each row whose byte in `wanted` is not 0. For free(), also after a failure. */
gs_status gs_printed_batch_legacy(gs_legacy_print **prints, const gs_printed_batch *batch, const uint8_t *wanted,
                                  gs_error *error);

void gs_printed_batch_free(gs_printed_batch *batch);

#endif
