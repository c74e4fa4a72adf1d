/* Exporting a whole sync as one job. */
#include "commands/export.h"

#include <unistd.h>

#include "base/files/file.h"
#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "commands/target.h"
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

/* What went down a pipe cannot be taken back, so it is all encoded into a private folder first. */
static bool is_piped(const gs_sync_export_options *options)
{
    return options->descriptor || options->target;
}

static gs_status create_scratch_folder(char **folder, gs_error *error)
{
    const char *parent = gs_setting("TMPDIR", "/tmp");
    gs_short_path path = gs_path_format("%s/gluestick-XXXXXX", parent);
    if (!mkdtemp(path.text))
        return gs_fail_errno(error, "cannot create a folder in %s", parent);
    gs_status status = gs_string_copy(folder, path.text, error);
    if (status != GS_OK)
        rmdir(path.text);
    return status;
}

static gs_status choose_output(gs_sync_run *run, gs_error *error)
{
    const gs_sync_report *report = run->report;
    const gs_sync_export_options *options = run->options;
    if (options->target && (options->output || options->descriptor))
        return gs_fail(error, GS_ERROR_ARGUMENT, "name a target or an output, not both");
    GS_TRY(is_piped(options) ? create_scratch_folder(&run->output, error)
           : options->output ? gs_string_copy(&run->output, options->output, error)
                             : gs_path_join(&run->output, gs_reader_root(run->reader), "etl-output", error));
    char *first = NULL;
    gs_status status =
        report->stream_count > 0 ? gs_steps_name_stream(&first, &run->steps, report->streams->stream, error) : GS_OK;
    if (status == GS_OK)
        status = gs_export_path(&run->first_file, run->output, first ? first : "none",
                                &(gs_export_options){.format = options->format}, error);
    free(first);
    GS_TRY(status);
    run->is_singer = gs_path_has_extension(run->first_file, ".singer");
    run->has_tap |= is_piped(options);
    if (is_piped(options) && !run->is_singer && report->stream_count > 1)
        return gs_fail(error, GS_ERROR_ARGUMENT,
                       "only Singer can carry %zu streams in one output; name one stream, or a folder to write to",
                       report->stream_count);
    return GS_OK;
}

/* The file loses its name first, so a kill while a slow target runs leaves no copy of the rows behind. */
static gs_status open_output(int *file, const gs_sync_run *run, gs_error *error)
{
    char *held;
    GS_TRY(gs_job_path(&held, run->first_file, error));
    gs_status status = gs_file_open_to_read(file, held, error);
    free(held);
    GS_TRY(status);
    return gs_publish_remove(run->first_file, error);
}

static gs_status send_output(const gs_sync_run *run, bool has_file, gs_error *error)
{
    const gs_sync_export_options *options = run->options;
    int file = -1;
    gs_status status = has_file ? open_output(&file, run, error) : GS_OK;
    if (status == GS_OK)
        status = options->target ? gs_send_to_target(options->target, file, options->host, error)
                                 : gs_send_to_descriptor(options->descriptor, file, options->host, error);
    if (file >= 0)
        close(file);
    return status;
}

static gs_status run_job(gs_sync_run *run, gs_error *error)
{
    gs_sync_report *report = run->report;
    GS_TRY(gs_path_join(&run->snapshots, gs_reader_root(run->reader), "snapshots", error));
    GS_TRY(gs_sync_choose_streams(report, run, error));
    GS_TRY(gs_sync_open_steps(run, error));
    GS_TRY(choose_output(run, error));
    for (size_t i = 0; i < report->stream_count; i++)
        GS_TRY(gs_sync_export_stream(&report->streams[i], run, error));
    gs_steps_warn_of_unused(&run->steps);
    GS_TRY(gs_sync_send_state(run, error));
    /* Before the commit, so that rows which a target did not take count neither as sent nor as unchanged. */
    if (is_piped(run->options))
        GS_TRY(send_output(run, report->stream_count > 0 || run->state.root, error));
    return gs_sync_mark_sent(run, error);
}

static void free_run(gs_sync_run *run)
{
    if (is_piped(run->options) && run->output)
        rmdir(run->output);
    free(run->output);
    free(run->first_file);
    free(run->snapshots);
    gs_steps_free(&run->steps);
    gs_document_free(&run->state);
    gs_names_free(&run->merged);
    gs_names_free(&run->taken_ids);
    gs_names_free(&run->taken_files);
    gs_strings_free(&run->file_marks);
    gs_reader_free(run->reader);
}

gs_status gs_sync_export(gs_sync_report *report, const gs_sync_export_options *options, gs_error *error)
{
    gs_sync_export_options own = options ? *options : (gs_sync_export_options){0};
    gs_sync_report made = {0};
    gs_sync_run run = {.options = &own, .report = &made, .logging_host = own.host};
    gs_host host = own.host ? *own.host : (gs_host){0};
    host.info = NULL;
    own.host = &host;
    gs_job *job;
    gs_status status = gs_sync_open_folder(&run, error);
    if (status == GS_OK && (status = gs_job_begin(&job, own.root, own.host, error)) == GS_OK)
        status = gs_job_end(job, run_job(&run, error), own.host, error);
    free_run(&run);
    if (status == GS_OK && report)
        *report = made;
    else
        gs_sync_report_free(&made);
    return status;
}
