#include "state/snapshot/result.h"

#include "parquet/pandas.h"
#include "read/reader.h"
#include "text/json/write.h"
#include "write/storable.h"

/* Only pandas has columns that hold any value. */
static gs_status stream_without_json(struct ArrowArrayStream *rows, const gs_stored *stored, const gs_host *host,
                                     gs_error *error)
{
    gs_input input = {0};
    gs_table typed = {0};
    struct ArrowArrayStream storable;
    gs_status status = gs_table_open(&input, &stored->table, error);
    if (status == GS_OK)
        status = gs_storable_rows(&storable, &input, false, host, error);
    if (status == GS_OK)
        status = gs_table_collect(&typed, &storable, error);
    if (status == GS_OK)
        status = gs_table_stream(rows, &typed, error);
    gs_input_close(&input);
    gs_table_free(&typed);
    return stored->path ? gs_error_locate(error, status, "%s", stored->path) : status;
}

/* Gives the CSV columns that a merge passed through as text the types that reading the file would. */
static gs_status infer_untyped(struct ArrowArrayStream *rows, const gs_stored *stored,
                               const gs_snapshot_options *options, gs_error *error)
{
    const gs_type *type = &stored->table.type;
    gs_buffer schema = {0};
    gs_buffer_append_string(&schema, "{\"properties\":{");
    for (const gs_type *column = type->children; column < type->children + type->child_count; column++) {
        gs_text name = gs_text_of(gs_type_name(column));
        if ((column->kind == GS_KIND_TEXT || column->kind == GS_KIND_JSON) &&
            gs_names_find(&stored->untyped, name) == GS_NO_INDEX) {
            gs_json_write_key(&schema, name);
            gs_buffer_append_string(&schema, "{}");
        }
    }
    gs_buffer_append(&schema, "}}", sizeof "}}");
    gs_reader reader = {.host = options->host ? *options->host : (gs_host){0}};
    gs_read_options reading = {.habits = options->habits, .schema = schema.data};
    struct ArrowArrayStream untyped = *rows;
    rows->release = NULL;
    gs_status status = gs_buffer_check(&schema, error);
    if (status == GS_OK)
        status = gs_cast(rows, &untyped, &reader, NULL, &reading, true, error);
    gs_stream_release(&untyped);
    gs_buffer_free(&schema);
    return status;
}

gs_status gs_result_from_stored(gs_snapshot *result, const gs_stored *stored, const gs_snapshot_options *options,
                                gs_error *error)
{
    *result = (gs_snapshot){.is_csv = stored->is_csv};
    gs_status status = options->habits != GS_HABITS_PANDAS && gs_type_holds(&stored->table.type, GS_KIND_JSON)
                           ? stream_without_json(&result->rows, stored, options->host, error)
                           : gs_table_stream(&result->rows, &stored->table, error);
    if (status == GS_OK && stored->untyped.count > 0)
        status = infer_untyped(&result->rows, stored, options, error);
    if (status == GS_OK)
        status = gs_pandas_metadata_write(&result->pandas, &stored->notes.nullable, &stored->table.type, error);
    if (status != GS_OK)
        gs_snapshot_free(result);
    return status;
}
