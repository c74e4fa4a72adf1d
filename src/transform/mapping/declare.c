/* What a mapped field is declared to be. That follows from its sources' declarations, so it is the same whatever
 * values a batch has. */
#include "catalog/schema/of_type.h"
#include "catalog/schema/write.h"
#include "text/json/write.h"
#include "transform/mapping/step.h"

/* These add schemas to the `choices`, each followed by a comma. */

static gs_status add_shape(gs_buffer *choices, const gs_shape *shape, gs_error *error)
{
    if (gs_shape_is_open(shape))
        GS_TRY(gs_type_write_schema(choices, &GS_TYPE_JSON, error));
    else
        gs_schema_write_plain(choices, shape);
    gs_buffer_append_char(choices, ',');
    return GS_OK;
}

static gs_status add_type(gs_buffer *choices, const gs_type *type, gs_error *error)
{
    GS_TRY(gs_type_write_schema(choices, type, error));
    gs_buffer_append_char(choices, ',');
    return GS_OK;
}

/* What a list gets from a part that is spliced into it: its items, and its other values. */
static gs_status add_spliced(gs_buffer *choices, const gs_type *type, gs_error *error)
{
    gs_buffer text = {0};
    gs_schema part = {0};
    gs_status status = gs_type_write_schema(&text, type, error);
    if (status == GS_OK)
        status = gs_schema_parse(&part, gs_buffer_text(&text), "a column's declaration", error);
    unsigned kinds = part.shape.kinds & ~GS_HAS(GS_JSON_NULL);
    if (status == GS_OK && kinds & GS_HAS(GS_JSON_ARRAY))
        status = add_shape(choices, part.shape.items, error);
    if (status == GS_OK && kinds != GS_HAS(GS_JSON_ARRAY))
        status = add_shape(choices, &part.shape, error);
    gs_schema_free(&part);
    gs_buffer_free(&text);
    return status;
}

static gs_status add_parts(gs_buffer *choices, const gs_step *step, gs_error *error)
{
    for (const gs_step *part = step->parts; part < step->parts + step->part_count; part++) {
        gs_kind kind = gs_type_values(&part->type)->kind;
        bool is_spliced = step->kind == GS_STEP_LIST && gs_map_rule_is_spliced(part->rule) &&
                          (kind == GS_KIND_LIST || kind == GS_KIND_JSON);
        if (kind != GS_KIND_NULL || gs_type_declaration(&part->type).size > 0)
            GS_TRY((is_spliced ? add_spliced : add_type)(choices, &part->type, error));
    }
    return GS_OK;
}

static const gs_shape *follow(const gs_shape *shape, gs_text path)
{
    while (shape && path.data) {
        gs_text name = path;
        const gs_shape *member = gs_shape_property(shape, name);
        while (!member && (name = gs_path_shorten(name)).size > 0)
            member = gs_shape_property(shape, name);
        path = name.size < path.size ? gs_text_from(path, name.size + 1) : (gs_text){0};
        shape = member;
    }
    return shape;
}

static gs_status add_path(gs_buffer *choices, gs_step *step, gs_error *error)
{
    gs_text declaration = gs_type_declaration(&step->parts->type);
    if (declaration.size == 0)
        return GS_OK;
    gs_schema head = {0};
    gs_status status = gs_schema_parse(&head, declaration, "a column's declaration", error);
    const gs_shape *shape = status == GS_OK ? follow(&head.shape, step->bound->path) : NULL;
    if (shape) {
        step->bound->hits = 1; /* A declared field that no row has is no misspelling. */
        status = add_shape(choices, shape, error);
    }
    gs_schema_free(&head);
    return status;
}

static gs_status add_constants(gs_buffer *choices, const gs_step *step, gs_error *error)
{
    gs_stats stats = {0};
    gs_status status = gs_constant_add_stats(&stats, step, error);
    gs_schema_write_inferred(choices, &stats);
    gs_buffer_append_char(choices, ',');
    gs_stats_free(&stats);
    return status;
}

static gs_status add_pick(gs_buffer *choices, const gs_step *step, gs_error *error)
{
    gs_type value = {0};
    gs_status status = gs_pick_value_type(&value, step, error);
    if (status == GS_OK)
        status = add_type(choices, &value, error);
    gs_buffer_append_string(choices, "{\"type\":\"array\",\"items\":");
    if (status == GS_OK)
        status = gs_type_write_schema(choices, &value, error);
    gs_buffer_append_string(choices, "},");
    gs_type_free(&value);
    return status;
}

/* Whether the choices before the last, which is null, have one format. */
static bool share_format(const gs_json *choices)
{
    const gs_json *first = gs_json_get(choices + 1, "format");
    GS_JSON_EACH_ITEM (choice, choices) {
        const gs_json *format = gs_json_get(choice, "format");
        bool is_last = choice + choice->span == choices + choices->span;
        if (!is_last && !(first && format && gs_text_equal(gs_json_text(first), gs_json_text(format))))
            return false;
    }
    return true;
}

/* Declares a type as any of the step's choices, or null. Without choices it stays as it is. */
static gs_status declare_choices(gs_type *type, gs_step *step, gs_buffer *text, gs_error *error)
{
    gs_buffer_append_string(text, "{\"anyOf\":[");
    size_t start = text->size;
    if (step->kind == GS_STEP_LIST || step->kind == GS_STEP_CUSTOM_FIELDS)
        GS_TRY(add_parts(text, step, error));
    else if (step->kind == GS_STEP_PATH)
        GS_TRY(add_path(text, step, error));
    else if (type->kind == GS_KIND_JSON)
        GS_TRY((step->kind == GS_STEP_PICK ? add_pick : add_constants)(text, step, error));
    if (text->size == start)
        return GS_OK;
    gs_buffer_append_string(text, "{\"type\":\"null\"}]}");
    GS_TRY(gs_buffer_check(text, error));

    /* Merged into one list of types, since targets read only the first branch. */
    gs_schema merged = {0};
    gs_status status = gs_schema_parse(&merged, gs_buffer_text(text), "a column's declaration", error);
    text->size = 0;
    if (status == GS_OK && !share_format(gs_json_get(merged.document.root, "anyOf")))
        merged.shape.format = GS_FORMAT_NONE;
    if (status == GS_OK)
        gs_schema_write_plain(text, &merged.shape);
    gs_schema_free(&merged);
    GS_TRY(status);
    GS_TRY(gs_buffer_check(text, error));
    return gs_type_declare(type, gs_buffer_text(text), error);
}

static bool holds_declaration(const gs_type *type)
{
    for (size_t i = 0; i < type->child_count; i++)
        if (holds_declaration(&type->children[i]))
            return true;
    return gs_type_declaration(type).size > 0;
}

static gs_status declare(gs_step *step, gs_buffer *text, gs_error *error)
{
    gs_type *type = &step->type;
    GS_TRY(declare_choices(step->kind == GS_STEP_LIST            ? type->children
                           : step->kind == GS_STEP_CUSTOM_FIELDS ? &type->children->children[1]
                                                                 : type,
                           step, text, error));
    /* Writers look for a declaration only on the column itself. */
    if (step->rule->parent->parent || !holds_declaration(type))
        return GS_OK;
    text->size = 0;
    GS_TRY(gs_type_write_schema(text, type, error));
    return gs_type_declare(type, gs_buffer_text(text), error);
}

gs_status gs_step_declare(gs_step *step, gs_error *error)
{
    gs_buffer text = {0};
    gs_status status = step->kind == GS_STEP_COLUMN ? GS_OK : declare(step, &text, error);
    gs_buffer_free(&text);
    return status;
}
