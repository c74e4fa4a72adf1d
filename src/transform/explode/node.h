/* One view of a nested value, whether it was parsed from text or lies in Arrow's lists, structs and maps. */
#ifndef GS_TRANSFORM_EXPLODE_NODE_H
#define GS_TRANSFORM_EXPLODE_NODE_H

#include "arrow/cell.h"
#include "text/json/json.h"

/* Zeroed is a null of no type. A cell without an array is a null that keeps its type, and so the fields of a struct:
 * the columns that an Arrow type gives do not depend on which values are there. */
typedef struct gs_node {
    const gs_json *json;
    gs_cell cell;
} gs_node;

/* Zeroed is ready. */
typedef struct gs_node_parser {
    gs_json_parser outer, inner;
} gs_node_parser;

/* What a row's cell of a nested column stands for. It lasts until the parser's next use. */
gs_status gs_node_read(gs_node *node, gs_node_parser *parser, const gs_cell *row, size_t column, gs_error *error);
void gs_node_parser_free(gs_node_parser *parser);

/* Appends a node that is not null as plain text: a string as it is, and anything else as JSON. */
gs_status gs_node_write_text(gs_buffer *out, const gs_node *node, gs_error *error);

static inline gs_node gs_node_typed_null(const gs_type *type)
{
    return (gs_node){.cell.type = gs_type_values(type)};
}

static inline gs_node gs_node_of_cell(gs_cell cell)
{
    return gs_cell_is_missing(cell) ? gs_node_typed_null(cell.type) : (gs_node){.cell = cell};
}

static inline bool gs_node_is_null(const gs_node *node)
{
    return node->json ? node->json->kind == GS_JSON_NULL : !node->cell.array;
}

static inline bool gs_node_is_array(const gs_node *node)
{
    return node->json ? node->json->kind == GS_JSON_ARRAY : node->cell.type && node->cell.type->kind == GS_KIND_LIST;
}

static inline bool gs_node_is_object(const gs_node *node)
{
    const gs_type *type = node->cell.type;
    if (!type)
        return gs_json_is(node->json, GS_JSON_OBJECT);
    return type->kind == GS_KIND_STRUCT ||
           (type->kind == GS_KIND_MAP && gs_type_values(type->children->children)->kind == GS_KIND_TEXT);
}

/* A place among the items of an array or the members of an object, which it borrows. */
typedef struct gs_cursor {
    const gs_node *parent;
    gs_span left;
} gs_cursor;

static inline gs_cursor gs_node_enter(const gs_node *parent)
{
    if (parent->json)
        return (gs_cursor){parent, {1, parent->json->span}};
    if (parent->cell.type->kind == GS_KIND_STRUCT)
        return (gs_cursor){parent, {0, (int64_t)parent->cell.type->child_count}};
    return (gs_cursor){parent, parent->cell.array ? gs_cell_span(parent->cell) : (gs_span){0, 0}};
}

static inline bool gs_cursor_next_item(gs_node *item, gs_cursor *cursor)
{
    if (cursor->left.start == cursor->left.end)
        return false;
    if (cursor->parent->json) {
        *item = (gs_node){.json = cursor->parent->json + cursor->left.start};
        cursor->left.start += item->json->span;
    } else {
        *item = gs_node_of_cell(gs_cell_item(cursor->parent->cell, cursor->left.start++));
    }
    return true;
}

GS_ALWAYS_INLINE bool gs_cursor_next_member(gs_text *key, gs_node *value, gs_cursor *cursor)
{
    if (cursor->left.start == cursor->left.end)
        return false;
    const gs_cell *container = &cursor->parent->cell;
    int64_t at = cursor->left.start++;
    if (cursor->parent->json) {
        *key = gs_json_text(cursor->parent->json + at);
        *value = (gs_node){.json = cursor->parent->json + at + 1};
        cursor->left.start += value->json->span;
    } else if (container->type->kind == GS_KIND_STRUCT) {
        const gs_type *field = &container->type->children[at];
        *key = gs_text_of(gs_type_name(field));
        *value = container->array ? gs_node_of_cell(gs_cell_field(*container, (size_t)at)) : gs_node_typed_null(field);
    } else {
        gs_cell entry = gs_cell_item(*container, at);
        *key = gs_cell_text(gs_cell_field(entry, 0));
        *value = gs_node_of_cell(gs_cell_field(entry, 1));
    }
    return true;
}

/* What stands for an item of an array that has none. */
static inline gs_node gs_node_absent_item(const gs_node *array)
{
    return array->json ? (gs_node){0} : gs_node_typed_null(array->cell.type->children);
}

/* The member of an object, or a zeroed node. */
gs_node gs_node_find(const gs_node *object, gs_text key);

#endif
