#include "arrow/builder.h"

#include "base/memory.h"

gs_status gs_builder_init(gs_builder *builder, const gs_type *type, gs_error *error)
{
    *builder = (gs_builder){.type = type};
    if (type->child_count > 0)
        GS_TRY(gs_allocate(builder->children, type->child_count, error));
    for (size_t i = 0; i < type->child_count; i++)
        GS_TRY(gs_builder_init(&builder->children[i], &type->children[i], error));
    return GS_OK;
}

void gs_builder_free(gs_builder *builder)
{
    for (size_t i = 0; builder->children && i < builder->type->child_count; i++)
        gs_builder_free(&builder->children[i]);
    free(builder->children);
    gs_buffer_free(&builder->valid);
    gs_buffer_free(&builder->values);
    gs_buffer_free(&builder->bytes);
    gs_names_free(&builder->field_names);
    gs_slab_release(builder->slab);
    *builder = (gs_builder){0};
}

static size_t fixed_width(const gs_type *type)
{
    return gs_type_storage(type) == GS_KIND_BOOLEAN ? 1 : (size_t)type->width;
}

static void append_end_offset(gs_builder *builder)
{
    int64_t end = builder->children ? gs_builder_length(builder->children) : (int64_t)builder->bytes.size;
    gs_buffer_append(&builder->values, &end, sizeof end);
}

void gs_builder_append_nulls(gs_builder *builder, size_t count)
{
    const gs_type *type = builder->type;
    gs_buffer_append_zeros(&builder->valid, count);
    if (type->layout == GS_LAYOUT_VIEWS) {
        gs_buffer_append_zeros(&builder->values, count * sizeof(gs_view));
    } else if (type->layout != GS_LAYOUT_FIXED) {
        for (size_t i = 0; i < count; i++)
            append_end_offset(builder);
    } else if (gs_type_storage(type) == GS_KIND_LIST) {
        gs_builder_append_nulls(builder->children, count * (size_t)type->width);
    } else if (gs_type_storage(type) == GS_KIND_STRUCT) {
        for (size_t i = 0; i < type->child_count; i++)
            gs_builder_append_nulls(&builder->children[i], count);
    } else {
        gs_buffer_append_zeros(&builder->values, count * fixed_width(type));
    }
}

void gs_builder_append_fixed(gs_builder *builder, const void *value)
{
    gs_buffer_append_char(&builder->valid, 1);
    if (builder->type->width == 8)
        gs_buffer_append(&builder->values, value, 8);
    else
        gs_buffer_append(&builder->values, value, fixed_width(builder->type));
}

void gs_builder_end_text(gs_builder *builder, size_t start)
{
    gs_buffer_append_char(&builder->valid, 1);
    if (builder->type->layout != GS_LAYOUT_VIEWS) {
        append_end_offset(builder);
        return;
    }
    gs_view *view = gs_buffer_extend(&builder->values, sizeof *view);
    if (!view || !gs_buffer_reserve(&builder->bytes, 0))
        return;
    gs_view_fill(view, gs_text_from(gs_buffer_text(&builder->bytes), start), start);
    if (view->size <= GS_VIEW_INLINE_BYTES)
        builder->bytes.size = start;
}

void gs_builder_append_text(gs_builder *builder, gs_text text)
{
    if (builder->type->layout == GS_LAYOUT_FIXED) {
        gs_builder_append_fixed(builder, text.data);
        return;
    }
    size_t start = builder->bytes.size;
    gs_buffer_append_text(&builder->bytes, text);
    gs_builder_end_text(builder, start);
}

void gs_builder_end_nested(gs_builder *builder, size_t count)
{
    char *valid = gs_buffer_extend(&builder->valid, count);
    if (valid)
        memset(valid, 1, count);
    if (builder->type->layout != GS_LAYOUT_FIXED)
        append_end_offset(builder);
}

void gs_builder_append_cell(gs_builder *builder, gs_cell cell)
{
    if (gs_cell_is_null(cell)) {
        gs_builder_append_nulls(builder, 1);
        return;
    }
    switch (gs_type_storage(cell.type)) {
    case GS_KIND_BOOLEAN:
        gs_builder_append_fixed(builder, &(char){gs_cell_boolean(cell)});
        break;
    case GS_KIND_TEXT:
    case GS_KIND_BYTES:
        gs_builder_append_text(builder, gs_cell_text(cell));
        break;
    case GS_KIND_STRUCT:
        for (size_t i = 0; i < cell.type->child_count; i++)
            gs_builder_append_cell(&builder->children[i], gs_cell_field(cell, i));
        gs_builder_end_nested(builder, 1);
        break;
    case GS_KIND_LIST:
    case GS_KIND_MAP:
        for (gs_span items = gs_cell_span(cell); items.start < items.end; items.start++)
            gs_builder_append_cell(builder->children, gs_cell_item(cell, items.start));
        gs_builder_end_nested(builder, 1);
        break;
    default:
        gs_builder_append_fixed(builder, gs_cell_bytes(cell));
    }
}
