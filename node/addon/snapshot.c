/* Snapshots. */
#include "binding.h"

typedef struct request {
    const char *folder, *name;
    gs_snapshot_options options;
} request;

static request get_request(gs_js_call *call)
{
    request r = {
        .folder = gs_js_string(call, "snapshotDir"),
        .name = gs_js_string(call, "stream"),
        .options.host = &call->js->host,
        .options.dialect = GS_DIALECT_POLARS,
        .options.use_csv = gs_js_flag(call, "useCsv"),
        .options.encoding = gs_js_optional_string(call, "encoding"),
        .options.as_merged = gs_js_flag(call, "asMerged"),
        .options.deleted = gs_js_optional_string(call, "deleted"),
        .options.overwrite = gs_js_flag(call, "overwrite"),
        .options.coerce_types = gs_js_flag(call, "coerceTypes"),
        .options.localize_datetimes = gs_js_flag(call, "localizeDatetimeTypes"),
        .options.date_order = gs_js_date_order(call),
    };
    r.options.keys = gs_js_strings(&r.options.key_count, call, "pk");
    r.options.replace_by = gs_js_strings(&r.options.replace_by_count, call, "replaceBy");
    return r;
}

/* Undefined if there are no rows to release. */
static gs_status return_snapshot(gs_js_call *call, gs_snapshot *snapshot)
{
    gs_status status = snapshot->rows.release ? gs_js_return_frame(call, &snapshot->rows) : GS_OK;
    gs_snapshot_free(snapshot);
    return status;
}

static gs_status read_snapshot(gs_js_call *call)
{
    request r = get_request(call);
    gs_snapshot snapshot = {0};
    GS_TRY(call->status);
    GS_TRY(gs_snapshot_read(&snapshot, r.folder, r.name, &r.options, &call->error));
    return return_snapshot(call, &snapshot);
}

static gs_status snapshot_path(gs_js_call *call)
{
    request r = get_request(call);
    char *path;
    GS_TRY(call->status);
    GS_TRY(gs_snapshot_path(&path, r.folder, r.name, &call->js->host, &call->error));
    return path ? gs_js_return_string(call, path) : GS_OK;
}

static gs_status snapshot_encoding(gs_js_call *call)
{
    request r = get_request(call);
    char *encoding;
    GS_TRY(call->status);
    GS_TRY(gs_snapshot_encoding(&encoding, r.folder, r.name, &r.options, &call->error));
    return encoding ? gs_js_return_string(call, encoding) : GS_OK;
}

static gs_status merge_snapshot(gs_js_call *call)
{
    request r = get_request(call);
    bool just_new = gs_js_flag(call, "justNew");
    struct ArrowArrayStream batch;
    gs_snapshot merged = {0};
    GS_TRY(gs_js_rows(&batch, call));
    GS_TRY(gs_snapshot_merge(just_new ? NULL : &merged, r.folder, r.name, &batch, &r.options, &call->error));
    if (merged.is_batch)
        gs_stream_release(&merged.rows);
    return return_snapshot(call, &merged);
}

static gs_status look_up(gs_js_call *call)
{
    request r = get_request(call);
    const char *key = gs_js_string(call, "key"), *value = gs_js_string(call, "value");
    struct ArrowArrayStream wanted;
    gs_snapshot found;
    GS_TRY(gs_js_rows(&wanted, call));
    GS_TRY(gs_snapshot_look_up(&found, r.folder, r.name, key, value, &wanted, &r.options, &call->error));
    return return_snapshot(call, &found);
}

const gs_js_function gs_js_snapshot_functions[] = {
    {"readSnapshot", read_snapshot},   {"snapshotPath", snapshot_path}, {"snapshotEncoding", snapshot_encoding},
    {"mergeSnapshot", merge_snapshot}, {"lookUpInSnapshot", look_up},   {0},
};
