/* Sending a finished output to a descriptor, or to a target that is started for it. */
#ifndef GS_COMMANDS_TARGET_H
#define GS_COMMANDS_TARGET_H

#include "base/error.h"

/* In both, `file` is open to read, or -1 for no bytes. They can be interrupted while a pipe is full. */

gs_status gs_send_to_descriptor(int descriptor, int file, const gs_host *host, gs_error *error);

/* Runs `words`, up to a NULL, with the file on its standard input, and waits for it. It is GS_ERROR_HOST unless it
 * reads all and exits with 0. After a failure of ours it gets SIGTERM, so as not to take its input for complete. */
gs_status gs_send_to_target(const char *const *words, int file, const gs_host *host, gs_error *error);

#endif
