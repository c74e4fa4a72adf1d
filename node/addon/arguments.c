/* From the members of a call's argument to C values. */
#include <inttypes.h>
#include <stdlib.h>

#include "binding.h"

static void refuse(gs_js_call *call, const char *name, const char *complaint)
{
    if (call->status == GS_OK)
        call->status = gs_fail(&call->error, GS_ERROR_ARGUMENT, "%s %s", name, complaint);
}

static void *allocate(gs_js_call *call, size_t size)
{
    void **place = gs_buffer_append_zeros(&call->owned, sizeof *place);
    if (place && (*place = malloc(size)))
        return *place;
    call->status = gs_fail_memory(&call->error);
    return NULL;
}

void gs_js_call_free(gs_js_call *call)
{
    for (size_t i = 0; i < call->owned.size / sizeof(void *); i++)
        free(((void **)(void *)call->owned.data)[i]);
    gs_buffer_free(&call->owned);
}

napi_value gs_js_value(gs_js_call *call, const char *name)
{
    napi_value value;
    napi_valuetype type;
    if (call->status != GS_OK || napi_get_named_property(call->js->env, call->arguments, name, &value) != napi_ok ||
        napi_typeof(call->js->env, value, &type) != napi_ok)
        return NULL;
    return type == napi_undefined || type == napi_null ? NULL : value;
}

bool gs_js_flag(gs_js_call *call, const char *name)
{
    napi_value value = gs_js_value(call, name);
    bool flag = false;
    if (value && napi_get_value_bool(call->js->env, value, &flag) != napi_ok)
        refuse(call, name, "must be true or false");
    return flag;
}

gs_date_order gs_js_date_order(gs_js_call *call)
{
    if (!gs_js_value(call, "dayfirst"))
        return GS_ORDER_UNKNOWN;
    return gs_js_flag(call, "dayfirst") ? GS_DAY_FIRST : GS_MONTH_FIRST;
}

static gs_text to_text(gs_js_call *call, napi_value value, const char *name)
{
    size_t size;
    if (!value || napi_get_value_string_utf8(call->js->env, value, NULL, 0, &size) != napi_ok) {
        refuse(call, name, "must be a string");
        return (gs_text){0};
    }
    char *bytes = allocate(call, size + GS_SLACK);
    if (!bytes)
        return (gs_text){0};
    napi_get_value_string_utf8(call->js->env, value, bytes, size + 1, &size);
    return (gs_text){bytes, size};
}

static const char *to_string(gs_js_call *call, napi_value value, const char *name)
{
    gs_text text = to_text(call, value, name);
    if (text.data && memchr(text.data, '\0', text.size))
        refuse(call, name, "must not hold a zero byte");
    return text.data;
}

gs_text gs_js_text(gs_js_call *call, const char *name)
{
    return to_text(call, gs_js_value(call, name), name);
}

const char *gs_js_string(gs_js_call *call, const char *name)
{
    return to_string(call, gs_js_value(call, name), name);
}

const char *gs_js_optional_string(gs_js_call *call, const char *name)
{
    napi_value value = gs_js_value(call, name);
    return value ? to_string(call, value, name) : NULL;
}

const char *const *gs_js_strings(size_t *count, gs_js_call *call, const char *name)
{
    napi_env env = call->js->env;
    napi_value value = gs_js_value(call, name);
    bool is_array = false;
    uint32_t length = 1;
    *count = 0;
    if (!value)
        return NULL;
    if (napi_is_array(env, value, &is_array) == napi_ok && is_array)
        napi_get_array_length(env, value, &length);
    const char **strings = allocate(call, ((size_t)length + 1) * sizeof *strings);
    for (uint32_t i = 0; i < length && call->status == GS_OK; i++) {
        napi_value item = value;
        napi_valuetype type;
        if ((is_array && napi_get_element(env, value, i, &item) != napi_ok) ||
            napi_typeof(env, item, &type) != napi_ok || type != napi_string)
            refuse(call, name, "must be a string or an array of strings");
        else
            strings[i] = to_string(call, item, name);
    }
    *count = call->status == GS_OK ? length : 0;
    return call->status == GS_OK ? strings : NULL;
}

bool gs_js_integer(int64_t *number, gs_js_call *call, const char *name, int64_t least)
{
    napi_value value = gs_js_value(call, name);
    double given;
    if (!value)
        return false;
    if (napi_get_value_double(call->js->env, value, &given) != napi_ok ||
        !(given >= (double)least && given <= 0x1p53) || (double)(int64_t)given != given) {
        call->status =
            gs_fail(&call->error, GS_ERROR_ARGUMENT, "%s must be a whole number from %" PRId64 " up", name, least);
        return false;
    }
    *number = (int64_t)given;
    return true;
}

void *gs_js_handle(gs_js *js, napi_value value, const gs_js_handle_kind *kind)
{
    void *handle;
    bool is_of_kind;
    if (!value || napi_get_value_external(js->env, value, &handle) != napi_ok ||
        napi_check_object_type_tag(js->env, value, &kind->tag, &is_of_kind) != napi_ok)
        return NULL;
    return is_of_kind ? handle : NULL;
}
