/* Loading a tap's output: what each kind of message does, and finishing each stream's file. */
#include "singer/load/load.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "parquet/port.h"
#include "read/reader.h"
#include "text/json/write.h"

static gs_status take_skimmed(void *load, gs_tap_stream *stream, gs_text output, gs_error *error)
{
    return gs_load_rows(load, (gs_loaded_stream *)stream, output, error);
}

static bool skims_extras(const gs_tap_stream *stream, gs_record_extras extras)
{
    return gs_text_equal(extras.version, gs_buffer_text(&((const gs_loaded_stream *)stream)->version));
}

static gs_status dispatch(gs_load *load, const gs_message *message, gs_error *error)
{
    gs_loaded_stream *stream = (gs_loaded_stream *)message->stream;
    switch (message->kind) {
    case GS_MESSAGE_SCHEMA:
        return gs_load_schema(load, stream, message, error);
    case GS_MESSAGE_RECORD:
        return gs_load_record(load, stream, message, error);
    case GS_MESSAGE_STATE:
        load->state.size = 0;
        gs_json_write(&load->state, message->body);
        gs_buffer_append_char(&load->state, '\n');
        return gs_buffer_check(&load->state, error);
    case GS_MESSAGE_ACTIVATE_VERSION:
        return gs_load_end_section(load, stream, message->body, false, error);
    case GS_MESSAGE_UNKNOWN:
        gs_problem(&load->reader, GS_PROBLEM_WARNING, NULL, NULL, "skipped a message of the unknown type %s",
                   GS_QUOTE(message->type));
        break;
    case GS_MESSAGE_TEXT:
        gs_problem(&load->reader, GS_PROBLEM_WARNING, NULL, NULL, "skipped a line of text: %s",
                   GS_QUOTE(message->line));
        break;
    case GS_MESSAGE_BATCH:
    case GS_MESSAGE_BLANK:
        break;
    case GS_MESSAGE_BROKEN:
        *error = message->fault;
        return error->status;
    }
    return GS_OK;
}

static gs_status take_message(void *load, const gs_message *message, gs_error *error)
{
    gs_status status = dispatch(load, message, error);
    if (status == GS_OK || !message->stream)
        return status;
    return gs_error_locate(error, status, "stream %s", GS_QUOTE_STRING(message->stream->tally.name));
}

static gs_status finish_stream(gs_load *load, gs_loaded_stream *stream, const gs_catalog *catalog, gs_error *error)
{
    const gs_json *active = gs_load_active_version(gs_catalog_entry(catalog, gs_text_of(stream->stream.tally.name)));
    if (active)
        gs_json_write(&stream->active_before, active);
    GS_TRY(gs_buffer_check(&stream->active_before, error));
    GS_TRY(gs_load_end_section(load, stream, NULL, true, error));
    GS_TRY(gs_load_settle_types(load, stream, catalog, error));
    if (!stream->spool.path)
        return GS_OK;
    if (stream->names.count == 0) {
        load->reader.line = load->reader.counts.line_count;
        gs_problem(&load->reader, GS_PROBLEM_WARNING, &stream->stream, NULL,
                   "its records have no fields, so no file is written");
        gs_spool_close(&stream->spool);
        return GS_OK;
    }
    /* Parquet takes short rows as they are. */
    if (!load->is_parquet || stream->spool.text_rows.size > 0)
        GS_TRY(gs_spool_finish(&stream->spool, &stream->names, load->reader.options.host, error));
    return load->is_parquet ? gs_load_write_parquet(load, stream, error) : GS_OK;
}

static gs_status find_earlier_files(gs_load *load, gs_error *error)
{
    gs_reader *folder;
    GS_TRY(gs_reader_open(&folder, NULL, load->root, load->reader.options.host, error));
    for (size_t i = 0; i < load->reader.names.count; i++) {
        gs_loaded_stream *stream = gs_load_stream(load, i);
        const gs_strings *files = gs_reader_files(folder, stream->stream.tally.name);
        for (size_t k = 0; files && k < files->count; k++) {
            bool stays = !gs_load_retires(load, folder, files->items[k]);
            stream->has_earlier_files |= stays;
            stream->has_others_files |= stays && !gs_ledger_find_loaded(&folder->ledger, files->items[k]);
        }
    }
    gs_reader_free(folder);
    return GS_OK;
}

static gs_status finish_streams(gs_load *load, gs_error *error)
{
    gs_catalog *catalog;
    GS_TRY(find_earlier_files(load, error));
    GS_TRY(gs_catalog_open(&catalog, load->root, error));
    gs_status status = GS_OK;
    for (size_t i = 0; status == GS_OK && i < load->reader.names.count; i++)
        status = finish_stream(load, gs_load_stream(load, i), catalog, error);
    gs_catalog_close(catalog);
    return status;
}

static gs_status choose_format(gs_load *load, gs_error *error)
{
    const gs_singer_input_options *options = &load->reader.options;
    gs_text format = gs_text_of(options->format ? options->format : "csv");
    load->is_parquet = gs_text_equal_any_case(format, GS_TEXT("parquet"));
    if (load->is_parquet)
        return gs_parquet_require_port(options->host, load->folder, error);
    if (gs_text_equal_any_case(format, GS_TEXT("csv")))
        return GS_OK;
    return gs_fail(error, GS_ERROR_ARGUMENT, "the load format %s is unknown; use csv or parquet", GS_QUOTE(format));
}

/* Lists the folder, and those above it, for as far as they do not exist. */
static gs_status list_missing_folders(gs_strings *missing, const char *folder, gs_error *error)
{
    gs_text path = gs_text_of(folder);
    while (path.size > 0 && access(gs_path_format("%.*s", (int)path.size, path.data).text, F_OK) != 0) {
        GS_TRY(gs_strings_add(missing, path, error));
        while (path.size > 0 && path.data[--path.size] != '/')
            continue;
    }
    return GS_OK;
}

static gs_status run_load(gs_singer_report *report, gs_load *load, gs_strings *missing, gs_error *error)
{
    gs_singer_reader *reader = &load->reader;
    reader->warns_host = true;
    load->root = gs_root(reader->options.root);
    if (!*load->root)
        load->root = ".";
    GS_TRY(gs_path_join(&load->folder, load->root, "sync-output", error));
    GS_TRY(choose_format(load, error));
    GS_TRY(list_missing_folders(missing, load->folder, error));
    GS_TRY(gs_singer_reader_run(reader, error));
    if (reader->names.count == 0 && reader->counts.state_count == 0 && reader->counts.skipped_count > 0)
        return gs_fail(error, GS_ERROR_DATA, "%s: no line is a Singer message", reader->lines.name);
    GS_TRY(finish_streams(load, error));
    return gs_load_publish(report, load, error);
}

static void log_streams(const gs_singer_report *report, const gs_host *host, int64_t started)
{
    for (const gs_singer_tally *tally = report->streams; tally < report->streams + report->stream_count; tally++)
        gs_host_info(host, started, "%s: %" PRId64 " records loaded", tally->name, tally->record_count);
}

gs_status gs_singer_load(gs_singer_report *report, const char *path, const gs_singer_input_options *options,
                         gs_error *error)
{
    int64_t started = gs_clock_now();
    gs_load load = {0};
    gs_strings missing = {0};
    gs_message_sink sink = {.context = &load,
                            .stream_size = sizeof(gs_loaded_stream),
                            .skim_record = gs_load_skim,
                            .take_skimmed = take_skimmed,
                            .take_message = take_message,
                            .free_stream = gs_loaded_stream_free,
                            .skims_extras = skims_extras,
                            .opens_batches = true,
                            .reads_nan_as_null = true};
    gs_status status = gs_singer_reader_open(&load.reader, path, options, sink, error);
    if (status == GS_OK)
        status = run_load(report, &load, &missing, error);
    if (status == GS_OK)
        log_streams(report, load.reader.options.host, started);
    gs_singer_reader_close(&load.reader);
    for (size_t i = 0; status != GS_OK && i < missing.count; i++)
        rmdir(missing.items[i]);
    gs_strings_free(&missing);
    gs_buffer_free(&load.state);
    gs_buffer_free(&load.scratch);
    gs_skimmer_free(&load.skimmer);
    free(load.folder);
    return status;
}
