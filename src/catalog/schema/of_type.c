#include "catalog/schema/of_type.h"

#include "arrow/json_column.h"
#include "catalog/schema/write.h"
#include "text/json/write.h"

#define OBJECT_OR_NULL "[\"object\",\"null\"]"
#define ANY_VALUE "{\"type\":[\"string\",\"number\",\"boolean\",\"object\",\"array\",\"null\"]}"

static gs_status write_inferred(gs_buffer *out, const gs_type *type, gs_error *error)
{
    gs_stats stats = {0};
    gs_status status = gs_stats_from_type(&stats, type, error);
    gs_schema_write_inferred(out, &stats);
    gs_stats_free(&stats);
    return status;
}

static gs_status write_type(gs_buffer *out, const gs_type *type, const char *kinds, gs_error *error)
{
    gs_text declaration = gs_type_declaration(type);
    if (declaration.size > 0 || type->kind == GS_KIND_JSON) {
        gs_buffer_append_text(out, declaration.size > 0 ? declaration : GS_TEXT(ANY_VALUE));
    } else if (type->kind == GS_KIND_LIST) {
        gs_buffer_append_text(out, GS_TEXT("{\"type\":[\"array\",\"null\"],\"items\":"));
        GS_TRY(write_type(out, type->children, OBJECT_OR_NULL, error));
        gs_buffer_append_char(out, '}');
    } else if (type->kind == GS_KIND_STRUCT) {
        gs_buffer_printf(out, "{\"type\":%s,\"properties\":{", kinds);
        for (size_t i = 0; i < type->child_count; i++) {
            gs_json_write_key(out, gs_text_of(gs_type_name(&type->children[i])));
            GS_TRY(write_type(out, &type->children[i], OBJECT_OR_NULL, error));
        }
        gs_buffer_append_text(out, GS_TEXT("}}"));
    } else {
        GS_TRY(write_inferred(out, type, error));
    }
    return gs_buffer_check(out, error);
}

gs_status gs_type_write_schema(gs_buffer *out, const gs_type *type, gs_error *error)
{
    return write_type(out, type, OBJECT_OR_NULL, error);
}

gs_status gs_table_write_schema(gs_buffer *out, const gs_type *table, gs_error *error)
{
    return write_type(out, table, "\"object\"", error);
}
