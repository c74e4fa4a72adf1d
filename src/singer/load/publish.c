/* Publishing the files of a load together. */
#include <time.h>

#include "base/file.h"
#include "base/host.h"
#include "base/memory.h"
#include "base/path.h"
#include "catalog/document.h"
#include "publish/publish.h"
#include "singer/load/load.h"

static gs_status is_taken(bool *taken, const char *stem, gs_error *error)
{
    static const char *const extensions[] = {".csv", ".parquet"};
    *taken = false;
    for (size_t i = 0; i < GS_COUNT(extensions) && !*taken; i++) {
        char *current;
        GS_TRY(gs_publish_resolve(&current, gs_path_format("%s%s", stem, extensions[i]).text, NULL, error));
        gs_status status = current ? gs_file_exists(taken, current, error) : GS_OK;
        free(current);
        GS_TRY(status);
    }
    return GS_OK;
}

/* A second load within the same second becomes a further part. */
static gs_status publish_stream(gs_loaded_stream *stream, const char *stamp, gs_error *error)
{
    const char *path = stream->spool.path, *extension = strrchr(path, '.');
    int size = (int)(extension - path);
    gs_short_path stem = gs_path_format("%.*s-%s", size, path, stamp);
    for (unsigned part = 1;; part++) {
        bool taken;
        GS_TRY(is_taken(&taken, stem.text, error));
        if (!taken)
            break;
        stem = gs_path_format("%.*s-%s-%u", size, path, stamp, part);
    }
    GS_TRY(gs_string_printf(&stream->stream.tally.path, error, "%s%s", stem.text, extension));
    return gs_draft_publish(&stream->spool.draft, stream->stream.tally.path, error);
}

static gs_status publish_text(const char *path, gs_text text, gs_error *error)
{
    gs_draft draft;
    GS_TRY(gs_draft_open(&draft, path, error));
    gs_status status = gs_file_write(draft.fd, text, path, error);
    if (status == GS_OK)
        status = gs_draft_publish(&draft, path, error);
    gs_draft_close(&draft);
    return status;
}

static gs_status publish_catalog(gs_load *load, const char *path, gs_error *error)
{
    char *current;
    gs_document old = {0};
    GS_TRY(gs_publish_resolve(&current, path, NULL, error));
    load->scratch.size = 0;
    gs_status status = current ? gs_document_read(&old, current, error) : GS_OK;
    if (status == GS_OK)
        status = gs_error_locate(error, gs_load_write_catalog(&load->scratch, load, old.root, error), "%s", path);
    gs_document_free(&old);
    free(current);
    GS_TRY(status);
    return publish_text(path, gs_buffer_text(&load->scratch), error);
}

static gs_status publish_files(gs_load *load, const char *catalog, gs_error *error)
{
    char stamp[sizeof "YYYYMMDDTHHMMSS"];
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%S", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    for (size_t i = 0; i < load->reader.names.count; i++)
        if (gs_load_stream(load, i)->spool.path)
            GS_TRY(publish_stream(gs_load_stream(load, i), stamp, error));
    if (load->reader.names.count > 0)
        GS_TRY(publish_catalog(load, catalog, error));
    if (load->state.size > 0)
        GS_TRY(publish_text(gs_path_format("%s/state.json", load->root).text, gs_buffer_text(&load->state), error));
    return gs_host_check(load->reader.options.host, error);
}

/* Loads of one folder take turns for this part alone, so a slow tap keeps no other waiting. */
static gs_status publish_in_turn(gs_singer_report *report, gs_load *load, gs_error *error)
{
    gs_short_path catalog = gs_path_format("%s/catalog.json", load->root);
    gs_lock turn;
    GS_TRY(gs_publish_lock(&turn, catalog.text, load->reader.options.host, error));
    gs_status status = publish_files(load, catalog.text, error);
    gs_lock_release(&turn);
    GS_TRY(status);
    return gs_singer_reader_report(report, &load->reader, error);
}

gs_status gs_load_publish(gs_singer_report *report, gs_load *load, gs_error *error)
{
    gs_singer_report made = {0};
    gs_job *job;
    GS_TRY(gs_job_begin_files(&job, error));
    gs_status status = gs_job_end(job, publish_in_turn(&made, load, error), load->reader.options.host, error);
    if (status == GS_OK)
        *report = made;
    else
        gs_singer_report_free(&made);
    return status;
}
