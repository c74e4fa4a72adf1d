#include "parquet/pandas.h"

#include "catalog/document.h"
#include "text/json/write.h"

static void write_column(gs_buffer *out, const gs_type *column)
{
    static const char *const names[GS_KIND_TEXT + 1][2] = {
        [GS_KIND_BOOLEAN] = {"bool", "boolean"}, [GS_KIND_INT] = {"int", "Int"},
        [GS_KIND_UINT] = {"uint", "UInt"},       [GS_KIND_FLOAT] = {"float", "Float"},
        [GS_KIND_TEXT] = {"unicode", "string"},
    };
    if (column->kind > GS_KIND_TEXT || !names[column->kind][0] || (column->kind == GS_KIND_FLOAT && column->width < 4))
        return;
    gs_json_write_comma(out);
    gs_buffer_append_char(out, '{');
    for (int i = 0; i < 2; i++) {
        gs_json_write_key(out, i ? GS_TEXT("field_name") : GS_TEXT("name"));
        gs_json_write_string(out, gs_text_of(gs_type_name(column)));
    }
    int bits = column->kind == GS_KIND_BOOLEAN || column->kind == GS_KIND_TEXT ? 0 : 8 * column->width;
    /* With a precision of 0, a zero prints as nothing. */
    gs_buffer_printf(out, ",\"pandas_type\":\"%s%.0d\",\"numpy_type\":\"%s%.0d\",\"metadata\":null}",
                     names[column->kind][0], bits, names[column->kind][1], bits);
}

gs_status gs_pandas_metadata_write(char **json, const gs_names *nullable, const gs_type *type, gs_error *error)
{
    *json = NULL;
    if (nullable->count == 0)
        return GS_OK;
    gs_buffer out = {0};
    gs_buffer_append_string(&out, "{\"index_columns\":[],\"column_indexes\":[],\"columns\":[");
    for (size_t i = 0; i < type->child_count; i++)
        if (gs_names_find(nullable, gs_text_of(gs_type_name(&type->children[i]))) != GS_NO_INDEX)
            write_column(&out, &type->children[i]);
    gs_buffer_append_string(&out, "]}");
    return gs_buffer_take_string(json, &out, error);
}

static gs_status read_columns(gs_names *nullable, const gs_json *columns, gs_error *error)
{
    static const char *const dtypes[] = {"Int", "UInt", "Float", "boolean", "string"};
    GS_JSON_EACH_ITEM (column, columns) {
        const gs_json *name = gs_json_get(column, "field_name"), *dtype = gs_json_get(column, "numpy_type");
        if (!gs_json_is(name, GS_JSON_STRING) || !gs_json_is(dtype, GS_JSON_STRING))
            continue;
        for (size_t i = 0; i < GS_COUNT(dtypes); i++)
            if (gs_text_starts_with(gs_json_text(dtype), gs_text_of(dtypes[i])))
                GS_TRY(gs_names_add(NULL, nullable, gs_json_text(name), error));
    }
    return GS_OK;
}

gs_status gs_pandas_metadata_read(gs_names *nullable, gs_text json, gs_error *error)
{
    if (json.size == 0)
        return GS_OK;
    gs_document document = {0};
    gs_status status = gs_document_parse(&document, json, "its metadata", error);
    if (status == GS_OK)
        status = read_columns(nullable, gs_json_get(document.root, "columns"), error);
    gs_document_free(&document);
    return status;
}
