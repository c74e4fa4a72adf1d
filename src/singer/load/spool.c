#include "singer/load/spool.h"

#include "base/file.h"
#include "base/host.h"
#include "base/memory.h"

/* Small, since every stream holds this much. */
#define HELD_BYTES ((size_t)16 << 10)
#define WRITEBACK_BYTES (4 << 20)
#define PASS_BYTES ((size_t)1 << 20)

static gs_status write_through(gs_spool *spool, gs_text bytes, gs_error *error)
{
    GS_TRY(gs_file_write(spool->draft.fd, bytes, spool->path, error));
    spool->size += (int64_t)bytes.size;
    gs_file_start_flush(&spool->flushed, spool->draft.fd, spool->size, WRITEBACK_BYTES);
    return GS_OK;
}

static gs_status write_held(gs_spool *spool, gs_error *error)
{
    GS_TRY(gs_buffer_check(&spool->held, error));
    gs_text held = gs_buffer_text(&spool->held);
    spool->held.size = 0;
    return write_through(spool, held, error);
}

gs_status gs_spool_write(gs_spool *spool, gs_text rows, gs_error *error)
{
    if (spool->held.size + rows.size > HELD_BYTES)
        GS_TRY(write_held(spool, error));
    if (rows.size > HELD_BYTES)
        return write_through(spool, rows, error);
    gs_buffer_append_text(&spool->held, rows);
    return GS_OK;
}

/* Also quoted is what a reader could take for another separator, or for a byte order mark. */
static void write_name(gs_buffer *out, gs_text name)
{
    if (name.size > 0 && !strpbrk(name.data, ",\"\r\n;\t|\xef")) {
        gs_buffer_append_text(out, name);
        return;
    }
    gs_buffer_append_char(out, '"');
    for (size_t i = 0; i < name.size; i++)
        gs_buffer_append_text(out, name.data[i] == '"' ? GS_TEXT("\"\"") : (gs_text){name.data + i, 1});
    gs_buffer_append_char(out, '"');
}

gs_status gs_spool_open(gs_spool *spool, const char *path, const gs_names *names, gs_error *error)
{
    *spool = (gs_spool){.header_width = names->count};
    for (size_t i = 0; i < names->count; i++) {
        write_name(&spool->held, names->items[i]);
        gs_buffer_append_char(&spool->held, i + 1 < names->count ? ',' : '\n');
    }
    spool->header_size = spool->held.size;
    GS_TRY(gs_string_copy(&spool->path, path, error));
    return gs_draft_open(&spool->draft, path, error);
}

static gs_status write_padded(gs_spool *wider, const gs_csv_chunk *chunk, gs_error *error)
{
    for (size_t i = 0; i < gs_csv_row_count(chunk); i++) {
        gs_csv_row row = gs_csv_rows(chunk)[i];
        gs_text last = gs_csv_raw_cell(chunk, row, row.width - 1);
        gs_buffer_append_text(&wider->held,
                              gs_text_between(gs_csv_raw_cell(chunk, row, 0).data, last.data + last.size));
        size_t missing = wider->header_width - row.width;
        char *padding = gs_buffer_extend(&wider->held, missing + 1);
        if (!padding)
            return gs_fail_memory(error);
        memset(padding, ',', missing);
        padding[missing] = '\n';
        if (wider->held.size > PASS_BYTES)
            GS_TRY(write_held(wider, error));
    }
    return GS_OK;
}

static gs_status copy_padded(gs_spool *wider, gs_spool_pass *pass, const gs_host *host, gs_error *error)
{
    do {
        GS_TRY(gs_spool_pass_next(pass, host, error));
        GS_TRY(write_padded(wider, &pass->chunk, error));
    } while (gs_csv_row_count(&pass->chunk) > 0);
    return GS_OK;
}

gs_status gs_spool_finish(gs_spool *spool, const gs_names *names, const gs_host *host, gs_error *error)
{
    if (spool->header_width < names->count) {
        gs_spool wider;
        gs_spool_pass pass = {0};
        gs_status status = gs_spool_open(&wider, spool->path, names, error);
        if (status == GS_OK)
            status = gs_spool_pass_open(&pass, spool, error);
        if (status == GS_OK)
            status = copy_padded(&wider, &pass, host, error);
        gs_spool_pass_close(&pass);
        gs_spool_close(spool);
        *spool = wider;
        GS_TRY(status);
    }
    GS_TRY(write_held(spool, error));
    gs_buffer_free(&spool->held);
    gs_file_start_flush(&spool->flushed, spool->draft.fd, spool->size, 1);
    return GS_OK;
}

void gs_spool_close(gs_spool *spool)
{
    gs_draft_close(&spool->draft);
    gs_buffer_free(&spool->held);
    free(spool->path);
    *spool = (gs_spool){0};
}

gs_status gs_spool_pass_open(gs_spool_pass *pass, gs_spool *spool, gs_error *error)
{
    *pass = (gs_spool_pass){
        .file = {.path = spool->draft.path, .separator = ',', .header_size = spool->header_size, .first_line = 2}};
    GS_TRY(write_held(spool, error));
    return gs_csv_splitter_open(&pass->splitter, &pass->file, NULL, error);
}

gs_status gs_spool_pass_next(gs_spool_pass *pass, const gs_host *host, gs_error *error)
{
    pass->chunk.rows.size = 0;
    if (pass->splitter.is_done)
        return GS_OK;
    GS_TRY(gs_host_check(host, error));
    GS_TRY(gs_csv_split(&pass->chunk, &pass->splitter, PASS_BYTES, error));
    return gs_csv_index(&pass->chunk, error);
}

void gs_spool_pass_close(gs_spool_pass *pass)
{
    gs_csv_splitter_close(&pass->splitter);
    gs_csv_chunk_free(&pass->chunk);
}
