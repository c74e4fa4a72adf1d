/* The addon exports one function, which takes the `host` of addon.ts and returns all others. */
#include <stdlib.h>

#include "binding.h"

static const gs_js_function *const function_lists[] = {
    gs_js_read_functions,      gs_js_export_functions, gs_js_value_functions,  gs_js_snapshot_functions,
    gs_js_transform_functions, gs_js_type_functions,   gs_js_singer_functions, gs_js_change_functions,
    gs_js_job_functions,       gs_js_diff_functions,
};

static void throw_error(gs_js *js, const gs_error *error)
{
    static const char *const codes[] = {
        [GS_ERROR_DATA] = "DATA",           [GS_ERROR_LIMIT] = "LIMIT",    [GS_ERROR_ARGUMENT] = "ARGUMENT",
        [GS_ERROR_NOT_FOUND] = "NOT_FOUND", [GS_ERROR_IO] = "IO",          [GS_ERROR_MEMORY] = "MEMORY",
        [GS_ERROR_HOST] = "HOST",           [GS_ERROR_CANCELLED] = "HOST",
    };
    napi_value arguments[] = {gs_js_from_text(js, gs_text_of(codes[error->status])),
                              gs_js_from_text(js, gs_text_of(error->message)), NULL};
    napi_create_int32(js->env, error->status == GS_ERROR_IO ? error->system_code : 0, &arguments[2]);
    napi_value exception;
    if (gs_js_ask_host(&exception, js, "makeError", arguments, 3, GS_ERROR_HOST, &(gs_error){0}) == GS_OK)
        napi_throw(js->env, exception);
    else
        napi_throw_error(js->env, NULL, error->message);
}

static napi_value dispatch(napi_env env, napi_callback_info info)
{
    gs_js_call call = {0};
    void *function, *js;
    if (napi_get_cb_info(env, info, &(size_t){1}, &call.arguments, NULL, &function) != napi_ok ||
        napi_get_instance_data(env, &js) != napi_ok)
        return NULL;
    call.js = js;
    gs_job *previous = gs_job_enter(gs_js_current_job(call.js));
    gs_status status = ((const gs_js_function *)function)->run(&call);
    gs_job_enter(previous);
    gs_js_call_free(&call);
    if (status == GS_OK)
        return call.result;
    throw_error(call.js, &call.error);
    return NULL;
}

static napi_value connect_host(napi_env env, napi_callback_info info)
{
    napi_value host, functions, function;
    void *data;
    if (napi_get_cb_info(env, info, &(size_t){1}, &host, NULL, &data) != napi_ok)
        return NULL;
    gs_js *js = data;
    if (js->callbacks)
        napi_delete_reference(env, js->callbacks);
    js->callbacks = NULL;
    if (napi_create_reference(env, host, 1, &js->callbacks) != napi_ok ||
        napi_create_object(env, &functions) != napi_ok)
        return NULL;
    for (size_t i = 0; i < GS_COUNT(function_lists); i++)
        for (const gs_js_function *f = function_lists[i]; f->name; f++)
            if (napi_create_function(env, f->name, NAPI_AUTO_LENGTH, dispatch, (void *)f, &function) != napi_ok ||
                napi_set_named_property(env, functions, f->name, function) != napi_ok)
                return NULL;
    return functions;
}

static void free_instance(napi_env env, void *instance, void *hint)
{
    gs_js *js = instance;
    if (js->callbacks)
        napi_delete_reference(env, js->callbacks);
    free(js);
}

NAPI_MODULE_INIT()
{
    gs_js *js = calloc(1, sizeof *js);
    if (!js || napi_set_instance_data(env, js, free_instance, NULL) != napi_ok) {
        free(js);
        napi_throw_error(env, NULL, "out of memory");
        return NULL;
    }
    js->env = env;
    js->host = gs_js_host(js);
    js->host.decode = gs_js_decode;
    js->host.parquet = gs_js_parquet_port(js);
    napi_value connect = NULL;
    napi_create_function(env, "connect", NAPI_AUTO_LENGTH, connect_host, js, &connect);
    return connect;
}
