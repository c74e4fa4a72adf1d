/* The hidden folder where workers put their partitions. A lock beside it is held while its export lives. */
#ifndef GS_PARTITION_FOLDER_H
#define GS_PARTITION_FOLDER_H

#include "publish/publish.h"

/* Zeroed is removed. */
typedef struct gs_partition_folder {
    char *path; /* Absolute. */
    gs_lock lock;
} gs_partition_folder;

/* Creates one beside `target`, and removes those that killed exports left there. Remove it also after a failure. */
gs_status gs_partition_folder_create(gs_partition_folder *folder, const char *target, const gs_host *host,
                                     gs_error *error);

void gs_partition_folder_remove(gs_partition_folder *folder);

#endif
