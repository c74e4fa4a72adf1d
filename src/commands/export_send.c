/* Output to a descriptor. What went down a pipe cannot be taken back, so it is all encoded into a file first. */
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/file.h"
#include "base/host.h"
#include "base/memory.h"
#include "base/path.h"
#include "commands/export.h"
#include "publish/publish.h"
#include "write/formats.h"

#define BLOCK_BYTES ((size_t)256 << 10)
#define WAIT_MILLISECONDS 100

gs_status gs_scratch_folder_create(char **folder, gs_error *error)
{
    const char *parent = gs_setting("TMPDIR", "/tmp");
    GS_TRY(gs_path_join(folder, parent, "gluestick-XXXXXX", error));
    if (mkdtemp(*folder))
        return GS_OK;
    gs_status status = gs_fail_errno(error, "cannot create a folder in %s", parent);
    free(*folder);
    *folder = NULL;
    return status;
}

/* Unlike gs_file_write, this can be interrupted while a slow target keeps the pipe full. */
static gs_status send_bytes(const gs_sync_export_options *options, gs_text bytes, gs_error *error)
{
    while (bytes.size > 0) {
        GS_TRY(gs_host_check(options->host, error));
        struct pollfd output = {.fd = options->descriptor, .events = POLLOUT};
        if (poll(&output, 1, WAIT_MILLISECONDS) <= 0)
            continue;
        ssize_t written = write(options->descriptor, bytes.data, bytes.size);
        if (written < 0 && errno != EINTR && errno != EAGAIN)
            return gs_fail_errno(error, "cannot write the output");
        if (written > 0)
            bytes = gs_text_from(bytes, (size_t)written);
    }
    return GS_OK;
}

static gs_status send_file(const gs_sync_export_options *options, const char *path, gs_error *error)
{
    int fd;
    GS_TRY(gs_file_open_to_read(&fd, path, error));
    gs_buffer block = {0};
    gs_status status;
    do {
        block.size = 0;
        status = gs_file_read(&block, fd, BLOCK_BYTES, path, error);
        if (status == GS_OK)
            status = send_bytes(options, gs_buffer_text(&block), error);
    } while (status == GS_OK && block.size == BLOCK_BYTES);
    gs_buffer_free(&block);
    close(fd);
    return status;
}

/* Writes nothing if the tap wrote no STATE: an empty one would replace its bookmarks. */
static gs_status write_tap_state(gs_buffer *message, const char *root, gs_error *error)
{
    char *path;
    GS_TRY(gs_path_join(&path, root, "state.json", error));
    gs_document state = {0};
    gs_status status = gs_document_read(&state, path, error);
    if (status == GS_OK && state.root)
        status = gs_write_state_message(message, state.root)
                     ? gs_buffer_check(message, error)
                     : gs_fail(error, GS_ERROR_DATA, "%s holds an infinity", path);
    gs_document_free(&state);
    free(path);
    return status;
}

gs_status gs_sync_send(const gs_sync_run *run, bool has_file, gs_error *error)
{
    gs_buffer state = {0};
    char *held = NULL;
    gs_status status = run->is_singer ? write_tap_state(&state, gs_reader_root(run->reader), error) : GS_OK;
    if (status == GS_OK && has_file)
        status = gs_job_path(&held, run->first_file, error);
    if (status == GS_OK && held)
        status = send_file(run->options, held, error);
    if (status == GS_OK && held)
        status = gs_publish_remove(run->first_file, error);
    if (status == GS_OK)
        status = send_bytes(run->options, gs_buffer_text(&state), error);
    free(held);
    gs_buffer_free(&state);
    return status;
}
