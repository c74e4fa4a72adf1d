/* A dotted source: a value inside a column of structs, maps, JSON or nested text. */
#include "transform/mapping/step.h"

static bool is_found(const gs_node *node)
{
    return node->json || node->cell.type;
}

/* Goes down by one name, and takes that off the path. The path's data is NULL once it has ended. */
static gs_node descend(const gs_node *object, gs_text *path)
{
    if (!gs_node_is_object(object))
        return (gs_node){0};
    gs_text name = *path;
    gs_node member = gs_node_find(object, name);
    while (!is_found(&member) && (name = gs_path_shorten(name)).size > 0)
        member = gs_node_find(object, name);
    *path = name.size < path->size ? gs_text_from(*path, name.size + 1) : (gs_text){0};
    return member;
}

gs_status gs_path_choose_type(gs_step *step, const gs_step_stats *known, gs_error *error)
{
    gs_text path = step->bound->path;
    gs_node node = gs_node_typed_null(&step->parts->type);
    gs_kind head = node.cell.type->kind;
    while (path.data && is_found(&node) && node.cell.type->kind == GS_KIND_STRUCT)
        node = descend(&node, &path);
    if (is_found(&node) && !path.data)
        return gs_type_copy_plain(&step->type, node.cell.type, NULL, error);
    gs_kind kind = is_found(&node) ? node.cell.type->kind : GS_KIND_NULL;
    if (head != GS_KIND_TEXT && kind != GS_KIND_JSON && kind != GS_KIND_MAP) {
        /* No value of this type has the path, which is reported also if there are no rows. */
        step->bound->misses = !is_found(&node) || kind != GS_KIND_NULL;
        return GS_OK;
    }
    if (known)
        return gs_type_from_json_stats(&step->type, &known->values, &GS_TYPE_JSON, error);
    step->is_open = true;
    step->type = GS_TYPE_JSON;
    return GS_OK;
}

/* Turns a node of JSON text into what that holds. */
static gs_status open_json(gs_node *node, gs_json_parser *parser, gs_error *error)
{
    if (!node->cell.array || node->cell.type->kind != GS_KIND_JSON)
        return GS_OK;
    gs_text text = gs_cell_text(node->cell);
    *node = (gs_node){0};
    return gs_json_parse(&node->json, parser, text, GS_JSON_STRICT, error);
}

/* The same for a column's own value, which may also be text that holds an object. */
static gs_status open_value(gs_node *node, gs_cell cell, gs_node_parser *parser, gs_error *error)
{
    *node = gs_node_of_cell(cell);
    GS_TRY(open_json(node, &parser->outer, error));
    if (cell.type->kind != GS_KIND_TEXT && !gs_json_is(node->json, GS_JSON_STRING))
        return GS_OK;
    gs_text text = node->json ? gs_json_text(node->json) : gs_cell_text(cell);
    *node = (gs_node){0};
    return gs_path_parse_text(&node->json, &parser->inner, text, error);
}

static gs_status append_node(gs_step *step, const gs_node *node, gs_error *error)
{
    gs_builder *builder = &step->builder;
    if (node->cell.type && node->cell.array && !gs_cell_is_nothing(node->cell))
        return gs_items_append(builder, node->cell, error);
    if (!node->json) {
        gs_builder_append_nulls(builder, 1);
        return GS_OK;
    }
    if (step->stats)
        GS_TRY(gs_stats_add(&step->stats->values, node->json, error));
    return gs_builder_append_json(builder, node->json, error);
}

gs_status gs_path_append(gs_step *step, const gs_cell *parts, gs_error *error)
{
    gs_text path = step->bound->path;
    gs_node node = gs_node_of_cell(*parts);
    if (!path.data || gs_cell_is_nothing(*parts))
        return append_node(step, &node, error);
    GS_TRY(open_value(&node, *parts, &step->parser, error));
    bool is_cut_short = false; /* By a null, which says nothing of the names below it. */
    while (path.data && is_found(&node) && !(is_cut_short = gs_node_is_null(&node))) {
        GS_TRY(open_json(&node, &step->parser.outer, error));
        node = descend(&node, &path);
    }
    if (!is_cut_short)
        ++*(is_found(&node) ? &step->bound->hits : &step->bound->misses);
    /* A map's values have a type of their own, which a first run does not learn. */
    if (step->stats && node.cell.array)
        step->stats->values.kinds |= GS_HAS_CONTAINERS;
    return append_node(step, &node, error);
}
