#include "transform/explode/node.h"

#include "arrow/cell_format.h"
#include "text/json/write.h"
#include "value/convert.h"

gs_status gs_node_read(gs_node *node, gs_node_parser *parser, const gs_cell *row, size_t column, gs_error *error)
{
    gs_cell cell = gs_cell_field(*row, column);
    gs_kind kind = gs_type_values(cell.type)->kind;
    *node = (gs_node){0};
    if (!gs_kind_is_nested(kind) && gs_cell_is_missing(cell))
        return GS_OK; /* The type of a column of nothing but nulls means nothing. */
    if (kind != GS_KIND_TEXT && kind != GS_KIND_JSON) {
        *node = gs_node_of_cell(cell);
        return GS_OK;
    }
    GS_TRY(gs_nested_text_parse(&node->json, &parser->outer, gs_cell_text(cell), error));
    /* A host's column that mixes text with parsed values comes as JSON, with the text in strings. */
    if (kind == GS_KIND_JSON && gs_json_is(node->json, GS_JSON_STRING))
        return gs_nested_text_parse(&node->json, &parser->inner, gs_json_text(node->json), error);
    return GS_OK;
}

void gs_node_parser_free(gs_node_parser *parser)
{
    gs_json_parser_free(&parser->outer);
    gs_json_parser_free(&parser->inner);
}

gs_status gs_node_write_text(gs_buffer *out, const gs_node *node, gs_error *error)
{
    if (!node->json)
        GS_TRY(gs_cell_write_text(out, node->cell, error));
    else if (node->json->kind == GS_JSON_STRING)
        gs_buffer_append_text(out, gs_json_text(node->json));
    else if (!gs_json_write(out, node->json))
        return gs_fail_infinity(error);
    return gs_buffer_check(out, error);
}

gs_node gs_node_find(const gs_node *object, gs_text key)
{
    gs_text name;
    gs_node value;
    for (gs_cursor members = gs_node_enter(object); gs_cursor_next_member(&name, &value, &members);)
        if (gs_text_equal(name, key))
            return value;
    return (gs_node){0};
}
