#include "catalog/declaration.h"

#include "base/memory.h"

/* A schema without a type may still list its values. */
static unsigned kinds_of(const gs_shape *shape)
{
    if (!gs_shape_is_open(shape))
        return shape->kinds;
    const gs_json *only = shape->limits[GS_LIMIT_CONST];
    unsigned kinds = only ? GS_HAS(only->kind) : 0;
    GS_JSON_EACH_ITEM (choice, shape->limits[GS_LIMIT_ENUM])
        kinds |= GS_HAS(choice->kind);
    return kinds;
}

gs_declaration gs_shape_declaration(const gs_shape *shape)
{
    if (!shape)
        return (gs_declaration){0};
    const gs_json *step = gs_shape_keyword(shape, GS_TEXT("multipleOf"));
    gs_stats of_step = {0};
    if (step && GS_HAS(step->kind) & GS_HAS_NUMBERS)
        gs_stats_add(&of_step, step, NULL); /* A scalar takes no memory, so this cannot fail. */
    return (gs_declaration){
        .kinds = kinds_of(shape) & ~GS_HAS(GS_JSON_NULL),
        .format = shape->format,
        .allows_any_text = shape->allows_any_text,
        .has_places = of_step.count > 0,
        .places = of_step.places,
    };
}

/* Changes a text type in place. Where no one type holds what the shape allows, that is the null type. */
static gs_status take_shape(gs_type *type, const gs_shape *shape, gs_error *error)
{
    unsigned kinds = gs_shape_declaration(shape).kinds;
    if (kinds == 0 || kinds & GS_HAS(GS_JSON_STRING))
        return GS_OK;
    gs_type text = GS_TYPE_TEXT(type->layout);
    char *name = type->name;
    *type = kinds == GS_HAS(GS_JSON_INTEGER)   ? GS_TYPE_INT64
            : !(kinds & ~GS_HAS_NUMBERS)       ? GS_TYPE_DOUBLE
            : kinds == GS_HAS(GS_JSON_BOOLEAN) ? GS_TYPE_BOOLEAN
                                               : (gs_type){0};
    type->name = name;
    bool is_list = kinds == GS_HAS(GS_JSON_ARRAY);
    if (!is_list && kinds != GS_HAS(GS_JSON_OBJECT))
        return GS_OK;
    GS_TRY(gs_type_nest(type, is_list ? GS_KIND_LIST : GS_KIND_STRUCT, is_list ? 1 : shape->names.count, error));
    type->layout = is_list ? GS_LAYOUT_OFFSETS_64 : GS_LAYOUT_FIXED;
    for (size_t i = 0; i < type->child_count; i++) {
        GS_TRY(gs_type_copy(&type->children[i], &text, is_list ? "item" : shape->names.items[i].data, error));
        GS_TRY(take_shape(&type->children[i], is_list ? shape->items : gs_shape_property_at(shape, i), error));
    }
    return GS_OK;
}

static gs_status fill(gs_type *type, const gs_stats *stats, const gs_shape *shape, gs_error *error)
{
    if (!shape)
        return GS_OK;
    if (!stats || !(stats->kinds & ~GS_HAS(GS_JSON_NULL)))
        return take_shape(type, shape, error);
    if (type->kind == GS_KIND_LIST)
        return fill(type->children, stats->items, shape->items, error);
    for (size_t i = 0; i < type->child_count; i++)
        GS_TRY(fill(&type->children[i], gs_stats_field_at(stats, i), gs_shape_property(shape, stats->names.items[i]),
                    error));
    return GS_OK;
}

gs_status gs_type_fill_from_schema(gs_type *type, const gs_stats *stats, gs_text schema, gs_error *error)
{
    gs_schema parsed = {0};
    gs_status status = gs_schema_parse(&parsed, schema, "the schema", error);
    if (status == GS_OK)
        status = fill(type, stats, &parsed.shape, error);
    gs_schema_free(&parsed);
    return status;
}
