#include "commands/target.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/host.h"

#define BLOCK_BYTES ((size_t)256 << 10)
#define MOST_WAIT_MILLISECONDS 50

extern char **environ;

typedef struct receiver {
    const gs_host *host;
    int descriptor;
    const char *name; /* Of a target. */
    pid_t process;    /* 0 if there is none, or it has ended. */
} receiver;

/* Forgets the process if it has ended, and fails unless it ended well. */
static gs_status check_target(receiver *to, gs_error *error)
{
    int ending = 0;
    pid_t ended = waitpid(to->process, &ending, WNOHANG);
    if (ended == 0)
        return GS_OK;
    to->process = 0;
    GS_TRY(gs_host_check(to->host, error)); /* Ctrl-C reaches the target too. */
    if (ended < 0)
        return gs_fail_errno(error, "cannot learn how the target %s ended", GS_QUOTE_STRING(to->name));
    if (WIFEXITED(ending) && WEXITSTATUS(ending) == 0)
        return GS_OK;
    return gs_fail(error, GS_ERROR_HOST, "the target %s ended %s %d, so no row counts as sent",
                   GS_QUOTE_STRING(to->name), WIFEXITED(ending) ? "with status" : "by signal",
                   WIFEXITED(ending) ? WEXITSTATUS(ending) : WTERMSIG(ending));
}

static gs_status fail_unread(const receiver *to, gs_error *error)
{
    return gs_fail(error, GS_ERROR_HOST, "the target %s ended before its input did, so no row counts as sent",
                   GS_QUOTE_STRING(to->name));
}

static gs_status send_bytes(receiver *to, gs_text bytes, gs_error *error)
{
    while (bytes.size > 0) {
        GS_TRY(gs_host_check(to->host, error));
        struct pollfd output = {.fd = to->descriptor, .events = POLLOUT};
        if (poll(&output, 1, MOST_WAIT_MILLISECONDS) > 0) {
            ssize_t written = write(to->descriptor, bytes.data, bytes.size);
            if (written < 0 && errno != EINTR && errno != EAGAIN)
                return gs_fail_errno(error, "cannot write the output");
            bytes = gs_text_from(bytes, written > 0 ? (size_t)written : 0);
        } else if (to->process) {
            GS_TRY(check_target(to, error));
            if (!to->process)
                return fail_unread(to, error);
        }
    }
    return GS_OK;
}

static gs_status send_file(receiver *to, int file, gs_error *error)
{
    if (file < 0)
        return GS_OK;
    gs_buffer block = {0};
    gs_status status;
    do {
        block.size = 0;
        status = gs_file_read(&block, file, BLOCK_BYTES, "the encoded output", error);
        if (status == GS_OK)
            status = send_bytes(to, gs_buffer_text(&block), error);
    } while (status == GS_OK && block.size == BLOCK_BYTES);
    gs_buffer_free(&block);
    return status;
}

gs_status gs_send_to_descriptor(int descriptor, int file, const gs_host *host, gs_error *error)
{
    return send_file(&(receiver){.host = host, .descriptor = descriptor}, file, error);
}

/* Returns an errno, or 0. The target does not inherit that the host ignores some signals. */
static int spawn(pid_t *process, const char *const *words, int input)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    sigaddset(&restored, SIGXFSZ);
    int code = posix_spawn_file_actions_init(&actions);
    if (code != 0)
        return code;
    if ((code = posix_spawnattr_init(&attributes)) == 0) {
        posix_spawnattr_setsigdefault(&attributes, &restored);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
        if ((code = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO)) == 0)
            code = posix_spawnp(process, *words, &actions, &attributes, (char *const *)words, environ);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static gs_status wait_for_target(receiver *to, gs_error *error)
{
    for (int pause = 1; to->process; pause += pause < MOST_WAIT_MILLISECONDS) {
        poll(NULL, 0, pause);
        GS_TRY(gs_host_check(to->host, error));
        GS_TRY(check_target(to, error));
    }
    return GS_OK;
}

/* Our copy of the pipe's reading end stays open, so a target that dies raises no SIGPIPE. It shows as a full pipe, or
 * as bytes that are left in it. */
gs_status gs_send_to_target(const char *const *words, int file, const gs_host *host, gs_error *error)
{
    int ends[2];
    if (pipe(ends) != 0)
        return gs_fail_errno(error, "cannot make a pipe to the target");
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    receiver to = {.host = host, .descriptor = ends[1], .name = *words};
    pid_t process = 0;
    errno = spawn(&process, words, ends[0]);
    gs_status status = errno ? gs_fail_errno(error, "cannot run the target %s", GS_QUOTE_STRING(*words)) : GS_OK;
    if (status == GS_OK) {
        to.process = process;
        status = send_file(&to, file, error);
    }
    if (status != GS_OK && to.process)
        kill(to.process, SIGTERM);
    close(ends[1]);
    if (status == GS_OK && (status = wait_for_target(&to, error)) != GS_OK && to.process)
        kill(to.process, SIGTERM);
    int unread = 0;
    if (status == GS_OK && ioctl(ends[0], FIONREAD, &unread) == 0 && unread > 0)
        status = fail_unread(&to, error);
    close(ends[0]);
    while (to.process && waitpid(to.process, NULL, 0) < 0 && errno == EINTR)
        continue;
    return status;
}
