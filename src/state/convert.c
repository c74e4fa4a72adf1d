#include "state/convert.h"

#include <float.h>

#include "arrow/cell_format.h"
#include "arrow/json_column.h"
#include "text/number/number.h"

static bool append_integer(gs_builder *builder, __int128 value)
{
    int bits = 8 * builder->type->width;
    __int128 least = builder->type->kind == GS_KIND_UINT ? 0 : -((__int128)1 << (bits - 1));
    gs_builder_append_fixed(builder, &value);
    return value >= least && value < least + ((__int128)1 << bits);
}

static bool append_float(gs_builder *builder, double value)
{
    if (builder->type->width == 8) {
        gs_builder_append_fixed(builder, &value);
        return true;
    }
    gs_builder_append_fixed(builder, &(float){(float)value});
    return builder->type->width == 4 && (double)(float)value == value;
}

/* The text 0.1 is a 32-bit float, though the double 0.1 is none. */
static double as_written_float(double value)
{
    char shortest[GS_NUMBER_ROOM];
    double same;
    if (!(fabs(value) <= FLT_MAX))
        return value;
    gs_double_parse(&same, gs_text_between(shortest, gs_float_format(shortest, (float)value)));
    return same == value ? (double)(float)value : value;
}

static bool append_instant(gs_builder *builder, gs_instant at)
{
    int64_t per_second = builder->type->ticks_per_second, ticks = at.seconds / GS_SECONDS_PER_DAY;
    bool fits = per_second
                    ? at.nanos % (GS_NANOS_PER_SECOND / per_second) == 0 && gs_instant_to_ticks(&ticks, at, per_second)
                    : at.nanos == 0 && at.seconds % GS_SECONDS_PER_DAY == 0;
    return fits && append_integer(builder, ticks);
}

/* Clears `fits` if the text is a value of the builder's kind that its type cannot hold. */
static gs_conversion append_parsed(bool *fits, gs_builder *builder, gs_text text, bool is_text, gs_notation notation)
{
    const gs_type *type = builder->type;
    gs_conversion result = GS_CONVERTED;
    gs_decimal decimal;
    gs_instant at;
    int64_t integer;
    double number;
    bool truth;
    if (type->kind == GS_KIND_BOOLEAN) {
        if ((result = gs_text_to_boolean(&truth, text)) == GS_CONVERTED)
            gs_builder_append_fixed(builder, &(char){truth});
    } else if (type->kind == GS_KIND_INT || type->kind == GS_KIND_UINT) {
        if ((result = gs_text_to_int64(&integer, text, notation)) == GS_CONVERTED)
            *fits = append_integer(builder, integer);
        else if (result == GS_PAST_INT64 &&
                 (result = gs_text_to_decimal(&decimal, text, 38, 0, notation)) == GS_CONVERTED)
            *fits = decimal.words[1] == 0 && append_integer(builder, decimal.words[0]);
    } else if (type->kind == GS_KIND_FLOAT) {
        if ((result = gs_text_to_double(&number, text, is_text ? GS_USUAL_PLACES : GS_ALL_PLACES, notation)) ==
            GS_CONVERTED)
            *fits = append_float(builder, type->width == 4 && is_text ? as_written_float(number) : number);
    } else if (type->kind == GS_KIND_DECIMAL) {
        if ((result = gs_text_to_decimal(&decimal, text, type->precision, type->scale, notation)) == GS_CONVERTED)
            gs_builder_append_fixed(builder, &decimal);
    } else if (!gs_is_moment(type)) {
        *fits = false;
    } else if ((result = gs_text_to_instant(&at, text, notation)) == GS_CONVERTED) {
        *fits = append_instant(builder, at);
    }
    return result;
}

static gs_status convert_struct(gs_builder *builder, gs_cell cell, gs_formatter *formatter, gs_error *error)
{
    size_t used = 0;
    for (size_t i = 0; i < builder->type->child_count; i++) {
        const char *name = gs_type_name(&builder->type->children[i]);
        bool is_in_place = i < cell.type->child_count && strcmp(name, gs_type_name(&cell.type->children[i])) == 0;
        size_t field = is_in_place ? i : gs_type_find(cell.type, name);
        used += field != SIZE_MAX;
        if (field == SIZE_MAX)
            gs_builder_append_nulls(&builder->children[i], 1);
        else
            GS_TRY(
                gs_convert_cell(&builder->children[i], gs_cell_field(cell, field), (gs_notation){0}, formatter, error));
    }
    gs_builder_end_nested(builder, 1);
    return used == cell.type->child_count ? GS_OK : gs_fail(error, GS_ERROR_DATA, "the new type lacks a stored field");
}

static gs_status convert_items(gs_builder *builder, gs_cell cell, gs_formatter *formatter, gs_error *error)
{
    gs_span items = gs_cell_span(cell);
    if (builder->type->layout == GS_LAYOUT_FIXED && items.end - items.start != builder->type->width)
        return gs_fail(error, GS_ERROR_DATA, "a list does not have the new type's length");
    for (; items.start < items.end; items.start++)
        GS_TRY(gs_convert_cell(builder->children, gs_cell_item(cell, items.start), (gs_notation){0}, formatter, error));
    gs_builder_end_nested(builder, 1);
    return GS_OK;
}

/* Most scalars go by way of their text, which is exact. */
static gs_status convert_scalar(gs_builder *builder, gs_cell cell, gs_notation notation, gs_formatter *formatter,
                                gs_error *error)
{
    gs_kind from = cell.type->kind, to = builder->type->kind;
    bool is_time = (gs_is_moment(cell.type) && gs_is_moment(builder->type)) ||
                   (from == to && (to == GS_KIND_TIME || to == GS_KIND_DURATION));
    if (is_time && append_instant(builder, gs_cell_instant(cell)))
        return GS_OK;
    formatter->text.size = 0;
    GS_TRY(from == GS_KIND_DECIMAL && to == GS_KIND_TEXT ? gs_cell_write_text(&formatter->text, cell, error)
                                                         : gs_canonical_write_text(formatter, cell, error));
    GS_TRY(gs_buffer_check(&formatter->text, error));
    gs_text text = gs_buffer_text(&formatter->text);
    if (to == GS_KIND_TEXT) {
        gs_builder_append_text(builder, text);
        return GS_OK;
    }
    bool fits = !is_time;
    gs_conversion result = fits ? append_parsed(&fits, builder, text, from == GS_KIND_TEXT, notation) : GS_CONVERTED;
    if (result == GS_CONVERTED_TO_NULL)
        gs_builder_append_nulls(builder, 1);
    else if (result != GS_CONVERTED || !fits)
        return gs_fail(error, GS_ERROR_DATA, "%s %s", GS_QUOTE(text),
                       fits ? gs_conversion_problem(result) : "does not fit the new type");
    return GS_OK;
}

gs_status gs_convert_cell(gs_builder *builder, gs_cell cell, gs_notation notation, gs_formatter *formatter,
                          gs_error *error)
{
    const gs_type *to = builder->type;
    bool is_same_kind = cell.type->kind == to->kind;
    bool is_bytes = to->kind == GS_KIND_TEXT || to->kind == GS_KIND_JSON || to->kind == GS_KIND_BYTES;
    if (gs_cell_is_null(cell) || (!is_same_kind && gs_cell_is_missing(cell))) {
        gs_builder_append_nulls(builder, 1);
    } else if (is_same_kind && to->kind == GS_KIND_STRUCT) {
        return convert_struct(builder, cell, formatter, error);
    } else if (is_same_kind && gs_kind_is_nested(to->kind)) {
        return convert_items(builder, cell, formatter, error);
    } else if (is_same_kind && ((is_bytes && to->layout != GS_LAYOUT_FIXED) || gs_type_equal(cell.type, to))) {
        gs_builder_append_cell(builder, cell);
    } else if (is_same_kind && to->kind == GS_KIND_FLOAT && to->width == 8) {
        append_float(builder, gs_cell_double(cell));
    } else if (to->kind == GS_KIND_JSON) {
        return gs_builder_append_as_json(builder, cell, error);
    } else if (cell.type->kind == GS_KIND_JSON && gs_kind_is_nested(to->kind)) {
        const gs_json *value;
        GS_TRY(gs_json_parse(&value, &formatter->parser, gs_cell_text(cell), GS_JSON_OR_PYTHON, error));
        return gs_builder_append_json(builder, value, error);
    } else {
        return convert_scalar(builder, cell, notation, formatter, error);
    }
    return GS_OK;
}
