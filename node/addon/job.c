/* Jobs. Each asynchronous context keeps its own, and every call into the addon enters that. */
#include "binding.h"

static void free_job(napi_env env, void *job, void *hint)
{
    gs_job_free(job);
}

static const gs_js_handle_kind job_kind = {{0x676c756573746963, 0x6b2e6a6f62000001}, free_job};

gs_job *gs_js_current_job(gs_js *js)
{
    napi_value handle;
    if (!js->has_begun_jobs ||
        gs_js_ask_host(&handle, js, "currentJob", NULL, 0, GS_ERROR_HOST, &(gs_error){0}) != GS_OK)
        return NULL;
    return gs_js_handle(js, handle, &job_kind);
}

static gs_status begin_job(gs_js_call *call)
{
    gs_job *job;
    const char *root = gs_js_optional_string(call, "rootDir");
    GS_TRY(call->status);
    GS_TRY(gs_job_begin(&job, root, &call->js->host, &call->error));
    call->js->has_begun_jobs = true;
    return gs_js_return_handle(call, job, &job_kind);
}

static gs_status end_job(gs_js_call *call)
{
    gs_job *job = gs_js_handle(call->js, gs_js_value(call, "job"), &job_kind);
    if (!job)
        return gs_fail(&call->error, GS_ERROR_ARGUMENT, "that is no job");
    if (gs_js_flag(call, "commits"))
        return gs_job_commit(job, &call->js->host, &call->error);
    gs_job_abort(job);
    return GS_OK;
}

const gs_js_function gs_js_job_functions[] = {
    {"beginJob", begin_job},
    {"endJob", end_job},
    {0},
};
