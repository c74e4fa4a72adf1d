/* JavaScript as the core's host: exceptions and the log. */
#include <stdlib.h>

#include "binding.h"

/* NULL if there is none. Leaves no exception pending. */
static napi_value get_member(napi_env env, napi_value object, const char *name)
{
    napi_value member;
    if (napi_get_named_property(env, object, name, &member) == napi_ok)
        return member;
    napi_get_and_clear_last_exception(env, &member);
    return NULL;
}

static gs_status take_exception(napi_env env, gs_status blame, gs_error *error)
{
    napi_value exception = NULL;
    char message[sizeof error->message] = "a JavaScript function failed";
    int32_t code = 0;
    napi_get_and_clear_last_exception(env, &exception);
    napi_get_value_string_utf8(env, get_member(env, exception, "message"), message, sizeof message, NULL);
    napi_get_value_int32(env, get_member(env, exception, "errno"), &code);
    gs_error_set(error, code ? GS_ERROR_IO : blame, "%s", message);
    error->system_code = abs(code);
    return error->status;
}

gs_status gs_js_invoke(napi_value *result, gs_js *js, napi_value function, const napi_value *arguments, size_t count,
                       gs_status blame, gs_error *error)
{
    napi_value receiver;
    for (size_t i = 0; i < count; i++)
        if (!arguments[i])
            return gs_fail_memory(error);
    if (napi_get_undefined(js->env, &receiver) != napi_ok ||
        napi_call_function(js->env, receiver, function, count, arguments, result) != napi_ok)
        return take_exception(js->env, blame, error);
    return GS_OK;
}

gs_status gs_js_ask_host(napi_value *result, gs_js *js, const char *name, const napi_value *arguments, size_t count,
                         gs_status blame, gs_error *error)
{
    napi_value host = NULL;
    napi_get_reference_value(js->env, js->callbacks, &host);
    return gs_js_invoke(result, js, get_member(js->env, host, name), arguments, count, blame, error);
}

static void log_at(gs_js *js, const char *level, const char *message)
{
    napi_value text = gs_js_from_text(js, gs_text_of(message));
    gs_js_ask_host(NULL, js, level, &text, 1, GS_ERROR_HOST, &(gs_error){0});
}

static void warn(void *js, const char *message)
{
    log_at(js, "warn", message);
}

static void info(void *js, const char *message)
{
    log_at(js, "info", message);
}

gs_host gs_js_host(gs_js *js)
{
    return (gs_host){.context = js, .warn = warn, .info = info};
}
