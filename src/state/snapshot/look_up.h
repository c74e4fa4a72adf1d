/* Finding keys in a snapshot, such as the one in which a target reports its ids. */
#ifndef GS_STATE_SNAPSHOT_LOOK_UP_H
#define GS_STATE_SNAPSHOT_LOOK_UP_H

#include "state/snapshot/stored.h"

/* Zeroed is safe to free. */
typedef struct gs_look_up {
    gs_stored stored; /* Loaded. Its path is NULL if there is no snapshot. */
    int64_t *rows;    /* For each wanted key, the last stored row that has it, or -1. */
    int64_t found_count;
} gs_look_up;

/* `wanted` has one column, of any name, whose values are looked for in the column `key`. Logs nothing but warnings. */
gs_status gs_look_up_rows(gs_look_up *found, const char *folder, const char *name, const char *key,
                          const gs_table *wanted, const gs_snapshot_options *options, gs_error *error);
void gs_look_up_free(gs_look_up *found);

#endif
