/* Choosing how each column is written, and writing the values that have no loop of their own. */
#include "arrow/cell_format.h"
#include "base/memory.h"
#include "text/json/write.h"
#include "write/record.h"

/* The most that a number, a boolean or a date-time takes, with its quotes and comma. */
#define FIXED_VALUE_ROOM 64

/* Whether every value of the type is, as spelled, what the shape asks for. */
static bool fits_as_spelled(const gs_type *type, const gs_shape *shape, const gs_record_format *format)
{
    if (shape->has_limits || (format->null_booleans_as_false && shape->kinds & GS_HAS(GS_JSON_BOOLEAN)))
        return false;
    unsigned kinds = gs_shape_is_open(shape) ? ~GS_HAS_CONTAINERS : shape->kinds;
    bool takes_string = kinds & GS_HAS(GS_JSON_STRING);
    bool takes_any_string = takes_string && (shape->format == GS_FORMAT_NONE || shape->format == GS_FORMAT_DECIMAL);
    switch (type->kind) {
    case GS_KIND_NULL:
        return true;
    case GS_KIND_BOOLEAN:
        return kinds & GS_HAS(GS_JSON_BOOLEAN);
    case GS_KIND_INT:
    case GS_KIND_UINT:
        return kinds & GS_HAS_NUMBERS;
    case GS_KIND_FLOAT:
        return kinds & GS_HAS(GS_JSON_NUMBER);
    case GS_KIND_TEXT:
        return takes_any_string && !(kinds & GS_HAS_CONTAINERS);
    case GS_KIND_TIMESTAMP:
        return takes_any_string || (takes_string && shape->format == GS_FORMAT_DATE_TIME);
    case GS_KIND_DATE:
        return takes_any_string || (takes_string && shape->format == GS_FORMAT_DATE);
    default:
        return takes_any_string && !gs_kind_is_nested(type->kind) && type->kind != GS_KIND_JSON;
    }
}

static gs_encoding choose_way(const gs_type *type, const gs_shape *shape, const gs_record_format *format)
{
    if (gs_type_holds(type, GS_KIND_JSON) || (shape && !fits_as_spelled(gs_type_values(type), shape, format)))
        return GS_ENCODING_CONFORMED;
    return gs_encoding_of(type);
}

gs_status gs_record_format_prepare(gs_record_format *format, const gs_type *type, gs_error *error)
{
    GS_TRY(gs_allocate(format->fields, type->child_count, error));
    format->field_count = type->child_count;
    for (size_t i = 0; i < type->child_count; i++) {
        gs_record_field *field = &format->fields[i];
        gs_text name = gs_text_of(gs_type_name(&type->children[i]));
        field->shape = gs_shape_property(format->shape, name);
        field->way = choose_way(&type->children[i], field->shape, format);
        field->objects_as_text = format->objects_as_text && !field->shape;
        field->key_start = format->keys.size;
        gs_json_write_string(&format->keys, name);
        field->key_size = format->keys.size + 1 - field->key_start;
        gs_buffer_append_text(&format->keys, GS_TEXT(":null,"));
    }
    format->row_room = format->opening.size + format->keys.size + type->child_count * FIXED_VALUE_ROOM +
                       format->closing.size + GS_SLACK;
    return gs_buffer_check(&format->keys, error);
}

void gs_record_format_free(gs_record_format *format)
{
    free(format->fields);
    gs_buffer_free(&format->keys);
}

/* Turns the JSON from `start` on into a string that holds it. */
static void quote_written(gs_buffer *out, size_t start, gs_buffer *scratch)
{
    scratch->size = 0;
    gs_buffer_append_text(scratch, gs_text_from(gs_buffer_text(out), start));
    out->size = start;
    out->failed |= scratch->failed;
    gs_json_write_string(out, gs_buffer_text(scratch));
}

/* `storage` holds the value where the cell is a scalar that needs no parsing. */
static gs_status read_json(const gs_json **value, gs_json *storage, gs_cell cell, gs_record_state *state,
                           gs_error *error)
{
    *storage = (gs_json){.kind = GS_JSON_NULL, .span = 1};
    *value = storage;
    if (gs_cell_is_missing(cell))
        return GS_OK;
    if (cell.type->kind == GS_KIND_JSON)
        return gs_json_parse(value, &state->cell_parser, gs_cell_text(cell), GS_JSON_OR_PYTHON, error);
    if (cell.type->kind == GS_KIND_TEXT) {
        gs_text text = gs_cell_text(cell);
        if (text.size > GS_MAX_CELL_BYTES)
            return gs_fail_long_cell(error, "");
        *storage = (gs_json){.text = text.data, .size = (uint32_t)text.size, .span = 1, .kind = GS_JSON_STRING};
        return GS_OK;
    }
    state->spelled.size = 0;
    GS_TRY(gs_cell_write_json(&state->spelled, cell, false, error));
    GS_TRY(gs_buffer_check(&state->spelled, error));
    return gs_json_parse(value, &state->cell_parser, gs_buffer_text(&state->spelled), GS_JSON_OR_PYTHON, error);
}

gs_status gs_record_write_value(gs_buffer *out, const gs_record_format *format, size_t index, gs_cell cell,
                                gs_record_state *state, gs_error *error)
{
    const gs_record_field *field = &format->fields[index];
    size_t start = out->size;
    bool is_text;
    if (field->way == GS_ENCODING_CONFORMED) {
        const gs_json *value;
        gs_json scalar;
        GS_TRY(read_json(&value, &scalar, cell, state, error));
        gs_json_stats *seen = format->notes_values ? &state->seen[index] : NULL;
        is_text = field->objects_as_text && GS_HAS(value->kind) & GS_HAS_CONTAINERS;
        if (is_text)
            gs_json_stats_add_value(seen, GS_JSON_STRING);
        GS_TRY(
            gs_conform(out, value, field->shape, is_text ? NULL : seen, &state->conformer, &state->text_parser, error));
    } else {
        is_text = field->objects_as_text && gs_kind_is_nested(cell.type->kind) && !gs_cell_is_null(cell);
        GS_TRY(gs_cell_write_json(out, cell, format->trim_nulls, error));
    }
    if (is_text)
        quote_written(out, start, &state->spelled);
    return GS_OK;
}
