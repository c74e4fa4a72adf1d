#include "diff/spool.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/files/file.h"

#define LATEST_BYTES ((size_t)1 << 20)
#define READ_AHEAD_BYTES ((size_t)16 << 10)
#define NAME "a temporary file in TMPDIR"

gs_status gs_diff_spool_add(int64_t *start, gs_diff_spool *spool, gs_text row, gs_error *error)
{
    *start = spool->written + (int64_t)spool->latest.size;
    gs_buffer_append_text(&spool->latest, row);
    GS_TRY(gs_buffer_check(&spool->latest, error));
    if (spool->latest.size < LATEST_BYTES)
        return GS_OK;
    if (!spool->has_file)
        GS_TRY(gs_file_open_temporary(&spool->fd, error));
    spool->has_file = true;
    GS_TRY(gs_file_write(spool->fd, gs_buffer_text(&spool->latest), NAME, error));
    spool->written += (int64_t)spool->latest.size;
    spool->latest.size = 0;
    return GS_OK;
}

gs_status gs_diff_spool_get(gs_text *row, gs_diff_spool *spool, int64_t start, size_t size, gs_error *error)
{
    if (start >= spool->written) {
        *row = (gs_text){gs_buffer_text(&spool->latest).data + (start - spool->written), size};
        return GS_OK;
    }
    gs_buffer *window = &spool->window;
    if (start < spool->window_start || start + (int64_t)size > spool->window_start + (int64_t)window->size) {
        /* Reading ahead pays only where both sides have their rows in one order. */
        size_t wanted = size + (start == spool->next_start ? READ_AHEAD_BYTES : 0);
        window->size = 0;
        if (!gs_buffer_reserve(window, wanted))
            return gs_fail_memory(error);
        ssize_t got = pread(spool->fd, window->data, wanted, start);
        if (got < (ssize_t)size)
            return gs_fail_errno(error, "cannot read " NAME);
        window->size = (size_t)got;
        spool->window_start = start;
    }
    spool->next_start = start + (int64_t)size;
    *row = (gs_text){gs_buffer_text(window).data + (start - spool->window_start), size};
    return GS_OK;
}

void gs_diff_spool_free(gs_diff_spool *spool)
{
    if (spool->has_file)
        close(spool->fd);
    gs_buffer_free(&spool->latest);
    gs_buffer_free(&spool->window);
    *spool = (gs_diff_spool){0};
}
