#include "state/snapshot/metadata.h"

#include <inttypes.h>

#include "catalog/document.h"
#include "state/key.h"
#include "text/json/write.h"
#include "text/number/number.h"

#define FORMAT_VERSION 2

void gs_snapshot_metadata_free(gs_snapshot_metadata *metadata)
{
    gs_names *lists[] = {&metadata->nullable,  &metadata->unique,   &metadata->unpadded, &metadata->json,
                         &metadata->datetimes, &metadata->decimals, &metadata->text,     &metadata->optional};
    for (size_t i = 0; i < GS_COUNT(lists); i++)
        gs_names_free(lists[i]);
    *metadata = (gs_snapshot_metadata){0};
}

static int64_t read_count(const gs_json *root, const char *key)
{
    int64_t count;
    return gs_json_to_count(&count, gs_json_get(root, key)) ? count : 0;
}

static gs_status read_members(gs_snapshot_metadata *metadata, const gs_json *root, gs_error *error)
{
    int64_t version = read_count(root, "version");
    if (version < 1 || version > FORMAT_VERSION)
        return gs_fail(error, GS_ERROR_DATA, "a later version of the library wrote this snapshot");
    metadata->version = (int)version;
    metadata->size = read_count(root, "size");
    metadata->inherited_rows = read_count(root, "inherited_rows");
    GS_TRY(gs_json_add_names(&metadata->unique, gs_json_get(root, "unique"), error));
    GS_TRY(gs_json_add_names(&metadata->unpadded, gs_json_get(root, "unpadded"), error));
    GS_TRY(gs_json_add_names(&metadata->json, gs_json_get(root, "json"), error));
    GS_TRY(gs_json_add_names(&metadata->datetimes, gs_json_get(root, "datetimes"), error));
    GS_TRY(gs_json_add_names(&metadata->decimals, gs_json_get(root, "decimals"), error));
    GS_TRY(gs_json_add_names(&metadata->text, gs_json_get(root, "text"), error));
    return gs_json_add_names(&metadata->optional, gs_json_get(root, "optional"), error);
}

gs_status gs_snapshot_metadata_read(gs_snapshot_metadata *metadata, gs_text json, gs_error *error)
{
    if (json.size == 0)
        return GS_OK;
    gs_document document = {0};
    gs_status status = gs_document_parse(&document, json, "its metadata", error);
    if (status == GS_OK)
        status = read_members(metadata, document.root, error);
    gs_document_free(&document);
    return status;
}

/* Goes on to a child in a JSON Pointer (RFC 6901). The items of a list are "-", whatever the file calls them. */
static void enter_child(gs_buffer *path, size_t parent_size, const gs_type *parent, size_t child)
{
    path->size = parent_size;
    gs_buffer_append_char(path, '/');
    for (const char *at = parent->kind == GS_KIND_STRUCT ? gs_type_name(&parent->children[child]) : "-"; *at; at++)
        gs_buffer_append_text(path, *at == '~' ? GS_TEXT("~0") : *at == '/' ? GS_TEXT("~1") : (gs_text){at, 1});
}

static void write_optional(gs_buffer *out, gs_buffer *path, const gs_type *type)
{
    for (size_t i = 0, size = path->size; i < type->child_count; i++) {
        enter_child(path, size, type, i);
        if (type->children[i].is_optional)
            gs_json_write_item(out, gs_buffer_text(path));
        write_optional(out, path, &type->children[i]);
    }
}

static void write_names(gs_buffer *out, const char *key, const gs_names *names)
{
    gs_buffer_printf(out, ",\"%s\":[", key);
    for (size_t i = 0; i < names->count; i++)
        gs_json_write_item(out, names->items[i]);
    gs_buffer_append_char(out, ']');
}

#define KIND(name) (1u << GS_KIND_##name)

static void write_columns(gs_buffer *out, const char *key, const gs_type *type, unsigned kinds, gs_key_text or_text)
{
    gs_buffer_printf(out, ",\"%s\":[", key);
    for (const gs_type *column = type->children; column < type->children + type->child_count; column++)
        if (kinds >> column->kind & 1 || (or_text != GS_KEY_EXACT && gs_key_text_of(column) == or_text))
            gs_json_write_item(out, gs_text_of(gs_type_name(column)));
    gs_buffer_append_char(out, ']');
}

gs_status gs_snapshot_metadata_write(char **json, const gs_snapshot_metadata *metadata, const gs_type *type,
                                     bool is_csv, gs_error *error)
{
    gs_buffer out = {0}, path = {0};
    gs_buffer_printf(&out, "{\"version\":%d,\"size\":%" PRId64, FORMAT_VERSION, metadata->size);
    write_names(&out, "unique", &metadata->unique);
    if (metadata->inherited_rows > 0) {
        gs_buffer_printf(&out, ",\"inherited_rows\":%" PRId64, metadata->inherited_rows);
        write_names(&out, "unpadded", &metadata->unpadded);
    }
    write_columns(&out, "json", type, KIND(JSON) | (is_csv ? KIND(LIST) | KIND(MAP) | KIND(STRUCT) : 0), GS_KEY_EXACT);
    write_columns(&out, "datetimes", type, is_csv ? KIND(TIMESTAMP) | KIND(DATE) : 0, GS_KEY_DATETIMES);
    write_columns(&out, "decimals", type, is_csv ? KIND(DECIMAL) : 0, GS_KEY_DECIMALS);
    if (is_csv) {
        write_columns(&out, "text", type, KIND(TEXT) | KIND(DATE) | KIND(BYTES) | KIND(EXTENSION), GS_KEY_EXACT);
    } else {
        gs_buffer_append_string(&out, ",\"optional\":[");
        write_optional(&out, &path, type);
        gs_buffer_append_char(&out, ']');
    }
    gs_buffer_append_char(&out, '}');
    out.failed |= path.failed;
    gs_buffer_free(&path);
    return gs_buffer_take_string(json, &out, error);
}

static void mark_optional(gs_type *type, gs_buffer *path, const gs_names *optional)
{
    for (size_t i = 0, size = path->size; i < type->child_count; i++) {
        enter_child(path, size, type, i);
        type->children[i].is_optional = gs_names_find(optional, gs_buffer_text(path)) != GS_NO_INDEX;
        mark_optional(&type->children[i], path, optional);
    }
}

gs_status gs_snapshot_metadata_apply(const gs_snapshot_metadata *metadata, gs_type *type, gs_error *error)
{
    for (gs_type *column = type->children; column < type->children + type->child_count; column++) {
        if (column->kind == GS_KIND_TEXT && gs_names_have_column(&metadata->json, column))
            column->kind = GS_KIND_JSON;
        if (gs_names_have_column(&metadata->datetimes, column))
            GS_TRY(gs_key_text_set(column, GS_KEY_DATETIMES, error));
        else if (gs_names_have_column(&metadata->decimals, column))
            GS_TRY(gs_key_text_set(column, GS_KEY_DECIMALS, error));
    }
    gs_buffer path = {0};
    mark_optional(type, &path, &metadata->optional);
    gs_status status = gs_buffer_check(&path, error);
    gs_buffer_free(&path);
    return status;
}
