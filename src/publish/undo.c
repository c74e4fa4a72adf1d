#include "publish/undo.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/host.h"

gs_short_path gs_undo_path(const char *file)
{
    const char *name = gs_path_name(file);
    return gs_path_format("%.*s.%s" GS_UNDO_SUFFIX, (int)(name - file), file, name);
}

gs_status gs_undo_write(const char *file, int64_t old_size, gs_text lead, gs_text opening, gs_error *error)
{
    gs_buffer undo = {0};
    gs_buffer_printf(&undo, "%" PRId64 "\n", old_size);
    gs_buffer_append_text(&undo, lead);
    gs_buffer_append_text(&undo, opening);
    gs_status status = gs_buffer_check(&undo, error);
    int fd = open(gs_undo_path(file).text, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (fd < 0)
        status = gs_fail_errno(error, "cannot write %s", gs_undo_path(file).text);
    if (status == GS_OK)
        status = gs_file_write(fd, gs_buffer_text(&undo), file, error);
    if (fd >= 0)
        close(fd);
    gs_buffer_free(&undo);
    return status;
}

static gs_status cut_tail(int fd, const char *file, gs_text undo, const gs_host *host, gs_error *error)
{
    const char *line_end = memchr(undo.data, '\n', undo.size);
    int64_t old_size = line_end ? strtoll(undo.data, NULL, 10) : -1, size = lseek(fd, 0, SEEK_END);
    if (size < 0 || (old_size >= 0 && lseek(fd, old_size, SEEK_SET) < 0))
        return gs_fail_errno(error, "cannot write %s", file);
    if (old_size >= 0 && old_size < size) {
        gs_buffer tail = {0};
        gs_text opening = gs_text_between(line_end + 1, undo.data + undo.size);
        gs_status status = gs_file_read(&tail, fd, opening.size, file, error);
        bool is_addition = tail.size > 0 && gs_text_starts_with(opening, gs_buffer_text(&tail));
        gs_buffer_free(&tail);
        if (status != GS_OK || !is_addition)
            return status;
        gs_host_warn(host, "%s: removing %" PRId64 " bytes that a killed export left", file, size - old_size);
        if (ftruncate(fd, size = old_size) != 0)
            return gs_fail_errno(error, "cannot write %s", file);
    }
    return size == 0 ? gs_file_remove(file, error) : GS_OK;
}

gs_status gs_undo_apply(const char *file, const gs_host *host, gs_error *error)
{
    gs_buffer undo = {0};
    gs_short_path path = gs_undo_path(file);
    gs_status status = gs_file_read_whole(&undo, path.text, error);
    if (status == GS_OK) {
        int fd = open(file, O_RDWR | O_CLOEXEC);
        if (fd >= 0) {
            status = cut_tail(fd, file, gs_buffer_text(&undo), host, error);
            close(fd);
        } else if (errno != ENOENT) {
            status = gs_fail_errno(error, "cannot write %s", file);
        }
    }
    gs_buffer_free(&undo);
    return status == GS_OK ? gs_file_remove(path.text, error) : status == GS_ERROR_NOT_FOUND ? GS_OK : status;
}
