/* Choosing how each column is written, and writing the values that have no loop of their own. */
#include "arrow/cell_format.h"
#include "base/memory.h"
#include "text/json/write.h"
#include "write/records/record.h"
#include "write/records/transcode.h"

/* The most that a number, a boolean or a date-time takes, with its quotes and comma. */
#define FIXED_VALUE_ROOM 64

/* From here on, a float is written with an exponent, which draft 4 takes for no integer. */
#define LEAST_WITH_EXPONENT 1e16

/* Whether every value of the type is, as it is written anyway, what the shape asks for. */
static bool fits_by_type(const gs_type *type, const gs_shape *shape, const gs_record_format *format)
{
    for (size_t i = 0; i < shape->alternatives.count; i++)
        if (shape->alternatives.items[i].has_limits || shape->alternatives.items[i].alternatives.count > 0)
            return false;
    if (shape->has_limits || (format->null_booleans_as_false && shape->kinds & GS_HAS(GS_JSON_BOOLEAN)))
        return false;
    unsigned kinds = gs_shape_kinds(shape);
    bool takes_string = kinds & GS_HAS(GS_JSON_STRING);
    bool takes_any_string = takes_string && !gs_format_is_temporal(shape->format);
    if (type->is_json_number)
        return kinds & GS_HAS(GS_JSON_NUMBER);
    switch (type->kind) {
    case GS_KIND_NULL:
        return true;
    case GS_KIND_BOOLEAN:
        return kinds & GS_HAS(GS_JSON_BOOLEAN);
    case GS_KIND_INT:
    case GS_KIND_UINT:
        return kinds & GS_HAS(GS_JSON_INTEGER);
    case GS_KIND_FLOAT:
        return kinds & GS_HAS(GS_JSON_NUMBER);
    case GS_KIND_TIMESTAMP:
        return takes_any_string || (takes_string && shape->format == GS_FORMAT_DATE_TIME);
    case GS_KIND_DATE:
        return takes_any_string || (takes_string && shape->format == GS_FORMAT_DATE);
    default:
        return takes_any_string && !gs_kind_is_nested(type->kind) && type->kind != GS_KIND_JSON;
    }
}

static void mark_decimals(gs_type *type, const gs_shape *shape)
{
    if (!shape || gs_shape_is_open(shape))
        return;
    bool is_whole = type->kind == GS_KIND_DECIMAL && type->scale <= 0;
    unsigned fitting = is_whole ? GS_HAS_NUMBERS : GS_HAS(GS_JSON_NUMBER);
    type->is_json_number = (type->kind == GS_KIND_DECIMAL || (type->kind == GS_KIND_TEXT && type->holds_decimals)) &&
                           shape->kinds & fitting && shape->format != GS_FORMAT_DECIMAL;
    for (size_t i = 0; i < type->child_count; i++) {
        gs_type *part = &type->children[i];
        mark_decimals(part, type->kind == GS_KIND_STRUCT ? gs_shape_property(shape, gs_text_of(gs_type_name(part)))
                            : type->kind == GS_KIND_LIST ? shape->items
                            : type->kind == GS_KIND_DICTIONARY ? shape
                                                               : NULL);
    }
}

/* pandas makes floats of integers beside a gap. Written whole, they keep their field's type from batch to batch. */
static void take_hint(gs_record_field *field, gs_type *column, const gs_shape *hint)
{
    field->is_hinted_whole = column->kind == GS_KIND_FLOAT && !(gs_shape_kinds(hint) & GS_HAS(GS_JSON_NUMBER)) &&
                             hint->kinds & GS_HAS(GS_JSON_INTEGER);
    column->omits_point_zero |= field->is_hinted_whole;
    field->hinted_format = gs_format_is_temporal(hint->format) ? hint->format : GS_FORMAT_NONE;
}

/* Where the records themselves have alternatives, only what all of those say of a field is sure. */
static bool is_sure(const gs_shape *record, gs_text name)
{
    return record->alternatives.count == 0 || gs_json_find(gs_shape_keyword(record, GS_TEXT("properties")), name);
}

static void choose_encoding(gs_record_field *field, gs_type *column, const gs_record_format *format)
{
    gs_text name = gs_text_of(gs_type_name(column));
    const gs_shape *shape = gs_shape_property(format->shape, name);
    mark_decimals(column, shape);
    if (shape && format->use == GS_SCHEMA_IS_HINT)
        take_hint(field, column, shape);
    else
        field->declared = shape;
    field->wanted = shape && format->use == GS_SCHEMA_CONVERTS && is_sure(format->shape, name) ? shape : NULL;
    field->objects_as_text = format->objects_as_text && !field->declared;
    field->notation.order = format->date_order;
    bool is_conformed = gs_type_holds(column, GS_KIND_JSON) ||
                        (field->declared && !fits_by_type(gs_type_values(column), shape, format));
    field->encoding = is_conformed ? GS_ENCODING_CONFORMED : gs_encoding_of(column);
}

gs_status gs_record_format_prepare(gs_record_format *format, gs_type *type, gs_error *error)
{
    gs_record_field *fields;
    GS_TRY(gs_allocate(fields, type->child_count, error));
    for (size_t i = 0; i < format->field_count; i++) /* A column has one order of day and month in all chunks. */
        fields[i].notation = format->fields[i].notation;
    gs_record_format_free(format);
    format->fields = fields;
    format->field_count = type->child_count;
    for (size_t i = 0; i < type->child_count; i++) {
        gs_record_field *field = &format->fields[i];
        choose_encoding(field, &type->children[i], format);
        field->key_start = format->keys.size;
        gs_json_write_string(&format->keys, gs_text_of(gs_type_name(&type->children[i])));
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
        return gs_json_parse(value, &state->parser, gs_cell_text(cell), GS_JSON_OR_PYTHON, error);
    if (cell.type->kind == GS_KIND_TEXT && !cell.type->is_json_number) {
        gs_text text = gs_cell_text(cell);
        if (text.size > GS_MAX_CELL_BYTES)
            return gs_fail_long_cell(error, "");
        *storage = (gs_json){.text = text.data, .size = (uint32_t)text.size, .span = 1, .kind = GS_JSON_STRING};
        return GS_OK;
    }
    state->formatted.size = 0;
    GS_TRY(gs_cell_write_json(&state->formatted, cell, false, error));
    GS_TRY(gs_buffer_check(&state->formatted, error));
    return gs_json_parse(value, &state->parser, gs_buffer_text(&state->formatted), GS_JSON_OR_PYTHON, error);
}

/* Most nested cells fit their schema as they stand. Of those, the stats need only that the field had a value. */
static bool try_short_cut(gs_buffer *out, const gs_record_field *field, gs_cell cell, gs_stats *stats,
                          gs_record_state *state)
{
    const gs_conformer *conformer = &state->conformer;
    bool is_nested_text = cell.type->kind == GS_KIND_TEXT && !(gs_shape_kinds(field->wanted) & GS_HAS(GS_JSON_STRING));
    if ((cell.type->kind != GS_KIND_JSON && !is_nested_text) || gs_cell_is_null(cell) || conformer->trim_nulls ||
        conformer->null_booleans_as_false || conformer->omit_point_zero ||
        !gs_transcode(out, gs_cell_text(cell), field->declared, &state->formatted))
        return false;
    gs_stats_add_value(stats, *gs_cell_text(cell).data == '{' ? GS_JSON_OBJECT : GS_JSON_ARRAY);
    return true;
}

gs_status gs_record_write_value(gs_buffer *out, const gs_record_format *format, size_t index, gs_cell cell,
                                gs_record_state *state, gs_error *error)
{
    const gs_record_field *field = &format->fields[index];
    size_t start = out->size;
    bool is_text;
    if (field->encoding == GS_ENCODING_CONFORMED) {
        const gs_json *value;
        gs_json scalar;
        gs_stats *stats = format->collects_stats ? &state->stats[index] : NULL;
        if (try_short_cut(out, field, cell, stats, state))
            return GS_OK;
        GS_TRY(read_json(&value, &scalar, cell, state, error));
        is_text = field->objects_as_text && GS_HAS(value->kind) & GS_HAS_CONTAINERS;
        if (is_text)
            gs_stats_add_value(stats, GS_JSON_STRING);
        gs_place place = {field->wanted, field->declared, is_text ? NULL : stats};
        GS_TRY(gs_conform(out, value, place, field->notation, &state->conformer, error));
    } else {
        is_text = field->objects_as_text && gs_kind_is_nested(cell.type->kind) && !gs_cell_is_null(cell);
        GS_TRY(gs_cell_write_json(out, cell, format->trim_nulls, error));
    }
    if (is_text)
        quote_written(out, start, &state->formatted);
    return GS_OK;
}

static bool has_format(gs_cell cell, gs_format format)
{
    gs_kind kind = cell.type->kind;
    if (kind != GS_KIND_TEXT && kind != GS_KIND_JSON)
        return false;
    gs_text text = gs_cell_text(cell);
    if (kind == GS_KIND_JSON && text.size > 1 && text.data[0] == '"')
        text = (gs_text){text.data + 1, text.size - 2};
    return gs_format_describes(format, text);
}

static bool is_whole(double value)
{
    return fabs(value) < LEAST_WITH_EXPONENT && (double)(int64_t)value == value;
}

void gs_record_check_hints(const gs_record_format *format, const gs_task *task, gs_stats *stats)
{
    for (size_t i = 0; i < format->field_count; i++) {
        const gs_record_field *field = &format->fields[i];
        bool fits = true;
        for (int64_t row = 0; (field->hinted_format || field->is_hinted_whole) && fits && row < task->count; row++) {
            gs_cell cell = gs_task_cell(task, i, row);
            fits = gs_cell_is_missing(cell) ||
                   (field->is_hinted_whole ? is_whole(gs_cell_double(cell)) : has_format(cell, field->hinted_format));
        }
        if (!fits && field->is_hinted_whole)
            stats[i].kinds |= GS_HAS(GS_JSON_NUMBER);
        else if (!fits)
            stats[i].facts |= GS_FACT_BREAKS_FORMAT;
    }
}
