#include "catalog/declaration.h"

gs_declaration gs_shape_declaration(const gs_shape *shape)
{
    if (!shape)
        return (gs_declaration){0};
    const gs_json *step = gs_shape_keyword(shape, GS_TEXT("multipleOf"));
    gs_stats of_step = {0};
    if (step && GS_HAS(step->kind) & GS_HAS_NUMBERS)
        gs_stats_add(&of_step, step, NULL); /* A scalar takes no memory, so this cannot fail. */
    return (gs_declaration){
        .kinds = gs_shape_is_open(shape) ? 0 : shape->kinds & ~GS_HAS(GS_JSON_NULL),
        .format = shape->format,
        .allows_any_text = shape->allows_any_text,
        .has_places = of_step.count > 0,
        .places = of_step.places,
    };
}
