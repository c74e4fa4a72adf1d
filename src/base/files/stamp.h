/* Telling whether a file or a folder is as it was, so that what was read from it can be kept. */
#ifndef GS_BASE_FILES_STAMP_H
#define GS_BASE_FILES_STAMP_H

#include <stdbool.h>
#include <stdint.h>

/* A missing file has one too. */
typedef struct gs_stamp {
    uint64_t device, inode;
    int64_t size, changed;
    bool
        is_settled; /* File times tick coarsely, so a file changed a moment ago could change again and look the same. */
} gs_stamp;

/* Take it before reading the file. */
gs_stamp gs_stamp_of(const char *path);

bool gs_stamp_is_current(gs_stamp earlier, gs_stamp now);

#endif
