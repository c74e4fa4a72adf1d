#include "write/csv/pad.h"

#include <unistd.h>

#include "base/files/file.h"

#define BLOCK_BYTES ((size_t)64 << 10)

typedef struct run {
    size_t width, size;
} run;

void gs_csv_widths_add(gs_csv_widths *widths, size_t width, size_t size)
{
    run *last = widths->runs.size > 0 ? (run *)(void *)(widths->runs.data + widths->runs.size) - 1 : NULL;
    if (last && last->width == width)
        last->size += size;
    else
        gs_buffer_append(&widths->runs, &(run){width, size}, sizeof(run));
}

typedef struct copy {
    int from, to;
    const char *path;
    gs_buffer block, padded;
    bool is_in_quotes;
} copy;

static gs_status flush(copy *c, gs_error *error)
{
    GS_TRY(gs_buffer_check(&c->padded, error));
    gs_text text = gs_buffer_text(&c->padded);
    c->padded.size = 0;
    return gs_file_write(c->to, text, c->path, error);
}

static gs_status pad_block(copy *c, size_t missing, gs_error *error)
{
    for (size_t i = 0; i < c->block.size; i++) {
        char byte = c->block.data[i];
        c->is_in_quotes ^= byte == '"';
        char *commas = byte == '\n' && !c->is_in_quotes ? gs_buffer_extend(&c->padded, missing) : NULL;
        if (commas)
            memset(commas, ',', missing);
        gs_buffer_append_char(&c->padded, byte);
        if (c->padded.size >= BLOCK_BYTES)
            GS_TRY(flush(c, error));
    }
    return GS_OK;
}

static gs_status pad_runs(copy *c, size_t width, const gs_buffer *runs, gs_error *error)
{
    const run *first = (const run *)(const void *)runs->data;
    for (size_t i = 0; i < runs->size / sizeof *first; i++) {
        for (size_t left = first[i].size, size; left > 0; left -= size) {
            size = left < BLOCK_BYTES ? left : BLOCK_BYTES;
            c->block.size = 0;
            GS_TRY(gs_file_read(&c->block, c->from, size, c->path, error));
            GS_TRY(pad_block(c, width - first[i].width, error));
        }
    }
    return flush(c, error);
}

gs_status gs_csv_pad(const gs_draft *draft, const char *path, size_t old_header_size, gs_text header, size_t width,
                     const gs_csv_widths *widths, gs_error *error)
{
    GS_TRY(gs_buffer_check(&widths->runs, error));
    gs_draft narrow;
    GS_TRY(gs_draft_open(&narrow, path, error));
    copy c = {.from = narrow.fd, .to = draft->fd, .path = path};
    gs_status status = gs_file_copy(narrow.fd, draft->path, path, error);
    if (status == GS_OK &&
        (lseek(narrow.fd, (off_t)old_header_size, SEEK_SET) < 0 || lseek(draft->fd, 0, SEEK_SET) < 0))
        status = gs_fail_errno(error, "cannot write %s", path);
    gs_buffer_append_text(&c.padded, header);
    if (status == GS_OK) /* The file only grows, so all that it had is overwritten. */
        status = pad_runs(&c, width, &widths->runs, error);
    gs_buffer_free(&c.block);
    gs_buffer_free(&c.padded);
    gs_draft_close(&narrow);
    return status;
}
