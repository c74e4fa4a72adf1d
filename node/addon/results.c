/* From C values to JavaScript's. */
#include "binding.h"

napi_value gs_js_from_text(gs_js *js, gs_text text)
{
    napi_value string = NULL;
    napi_create_string_utf8(js->env, text.data, text.size, &string);
    return string;
}

napi_value gs_js_from_strings(gs_js *js, const char *const *strings, size_t count)
{
    napi_value array = NULL;
    napi_create_array_with_length(js->env, count, &array);
    for (size_t i = 0; array && i < count; i++)
        if (napi_set_element(js->env, array, (uint32_t)i, gs_js_from_text(js, gs_text_of(strings[i]))) != napi_ok)
            return NULL;
    return array;
}

gs_status gs_js_return_string(gs_js_call *call, char *string)
{
    call->result = gs_js_from_text(call->js, gs_text_of(string));
    gs_free(string);
    return call->result ? GS_OK : gs_fail_memory(&call->error);
}

gs_status gs_js_return_strings(gs_js_call *call, gs_strings *strings)
{
    call->result = gs_js_from_strings(call->js, (const char *const *)strings->items, strings->count);
    gs_strings_free(strings);
    return call->result ? GS_OK : gs_fail_memory(&call->error);
}

gs_status gs_js_return_handle(gs_js_call *call, void *handle, const gs_js_handle_kind *kind)
{
    napi_env env = call->js->env;
    if (napi_create_external(env, handle, kind->free, NULL, &call->result) != napi_ok) {
        kind->free(env, handle, NULL);
        return gs_fail_memory(&call->error);
    }
    return napi_type_tag_object(env, call->result, &kind->tag) == napi_ok ? GS_OK : gs_fail_memory(&call->error);
}
