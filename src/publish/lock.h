/* Locks that have a file of their own, which exists only while one is held or after its holder was killed.
 *
 * No data is ever locked itself, since SMB mounts refuse to write a locked file through a second descriptor. */
#ifndef GS_PUBLISH_LOCK_H
#define GS_PUBLISH_LOCK_H

#include "base/error.h"

/* A name that no other call, process or earlier run has used. It shows which thread made it. */
typedef struct gs_unique_name {
    char text[64];
} gs_unique_name;

gs_unique_name gs_unique_name_new(void);
bool gs_unique_name_is_this_threads(const char *name);
/* 0 if the text is no such name. */
long gs_unique_name_process(const char *name);

/* Unlike a pthread_t, it is never given to a later thread. Not 0. */
unsigned gs_thread_number(void);

/* Zeroed is not held. */
typedef struct gs_lock {
    char *path;
    int fd;
} gs_lock;

/* Leaves the lock zeroed if another has it. A missing folder is GS_ERROR_NOT_FOUND. */
gs_status gs_lock_try(gs_lock *lock, const char *path, gs_error *error);

gs_status gs_lock_take(gs_lock *lock, const char *path, const gs_host *host, gs_error *error);

void gs_lock_release(gs_lock *lock);

/* Releases the lock but leaves its file, as a kill would. */
void gs_lock_abandon(gs_lock *lock);

/* A name that the lock's holder made, or "" if that cannot be read. */
gs_unique_name gs_lock_holder(const char *path);

/* One wait for a lock. Zeroed has not begun. */
typedef struct gs_wait {
    int64_t started;
    unsigned pauses;
    bool has_warned;
} gs_wait;

/* Sleeps between two tries. `holder` is a name that the one who has `path` made. A long wait is reported to the host.
 * It fails if the holder is this thread, or after `patience` seconds, unless GLUESTICK_LOCK_SECONDS gives others. */
gs_status gs_wait_pause(gs_wait *wait, const char *path, const char *holder, long patience, const gs_host *host,
                        gs_error *error);

/* For a holder that is at work and waits for nobody. */
#define GS_LONG_PATIENCE 3600

#endif
