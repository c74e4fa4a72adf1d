/* Exports, their schemas and their prefixes. */
#include "binding.h"

static gs_status next_chunk(struct ArrowArrayStream *rows, void *context, gs_error *error)
{
    gs_js_call *call = context;
    napi_handle_scope scope;
    if (napi_open_handle_scope(call->js->env, &scope) != napi_ok)
        return gs_fail_memory(error);
    napi_value chunk;
    napi_valuetype type = napi_undefined;
    gs_status status = gs_js_invoke(&chunk, call->js, gs_js_value(call, "nextChunk"), NULL, 0, GS_ERROR_HOST, error);
    if (status == GS_OK && napi_typeof(call->js->env, chunk, &type) == napi_ok && type != napi_undefined)
        status = gs_js_rows_from_value(rows, call->js, chunk, error);
    napi_close_handle_scope(call->js->env, scope);
    return status;
}

static gs_export_options get_options(gs_js_call *call)
{
    gs_export_options options = {
        .host = &call->js->host,
        .dialect = gs_js_flag(call, "formatAsPolars") ? GS_DIALECT_POLARS : GS_DIALECT_ARROW,
        .schema = gs_js_optional_string(call, "schema"),
        .catalog_stream = gs_js_optional_string(call, "catalogStream"),
        .nulls = !gs_js_value(call, "keepNullFields") ? GS_NULLS_BY_DIALECT
                 : gs_js_flag(call, "keepNullFields") ? GS_NULLS_KEEP
                                                      : GS_NULLS_OMIT,
        .objects_as_text = !gs_js_flag(call, "allowObjects"),
        .trim_nested_nulls = gs_js_flag(call, "trimNestedNulls"),
        .null_booleans_as_false = gs_js_flag(call, "coerceBooleanNulls"),
        .loose_arrays = !gs_js_flag(call, "recursiveTyping"),
        .x_hotglue = gs_js_optional_string(call, "xHotglue"),
        .format = gs_js_optional_string(call, "exportFormat"),
        .prefix = gs_js_optional_string(call, "outputFilePrefix"),
        .variables = gs_js_optional_string(call, "reservedVariables"),
        .stringify_objects = gs_js_flag(call, "stringifyObjects"),
        .escape_formulas = gs_js_flag(call, "escapeFormulas"),
        .date_order = gs_js_date_order(call),
        .omit_point_zero = true,
        .chunks = {call, gs_js_value(call, "nextChunk") ? next_chunk : NULL},
    };
    options.keys = gs_js_strings(&options.key_count, call, "keys");
    return options;
}

static gs_status export_rows(gs_js_call *call)
{
    const char *folder = gs_js_string(call, "outputDir"), *name = gs_js_string(call, "name");
    const char *filename = gs_js_optional_string(call, "filename");
    gs_export_options options = get_options(call);
    const char *on_bad_row = gs_js_optional_string(call, "onBadRow");
    GS_TRY(call->status);
    GS_TRY(gs_bad_row_parse(&options.on_bad_row, on_bad_row, &call->error));
    struct ArrowArrayStream rows;
    GS_TRY(gs_js_rows(&rows, call));
    return filename ? gs_singer_append(folder, filename, name, &rows, &options, &call->error)
                    : gs_export(folder, name, &rows, &options, &call->error);
}

static gs_status schema_of_rows(gs_js_call *call)
{
    gs_schema_options options = {
        .host = &call->js->host,
        .objects_as_text = !gs_js_flag(call, "allowObjects"),
        .loose_arrays = !gs_js_flag(call, "recursiveTyping"),
    };
    struct ArrowArrayStream rows;
    char *schema;
    GS_TRY(gs_js_rows(&rows, call));
    GS_TRY(gs_schema_of_rows(&schema, &rows, &options, &call->error));
    return gs_js_return_string(call, schema);
}

static gs_status schema_of_value(gs_js_call *call)
{
    const char *value = gs_js_string(call, "value");
    char *schema;
    GS_TRY(call->status);
    GS_TRY(gs_schema_of_value(&schema, value, &call->error));
    return gs_js_return_string(call, schema);
}

static gs_status prefix_variables(gs_js_call *call)
{
    const char *given = gs_js_string(call, "given"), *delimiter = gs_js_string(call, "subtenantDelimiter");
    bool use_metadata = gs_js_flag(call, "useTenantMetadata");
    char *json;
    GS_TRY(call->status);
    GS_TRY(gs_prefix_variables(&json, given, !use_metadata, delimiter, &call->error));
    return gs_js_return_string(call, json);
}

static gs_status fill_variables(gs_js_call *call)
{
    const char *pattern = gs_js_string(call, "pattern"), *variables = gs_js_string(call, "variables");
    char *text;
    GS_TRY(call->status);
    GS_TRY(gs_fill_variables(&text, pattern, variables, &call->error));
    return gs_js_return_string(call, text);
}

const gs_js_function gs_js_export_functions[] = {
    {"export", export_rows},
    {"schemaOfRows", schema_of_rows},
    {"schemaOfValue", schema_of_value},
    {"prefixVariables", prefix_variables},
    {"fillVariables", fill_variables},
    {0},
};
