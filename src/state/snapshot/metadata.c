#include "state/snapshot/metadata.h"

#include "base/host.h"
#include "base/memory.h"
#include "catalog/document.h"
#include "text/json/write.h"
#include "write/keys.h"

#define FORMAT_VERSION "1"

void gs_snapshot_metadata_free(gs_snapshot_metadata *notes)
{
    gs_names_free(&notes->nullable);
    gs_names_free(&notes->json);
    gs_strings_free(&notes->unique);
    *notes = (gs_snapshot_metadata){0};
}

static void write_pandas_column(gs_buffer *out, const gs_type *column)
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

gs_status gs_snapshot_metadata_for_pandas(char **json, const gs_snapshot_metadata *notes, const gs_type *type,
                                          gs_error *error)
{
    *json = NULL;
    if (notes->nullable.count == 0)
        return GS_OK;
    gs_buffer out = {0};
    gs_buffer_append_string(&out, "{\"index_columns\":[],\"column_indexes\":[],\"columns\":[");
    for (size_t i = 0; i < type->child_count; i++)
        if (gs_names_find(&notes->nullable, gs_text_of(gs_type_name(&type->children[i]))) != GS_NO_INDEX)
            write_pandas_column(&out, &type->children[i]);
    gs_buffer_append_string(&out, "]}");
    return gs_buffer_take_string(json, &out, error);
}

gs_status gs_snapshot_metadata_for_snapshots(char **json, const gs_snapshot_metadata *notes, const gs_type *type,
                                             gs_error *error)
{
    gs_buffer out = {0};
    gs_buffer_append_string(&out, "{\"version\":" FORMAT_VERSION ",\"unique\":");
    gs_keys_write(&out, &notes->unique);
    gs_buffer_append_string(&out, ",\"json\":[");
    for (size_t i = 0; i < type->child_count; i++) {
        if (type->children[i].kind == GS_KIND_JSON) {
            gs_json_write_comma(&out);
            gs_json_write_string(&out, gs_text_of(gs_type_name(&type->children[i])));
        }
    }
    gs_buffer_append_string(&out, "]}");
    return gs_buffer_take_string(json, &out, error);
}

typedef struct metadata {
    gs_buffer own, pandas;
} metadata;

static void add_pair(void *list, gs_pair pair)
{
    metadata *found = list;
    if (strcmp(pair.key, GS_SNAPSHOT_METADATA_KEY) == 0)
        gs_buffer_append_string(&found->own, pair.value);
    if (strcmp(pair.key, "pandas") == 0)
        gs_buffer_append_string(&found->pandas, pair.value);
}

static gs_status take_own(gs_snapshot_metadata *notes, const gs_json *root, gs_error *error)
{
    const gs_json *version = gs_json_get(root, "version");
    const gs_json *unique = gs_json_get(root, "unique"), *json = gs_json_get(root, "json");
    if (!gs_json_is(version, GS_JSON_INTEGER) || !gs_text_is(gs_json_text(version), FORMAT_VERSION))
        return gs_fail(error, GS_ERROR_DATA, "a later version of the library wrote this snapshot");
    GS_JSON_EACH_ITEM (name, unique)
        if (name->kind == GS_JSON_STRING)
            GS_TRY(gs_strings_add(&notes->unique, gs_json_text(name), error));
    GS_JSON_EACH_ITEM (name, json)
        if (name->kind == GS_JSON_STRING)
            GS_TRY(gs_names_add(NULL, &notes->json, gs_json_text(name), error));
    return GS_OK;
}

static gs_status take_pandas(gs_snapshot_metadata *notes, const gs_json *root, gs_error *error)
{
    static const char *const nullable[] = {"Int", "UInt", "Float", "boolean", "string"};
    const gs_json *columns = gs_json_get(root, "columns");
    GS_JSON_EACH_ITEM (column, columns) {
        const gs_json *name = gs_json_get(column, "field_name"), *dtype = gs_json_get(column, "numpy_type");
        if (!gs_json_is(name, GS_JSON_STRING) || !gs_json_is(dtype, GS_JSON_STRING))
            continue;
        for (size_t i = 0; i < GS_COUNT(nullable); i++)
            if (gs_text_starts_with(gs_json_text(dtype), gs_text_of(nullable[i])))
                GS_TRY(gs_names_add(NULL, &notes->nullable, gs_json_text(name), error));
    }
    return GS_OK;
}

static gs_status take(gs_status (*step)(gs_snapshot_metadata *, const gs_json *, gs_error *),
                      gs_snapshot_metadata *notes, const gs_buffer *text, gs_error *error)
{
    GS_TRY(gs_buffer_check(text, error));
    if (text->size == 0)
        return GS_OK;
    gs_document document = {0};
    gs_status status = gs_document_parse(&document, gs_buffer_text(text), "its metadata", error);
    if (status == GS_OK)
        status = step(notes, document.root, error);
    gs_document_free(&document);
    return status;
}

gs_status gs_snapshot_metadata_read(gs_snapshot_metadata *notes, const char *path, const gs_host *host, gs_error *error)
{
    const gs_parquet_port *port;
    metadata found = {0};
    GS_TRY(gs_host_parquet(&port, host, path, error));
    gs_status status = port->metadata(port->context, path, add_pair, &found, error);
    if (status == GS_OK)
        status = take(take_own, notes, &found.own, error);
    if (status == GS_OK)
        status = take(take_pandas, notes, &found.pandas, error);
    gs_buffer_free(&found.own);
    gs_buffer_free(&found.pandas);
    return gs_error_locate(error, status, "%s", path);
}

void gs_snapshot_metadata_mark_json(const gs_snapshot_metadata *notes, gs_type *type)
{
    for (gs_type *column = type->children; column < type->children + type->child_count; column++)
        if (column->kind == GS_KIND_TEXT &&
            gs_names_find(&notes->json, gs_text_of(gs_type_name(column))) != GS_NO_INDEX)
            column->kind = GS_KIND_JSON;
}
