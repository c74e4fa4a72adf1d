/* BATCH messages: records that lie in files of their own. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/simd/simd.h"
#include "singer/load/load.h"

typedef struct batch_file {
    char *path;
    gs_lines lines;
    gs_buffer chunk;
    gs_json_parser parser;
    int64_t line;
} batch_file;

static gs_status check_encoding(const gs_json *encoding, gs_error *error)
{
    const gs_json *format = gs_json_get(encoding, "format"), *compression = gs_json_get(encoding, "compression");
    if (!gs_json_is(format, GS_JSON_STRING))
        return gs_fail(error, GS_ERROR_DATA, "the BATCH names no format under \"encoding\"");
    bool is_compressed = gs_json_is(compression, GS_JSON_STRING) && !gs_json_is_string(compression, "none");
    bool is_lines = gs_json_is_string(format, "jsonl");
    if (is_lines && !is_compressed)
        return GS_OK;
    return gs_fail(error, GS_ERROR_DATA, "the BATCH %s %s is not supported; have the tap send records or plain jsonl",
                   is_lines ? "compression" : "format", GS_QUOTE(gs_json_text(is_lines ? compression : format)));
}

/* Taps put a path after "file://" as it is, with nothing escaped. */
static gs_status find_path(char **path, const gs_json *entry, gs_error *error)
{
    if (entry->kind != GS_JSON_STRING || memchr(entry->text, 0, entry->size))
        return gs_fail(error, GS_ERROR_DATA, "the BATCH's manifest holds something other than a URL or a path");
    gs_text url = gs_json_text(entry), local = GS_TEXT("file://");
    if (gs_text_starts_with(url, local))
        return gs_text_copy(path, gs_text_from(url, local.size), error);
    GS_TRY(gs_text_copy(path, url, error));
    const char *mark = strstr(*path, "://");
    if (!mark)
        return GS_OK;
    return gs_fail(error, GS_ERROR_DATA, "the BATCH scheme %s is not supported; its files must be local",
                   GS_QUOTE(gs_text_between(*path, mark + strlen("://"))));
}

static gs_status load_line(gs_load *load, gs_loaded_stream *stream, batch_file *file, gs_text line, gs_error *error)
{
    if (line.size == 0)
        return GS_OK;
    stream->stream.tally.record_count++;
    const char *limit = file->chunk.data + file->chunk.size;
    load->skimmer.output.size = 0;
    if (*line.data == '{' && gs_simd_best()->utf8_is_valid(line.data, line.size) &&
        gs_load_skim(&stream->stream, line.data, limit, &load->skimmer) == line.data + line.size)
        return gs_load_rows(load, stream, gs_buffer_text(&load->skimmer.output), error);
    const gs_json *record;
    GS_TRY(gs_line_parse(&record, &file->parser, line, error));
    return gs_load_record(load, stream, record, error);
}

static gs_status load_file(gs_load *load, gs_loaded_stream *stream, batch_file *file, gs_error *error)
{
    gs_status status = gs_lines_open(&file->lines, file->path, -1, error);
    /* The message is at fault, and as that it gets its line. */
    if (status != GS_OK)
        return error->system_code = 0, error->status = GS_ERROR_DATA;
    if (file->lines.may_block)
        return gs_fail(error, GS_ERROR_DATA, "%s is not a regular file", GS_QUOTE_STRING(file->path));
    while (!file->lines.is_done) {
        GS_TRY(gs_lines_next(&file->chunk, &file->lines, error));
        for (gs_text rest = gs_buffer_text(&file->chunk); rest.size > 0; file->line++) {
            status = load_line(load, stream, file, gs_text_trim(gs_take_line(&rest)), error);
            if (status != GS_OK)
                return gs_error_locate(error, status, "%s: line %" PRId64, GS_QUOTE_STRING(file->path), file->line);
        }
    }
    return GS_OK;
}

gs_status gs_load_batch(gs_load *load, gs_loaded_stream *stream, const gs_message *message, gs_error *error)
{
    GS_TRY(check_encoding(gs_json_get(message->root, "encoding"), error));
    GS_JSON_EACH_ITEM (entry, message->body) {
        batch_file file = {.line = 1};
        gs_status status = find_path(&file.path, entry, error);
        if (status == GS_OK)
            status = load_file(load, stream, &file, error);
        gs_lines_close(&file.lines);
        gs_buffer_free(&file.chunk);
        gs_json_parser_free(&file.parser);
        free(file.path);
        GS_TRY(status);
    }
    return GS_OK;
}
