#include "transform/mapping/items.h"

#include "arrow/json_column.h"
#include "base/memory.h"

/* Keeps the type's name. */
static gs_status replace(gs_type *type, const gs_type *other, gs_error *error)
{
    gs_type old = *type;
    gs_status status = gs_type_copy_plain(type, other, gs_type_name(&old), error);
    gs_type_free(&old);
    return status;
}

/* Objects mostly have their fields in one order, so the field at `guess` is tried first. */
static size_t find_field(const gs_type *type, const gs_type *field, size_t guess)
{
    const char *name = gs_type_name(field);
    bool is_at_guess = guess < type->child_count && strcmp(gs_type_name(&type->children[guess]), name) == 0;
    return is_at_guess ? guess : gs_type_find(type, name);
}

static gs_status unite_fields(gs_type *type, const gs_type *other, gs_error *error)
{
    type->omits_nulls &= other->omits_nulls;
    for (size_t i = 0; i < other->child_count; i++) {
        const gs_type *field = &other->children[i];
        size_t at = find_field(type, field, i);
        if (at != SIZE_MAX) {
            GS_TRY(gs_items_widen(&type->children[at], field, error));
            continue;
        }
        if (type->child_count >= GS_MAX_COLUMNS)
            return gs_fail(error, GS_ERROR_LIMIT, "an object has more than %d fields", GS_MAX_COLUMNS);
        gs_type *children = realloc(type->children, (type->child_count + 1) * sizeof *children);
        if (!children)
            return gs_fail_memory(error);
        type->children = children;
        GS_TRY(gs_type_copy_plain(&children[type->child_count++], field, NULL, error));
    }
    return GS_OK;
}

static bool fits_int64(const gs_type *type)
{
    return type->kind == GS_KIND_INT || (type->kind == GS_KIND_UINT && type->width < 8);
}

gs_status gs_items_widen(gs_type *type, const gs_type *other, gs_error *error)
{
    other = gs_type_values(other);
    if (type->kind == GS_KIND_NULL)
        return replace(type, other, error);
    if (type->kind == GS_KIND_STRUCT && other->kind == GS_KIND_STRUCT)
        return unite_fields(type, other, error);
    if (type->kind == GS_KIND_LIST && other->kind == GS_KIND_LIST) {
        type->layout = GS_LAYOUT_OFFSETS_64;
        type->width = 0;
        return gs_items_widen(type->children, other->children, error);
    }
    if (other->kind == GS_KIND_NULL || (type->kind == GS_KIND_TEXT && other->kind == GS_KIND_TEXT) ||
        gs_type_equal(type, other))
        return GS_OK;
    return replace(type, fits_int64(type) && fits_int64(other) ? &GS_TYPE_INT64 : &GS_TYPE_JSON, error);
}

static gs_status append_fields(gs_builder *builder, gs_cell cell, gs_error *error)
{
    for (size_t i = 0, guess = 0; i < builder->type->child_count; i++) {
        size_t at = find_field(cell.type, &builder->type->children[i], guess);
        if (at == SIZE_MAX) {
            gs_builder_append_nulls(&builder->children[i], 1);
            continue;
        }
        GS_TRY(gs_items_append(&builder->children[i], gs_cell_field(cell, at), error));
        guess = at + 1;
    }
    gs_builder_end_nested(builder, 1);
    return GS_OK;
}

gs_status gs_items_append(gs_builder *builder, gs_cell cell, gs_error *error)
{
    gs_kind kind = builder->type->kind;
    if (gs_cell_is_missing(cell)) {
        gs_builder_append_nulls(builder, 1);
    } else if (kind == GS_KIND_JSON) {
        return gs_builder_append_as_json(builder, cell, error);
    } else if (kind == GS_KIND_STRUCT) {
        return append_fields(builder, cell, error);
    } else if (kind == GS_KIND_LIST) {
        for (gs_span items = gs_cell_span(cell); items.start < items.end; items.start++)
            GS_TRY(gs_items_append(builder->children, gs_cell_item(cell, items.start), error));
        gs_builder_end_nested(builder, 1);
    } else if (kind == GS_KIND_INT && builder->type->width == 8) {
        int64_t value = cell.type->kind == GS_KIND_INT ? gs_cell_int(cell) : (int64_t)gs_cell_uint(cell);
        gs_builder_append_fixed(builder, &value);
    } else {
        gs_builder_append_cell(builder, cell);
    }
    return GS_OK;
}
