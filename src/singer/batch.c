#include "singer/batch.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "arrow/cell_format.h"
#include "base/files/decoder.h"
#include "base/host.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "parquet/port.h"
#include "singer/lines.h"
#include "text/json/write.h"

#define BLOCK_BYTES ((size_t)256 << 10)

/* Zeroed but for the first two. */
typedef struct batch_file {
    gs_record_taker taker;
    const gs_host *host;
    char *path;
    gs_buffer text;
    int64_t taken_count; /* Of lines or rows. */
    gs_decoder decoder;
    gs_input rows;
} batch_file;

static bool is_file(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISREG(found.st_mode);
}

static void decode_percents(char *out)
{
    for (const char *at = out; *at; at++) {
        bool is_escape = *at == '%' && strspn(at + 1, "0123456789abcdefABCDEF") >= 2;
        *out++ = is_escape ? (char)strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at;
        at += is_escape ? 2 : 0;
    }
    *out = '\0';
}

/* Meltano's SDK escapes a URL if its storage root is a plain path, and leaves it as it is if that is a URL too. */
static gs_status find_path(char **path, const gs_json *entry, gs_error *error)
{
    if (entry->kind != GS_JSON_STRING || memchr(entry->text, 0, entry->size))
        return gs_fail(error, GS_ERROR_DATA, "the BATCH's manifest holds something other than a URL or a path");
    gs_text url = gs_json_text(entry), local = GS_TEXT("file://");
    bool is_local = gs_text_starts_with(url, local);
    GS_TRY(gs_text_copy(path, gs_text_from(url, is_local ? local.size : 0), error));
    const char *mark = is_local ? NULL : strstr(*path, "://");
    if (mark)
        return gs_fail(error, GS_ERROR_DATA, "the BATCH scheme %s is not supported; its files must be local",
                       GS_QUOTE(gs_text_between(*path, mark + strlen("://"))));
    if (is_local && !is_file(*path))
        decode_percents(*path);
    /* The message is at fault, and as that it gets its line. */
    if (!is_file(*path))
        return gs_fail(error, GS_ERROR_DATA, "the BATCH's file %s is missing, or is no regular file",
                       GS_QUOTE_STRING(*path));
    return GS_OK;
}

static gs_status take_lines(batch_file *file, gs_text lines, gs_error *error)
{
    for (; lines.size > 0; file->taken_count++) {
        gs_text line = gs_text_trim(gs_utf8_without_bom(gs_take_line(&lines)));
        gs_status status = line.size > 0 ? file->taker.take(file->taker.context, line, error) : GS_OK;
        if (status != GS_OK)
            return gs_error_locate(error, status, "%s: line %" PRId64, GS_QUOTE_STRING(file->path),
                                   file->taken_count + 1);
    }
    return GS_OK;
}

/* The first bytes say whether the file is gzipped. Meltano's SDK gzips it whatever the message says. */
static gs_status read_lines(batch_file *file, gs_error *error)
{
    gs_buffer *text = &file->text;
    GS_TRY(gs_decoder_open(&file->decoder, file->path, NULL, NULL, file->host, error));
    while (!file->decoder.at_end) {
        size_t unfinished = text->size;
        if (unfinished > GS_MAX_ROW_BYTES)
            return gs_fail(error, GS_ERROR_LIMIT, "%s: a line is longer than the limit of %zu MiB",
                           GS_QUOTE_STRING(file->path), GS_MAX_ROW_BYTES >> 20);
        GS_TRY(gs_host_check(file->host, error));
        GS_TRY(gs_decoder_read(text, &file->decoder, BLOCK_BYTES, error));
        size_t whole = text->size;
        while (!file->decoder.at_end && whole > unfinished && text->data[whole - 1] != '\n')
            whole--;
        if (whole == unfinished && !file->decoder.at_end)
            continue;
        GS_TRY(take_lines(file, (gs_text){text->data, whole}, error));
        text->size -= whole;
        memmove(text->data, text->data + whole, text->size);
    }
    return GS_OK;
}

/* As gs_cell_write_json does, but a decimal is the number that the tap had, and no string. */
static gs_status write_value(gs_buffer *out, gs_cell cell, gs_error *error)
{
    gs_kind kind = gs_cell_is_null(cell) ? GS_KIND_NULL : cell.type->kind;
    if (kind == GS_KIND_DECIMAL)
        return gs_cell_write_text(out, cell, error);
    if (kind == GS_KIND_STRUCT) {
        gs_buffer_append_char(out, '{');
        for (size_t i = 0; i < cell.type->child_count; i++) {
            gs_json_write_key(out, gs_text_of(gs_type_name(&cell.type->children[i])));
            GS_TRY(write_value(out, gs_cell_field(cell, i), error));
        }
        gs_buffer_append_char(out, '}');
    } else if (kind == GS_KIND_LIST) {
        gs_buffer_append_char(out, '[');
        for (gs_span items = gs_cell_span(cell); items.start < items.end; items.start++) {
            gs_json_write_comma(out);
            GS_TRY(write_value(out, gs_cell_item(cell, items.start), error));
        }
        gs_buffer_append_char(out, ']');
    } else {
        return gs_cell_write_json(out, cell, false, error);
    }
    return GS_OK;
}

static gs_status take_row(batch_file *file, gs_error *error)
{
    gs_input *rows = &file->rows;
    file->text.size = 0;
    GS_TRY(write_value(&file->text, gs_cell_at(&rows->type, gs_shared_array(rows->batch), rows->taken++), error));
    GS_TRY(gs_buffer_check(&file->text, error));
    return file->taker.take(file->taker.context, gs_buffer_text(&file->text), error);
}

static gs_status read_rows(batch_file *file, gs_error *error)
{
    gs_parquet_read_options reading = {.batch_bytes = GS_PARQUET_PASSING_BYTES};
    GS_TRY(gs_parquet_read(&file->rows, file->path, NULL, reading, file->host, error));
    for (int64_t ready = 1; ready > 0;) {
        GS_TRY(gs_host_check(file->host, error));
        GS_TRY(gs_error_locate(error, gs_input_peek(&ready, &file->rows, error), "%s", GS_QUOTE_STRING(file->path)));
        for (int64_t i = 0; i < ready; i++, file->taken_count++) {
            gs_status status = take_row(file, error);
            if (status != GS_OK)
                return gs_error_locate(error, status, "%s: row %" PRId64, GS_QUOTE_STRING(file->path),
                                       file->taken_count);
        }
    }
    return GS_OK;
}

static gs_status check_encoding(const gs_json *format, const gs_json *compression, gs_error *error)
{
    if (!gs_json_is(format, GS_JSON_STRING))
        return gs_fail(error, GS_ERROR_DATA, "the BATCH names no format under \"encoding\"");
    if (gs_json_is_string(format, "parquet"))
        return GS_OK;
    if (!gs_json_is_string(format, "jsonl"))
        return gs_fail(error, GS_ERROR_DATA, "the BATCH format %s is not supported; have the tap send jsonl or parquet",
                       GS_QUOTE(gs_json_text(format)));
    if (gs_json_is(compression, GS_JSON_STRING) && !gs_json_is_string(compression, "none") &&
        !gs_json_is_string(compression, "gzip"))
        return gs_fail(error, GS_ERROR_DATA, "the BATCH compression %s is not supported; have the tap use gzip or none",
                       GS_QUOTE(gs_json_text(compression)));
    return GS_OK;
}

gs_status gs_batch_read(const gs_json *message, gs_record_taker taker, const gs_host *host, gs_error *error)
{
    const gs_json *encoding = gs_json_get(message, "encoding"), *format = gs_json_get(encoding, "format");
    const gs_json *manifest = gs_json_get(message, "manifest");
    GS_TRY(check_encoding(format, gs_json_get(encoding, "compression"), error));
    GS_JSON_EACH_ITEM (entry, manifest) {
        batch_file file = {.taker = taker, .host = host};
        gs_status status = find_path(&file.path, entry, error);
        if (status == GS_OK)
            status = gs_json_is_string(format, "parquet") ? read_rows(&file, error) : read_lines(&file, error);
        gs_decoder_close(&file.decoder);
        gs_input_close(&file.rows);
        gs_buffer_free(&file.text);
        free(file.path);
        GS_TRY(status);
    }
    return GS_OK;
}
