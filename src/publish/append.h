/* Adding lines to a file, all or nothing, one writer at a time.
 *
 * An undo file (publish/undo.h) lies beside it for as long as the addition is unfinished. A failure cuts the file back
 * at once; after a kill, the next writer does so. */
#ifndef GS_PUBLISH_APPEND_H
#define GS_PUBLISH_APPEND_H

#include "publish/lock.h"

/* Zeroed is closed. */
typedef struct gs_append {
    const char *path; /* Names the file in errors. */
    char *file;       /* What is written: the same without links, or the job's file. */
    gs_lock lock;
    int fd;
    /* A pipe or a terminal cannot be cut back, so what is meant for one is collected in `fd` first. */
    int pipe_fd;
    bool is_pipe;
    bool is_held_back; /* The job's commit will sync the lines, where they end up. */
    bool created;
    bool unfinished;
    int64_t old_size;
    int64_t start; /* Of the addition: after a line end, if the file lacked its last one. */
    int64_t end;
    int64_t flushed;
} gs_append;

/* Waits for other writers. `path` is borrowed until the close. The addition will start with `opening`, by which a
 * later writer tells a killed one's tail from bytes that someone else put there. Close it also after a failure. */
gs_status gs_append_open(gs_append *append, const char *path, gs_text opening, const gs_host *host, gs_error *error);

/* The same, outside any job. */
gs_status gs_append_open_directly(gs_append *append, const char *path, gs_text opening, const gs_host *host,
                                  gs_error *error);

gs_status gs_append_write(gs_append *append, gs_text bytes, gs_error *error);

/* Replaces the first `old_size` bytes of the addition, moving the rest. */
gs_status gs_append_replace_head(gs_append *append, size_t old_size, gs_text head, gs_error *error);

gs_status gs_append_commit(gs_append *append, gs_error *error);

/* Takes the addition back unless it was committed. */
void gs_append_close(gs_append *append);

/* For the commit of a job, which has claimed `file`: adds the whole of `lines` and syncs it, but leaves the undo file.
 */
gs_status gs_append_claimed(const char *file, const char *lines, gs_error *error);

#endif
