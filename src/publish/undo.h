/* The hidden file, .{name}.undo, that says where an unfinished addition to its neighbour starts.
 *
 * It is "{old size}\n{the first bytes of the addition}". It names no inode, since job folders are copied. */
#ifndef GS_PUBLISH_UNDO_H
#define GS_PUBLISH_UNDO_H

#include "base/files/path.h"

#define GS_UNDO_SUFFIX ".undo"

gs_short_path gs_undo_path(const char *file);

/* The addition is `lead` and then starts with `opening`. */
gs_status gs_undo_write(const char *file, int64_t old_size, gs_text lead, gs_text opening, gs_error *error);

/* Cuts off the addition, unless other bytes are in its place, and removes the undo file, if there is one. A file that
 * this leaves empty is removed. The caller has the file's turn. */
gs_status gs_undo_apply(const char *file, const gs_host *host, gs_error *error);

#endif
