#include "publish/append.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/host.h"
#include "base/memory.h"
#include "base/path.h"
#include "publish/stage.h"
#include "publish/transaction.h"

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

/* A writer that fails removes the file that it created, so the one we waited for may be gone when we get it. */
static gs_status open_locked(gs_append *append, struct stat *opened, const gs_host *host, gs_error *error)
{
    for (;;) {
        struct stat named;
        append->created = stat(append->file, &named) != 0 && errno == ENOENT;
        append->fd = open(append->file, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (append->fd < 0)
            return fail_to_write(append, error);
        GS_TRY(gs_file_lock(append->fd, append->path, host, error));
        /* Only now: a job that was killed while we waited has the say over the undo file. */
        GS_TRY(gs_stages_recover(gs_path_parent(append->file).text, host, error));
        if (fstat(append->fd, opened) != 0)
            return fail_to_write(append, error);
        if (stat(append->file, &named) == 0 && named.st_ino == opened->st_ino)
            return GS_OK;
        gs_file_unlock_and_close(append->fd);
    }
}

/* The undo file is "{old size}\n{the first bytes of the addition}". It names no inode, since job folders are copied. */
static gs_status remove_killed_tail(gs_append *append, const gs_host *host, gs_error *error)
{
    gs_buffer undo = {0}, tail = {0};
    gs_status status = gs_file_read_whole(&undo, append->undo_path, error);
    const char *line_end = status == GS_OK ? memchr(undo.data, '\n', undo.size) : NULL;
    int64_t old_size = line_end ? strtoll(undo.data, NULL, 10) : -1;
    if (old_size >= 0 && old_size < append->old_size) {
        gs_text opening = gs_text_between(line_end + 1, undo.data + undo.size);
        status = read_at(&tail, append, old_size, (int64_t)opening.size, error);
        if (status == GS_OK && tail.size > 0 && gs_text_starts_with(opening, gs_buffer_text(&tail))) {
            gs_host_warn(host, "%s: removing %" PRId64 " bytes that a killed export left", append->path,
                         append->old_size - old_size);
            append->old_size = old_size;
            if (ftruncate(append->fd, old_size) != 0)
                status = fail_to_write(append, error);
        }
    }
    gs_buffer_free(&undo);
    gs_buffer_free(&tail);
    return status == GS_ERROR_NOT_FOUND ? GS_OK : status;
}

static gs_status write_undo(const gs_append *append, gs_text lead, gs_text opening, gs_error *error)
{
    gs_buffer undo = {0};
    gs_buffer_printf(&undo, "%" PRId64 "\n", append->old_size);
    gs_buffer_append_text(&undo, lead);
    gs_buffer_append_text(&undo, opening);
    gs_status status = gs_buffer_check(&undo, error);
    int fd = open(append->undo_path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (fd < 0)
        status = gs_fail_errno(error, "cannot write %s", append->undo_path);
    if (status == GS_OK)
        status = gs_file_write(fd, gs_buffer_text(&undo), append->path, error);
    if (fd >= 0)
        close(fd);
    gs_buffer_free(&undo);
    return status;
}

static gs_status open_file(gs_append *append, gs_text opening, const gs_host *host, gs_error *error)
{
    struct stat opened;
    GS_TRY(gs_path_hidden(&append->undo_path, append->file, GS_UNDO_SUFFIX, error));
    GS_TRY(open_locked(append, &opened, host, error));
    append->old_size = opened.st_size;
    GS_TRY(remove_killed_tail(append, host, error));

    char last = '\n';
    if (append->old_size > 0 && pread(append->fd, &last, 1, append->old_size - 1) != 1)
        return fail_to_write(append, error);
    gs_text lead = last == '\n' ? GS_TEXT("") : GS_TEXT("\n");
    append->unfinished = true;
    GS_TRY(write_undo(append, lead, opening, error));
    append->start = append->end = append->flushed = append->old_size + (int64_t)lead.size;
    return write_at(append, append->old_size, lead, error);
}

static gs_status open_pipe(gs_append *append, gs_error *error)
{
    char *spool;
    GS_TRY(gs_path_join(&spool, gs_setting("TMPDIR", "/tmp"), "gluestick-XXXXXX", error));
    append->fd = mkostemp(spool, O_CLOEXEC);
    gs_status status = append->fd >= 0 ? GS_OK : gs_fail_errno(error, "cannot write %s", spool);
    if (status == GS_OK)
        unlink(spool);
    free(spool);
    GS_TRY(status);
    append->pipe_fd = open(append->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    append->is_pipe = append->pipe_fd >= 0;
    return append->is_pipe ? GS_OK : fail_to_write(append, error);
}

static gs_status open_any(gs_append *append, const char *path, gs_text opening, bool joins, const gs_host *host,
                          gs_error *error)
{
    *append = (gs_append){.path = path, .fd = -1};
    struct stat found;
    char real[PATH_MAX];
    bool exists = stat(path, &found) == 0;
    /* A file without a name, as a redirected standard output can be, has no place for an undo file. */
    if (exists && (!S_ISREG(found.st_mode) || found.st_nlink == 0)) {
        GS_TRY(open_pipe(append, error));
        return gs_file_lock(append->pipe_fd, path, host, error);
    }
    if (exists && !realpath(path, real))
        return fail_to_write(append, error);
    GS_TRY(gs_path_make_folders(path, error));
    if (joins)
        GS_TRY(gs_transaction_redirect(&append->file, &append->is_held_back, exists ? real : path, error));
    if (!append->file)
        GS_TRY(gs_string_copy(&append->file, exists ? real : path, error));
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

gs_status gs_append_copy(gs_append *append, const char *from, gs_error *error)
{
    GS_TRY(gs_file_copy(append->fd, from, append->path, error));
    return gs_file_sync(append->fd, append->path, error);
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
    if (unlink(append->undo_path) != 0)
        return gs_fail_errno(error, "cannot remove %s", append->undo_path);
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
        unlink(append->undo_path);
        if (append->created && append->old_size == 0)
            unlink(append->file);
    }
    if (append->fd >= 0)
        gs_file_unlock_and_close(append->fd);
    if (append->is_pipe)
        gs_file_unlock_and_close(append->pipe_fd);
    free(append->undo_path);
    free(append->file);
    *append = (gs_append){0};
}

static gs_status undo_locked(gs_append *append, gs_error *error)
{
    struct stat opened, named;
    if (fstat(append->fd, &opened) != 0 || stat(append->path, &named) != 0 || opened.st_ino != named.st_ino)
        return GS_OK;
    append->old_size = opened.st_size;
    GS_TRY(gs_path_hidden(&append->undo_path, append->path, GS_UNDO_SUFFIX, error));
    GS_TRY(remove_killed_tail(append, NULL, error));
    GS_TRY(gs_file_remove(append->undo_path, error));
    return append->old_size == 0 ? gs_file_remove(append->path, error) : GS_OK;
}

gs_status gs_append_undo(const char *path, gs_error *error)
{
    gs_append append = {.path = path, .fd = open(path, O_RDWR | O_CLOEXEC)};
    if (append.fd < 0)
        return errno == ENOENT ? GS_OK : fail_to_write(&append, error);
    gs_status status = flock(append.fd, LOCK_EX | LOCK_NB) == 0 ? undo_locked(&append, error) : GS_OK;
    gs_append_close(&append);
    return status;
}
