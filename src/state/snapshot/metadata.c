#include "state/snapshot/metadata.h"

#include "base/memory.h"
#include "catalog/document.h"
#include "parquet/footer.h"
#include "parquet/pandas.h"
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

static gs_status take_pairs(gs_snapshot_metadata *notes, const gs_footer *footer, gs_error *error)
{
    GS_TRY(gs_pandas_metadata_read(&notes->nullable, gs_footer_value(footer, GS_PANDAS_KEY), error));
    gs_text own = gs_footer_value(footer, GS_SNAPSHOT_METADATA_KEY);
    if (own.size == 0)
        return GS_OK;
    gs_document document = {0};
    gs_status status = gs_document_parse(&document, own, "its metadata", error);
    if (status == GS_OK)
        status = take_own(notes, document.root, error);
    gs_document_free(&document);
    return status;
}

gs_status gs_snapshot_metadata_read(gs_snapshot_metadata *notes, const char *path, gs_error *error)
{
    gs_footer footer;
    gs_status status = gs_footer_read(&footer, path, error);
    if (status == GS_OK)
        status = gs_error_locate(error, take_pairs(notes, &footer, error), "%s", path);
    gs_footer_free(&footer);
    return status;
}

void gs_snapshot_metadata_mark_json(const gs_snapshot_metadata *notes, gs_type *type)
{
    for (gs_type *column = type->children; column < type->children + type->child_count; column++)
        if (column->kind == GS_KIND_TEXT &&
            gs_names_find(&notes->json, gs_text_of(gs_type_name(column))) != GS_NO_INDEX)
            column->kind = GS_KIND_JSON;
}
