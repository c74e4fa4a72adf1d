/* Exploding, compressing and mapping. */
#include "base/memory.h"
#include "binding.h"

typedef gs_status (*column_transform)(struct ArrowArrayStream *result, struct ArrowArrayStream *rows,
                                      const char *column, const gs_transform_options *options, gs_error *error);

static gs_transform_options get_options(gs_js_call *call)
{
    gs_transform_options options = {
        .host = &call->js->host,
        .dialect = GS_DIALECT_POLARS,
        .keep_values = gs_js_flag(call, "keepValues"),
        .reduce_arrays = gs_js_flag(call, "reduceArrays"),
        .key_field = gs_js_optional_string(call, "keyProp"),
        .value_field = gs_js_optional_string(call, "valueProp"),
    };
    int64_t level = 0;
    options.has_max_level = gs_js_integer(&level, call, "maxLevel", 0);
    options.max_level = level < GS_MAX_DEPTH ? (int)level : GS_MAX_DEPTH;
    options.expected_keys = gs_js_strings(&options.expected_key_count, call, "expectedKeys");
    return options;
}

static gs_status transform_column(gs_js_call *call, column_transform transform)
{
    const char *column = gs_js_string(call, "column");
    gs_transform_options options = get_options(call);
    struct ArrowArrayStream rows, result;
    GS_TRY(gs_js_rows(&rows, call));
    GS_TRY(transform(&result, &rows, column, &options, &call->error));
    return gs_js_return_frame(call, &result);
}

static gs_status explode_to_rows(gs_js_call *call)
{
    return transform_column(call, gs_explode_to_rows);
}

static gs_status explode_to_columns(gs_js_call *call)
{
    return transform_column(call, gs_explode_to_columns);
}

static gs_status parse_column(gs_js_call *call)
{
    return transform_column(call, gs_parse_column);
}

static gs_status pair_to_columns(gs_js_call *call)
{
    const char *column = gs_js_string(call, "column");
    gs_pair picks[] = {{gs_js_string(call, "keyProp"), gs_js_string(call, "keyColumn")},
                       {gs_js_string(call, "valueProp"), gs_js_string(call, "valueColumn")}};
    gs_transform_options options = get_options(call);
    struct ArrowArrayStream rows, picked;
    GS_TRY(gs_js_rows(&rows, call));
    GS_TRY(gs_pick_to_columns(&picked, &rows, column, picks, GS_COUNT(picks), &options, &call->error));
    return gs_js_return_frame(call, &picked);
}

static gs_status compress_rows(gs_js_call *call)
{
    size_t key_count;
    const char *prefix = gs_js_string(call, "column"), *const *keys = gs_js_strings(&key_count, call, "pk");
    gs_transform_options options = get_options(call);
    struct ArrowArrayStream rows, compressed;
    GS_TRY(gs_js_rows(&rows, call));
    GS_TRY(gs_compress_rows(&compressed, &rows, prefix, keys, key_count, &options, &call->error));
    return gs_js_return_frame(call, &compressed);
}

/* Leaves out the fields that also allow text, since no Polars column holds both. */
static gs_status nested_fields(gs_js_call *call)
{
    const char *schema = gs_js_string(call, "schema");
    gs_strings nested = {0}, or_text = {0};
    GS_TRY(call->status);
    GS_TRY(gs_nested_fields(&nested, &or_text, schema, &call->error));
    gs_strings_free(&or_text);
    return gs_js_return_strings(call, &nested);
}

static gs_status exploded_schema(gs_js_call *call)
{
    const char *stream = gs_js_string(call, "stream"), *column = gs_js_string(call, "column");
    char *json;
    GS_TRY(call->status);
    GS_TRY(gs_exploded_schema(&json, NULL, stream, column, &call->error));
    return gs_js_return_string(call, json);
}

static gs_status mapping_tables(gs_js_call *call)
{
    const char *mapping = gs_js_string(call, "mapping");
    gs_strings names = {0};
    GS_TRY(call->status);
    GS_TRY(gs_mapping_tables(&names, mapping, &call->error));
    return gs_js_return_strings(call, &names);
}

static gs_status match_name(bool *matches, void *js, const char *pattern, const char *name, gs_error *error)
{
    napi_value answer, arguments[] = {gs_js_from_text(js, gs_text_of(pattern)), gs_js_from_text(js, gs_text_of(name))};
    GS_TRY(gs_js_ask_host(&answer, js, "startsWithMatch", arguments, 2, GS_ERROR_ARGUMENT, error));
    napi_get_value_bool(((gs_js *)js)->env, answer, matches);
    return GS_OK;
}

/* Fills the zeroed `tables` and `streams`, of which the caller releases those that are left. */
static gs_status map_with_tables(gs_js_call *call, const char *const *names, size_t count, gs_lookup_table *tables,
                                 struct ArrowArrayStream *streams)
{
    const char *mapping = gs_js_string(call, "mapping");
    napi_value list = gs_js_value(call, "tables");
    gs_map_options options = {
        .host = &call->js->host,
        .tables = tables,
        .table_count = count,
        .keep_columns = gs_js_flag(call, "keepColumns"),
        .match = match_name,
        .match_context = call->js,
        .infer_types = true,
        .refuse_json = true, /* nodejs-polars would take it for text. */
    };
    for (size_t i = 0; i < count; i++) {
        napi_value table = NULL;
        napi_get_element(call->js->env, list, (uint32_t)i, &table);
        GS_TRY(gs_js_rows_from_value(&streams[i], call->js, table, &call->error));
        tables[i] = (gs_lookup_table){names[i], &streams[i]};
    }
    struct ArrowArrayStream rows, mapped;
    GS_TRY(gs_js_rows(&rows, call));
    GS_TRY(gs_map_rows(&mapped, &rows, mapping, &options, &call->error));
    return gs_js_return_frame(call, &mapped);
}

static gs_status map_rows(gs_js_call *call)
{
    size_t count;
    const char *const *names = gs_js_strings(&count, call, "tableNames");
    gs_lookup_table *tables;
    struct ArrowArrayStream *streams;
    GS_TRY(gs_allocate(tables, count, &call->error));
    gs_status status = gs_allocate(streams, count, &call->error);
    if (status == GS_OK)
        status = map_with_tables(call, names, count, tables, streams);
    for (size_t i = 0; streams && i < count; i++)
        gs_stream_release(&streams[i]);
    free(streams);
    free(tables);
    return status;
}

const gs_js_function gs_js_transform_functions[] = {
    {"explodeToRows", explode_to_rows},
    {"explodeToColumns", explode_to_columns},
    {"parseColumn", parse_column},
    {"pairToColumns", pair_to_columns},
    {"compressRows", compress_rows},
    {"nestedFields", nested_fields},
    {"explodedSchema", exploded_schema},
    {"mappingTables", mapping_tables},
    {"mapRows", map_rows},
    {0},
};
