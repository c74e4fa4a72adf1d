#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/host.h"
#include "base/path.h"

gs_status gs_file_open_to_read(int *fd, const char *path, gs_error *error)
{
    *fd = open(path, O_RDONLY | O_CLOEXEC);
    return *fd >= 0 ? GS_OK : gs_fail_errno(error, "cannot read %s", path);
}

gs_status gs_file_read(gs_buffer *into, int fd, size_t size, const char *path, gs_error *error)
{
    if (!gs_buffer_reserve(into, size))
        return gs_fail_memory(error);
    while (size > 0) {
        ssize_t got = read(fd, into->data + into->size, size);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return gs_fail_errno(error, "cannot read %s", path);
        if (got > 0) {
            into->size += (size_t)got;
            size -= (size_t)got;
        }
    }
    return GS_OK;
}

gs_status gs_file_read_whole(gs_buffer *into, const char *path, gs_error *error)
{
    int fd;
    if (gs_file_open_to_read(&fd, path, error) != GS_OK)
        return error->status = error->system_code == ENOENT ? GS_ERROR_NOT_FOUND : GS_ERROR_IO;
    gs_status status;
    size_t wanted;
    do {
        wanted = 2 * into->size + 16384;
        status = gs_file_read(into, fd, wanted - into->size, path, error);
    } while (status == GS_OK && into->size == wanted);
    close(fd);
    return status;
}

gs_status gs_file_write(int fd, gs_text bytes, const char *path, gs_error *error)
{
    while (bytes.size > 0) {
        ssize_t written = write(fd, bytes.data, bytes.size);
        if (written < 0 && errno != EINTR)
            return gs_fail_errno(error, "cannot write %s", path);
        if (written > 0)
            bytes = gs_text_from(bytes, (size_t)written);
    }
    return GS_OK;
}

gs_status gs_file_sync(int fd, const char *path, gs_error *error)
{
    return fsync(fd) == 0 ? GS_OK : gs_fail_errno(error, "cannot write %s", path);
}

void gs_file_sync_folder(const char *path)
{
    char *folder;
    gs_error ignored;
    if (gs_path_folder(&folder, path, &ignored) != GS_OK)
        return;
    int fd = open(folder, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
    free(folder);
}

gs_status gs_file_lock(int fd, const char *path, const gs_host *host, gs_error *error)
{
    /* A blocking flock would miss an interrupt that another thread of the host receives. */
    while (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            return gs_fail_errno(error, "cannot lock %s", path);
        GS_TRY(gs_host_check(host, error));
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
    return GS_OK;
}

void gs_file_unlock_and_close(int fd)
{
    flock(fd, LOCK_UN);
    close(fd);
}
