/* Change detection. */
#include "binding.h"

typedef struct request {
    const char *folder, *name;
    gs_snapshot_options options;
    struct ArrowArrayStream rows;
} request;

static gs_status get_request(request *r, gs_js_call *call)
{
    *r = (request){
        .folder = gs_js_string(call, "snapshotDir"),
        .name = gs_js_string(call, "stream"),
        .options.host = &call->js->host,
        .options.dialect = GS_DIALECT_POLARS,
        .options.use_csv = gs_js_flag(call, "useCsv"),
        .options.acknowledged = gs_js_optional_string(call, "acknowledged"),
    };
    r->options.keys = gs_js_strings(&r->options.key_count, call, "pk");
    return gs_js_rows(&r->rows, call);
}

static gs_status drop_redundant(gs_js_call *call)
{
    request r;
    struct ArrowArrayStream changed;
    bool updated_flag = gs_js_flag(call, "updatedFlag");
    GS_TRY(get_request(&r, call));
    GS_TRY(gs_drop_redundant(&changed, r.folder, r.name, &r.rows, updated_flag, &r.options, &call->error));
    gs_status status = gs_js_return_frame(call, &changed);
    if (status != GS_OK)
        gs_fingerprints_withdraw(GS_WITHDRAW_UNEXPORTED, NULL, "dropRedundant failed", &call->js->host);
    return status;
}

static gs_status forget_rows(gs_js_call *call)
{
    request r;
    GS_TRY(get_request(&r, call));
    return gs_forget_rows(r.folder, r.name, &r.rows, &r.options, &call->error);
}

static gs_status commit_fingerprints(gs_js_call *call)
{
    bool at_exit = gs_js_flag(call, "atExit");
    return (at_exit ? gs_fingerprints_commit_at_exit : gs_fingerprints_commit)(&call->js->host, &call->error);
}

static gs_status withdraw_fingerprints(gs_js_call *call)
{
    const char *cause = gs_js_string(call, "cause"), *name = gs_js_optional_string(call, "name");
    gs_withdrawal which = gs_js_flag(call, "everything") ? GS_WITHDRAW_ALL : GS_WITHDRAW_UNEXPORTED;
    GS_TRY(call->status);
    gs_fingerprints_withdraw(which, name, cause, &call->js->host);
    return GS_OK;
}

const gs_js_function gs_js_change_functions[] = {
    {"dropRedundant", drop_redundant},
    {"forgetRows", forget_rows},
    {"commitFingerprints", commit_fingerprints},
    {"withdrawFingerprints", withdraw_fingerprints},
    {0},
};
