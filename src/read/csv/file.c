#include "read/csv/file.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/simd/simd.h"
#include "base/utf8.h"

gs_status gs_csv_splitter_open(gs_csv_splitter *splitter, const gs_csv_file *file, const gs_host *host, gs_error *error)
{
    *splitter = (gs_csv_splitter){.file = file, .line = file->first_line};
    gs_buffer *rest = &splitter->rest;
    GS_TRY(gs_decoder_open(&splitter->decoder, file->path, file->pin, file->encoding, host, error));
    if (file->end > 0)
        return gs_decoder_confine(&splitter->decoder, file->start, file->end, error);
    while (rest->size <= file->header_size && !splitter->decoder.at_end)
        GS_TRY(gs_decoder_read(rest, &splitter->decoder, file->header_size + GS_SLACK, error));
    size_t skipped = file->header_size < rest->size ? file->header_size : rest->size;
    rest->size -= skipped;
    memmove(rest->data, rest->data + skipped, rest->size);
    return GS_OK;
}

void gs_csv_splitter_close(gs_csv_splitter *splitter)
{
    gs_decoder_close(&splitter->decoder);
    gs_buffer_free(&splitter->rest);
    *splitter = (gs_csv_splitter){0};
}

static int64_t line_at(const gs_csv_chunk *chunk, const char *position)
{
    return chunk->first_line + gs_csv_count_lines(gs_text_between(chunk->bytes.data, position));
}

static gs_status locate(gs_error *error, gs_status status, const gs_csv_chunk *chunk, const gs_csv_file *file,
                        const char *position, size_t column)
{
    int64_t line = line_at(chunk, position);
    if (column >= file->names.count - file->blank_count)
        return gs_error_locate(error, status, "%s: line %" PRId64 ", column %zu", file->path, line, column + 1);
    return gs_error_locate(error, status, "%s: line %" PRId64 ", column %s", file->path, line,
                           GS_QUOTE_STRING(file->names.items[column]));
}

gs_status gs_csv_check_stuck(const gs_csv_chunk *chunk, const gs_csv_file *file, gs_error *error)
{
    size_t start, column;
    gs_csv_find_last_cell(&start, &column, chunk);
    const char *cell = chunk->bytes.data + start;
    gs_status status = GS_OK;
    if (chunk->fault == GS_CSV_UNCLOSED_QUOTE)
        status = gs_fail(error, GS_ERROR_DATA, "the cell's quote is never closed");
    else if (chunk->fault == GS_CSV_TEXT_AFTER_QUOTE)
        status = gs_fail(error, GS_ERROR_DATA,
                         "text follows the cell's closing quote: the quote is unclosed, or one inside is not doubled");
    else if (chunk->bytes.size - start > GS_MAX_CELL_BYTES + 2)
        status =
            *cell == '"' ? gs_fail_long_cell(error, ", or its quote is never closed") : gs_fail_long_cell(error, "");
    else if (chunk->bytes.size > GS_MAX_ROW_BYTES)
        status = gs_fail(error, GS_ERROR_LIMIT, "the row is longer than the limit of %zu MiB", GS_MAX_ROW_BYTES >> 20);
    else if (column > GS_MAX_COLUMNS)
        status = gs_fail(error, GS_ERROR_LIMIT, "the row has more than the limit of %d columns", GS_MAX_COLUMNS);
    return status == GS_OK ? GS_OK : locate(error, status, chunk, file, cell, column);
}

gs_status gs_csv_split(gs_csv_chunk *chunk, gs_csv_splitter *splitter, size_t size, gs_error *error)
{
    const gs_csv_file *file = splitter->file;
    gs_decoder *decoder = &splitter->decoder;
    chunk->first_line = splitter->line;
    chunk->bytes.size = 0;
    gs_buffer_append_text(&chunk->bytes, gs_buffer_text(&splitter->rest));
    for (;;) {
        if (!decoder->at_end)
            GS_TRY(gs_decoder_read(&chunk->bytes, decoder, size, error));
        chunk->keeps_empty_lines = file->is_loaded && file->names.count == 1 && chunk->bytes.size > 0;
        GS_TRY(gs_csv_mark(chunk, file->separator, decoder->at_end, error));
        if (chunk->whole_size > 0)
            break;
        GS_TRY(gs_csv_check_stuck(chunk, file, error));
        size = chunk->bytes.size / 2 + 1; /* Growing by a share keeps the repeated marking linear. */
    }
    /* A broken row is left for the next chunk, so that faults in the rows before it are reported first. */
    splitter->rest.size = 0;
    gs_buffer_append_text(&splitter->rest, gs_text_from(gs_buffer_text(&chunk->bytes), chunk->whole_size));
    splitter->line += chunk->line_count;
    splitter->is_done = decoder->at_end && splitter->rest.size == 0;
    return gs_buffer_check(&splitter->rest, error);
}

static gs_status fail_ragged(const gs_csv_chunk *chunk, const gs_csv_file *file, gs_csv_row row, gs_error *error)
{
    size_t expected = file->names.count;
    gs_error_set(error, GS_ERROR_DATA, "the row has %" PRIu32 " cell%s, but the header has %zu%s", row.width,
                 row.width == 1 ? "" : "s", expected,
                 expected == 1 ? "; if that is a title, leave a blank line below it, or pass skiprows=" : "");
    return locate(error, GS_ERROR_DATA, chunk, file, gs_csv_raw_cell(chunk, row, 0).data,
                  row.width < expected ? row.width : expected);
}

/* Looks at each cell, once the chunk as a whole has shown that one may be wrong. */
static gs_status check_cells(const gs_csv_chunk *chunk, const gs_csv_file *file, gs_error *error)
{
    for (size_t r = 0; r < gs_csv_row_count(chunk); r++) {
        for (size_t column = 0; column < file->names.count; column++) {
            gs_text cell = gs_csv_unquote(gs_csv_raw_cell(chunk, gs_csv_rows(chunk)[r], column));
            if (cell.size > GS_MAX_CELL_BYTES)
                return locate(error, gs_fail_long_cell(error, ""), chunk, file, cell.data, column);
            size_t valid = gs_utf8_valid_size(cell);
            if (valid < cell.size)
                return locate(error, gs_fail(error, GS_ERROR_DATA, "%s " GS_NOT_UTF8, GS_QUOTE(cell)), chunk, file,
                              cell.data + valid, column);
        }
    }
    return GS_OK;
}

gs_status gs_csv_check_rows(gs_csv_chunk *chunk, const gs_csv_file *file, int64_t most_rows, gs_error *error)
{
    GS_TRY(gs_csv_index(chunk, error));
    gs_csv_row *rows = gs_csv_rows(chunk);
    size_t count = gs_csv_row_count(chunk), kept = 0;
    for (size_t r = 0; r < count && (int64_t)kept < most_rows; r++) {
        if (GS_LIKELY(rows[r].width == file->names.count))
            rows[kept++] = rows[r];
        else if (rows[r].width > 1 || gs_text_trim(gs_csv_raw_cell(chunk, rows[r], 0)).size > 0)
            return fail_ragged(chunk, file, rows[r], error);
    }
    chunk->rows.size = kept * sizeof *rows;
    for (size_t r = 0; r < kept && file->blank_count > 0; r++) {
        for (size_t column = file->names.count - file->blank_count; column < file->names.count; column++) {
            gs_text cell = gs_csv_unquote(gs_csv_raw_cell(chunk, rows[r], column));
            if (cell.size > 0)
                return locate(
                    error,
                    gs_fail(error, GS_ERROR_DATA, "%s is in a column that has no name in the header", GS_QUOTE(cell)),
                    chunk, file, cell.data, column);
        }
    }
    return GS_OK;
}

gs_status gs_csv_check_text(const gs_csv_chunk *chunk, const gs_csv_file *file, gs_error *error)
{
    gs_text whole = {chunk->bytes.data, chunk->whole_size};
    if (whole.size > GS_MAX_CELL_BYTES || !gs_simd_best()->utf8_is_valid(whole.data, whole.size))
        return check_cells(chunk, file, error);
    return GS_OK;
}
