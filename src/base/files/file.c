#include "base/files/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/path.h"
#include "base/host.h"

#define COPY_BYTES ((size_t)512 << 10)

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

gs_status gs_file_create(const char *path, gs_text bytes, gs_error *error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (fd < 0)
        return gs_fail_errno(error, "cannot write %s", path);
    gs_status status = gs_file_write(fd, bytes, path, error);
    if (status == GS_OK && bytes.size > 0)
        status = gs_file_sync(fd, path, error);
    close(fd);
    return status;
}

gs_status gs_file_open_temporary(int *fd, gs_error *error)
{
    gs_short_path path = gs_path_format("%s/gluestick-XXXXXX", gs_setting("TMPDIR", "/tmp"));
    if ((*fd = mkostemp(path.text, O_CLOEXEC)) < 0)
        return gs_fail_errno(error, "cannot write %s, in TMPDIR", path.text);
    unlink(path.text);
    return GS_OK;
}

gs_status gs_file_copy(int fd, const char *from, const char *path, gs_error *error)
{
    int source;
    GS_TRY(gs_file_open_to_read(&source, from, error));
    gs_buffer block = {0};
    gs_status status;
    do {
        block.size = 0;
        status = gs_file_read(&block, source, COPY_BYTES, from, error);
        if (status == GS_OK)
            status = gs_file_write(fd, gs_buffer_text(&block), path, error);
    } while (status == GS_OK && block.size == COPY_BYTES);
    gs_buffer_free(&block);
    close(source);
    return status;
}

gs_status gs_file_exists(bool *exists, const char *path, gs_error *error)
{
    struct stat found;
    *exists = lstat(path, &found) == 0;
    return *exists || errno == ENOENT || errno == ENOTDIR ? GS_OK : gs_fail_errno(error, "cannot read %s", path);
}

gs_status gs_file_remove(const char *path, gs_error *error)
{
    return unlink(path) == 0 || errno == ENOENT ? GS_OK : gs_fail_errno(error, "cannot remove %s", path);
}

void gs_file_start_flush(int64_t *flushed, int fd, int64_t end, int64_t least)
{
    if (end - *flushed < least)
        return;
#ifdef __linux__
    sync_file_range(fd, *flushed, end - *flushed, SYNC_FILE_RANGE_WRITE);
#else
    (void)fd;
#endif
    *flushed = end;
}

static int sync_to_disk(int fd)
{
#ifdef F_FULLFSYNC
    /* On macOS, fsync leaves the bytes in the drive's cache. Not every file system there can do better. */
    if (fcntl(fd, F_FULLFSYNC) == 0)
        return 0;
#endif
    return fsync(fd);
}

gs_status gs_file_sync(int fd, const char *path, gs_error *error)
{
    return sync_to_disk(fd) == 0 ? GS_OK : gs_fail_errno(error, "cannot write %s", path);
}

gs_status gs_file_sync_path(const char *file, const char *path, gs_error *error)
{
    int fd;
    GS_TRY(gs_file_open_to_read(&fd, file, error));
    gs_status status = gs_file_sync(fd, path, error);
    close(fd);
    return status;
}

void gs_file_sync_folder(const char *path)
{
    char *folder;
    gs_error ignored;
    if (gs_path_folder(&folder, path, &ignored) != GS_OK)
        return;
    int fd = open(folder, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        sync_to_disk(fd);
        close(fd);
    }
    free(folder);
}
