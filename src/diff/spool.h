/* Rows that wait to be read again: the latest in memory, and the rest in a temporary file that has no name. */
#ifndef GS_DIFF_SPOOL_H
#define GS_DIFF_SPOOL_H

#include "base/buffer.h"

/* Zeroed is empty. */
typedef struct gs_diff_spool {
    bool has_file;
    int fd;
    int64_t written;
    gs_buffer latest;
    gs_buffer window;                 /* What was last read from the file, */
    int64_t window_start, next_start; /* where that starts, and where the row after the last one asked for does. */
} gs_diff_spool;

gs_status gs_diff_spool_add(int64_t *start, gs_diff_spool *spool, gs_text row, gs_error *error);

/* Lends the row until the next call. */
gs_status gs_diff_spool_get(gs_text *row, gs_diff_spool *spool, int64_t start, size_t size, gs_error *error);

void gs_diff_spool_free(gs_diff_spool *spool);

#endif
