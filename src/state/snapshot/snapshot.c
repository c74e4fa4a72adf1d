/* The public calls that read and write one snapshot. */
#include <inttypes.h>

#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "state/changes/edit.h"
#include "state/merge/merge.h"
#include "state/snapshot/result.h"
#include "state/snapshot/stored_csv.h"

static const gs_snapshot_options defaults;

gs_status gs_snapshot_read(gs_snapshot *snapshot, const char *folder, const char *name,
                           const gs_snapshot_options *options, gs_error *error)
{
    int64_t started = gs_clock_now();
    gs_stored stored = {0};
    options = options ? options : &defaults;
    *snapshot = (gs_snapshot){0};
    const gs_table *no_rows = options->as_merged ? &(gs_table){.type.kind = GS_KIND_STRUCT} : NULL;
    gs_status status = gs_pending_load(&stored, folder, name, no_rows, options, error);
    if (status == GS_OK && stored.path)
        status = gs_result_from_stored(snapshot, &stored, options, error);
    if (status == GS_OK && stored.path)
        gs_host_info(options->host, started, "%s: %" PRId64 " rows read from the snapshot%s", name,
                     stored.table.row_count, stored.hides_csv ? ", and none from the CSV file beside it" : "");
    else if (status == GS_OK)
        gs_log_missing_snapshot(folder, name, options->host, started);
    gs_stored_close(&stored);
    return status;
}

gs_status gs_snapshot_path(char **path, const char *folder, const char *name, const gs_host *host, gs_error *error)
{
    gs_stored stored = {0};
    *path = NULL;
    gs_status status = gs_pending_exists(folder, name) ? GS_OK : gs_stored_find(&stored, folder, name, host, error);
    if (status == GS_OK && !stored.is_csv)
        status = gs_stored_open(&stored, NULL, &defaults, error);
    if (status == GS_OK && !stored.is_stranded && !gs_type_holds(&stored.table.type, GS_KIND_JSON))
        status = gs_string_copy(path, stored.path, error);
    gs_stored_close(&stored);
    return status;
}

gs_status gs_snapshot_encoding(char **encoding, const char *folder, const char *name,
                               const gs_snapshot_options *options, gs_error *error)
{
    gs_stored stored = {0};
    options = options ? options : &defaults;
    *encoding = NULL;
    gs_status status = gs_stored_find(&stored, folder, name, options->host, error);
    if (status == GS_OK && stored.is_csv)
        status = gs_stored_read_csv_metadata(&stored, error);
    if (status == GS_OK && stored.is_csv && gs_stored_encoding(&stored, options))
        status = gs_string_copy(encoding, options->encoding, error);
    gs_stored_close(&stored);
    return status;
}

/* A file that was written now would make the pending rows final with it. */
static gs_status merge_pending(gs_snapshot *result, gs_stored *merged, const char *folder, const char *name,
                               const gs_table *batch, const gs_snapshot_options *options, gs_error *error)
{
    GS_TRY(options->overwrite ? gs_stored_open(merged, NULL, options, error)
                              : gs_pending_load(merged, folder, name, batch, options, error));
    GS_TRY(gs_merge_into(merged, batch, gs_path_format("%s/%s.snapshot", folder, name).text, options, error));
    merged->is_csv = options->use_csv;
    if (result)
        GS_TRY(gs_result_from_stored(result, merged, options, error));
    return gs_pending_replace(folder, name, &merged->table, options, error);
}

gs_status gs_snapshot_merge(gs_snapshot *merged, const char *folder, const char *name, struct ArrowArrayStream *batch,
                            const gs_snapshot_options *options, gs_error *error)
{
    int64_t started = gs_clock_now();
    gs_table rows = {0};
    gs_stored stored = {0};
    gs_snapshot result = {0}, *wanted = merged ? &result : NULL;
    options = options ? options : &defaults;
    /* Before any lock, since a lazy batch may read this very snapshot. */
    gs_status status = gs_table_collect(&rows, batch, error);
    bool is_pending = status == GS_OK && gs_pending_exists(folder, name);
    if (is_pending)
        status = merge_pending(wanted, &stored, folder, name, &rows, options, error);
    else if (status == GS_OK)
        status = gs_merge_file_and_log(wanted, folder, name, &rows, options, started, error);
    if (status == GS_OK && is_pending)
        gs_host_info(options->host, started, "%s: %" PRId64 " rows in, %" PRId64 " in the snapshot", name,
                     rows.row_count, stored.table.row_count);
    gs_table_free(&rows);
    if (status == GS_OK && merged)
        *merged = result;
    else
        gs_snapshot_free(&result);
    gs_stored_close(&stored);
    return status;
}
