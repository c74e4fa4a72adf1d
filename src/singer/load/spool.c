#include "singer/load/spool.h"

#include "base/files/file.h"
#include "base/host.h"
#include "base/memory.h"
#include "base/simd/simd.h"
#include "text/json/write.h"

/* Small, since every stream holds this much. */
#define HELD_BYTES ((size_t)16 << 10)
#define WRITEBACK_BYTES (4 << 20)
#define PASS_BYTES ((size_t)1 << 20)

static gs_status write_through(gs_spool *spool, gs_text bytes, gs_error *error)
{
    GS_TRY(gs_draft_resume(&spool->draft, error));
    GS_TRY(gs_file_write(spool->draft.fd, bytes, spool->path, error));
    spool->size += (int64_t)bytes.size;
    gs_file_start_flush(&spool->flushed, spool->draft.fd, spool->size, spool->is_ending ? 1 : WRITEBACK_BYTES);
    gs_draft_pause(&spool->draft);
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

static void write_quoted(gs_buffer *out, gs_text text)
{
    gs_buffer_append_char(out, '"');
    for (size_t i = 0; i < text.size; i++)
        gs_buffer_append_text(out, text.data[i] == '"' ? GS_TEXT("\"\"") : (gs_text){text.data + i, 1});
    gs_buffer_append_char(out, '"');
}

/* Also quoted is what a reader could take for another separator, or for a byte order mark. */
static void write_name(gs_buffer *out, gs_text name)
{
    if (name.size > 0 && !strpbrk(name.data, ",\"\r\n;\t|\xef"))
        gs_buffer_append_text(out, name);
    else
        write_quoted(out, name);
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
    GS_TRY(gs_draft_open(&spool->draft, path, error));
    gs_draft_pause(&spool->draft);
    return GS_OK;
}

gs_status gs_spool_quote_text(gs_spool *spool, size_t column, int64_t row_count, gs_error *error)
{
    size_t size = (column + 1) * sizeof row_count;
    if (spool->text_rows.size < size && !gs_buffer_append_zeros(&spool->text_rows, size - spool->text_rows.size))
        return gs_fail_memory(error);
    memcpy(spool->text_rows.data + column * sizeof row_count, &row_count, sizeof row_count);
    return GS_OK;
}

/* The second pass. Zeroed but for the first. */
typedef struct rewriting {
    const gs_spool *from;
    gs_spool to;
    gs_spool_pass pass;
    int64_t row;
    gs_buffer text, json;
} rewriting;

static void write_as_json(rewriting *r, gs_text raw)
{
    gs_text cell = gs_csv_unquote(raw);
    r->text.size = r->json.size = 0;
    char *room = gs_buffer_reserve(&r->text, cell.size);
    if (room)
        gs_buffer_commit(&r->text, gs_simd_best()->halve_quotes(room, cell.data, cell.size, '"'));
    gs_json_write_string(&r->json, gs_buffer_text(&r->text));
    write_quoted(&r->to.held, gs_buffer_text(&r->json));
    r->to.held.failed |= r->text.failed || r->json.failed;
}

static gs_status rewrite_row(rewriting *r, gs_csv_row row, gs_error *error)
{
    const gs_csv_chunk *chunk = &r->pass.chunk;
    const int64_t *text_rows = (const int64_t *)(const void *)r->from->text_rows.data;
    gs_buffer *out = &r->to.held;
    const char *copied = gs_csv_raw_cell(chunk, row, 0).data;
    for (size_t i = 0; i < r->from->text_rows.size / sizeof *text_rows && i < row.width; i++) {
        gs_text raw = gs_csv_raw_cell(chunk, row, i);
        if (r->row < text_rows[i] && raw.size > 0) {
            gs_buffer_append_text(out, gs_text_between(copied, raw.data));
            write_as_json(r, raw);
            copied = raw.data + raw.size;
        }
    }
    gs_text last = gs_csv_raw_cell(chunk, row, row.width - 1);
    gs_buffer_append_text(out, gs_text_between(copied, last.data + last.size));
    size_t missing = r->to.header_width - row.width;
    char *padding = gs_buffer_extend(out, missing + 1);
    if (!padding)
        return gs_fail_memory(error);
    memset(padding, ',', missing);
    padding[missing] = '\n';
    r->row++;
    return out->size > PASS_BYTES ? write_held(&r->to, error) : GS_OK;
}

static gs_status rewrite_rows(rewriting *r, gs_spool *spool, const gs_names *names, const gs_host *host,
                              gs_error *error)
{
    const gs_csv_chunk *chunk = &r->pass.chunk;
    GS_TRY(gs_spool_open(&r->to, spool->path, names, error));
    GS_TRY(gs_spool_pass_open(&r->pass, spool, error));
    do {
        GS_TRY(gs_spool_pass_next(&r->pass, host, error));
        for (size_t i = 0; i < gs_csv_row_count(chunk); i++)
            GS_TRY(rewrite_row(r, gs_csv_rows(chunk)[i], error));
    } while (gs_csv_row_count(chunk) > 0);
    return GS_OK;
}

gs_status gs_spool_finish(gs_spool *spool, const gs_names *names, const gs_host *host, gs_error *error)
{
    if (spool->header_width < names->count || spool->text_rows.size > 0) {
        rewriting r = {.from = spool};
        gs_status status = rewrite_rows(&r, spool, names, host, error);
        gs_spool_pass_close(&r.pass);
        gs_buffer_free(&r.text);
        gs_buffer_free(&r.json);
        gs_spool_close(spool);
        *spool = r.to;
        GS_TRY(status);
    }
    spool->is_ending = true;
    GS_TRY(write_held(spool, error));
    gs_buffer_free(&spool->held);
    return GS_OK;
}

void gs_spool_close(gs_spool *spool)
{
    gs_draft_close(&spool->draft);
    gs_buffer_free(&spool->held);
    gs_buffer_free(&spool->text_rows);
    free(spool->path);
    *spool = (gs_spool){0};
}

gs_status gs_spool_pass_open(gs_spool_pass *pass, gs_spool *spool, gs_error *error)
{
    /* Rows may be of any width, so it is read as a file of one column is, in which an empty line is a row. */
    static char *one_name[] = {""};
    *pass = (gs_spool_pass){.file = {.path = spool->draft.path,
                                     .is_loaded = true,
                                     .separator = ',',
                                     .names = {one_name, 1},
                                     .header_size = spool->header_size,
                                     .first_line = 2}};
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
