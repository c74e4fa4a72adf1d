/* A file without a name, for what Polars can write only to a path. On Linux it lies in memory. */
#ifndef GS_JS_UNNAMED_FILE_H
#define GS_JS_UNNAMED_FILE_H

#include <stdio.h>

#include "base/buffer.h"

/* Zeroed is safe to close. */
typedef struct gs_unnamed_file {
    FILE *file;
    int fd;
    char path[32]; /* By which this process can open it. */
} gs_unnamed_file;

#define gs_fail_transfer(error) gs_fail_errno(error, "cannot exchange rows with Polars")

/* Makes the file empty, and opens it first if need be. */
gs_status gs_unnamed_file_reset(gs_unnamed_file *unnamed, gs_error *error);

void gs_unnamed_file_close(gs_unnamed_file *unnamed);

#endif
