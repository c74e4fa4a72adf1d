/* Sending a finished output to a descriptor, or to a target that is started for it. */
#ifndef GS_COMMANDS_TARGET_H
#define GS_COMMANDS_TARGET_H

#include "base/error.h"

/* In both, `path` is NULL for no bytes. Unlike gs_file_copy, they can be interrupted while a pipe is full. */

gs_status gs_send_to_descriptor(int descriptor, const char *path, const gs_host *host, gs_error *error);

/* Runs `words`, up to a NULL, with the file on its standard input, and waits for it. Any end but the status 0 is
 * GS_ERROR_HOST. After a failure of ours the target gets SIGTERM, so that it does not take its input for complete. */
gs_status gs_send_to_target(const char *const *words, const char *path, const gs_host *host, gs_error *error);

#endif
