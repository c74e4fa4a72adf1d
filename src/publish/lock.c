#include "publish/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/host.h"
#include "base/memory.h"

#define PAUSE_NANOS 2000000
#define TRIES_BEFORE_WARNING 5000

static gs_status fail_to_lock(const char *path, gs_error *error)
{
    gs_error_set_errno(error, "cannot lock %s", path);
    return error->status = error->system_code == ENOENT ? GS_ERROR_NOT_FOUND : GS_ERROR_IO;
}

gs_status gs_lock_try(gs_lock *lock, const char *path, gs_error *error)
{
    *lock = (gs_lock){0};
    int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_to_lock(path, error);
    gs_status status = GS_OK;
    struct stat opened, named;
    if (flock(fd, LOCK_EX | LOCK_NB) != 0)
        status = errno == EWOULDBLOCK || errno == EINTR ? GS_OK : fail_to_lock(path, error);
    /* The last holder may have removed the file since we opened it. */
    else if (fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino)
        status = gs_string_copy(&lock->path, path, error);
    if (lock->path)
        lock->fd = fd;
    else
        gs_file_unlock_and_close(fd);
    return status;
}

gs_status gs_lock_pause(unsigned *tries, const char *path, const gs_host *host, gs_error *error)
{
    if (++*tries == TRIES_BEFORE_WARNING)
        gs_host_warn(host, "waiting for another writer, which holds %s", path);
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOS}, NULL);
    return gs_host_check(host, error);
}

gs_status gs_lock_take(gs_lock *lock, const char *path, const gs_host *host, gs_error *error)
{
    for (unsigned tries = 0;;) {
        GS_TRY(gs_lock_try(lock, path, error));
        if (lock->path)
            return GS_OK;
        GS_TRY(gs_lock_pause(&tries, path, host, error));
    }
}

void gs_lock_release(gs_lock *lock)
{
    if (lock->path)
        unlink(lock->path);
    gs_lock_abandon(lock);
}

void gs_lock_abandon(gs_lock *lock)
{
    if (lock->path)
        gs_file_unlock_and_close(lock->fd);
    free(lock->path);
    *lock = (gs_lock){0};
}
