/* Single values: nested text and date-times. */
#include <math.h>

#include "arrow/cell_format.h"
#include "binding.h"
#include "text/json/write.h"
#include "text/number/number.h"

#define MAX_SAFE_INTEGER ((INT64_C(1) << 53) - 1)

static gs_status from_integer(napi_value *result, gs_js *js, gs_text digits, gs_error *error)
{
    int64_t number;
    if (gs_int64_parse(&number, digits) == GS_NUMBER_OK && number >= -MAX_SAFE_INTEGER && number <= MAX_SAFE_INTEGER)
        return napi_create_int64(js->env, number, result) == napi_ok ? GS_OK : gs_fail_memory(error);
    napi_value text = gs_js_from_text(js, digits);
    return gs_js_ask_host(result, js, "toBigInt", &text, 1, GS_ERROR_DATA, error);
}

/* Node-API would replace half a surrogate pair, so JSON.parse gets it as an escape. */
static gs_status from_loose_string(napi_value *result, gs_js *js, gs_text string, gs_error *error)
{
    gs_buffer json = {0};
    gs_json_write_loose_string(&json, string);
    napi_value text = json.failed ? NULL : gs_js_from_text(js, gs_buffer_text(&json));
    gs_buffer_free(&json);
    return gs_js_ask_host(result, js, "parseJson", &text, 1, GS_ERROR_DATA, error);
}

static gs_status from_json(napi_value *result, gs_js *js, const gs_json *value, gs_error *error)
{
    napi_status made = napi_ok;
    switch ((gs_json_kind)value->kind) {
    case GS_JSON_NULL:
        made = napi_get_null(js->env, result);
        break;
    case GS_JSON_BOOLEAN:
        made = napi_get_boolean(js->env, value->flags & GS_JSON_TRUE, result);
        break;
    case GS_JSON_INTEGER:
        return from_integer(result, js, gs_json_text(value), error);
    case GS_JSON_NUMBER: {
        double number;
        if (gs_double_parse(&number, gs_json_text(value)) == GS_NUMBER_INVALID)
            number = *value->text == '-' ? -INFINITY : INFINITY;
        made = napi_create_double(js->env, number, result);
        break;
    }
    case GS_JSON_STRING:
        if (value->flags & GS_JSON_SURROGATE)
            return from_loose_string(result, js, gs_json_text(value), error);
        made = napi_create_string_utf8(js->env, value->size ? value->text : "", value->size, result);
        break;
    case GS_JSON_ARRAY: {
        uint32_t count = 0;
        made = napi_create_array(js->env, result);
        GS_JSON_EACH_ITEM (item, value) {
            napi_value element;
            GS_TRY(from_json(&element, js, item, error));
            made = made == napi_ok ? napi_set_element(js->env, *result, count++, element) : made;
        }
        break;
    }
    case GS_JSON_OBJECT:
        made = napi_create_object(js->env, result);
        GS_JSON_EACH_MEMBER (key, value) {
            /* Defined rather than assigned, so that "__proto__" is a key like any other. */
            napi_property_descriptor member = {.attributes = napi_default_jsproperty};
            GS_TRY(from_json(&member.name, js, key, error));
            GS_TRY(from_json(&member.value, js, key + 1, error));
            made = made == napi_ok ? napi_define_properties(js->env, *result, 1, &member) : made;
        }
    }
    return made == napi_ok ? GS_OK : gs_fail_memory(error);
}

/* Text that is neither JSON nor a Python literal gives undefined. */
static gs_status parse_value(gs_js_call *call)
{
    gs_text text = gs_js_text(call, "text");
    GS_TRY(call->status);
    gs_json_parser parser = {0};
    const gs_json *root;
    gs_status status = gs_json_parse(&root, &parser, text, GS_JSON_OR_PYTHON, &call->error);
    if (status == GS_OK)
        status = from_json(&call->result, call->js, root, &call->error);
    else if (status == GS_ERROR_DATA)
        status = GS_OK;
    gs_json_parser_free(&parser);
    return status;
}

static gs_status format_instant(gs_js_call *call)
{
    int64_t milliseconds = 0;
    bool is_valid = gs_js_integer(&milliseconds, call, "milliseconds", -MAX_SAFE_INTEGER);
    gs_instant at = gs_instant_from_ticks(milliseconds, 1000);
    if (!is_valid || !gs_instant_is_writable(at))
        return gs_fail(&call->error, GS_ERROR_DATA, "a Date is invalid or outside the years 1 to 9999");
    char text[GS_DATETIME_ROOM];
    call->result = gs_js_from_text(call->js, gs_text_between(text, gs_instant_format(text, at)));
    return GS_OK;
}

const gs_js_function gs_js_value_functions[] = {{"parseValue", parse_value}, {"formatInstant", format_instant}, {0}};
