#include "publish/append.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "publish/turn.h"
#include "publish/undo.h"

#define OPENING_BYTES 64
#define MOVE_BYTES ((int64_t)512 << 10)
#define WRITEBACK_BYTES ((int64_t)8 << 20)

static gs_status fail_to_write(const gs_append *append, gs_error *error)
{
    return gs_fail_errno(error, "cannot write %s", append->path);
}

static gs_status seek(const gs_append *append, int64_t offset, gs_error *error)
{
    return lseek(append->fd, offset, SEEK_SET) >= 0 ? GS_OK : fail_to_write(append, error);
}

static gs_status read_at(gs_buffer *into, const gs_append *append, int64_t offset, int64_t size, gs_error *error)
{
    into->size = 0;
    GS_TRY(seek(append, offset, error));
    return gs_file_read(into, append->fd, (size_t)size, append->path, error);
}

static gs_status write_at(const gs_append *append, int64_t offset, gs_text bytes, gs_error *error)
{
    GS_TRY(seek(append, offset, error));
    return gs_file_write(append->fd, bytes, append->path, error);
}

/* The caller has the file's turn. */
static gs_status open_file(gs_append *append, gs_text opening, const gs_host *host, gs_error *error)
{
    struct stat found;
    GS_TRY(gs_undo_apply(append->file, host, error));
    append->created = stat(append->file, &found) != 0 && errno == ENOENT;
    append->fd = open(append->file, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (append->fd < 0 || fstat(append->fd, &found) != 0)
        return fail_to_write(append, error);
    append->old_size = found.st_size;

    char last = '\n';
    if (append->old_size > 0 && pread(append->fd, &last, 1, append->old_size - 1) != 1)
        return fail_to_write(append, error);
    gs_text lead = last == '\n' ? GS_TEXT("") : GS_TEXT("\n");
    append->unfinished = true;
    GS_TRY(gs_undo_write(append->file, append->old_size, lead, opening, error));
    append->start = append->end = append->flushed = append->old_size + (int64_t)lead.size;
    return write_at(append, append->old_size, lead, error);
}

static gs_status open_pipe(gs_append *append, const struct stat *pipe, const gs_host *host, gs_error *error)
{
    GS_TRY(gs_file_open_temporary(&append->fd, error));
    append->pipe_fd = open(append->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    append->is_pipe = append->pipe_fd >= 0;
    if (!append->is_pipe)
        return fail_to_write(append, error);
    /* It may lie in no folder, and macOS cannot lock a pipe itself. */
    gs_short_path lock = gs_path_format("%s/.gluestick-%ju-%jx-%jx.lock", gs_setting("TMPDIR", "/tmp"),
                                        (uintmax_t)geteuid(), (uintmax_t)pipe->st_dev, (uintmax_t)pipe->st_ino);
    return gs_lock_take(&append->lock, lock.text, host, error);
}

static gs_status open_any(gs_append *append, const char *path, gs_text opening, bool joins, const gs_host *host,
                          gs_error *error)
{
    *append = (gs_append){.path = path, .fd = -1};
    struct stat found;
    char real[PATH_MAX];
    bool exists = stat(path, &found) == 0;
    /* A file without a name, as a redirected standard output can be, has no place for an undo file. */
    if (exists && (!S_ISREG(found.st_mode) || found.st_nlink == 0))
        return open_pipe(append, &found, host, error);
    if (exists && !realpath(path, real))
        return fail_to_write(append, error);
    const char *file = exists ? real : path;
    gs_short_path lock;
    GS_TRY(gs_path_make_folders(path, error));
    if (joins)
        GS_TRY(gs_transaction_redirect(&append->file, &lock, &append->is_held_back, file, error));
    if (append->file) {
        GS_TRY(gs_lock_take(&append->lock, lock.text, host, error));
    } else {
        GS_TRY(gs_string_copy(&append->file, file, error));
        GS_TRY(gs_turn_take(&append->lock, file, NULL, host, error));
    }
    return open_file(append, opening, host, error);
}

gs_status gs_append_open(gs_append *append, const char *path, gs_text opening, const gs_host *host, gs_error *error)
{
    return open_any(append, path, opening, true, host, error);
}

gs_status gs_append_open_directly(gs_append *append, const char *path, gs_text opening, const gs_host *host,
                                  gs_error *error)
{
    return open_any(append, path, opening, false, host, error);
}

gs_status gs_append_write(gs_append *append, gs_text bytes, gs_error *error)
{
    GS_TRY(gs_file_write(append->fd, bytes, append->path, error));
    append->end += (int64_t)bytes.size;
    if (!append->is_pipe)
        gs_file_start_flush(&append->flushed, append->fd, append->end, WRITEBACK_BYTES);
    return GS_OK;
}

gs_status gs_append_replace_head(gs_append *append, size_t old_size, gs_text head, gs_error *error)
{
    int64_t first = append->start + (int64_t)old_size;
    int64_t shift = (int64_t)head.size - (int64_t)old_size;
    gs_buffer block = {0};
    gs_status status = GS_OK;
    for (int64_t left = shift ? append->end - first : 0; left > 0 && status == GS_OK;) {
        /* Start at the end that the bytes move towards, so that none is overwritten before it is read. */
        int64_t size = left < MOVE_BYTES ? left : MOVE_BYTES;
        int64_t from = shift > 0 ? first + left - size : append->end - left;
        status = read_at(&block, append, from, size, error);
        if (status == GS_OK)
            status = write_at(append, from + shift, gs_buffer_text(&block), error);
        left -= size;
    }
    gs_buffer_free(&block);
    GS_TRY(status);
    append->end += shift;
    if (shift < 0 && ftruncate(append->fd, append->end) != 0)
        return fail_to_write(append, error);
    GS_TRY(write_at(append, append->start, head, error));
    return seek(append, append->end, error);
}

static gs_status copy_to_pipe(const gs_append *append, gs_error *error)
{
    gs_buffer block = {0};
    gs_status status = GS_OK;
    for (int64_t at = 0; at < append->end && status == GS_OK; at += MOVE_BYTES) {
        status = read_at(&block, append, at, MOVE_BYTES, error);
        if (status == GS_OK)
            status = gs_file_write(append->pipe_fd, gs_buffer_text(&block), append->path, error);
    }
    gs_buffer_free(&block);
    return status;
}

gs_status gs_append_commit(gs_append *append, gs_error *error)
{
    if (append->is_pipe)
        return copy_to_pipe(append, error);
    if (!append->is_held_back)
        GS_TRY(gs_file_sync(append->fd, append->path, error));
    if (unlink(gs_undo_path(append->file).text) != 0)
        return gs_fail_errno(error, "cannot remove %s", gs_undo_path(append->file).text);
    append->unfinished = false;
    /* An undo file that came back after a power cut would take finished rows with it. */
    if (!append->is_held_back)
        gs_file_sync_folder(append->file);
    return GS_OK;
}

void gs_append_close(gs_append *append)
{
    if (!append->path)
        return;
    /* If even this fails, the undo file stays for the next writer. */
    if (append->unfinished && ftruncate(append->fd, append->old_size) == 0) {
        unlink(gs_undo_path(append->file).text);
        if (append->created && append->old_size == 0)
            unlink(append->file);
    }
    if (append->fd >= 0)
        close(append->fd);
    if (append->is_pipe)
        close(append->pipe_fd);
    gs_lock_release(&append->lock);
    free(append->file);
    *append = (gs_append){0};
}

gs_status gs_append_claimed(const char *file, const char *lines, gs_error *error)
{
    int fd;
    gs_buffer opening = {0};
    gs_append append = {.path = file, .fd = -1};
    GS_TRY(gs_file_open_to_read(&fd, lines, error));
    gs_status status = gs_file_read(&opening, fd, OPENING_BYTES, lines, error);
    close(fd);
    if (status == GS_OK)
        status = gs_string_copy(&append.file, file, error);
    if (status == GS_OK)
        status = open_file(&append, gs_buffer_text(&opening), NULL, error);
    if (status == GS_OK)
        status = gs_file_copy(append.fd, lines, file, error);
    if (status == GS_OK)
        status = gs_file_sync(append.fd, file, error);
    append.unfinished &= status != GS_OK;
    gs_append_close(&append);
    gs_buffer_free(&opening);
    return status;
}
