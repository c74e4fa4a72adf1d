/* Exporting a whole sync as one job. */
#include "commands/export.h"

#include <unistd.h>

#include "base/host.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/path.h"
#include "catalog/catalog.h"
#include "publish/publish.h"
#include "write/formats.h"

void gs_sync_report_free(gs_sync_report *report)
{
    if (!report)
        return;
    for (size_t i = 0; i < report->stream_count; i++)
        free(report->streams[i].stream);
    free(report->streams);
    *report = (gs_sync_report){0};
}

/* A file's name has "_" where its stream's has "/", and the target must get the tap's spelling. */
static gs_status name_as_the_tap_did(char **name, const char *stream, const gs_reader *reader, gs_error *error)
{
    gs_catalog *catalog;
    GS_TRY(gs_catalog_open(&catalog, gs_reader_root(reader), error));
    const gs_json *listed = gs_json_get(gs_catalog_entry(catalog, gs_text_of(stream)), "stream");
    gs_text spelling = gs_json_is(listed, GS_JSON_STRING) ? gs_json_text(listed) : gs_text_of(stream);
    gs_status status = gs_text_copy(name, spelling, error);
    gs_catalog_close(catalog);
    if (status != GS_OK || gs_reader_files(reader, *name) == gs_reader_files(reader, stream))
        return status;
    free(*name);
    return gs_string_copy(name, stream, error);
}

/* A stream that is named twice is exported once. `taken` holds the first file of each stream so far. */
static gs_status add_stream(gs_sync_report *report, gs_names *taken, const gs_reader *reader, const char *stream,
                            gs_error *error)
{
    int64_t size;
    GS_TRY(gs_reader_size(&size, reader, stream, error));
    GS_TRY(gs_names_add(NULL, taken, gs_text_of(gs_reader_files(reader, stream)->items[0]), error));
    if (taken->count == report->stream_count)
        return GS_OK;
    report->byte_count += size;
    return name_as_the_tap_did(&report->streams[report->stream_count++].stream, stream, reader, error);
}

static gs_status choose_streams(gs_sync_report *report, const gs_sync_run *run, gs_error *error)
{
    const gs_strings *all = gs_reader_streams(run->reader);
    bool are_named = run->options->stream_count > 0;
    size_t count = are_named ? run->options->stream_count : all->count;
    GS_TRY(gs_allocate(report->streams, count, error));
    gs_names taken = {0};
    gs_status status = GS_OK;
    for (size_t i = 0; i < count && status == GS_OK; i++)
        status = add_stream(report, &taken, run->reader, are_named ? run->options->streams[i] : all->items[i], error);
    gs_names_free(&taken);
    return status;
}

static gs_status choose_output(gs_sync_run *run, const gs_sync_report *report, gs_error *error)
{
    const gs_sync_export_options *options = run->options;
    GS_TRY(options->descriptor ? gs_scratch_folder_create(&run->output, error)
           : options->output   ? gs_string_copy(&run->output, options->output, error)
                               : gs_path_join(&run->output, gs_reader_root(run->reader), "etl-output", error));
    const char *first = report->stream_count > 0 ? report->streams->stream : "none";
    GS_TRY(
        gs_export_path(&run->first_file, run->output, first, &(gs_export_options){.format = options->format}, error));
    run->is_singer = gs_path_has_extension(run->first_file, ".singer");
    if (options->descriptor && !run->is_singer && report->stream_count > 1)
        return gs_fail(error, GS_ERROR_ARGUMENT,
                       "only Singer can carry %zu streams in one output; name one stream, or a folder to write to",
                       report->stream_count);
    return GS_OK;
}

static gs_status export_streams(gs_sync_report *report, gs_sync_run *run, gs_error *error)
{
    run->bytes_in_all = report->byte_count;
    for (gs_sync_tally *tally = report->streams; tally < report->streams + report->stream_count; tally++) {
        int64_t size;
        GS_TRY(gs_sync_export_stream(tally, run, error));
        GS_TRY(gs_reader_size(&size, run->reader, tally->stream, error));
        run->bytes_done += size;
    }
    return GS_OK;
}

static gs_status run_job(gs_sync_report *report, gs_sync_run *run, gs_error *error)
{
    const gs_sync_export_options *options = run->options;
    GS_TRY(gs_sync_open(&run->reader, options->root, options->host, error));
    GS_TRY(choose_streams(report, run, error));
    GS_TRY(gs_sync_read_mappings(run, error));
    GS_TRY(gs_path_join(&run->snapshots, gs_reader_root(run->reader), "snapshots", error));
    GS_TRY(choose_output(run, report, error));
    GS_TRY(export_streams(report, run, error));
    /* Before the commit, so that rows which a target did not take still count as changed. */
    return options->descriptor ? gs_sync_send(run, report->stream_count > 0, error) : GS_OK;
}

static void free_run(gs_sync_run *run)
{
    if (run->options->descriptor && run->output)
        rmdir(run->output);
    free(run->output);
    free(run->first_file);
    free(run->snapshots);
    gs_document_free(&run->mappings);
    gs_reader_free(run->reader);
}

gs_status gs_sync_export(gs_sync_report *report, const gs_sync_export_options *options, gs_error *error)
{
    static const gs_sync_export_options defaults;
    gs_sync_run run = {.options = options ? options : &defaults};
    gs_sync_report made = {0};
    gs_job *job;
    GS_TRY(gs_job_begin(&job, run.options->root, run.options->host, error));
    gs_status status = gs_job_end(job, run_job(&made, &run, error), run.options->host, error);
    free_run(&run);
    if (status == GS_OK && report)
        *report = made;
    else
        gs_sync_report_free(&made);
    return status;
}
