#include "arrow/types/type.h"

#include "arrow/types/metadata.h"
#include "base/memory.h"

gs_status gs_type_nest(gs_type *type, gs_kind kind, size_t child_count, gs_error *error)
{
    GS_TRY(gs_allocate(type->children, child_count, error));
    type->kind = kind;
    type->child_count = child_count;
    return GS_OK;
}

gs_status gs_type_nest_list(gs_type *type, gs_error *error)
{
    type->layout = GS_LAYOUT_OFFSETS_64;
    GS_TRY(gs_type_nest(type, GS_KIND_LIST, 1, error));
    return gs_string_copy(&type->children->name, "item", error);
}

static gs_status copy_tree(gs_type *copy, const gs_type *type, const char *name, bool plain, gs_error *error)
{
    if (!name)
        name = type->name;
    if (plain)
        type = gs_type_values(type);
    *copy = *type;
    copy->name = copy->zone = copy->metadata = NULL;
    copy->children = NULL;
    copy->child_count = copy->plain_name_size = 0;
    GS_TRY(gs_string_copy(&copy->name, name, error));
    GS_TRY(gs_string_copy(&copy->zone, type->zone, error));
    GS_TRY(gs_metadata_copy(&copy->metadata, type->metadata, error));
    if (type->child_count > 0)
        GS_TRY(gs_type_nest(copy, type->kind, type->child_count, error));
    for (size_t i = 0; i < type->child_count; i++)
        GS_TRY(copy_tree(&copy->children[i], &type->children[i], NULL, plain, error));
    return GS_OK;
}

gs_status gs_type_copy(gs_type *copy, const gs_type *type, const char *name, gs_error *error)
{
    return copy_tree(copy, type, name, false, error);
}

gs_status gs_type_copy_plain(gs_type *copy, const gs_type *type, const char *name, gs_error *error)
{
    return copy_tree(copy, type, name, true, error);
}

#define DECLARATION "gluestick.schema"

gs_text gs_type_declaration(const gs_type *type)
{
    return gs_metadata_get(type->metadata, DECLARATION);
}

gs_status gs_type_declare(gs_type *type, gs_text schema, gs_error *error)
{
    return gs_metadata_set(&type->metadata, DECLARATION, schema.size > 0 ? schema : (gs_text){0}, error);
}

gs_text gs_type_extension(const gs_type *type)
{
    return gs_metadata_get(type->metadata, GS_EXTENSION_NAME);
}

static bool are_same_extension(const gs_type *a, const gs_type *b)
{
    return a->storage == b->storage && gs_text_equal(gs_type_extension(a), gs_type_extension(b)) &&
           gs_text_equal(gs_metadata_get(a->metadata, GS_EXTENSION_PARAMETERS),
                         gs_metadata_get(b->metadata, GS_EXTENSION_PARAMETERS));
}

bool gs_type_equal(const gs_type *a, const gs_type *b)
{
    if (a->kind == GS_KIND_EXTENSION && !are_same_extension(a, b))
        return false;
    if (a->kind != b->kind || a->layout != b->layout || a->width != b->width || a->precision != b->precision ||
        a->scale != b->scale || a->is_unsigned_index != b->is_unsigned_index ||
        a->ticks_per_second != b->ticks_per_second || a->child_count != b->child_count ||
        strcmp(a->zone ? a->zone : "", b->zone ? b->zone : "") != 0)
        return false;
    for (size_t i = 0; i < a->child_count; i++) {
        const gs_type *x = &a->children[i], *y = &b->children[i];
        if (!gs_type_equal(x, y) || (a->kind == GS_KIND_STRUCT && strcmp(gs_type_name(x), gs_type_name(y)) != 0))
            return false;
    }
    return true;
}

bool gs_type_holds(const gs_type *type, gs_kind kind)
{
    for (size_t i = 0; i < type->child_count; i++)
        if (gs_type_holds(&type->children[i], kind))
            return true;
    return type->kind == kind;
}

size_t gs_type_find(const gs_type *type, const char *name)
{
    for (size_t i = 0; i < type->child_count; i++)
        if (strcmp(gs_type_name(&type->children[i]), name) == 0)
            return i;
    return SIZE_MAX;
}

gs_status gs_type_add_column(gs_type *type, const gs_type *column, const char *name, gs_error *error)
{
    gs_type *children = realloc(type->children, (type->child_count + 1) * sizeof *children);
    if (!children)
        return gs_fail_memory(error);
    type->children = children;
    children[type->child_count] = (gs_type){0};
    return gs_type_copy(&children[type->child_count++], column, name, error);
}

gs_status gs_type_list_names(gs_names *names, const gs_type *type, gs_error *error)
{
    for (size_t i = 0; i < type->child_count; i++)
        GS_TRY(gs_names_add(NULL, names, gs_text_of(gs_type_name(&type->children[i])), error));
    return GS_OK;
}

void gs_type_free(gs_type *type)
{
    for (size_t i = 0; i < type->child_count; i++)
        gs_type_free(&type->children[i]);
    free(type->children);
    free(type->name);
    free(type->zone);
    free(type->metadata);
    *type = (gs_type){0};
}

const char *gs_type_describe(const gs_type *type)
{
    static const char *const names[] = {
        [GS_KIND_NULL] = "null",     [GS_KIND_BOOLEAN] = "boolean",     [GS_KIND_INT] = "integer",
        [GS_KIND_UINT] = "integer",  [GS_KIND_FLOAT] = "number",        [GS_KIND_DECIMAL] = "decimal",
        [GS_KIND_DATE] = "date",     [GS_KIND_TIME] = "time",           [GS_KIND_TIMESTAMP] = "date-time",
        [GS_KIND_TEXT] = "string",   [GS_KIND_DURATION] = "duration",   [GS_KIND_JSON] = "json",
        [GS_KIND_BYTES] = "bytes",   [GS_KIND_LIST] = "array",          [GS_KIND_MAP] = "object",
        [GS_KIND_STRUCT] = "object", [GS_KIND_EXTENSION] = "extension",
    };
    return names[gs_type_values(type)->kind];
}
