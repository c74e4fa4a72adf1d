#include "publish/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"
#include "base/memory.h"

#define PAUSE_NANOS 2000000
#define SECONDS_BEFORE_WARNING 5

unsigned gs_thread_number(void)
{
    static atomic_uint count;
    static _Thread_local unsigned number;
    return number ? number : (number = atomic_fetch_add(&count, 1) + 1);
}

/* How this thread's names start: "{time}-{process}-{thread}-". Containers use the same process numbers in every run. */
static gs_text thread_prefix(void)
{
    static _Thread_local gs_unique_name prefix;
    if (gs_unique_name_process(prefix.text) != getpid())
        snprintf(prefix.text, sizeof prefix.text, "%" PRIx64 "-%x-%x-", (uint64_t)gs_clock_nanos(CLOCK_REALTIME),
                 (unsigned)getpid(), gs_thread_number());
    return gs_text_of(prefix.text);
}

gs_unique_name gs_unique_name_new(void)
{
    static _Thread_local uint64_t count;
    gs_unique_name name;
    snprintf(name.text, sizeof name.text, "%.40s%" PRIx64, thread_prefix().data, count++);
    return name;
}

bool gs_unique_name_is_this_threads(const char *name)
{
    return gs_text_starts_with(gs_text_of(name), thread_prefix());
}

long gs_unique_name_process(const char *name)
{
    const char *dash = strchr(name, '-');
    return dash ? strtol(dash + 1, NULL, 16) : 0;
}

static gs_status fail_to_lock(const char *path, gs_error *error)
{
    gs_error_set_errno(error, "cannot lock %s", path);
    return error->status = error->system_code == ENOENT ? GS_ERROR_NOT_FOUND : GS_ERROR_IO;
}

/* Closing is not enough: a forked child that shares the descriptor would keep the lock. */
static void unlock_and_close(int fd)
{
    flock(fd, LOCK_UN);
    close(fd);
}

/* Only waiters' messages depend on it, so a full disk is no failure. */
static void sign(int fd)
{
    gs_unique_name name = gs_unique_name_new();
    ssize_t written = pwrite(fd, name.text, strlen(name.text) + 1, 0);
    (void)written;
}

gs_status gs_lock_try(gs_lock *lock, const char *path, gs_error *error)
{
    char *copy;
    *lock = (gs_lock){0};
    GS_TRY(gs_string_copy(&copy, path, error));
    gs_status status = GS_OK;
    struct stat opened, named;
    int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (fd < 0) {
        status = fail_to_lock(path, error);
    } else if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            status = fail_to_lock(path, error);
        /* A holder would have signed it. */
        if (status != GS_OK && fstat(fd, &opened) == 0 && opened.st_size == 0)
            unlink(path);
    } else if (fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino) {
        /* Otherwise the last holder has removed the file since we opened it. */
        sign(fd);
        *lock = (gs_lock){copy, fd};
        return GS_OK;
    }
    if (fd >= 0)
        unlock_and_close(fd);
    free(copy);
    return status;
}

gs_unique_name gs_lock_holder(const char *path)
{
    gs_unique_name holder = {0};
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0 && read(fd, holder.text, sizeof holder.text - 1) < 0)
        holder.text[0] = '\0';
    if (fd >= 0)
        close(fd);
    return holder;
}

static gs_status give_up(int code, const char *path, const char *why, gs_error *error)
{
    gs_error_set(error, GS_ERROR_IO, "cannot lock %s: %s", path, why);
    error->system_code = code;
    return GS_ERROR_IO;
}

gs_status gs_wait_pause(gs_wait *wait, const char *path, const char *holder, long patience, const gs_host *host,
                        gs_error *error)
{
    if (wait->pauses++ == 0)
        wait->started = gs_clock_now();
    if (gs_unique_name_is_this_threads(holder))
        return give_up(EDEADLK, path, "another job or call of this thread has it, and cannot end while this one waits",
                       error);
    char who[48] = "another writer", why[160];
    long process = gs_unique_name_process(holder), seconds = (long)((gs_clock_now() - wait->started) / 1000000000);
    if (process != 0)
        snprintf(who, sizeof who, process == getpid() ? "another thread of process %ld" : "process %ld", process);
    const char *setting = gs_setting("GLUESTICK_LOCK_SECONDS", NULL);
    char *end = NULL;
    if (setting && ((patience = strtol(setting, &end, 10)) < 1 || *end))
        return gs_fail(error, GS_ERROR_ARGUMENT, "GLUESTICK_LOCK_SECONDS is %s, not a positive whole number",
                       GS_QUOTE_STRING(setting));
    if (seconds >= patience) {
        snprintf(why, sizeof why, "%s still has it after %ld s; GLUESTICK_LOCK_SECONDS sets the wait", who, seconds);
        return give_up(ETIMEDOUT, path, why, error);
    }
    if (seconds >= SECONDS_BEFORE_WARNING && !wait->has_warned) {
        gs_host_warn(host, "waiting for %s, which holds %s", who, path);
        wait->has_warned = true;
    }
    /* A blocking flock would miss an interrupt that another thread of the host receives. */
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOS}, NULL);
    return gs_host_check(host, error);
}

gs_status gs_lock_take(gs_lock *lock, const char *path, const gs_host *host, gs_error *error)
{
    for (gs_wait wait = {0};;) {
        GS_TRY(gs_lock_try(lock, path, error));
        if (lock->path)
            return GS_OK;
        GS_TRY(gs_wait_pause(&wait, path, gs_lock_holder(path).text, GS_LONG_PATIENCE, host, error));
    }
}

static void close_lock(gs_lock *lock)
{
    unlock_and_close(lock->fd);
    free(lock->path);
    *lock = (gs_lock){0};
}

void gs_lock_release(gs_lock *lock)
{
    if (!lock->path)
        return;
    unlink(lock->path);
    close_lock(lock);
}

void gs_lock_abandon(gs_lock *lock)
{
    if (lock->path)
        close_lock(lock);
}
