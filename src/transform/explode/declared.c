/* What schemas declare about nested columns. */
#include "gluestick/transform.h"

#include "base/host.h"
#include "base/memory.h"
#include "catalog/catalog.h"
#include "text/json/write.h"

gs_status gs_nested_fields(gs_strings *nested, gs_strings *or_text, const char *schema, gs_error *error)
{
    gs_schema parsed = {0};
    *nested = *or_text = (gs_strings){0};
    gs_status status = gs_schema_parse(&parsed, gs_text_of(schema), "the schema", error);
    for (size_t i = 0; status == GS_OK && i < parsed.shape.names.count; i++) {
        unsigned kinds = gs_shape_property_at(&parsed.shape, i)->kinds;
        if (kinds & GS_HAS_CONTAINERS)
            status =
                gs_strings_add(kinds & GS_HAS(GS_JSON_STRING) ? or_text : nested, parsed.shape.names.items[i], error);
    }
    if (status != GS_OK) {
        gs_strings_free(nested);
        gs_strings_free(or_text);
    }
    gs_schema_free(&parsed);
    return status;
}

static void write_members(gs_buffer *json, const gs_shape *object, gs_buffer *path)
{
    size_t start = path->size;
    for (size_t i = 0; object && i < object->names.count; i++) {
        const gs_shape *member = gs_shape_property_at(object, i);
        unsigned kinds = gs_shape_is_open(member) ? 0 : member->kinds & ~GS_HAS(GS_JSON_NULL);
        gs_buffer_append_char(path, '.');
        gs_buffer_append_text(path, object->names.items[i]);
        if (kinds == GS_HAS(GS_JSON_INTEGER) || kinds == GS_HAS(GS_JSON_BOOLEAN)) {
            gs_json_write_key(json, gs_buffer_text(path));
            gs_buffer_printf(json, "{\"type\":\"%s\"}", kinds == GS_HAS(GS_JSON_INTEGER) ? "integer" : "boolean");
        }
        write_members(json, member, path);
        path->size = start;
    }
}

static gs_status write_schema(char **json, const gs_shape *field, const char *column, gs_error *error)
{
    gs_buffer out = {0}, path = {0};
    gs_buffer_append_string(&path, column);
    gs_buffer_append_string(&out, "{\"properties\":{");
    write_members(&out, field && field->items && field->names.count == 0 ? field->items : field, &path);
    gs_buffer_append_string(&out, "}}");
    out.failed |= path.failed;
    gs_buffer_free(&path);
    return gs_buffer_take_string(json, &out, error);
}

/* A column that was itself exploded from another is found by its path. */
static const gs_shape *find_field(const gs_shape *object, gs_text path)
{
    const gs_shape *field = gs_shape_property(object, path);
    for (size_t dot = 0; !field && dot < path.size; dot++) {
        const gs_shape *outer = path.data[dot] == '.' ? gs_shape_property(object, (gs_text){path.data, dot}) : NULL;
        if (outer)
            field = find_field(outer->items ? outer->items : outer, gs_text_from(path, dot + 1));
    }
    return field;
}

gs_status gs_exploded_schema(char **json, const char *root, const char *stream, const char *column, gs_error *error)
{
    gs_catalog *catalog;
    gs_shape shape = {0};
    GS_TRY(gs_catalog_open(&catalog, gs_root(root), error));
    gs_status status = gs_catalog_shape(&shape, catalog, stream, error);
    if (status == GS_OK || status == GS_ERROR_NOT_FOUND)
        status = write_schema(json, find_field(&shape, gs_text_of(column)), column, error);
    gs_shape_free(&shape);
    gs_catalog_close(catalog);
    return status;
}
