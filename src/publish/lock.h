/* Locks that have a file of their own, which exists only while one is held or after its holder was killed. */
#ifndef GS_PUBLISH_LOCK_H
#define GS_PUBLISH_LOCK_H

#include "base/error.h"

/* Zeroed is not held. */
typedef struct gs_lock {
    char *path;
    int fd;
} gs_lock;

/* Leaves the lock zeroed if another has it. A missing folder is GS_ERROR_NOT_FOUND. */
gs_status gs_lock_try(gs_lock *lock, const char *path, gs_error *error);

/* Sleeps between two tries, of which `tries` counts the earlier ones. A long wait is reported to the host. */
gs_status gs_lock_pause(unsigned *tries, const char *path, const gs_host *host, gs_error *error);

gs_status gs_lock_take(gs_lock *lock, const char *path, const gs_host *host, gs_error *error);

void gs_lock_release(gs_lock *lock);

/* Releases the lock but leaves its file, as a kill would. */
void gs_lock_abandon(gs_lock *lock);

#endif
