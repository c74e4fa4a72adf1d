/* Reading a file's header. */
#include <inttypes.h>

#include "base/host.h"
#include "base/memory.h"
#include "base/simd/simd.h"
#include "base/utf8.h"
#include "read/csv/file.h"

#define FIRST_SAMPLE_BYTES ((size_t)8 << 10)
#define ENOUGH_SAMPLE_BYTES ((size_t)256 << 10)

/* A pair of quotes is a name, though an empty one. */
static bool is_blank_column(const gs_csv_chunk *chunk, size_t header, size_t column)
{
    for (size_t r = header; r < gs_csv_row_count(chunk); r++) {
        gs_csv_row row = gs_csv_rows(chunk)[r];
        gs_text raw = column < row.width ? gs_csv_raw_cell(chunk, row, column) : GS_TEXT("");
        if ((r == header ? raw : gs_csv_unquote(raw)).size > 0)
            return false;
    }
    return true;
}

static gs_status take_names(gs_csv_file *file, gs_csv_sample *s, gs_csv_layout layout, gs_error *error)
{
    gs_csv_row header = gs_csv_rows(&s->chunk)[layout.row];
    s->scratch.size = 0;
    char *name = gs_buffer_reserve(&s->scratch, s->chunk.whole_size);
    if (!name)
        return gs_fail_memory(error);
    for (size_t column = 0; column < layout.row_width; column++) {
        gs_text raw = column < header.width ? gs_csv_raw_cell(&s->chunk, header, column) : GS_TEXT("");
        gs_text cell = gs_csv_unquote(raw);
        if (raw.size > cell.size)
            cell = gs_text_between(name, gs_simd_best()->halve_quotes(name, cell.data, cell.size, '"'));
        GS_TRY(gs_strings_add(&file->names, cell, error));
    }
    file->blank_count = layout.row_width > header.width;
    while (!file->is_loaded && is_blank_column(&s->chunk, layout.row, layout.row_width - 1 - file->blank_count))
        file->blank_count++;
    return GS_OK;
}

static gs_status take_header(gs_csv_file *file, gs_csv_sample *s, gs_csv_layout layout, const gs_host *host,
                             gs_error *error)
{
    gs_csv_row header = gs_csv_rows(&s->chunk)[layout.row];
    gs_text last = gs_csv_raw_cell(&s->chunk, header, header.width - 1);
    const char *start = s->chunk.bytes.data, *end = last.data + last.size + 1;
    gs_text head = gs_text_between(start, end + (end[-1] == '\r' && *end == '\n'));
    int64_t line =
        s->chunk.first_line + gs_csv_count_lines(gs_text_between(start, gs_csv_raw_cell(&s->chunk, header, 0).data));
    file->separator = layout.separator;
    file->header_size += head.size;
    file->first_line = s->chunk.first_line + gs_csv_count_lines(head);
    if (gs_utf8_valid_size(head) < head.size || memchr(head.data, 0, head.size))
        return gs_fail(error, GS_ERROR_DATA, "%s: line %" PRId64 ", the header, " GS_NOT_UTF8, file->path, line);
    if (header.width > GS_MAX_COLUMNS)
        return gs_fail(error, GS_ERROR_LIMIT, "%s: %" PRIu32 " columns are more than the limit of %d", file->path,
                       header.width, GS_MAX_COLUMNS);
    if (layout.row > 0)
        gs_host_warn(host, "%s: the header is on line %" PRId64 "; what is above it was skipped as a title", file->path,
                     line);
    return take_names(file, s, layout, error);
}

/* Drops a BOM, and the line "sep=;" by which spreadsheets are told the separator. */
static void skip_prefix(gs_csv_file *file, gs_csv_chunk *chunk)
{
    gs_text text = gs_utf8_without_bom(gs_buffer_text(&chunk->bytes));
    if (text.size > 5 && gs_text_starts_with(text, GS_TEXT("sep=")) && memchr(",;\t|", text.data[4], 4) &&
        (text.data[5] == '\n' || text.data[5] == '\r')) {
        if (!file->separator)
            file->separator = text.data[4];
        text = gs_text_from(text, gs_text_starts_with(gs_text_from(text, 5), GS_TEXT("\r\n")) ? 7 : 6);
        chunk->first_line++;
    }
    file->header_size = chunk->bytes.size - text.size;
    memmove(chunk->bytes.data, text.data, text.size);
    chunk->bytes.size = text.size;
}

static gs_status take_first_row(gs_csv_layout *layout, gs_csv_sample *s, gs_error *error)
{
    GS_TRY(gs_csv_mark(&s->chunk, ',', s->at_end, error));
    GS_TRY(gs_csv_index(&s->chunk, error));
    size_t width = gs_csv_row_count(&s->chunk) > 0 ? gs_csv_rows(&s->chunk)->width : 0;
    *layout = (gs_csv_layout){',', 0, width, width};
    return GS_OK;
}

static gs_status read_header(gs_csv_file *file, gs_csv_sample *s, gs_decoder *decoder, const gs_host *host,
                             gs_error *error)
{
    gs_buffer *bytes = &s->chunk.bytes;
    GS_TRY(gs_decoder_read(bytes, decoder, FIRST_SAMPLE_BYTES, error));
    if (!file->is_loaded)
        skip_prefix(file, &s->chunk);
    for (;;) {
        s->at_end = decoder->at_end;
        if (s->at_end || bytes->size >= ENOUGH_SAMPLE_BYTES ||
            gs_csv_count_lines(gs_buffer_text(bytes)) > GS_MOST_TITLE_ROWS + GS_ROWS_COMPARED) {
            gs_csv_layout layout = {0};
            gs_status status = file->is_loaded ? take_first_row(&layout, s, error)
                                               : gs_csv_find_layout(&layout, s, file->separator, error);
            GS_TRY(gs_error_locate(error, status, "%s", file->path));
            if (layout.width > 0)
                return take_header(file, s, layout, host, error);
            GS_TRY(gs_csv_check_stuck(&s->chunk, file, error));
            if (gs_csv_row_count(&s->chunk) > GS_MOST_TITLE_ROWS)
                return gs_fail(error, GS_ERROR_DATA, "%s: the first %d rows hold no header", file->path,
                               GS_MOST_TITLE_ROWS);
            if (s->at_end)
                return GS_OK;
        }
        GS_TRY(gs_decoder_read(bytes, decoder, bytes->size + FIRST_SAMPLE_BYTES, error));
    }
}

gs_status gs_csv_read_header(gs_csv_file *file, const gs_names *known, const gs_host *host, gs_error *error)
{
    gs_decoder decoder;
    gs_csv_sample s = {.chunk.first_line = 1, .known = known};
    if (file->is_loaded)
        file->encoding = NULL;
    gs_status status = gs_decoder_open(&decoder, file->path, file->pin, file->encoding, host, error);
    file->is_decoded = decoder.source.next != NULL;
    if (status == GS_OK)
        status = read_header(file, &s, &decoder, host, error);
    gs_csv_chunk_free(&s.chunk);
    gs_buffer_free(&s.scratch);
    gs_decoder_close(&decoder);
    return status;
}
