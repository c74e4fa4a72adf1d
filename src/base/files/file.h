/* Reading and writing descriptors without short counts. `path` only names the file in errors. */
#ifndef GS_BASE_FILES_FILE_H
#define GS_BASE_FILES_FILE_H

#include "base/buffer.h"
#include "base/error.h"

gs_status gs_file_open_to_read(int *fd, const char *path, gs_error *error);

/* Appends up to `size` bytes to the buffer: fewer only at the end of the file. */
gs_status gs_file_read(gs_buffer *into, int fd, size_t size, const char *path, gs_error *error);

/* Appends a whole file. A missing one is GS_ERROR_NOT_FOUND. */
gs_status gs_file_read_whole(gs_buffer *into, const char *path, gs_error *error);

gs_status gs_file_write(int fd, gs_text bytes, const char *path, gs_error *error);

/* Creates or replaces a small file, not in one step, and syncs any bytes. */
gs_status gs_file_create(const char *path, gs_text bytes, gs_error *error);
/* Opens a file in TMPDIR that has no name, and so ends with its descriptor. `fd` is -1 after a failure. */
gs_status gs_file_open_temporary(int *fd, gs_error *error);

/* Appends the file at `from` to an open one. */
gs_status gs_file_copy(int fd, const char *from, const char *path, gs_error *error);

/* Fails if the system cannot tell. */
gs_status gs_file_exists(bool *exists, const char *path, gs_error *error);

/* A missing file is no failure. */
gs_status gs_file_remove(const char *path, gs_error *error);

/* Has the disk start on the bytes from `flushed` to `end`, if they are at least `least`, and then moves `flushed` on.
 * The disk so works beside the writer, which leaves little for the final sync. */
void gs_file_start_flush(int64_t *flushed, int fd, int64_t end, int64_t least);

/* Waits until the file's bytes are on the disk. */
gs_status gs_file_sync(int fd, const char *path, gs_error *error);

/* The same for a `file` that is not open. */
gs_status gs_file_sync_path(const char *file, const char *path, gs_error *error);

/* Makes the names in the folder of `path` last. Some file systems cannot, which is no failure. */
void gs_file_sync_folder(const char *path);

#endif
