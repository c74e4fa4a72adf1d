/* Text cells to typed values. Each type has a quick loop for clean cells, and leaves the rest to src/value. */
#include <float.h>
#include <math.h>

#include "arrow/json_column.h"
#include "base/padded.h"
#include "read/column.h"
#include "text/number/digits.h"
#include "text/number/number.h"
#include "value/words.h"

typedef struct cast {
    gs_builder *builder;
    const gs_column *column;
    const gs_text_cells *cells;
    gs_caster *caster;
    gs_notation notation;
    char *valid; /* For these rows, zeroed. */
    void *values;
} cast;

static bool refuse(const cast *c, gs_text_cell cell, const char *problem)
{
    c->caster->on_bad_cell(c->caster->context, cell, problem, true);
    return false;
}

/* Whether a cell that converts could still change a guessed type, or the meaning of other cells. */
static bool upsets_guess(const cast *c, gs_text_cell cell)
{
    const unsigned notation = GS_FACT_DAY_FIRST | GS_FACT_MONTH_FIRST | GS_FACT_DECIMAL_POINT | GS_FACT_DECIMAL_COMMA |
                              GS_FACT_LONE_POINT | GS_FACT_LONE_COMMA;
    const gs_declaration *declared = &c->column->declared;
    gs_stats own = {0};
    gs_stats_add_text(&own, gs_text_of_cell(cell), declared, c->cells->allows_decimal_comma);
    gs_value_type type = gs_choose_type(&own, declared, c->column->dialect);
    return own.facts & notation || (!declared->is_hint && type.kind != c->column->type.kind) ||
           type.has_nanos != c->column->type.has_nanos;
}

/* Returns whether the cell has a value. */
static bool settle(const cast *c, gs_text_cell cell, gs_conversion result)
{
    if (result > GS_CONVERTED_TO_NULL)
        c->caster->on_bad_cell(c->caster->context, cell, gs_conversion_problem(result),
                               !gs_conversion_needs_order(result));
    else if (c->column->needs_stats && upsets_guess(c, cell))
        return refuse(c, cell, "is unlike the cells that its column's type was guessed from");
    return result == GS_CONVERTED;
}

static void cast_integers(const cast *c)
{
    int64_t *values = c->values;
    bool is_plain = !c->cells->allows_decimal_comma;
    for (const gs_text_cell *cell = c->cells->items, *end = cell + c->cells->count; cell < end; cell++) {
        gs_text text = gs_text_of_cell(*cell);
        c->valid[cell->row] =
            (is_plain && GS_LIKELY(gs_int64_parse_padded(&values[cell->row], text) == GS_NUMBER_OK)) ||
            settle(c, *cell, gs_text_to_int64(&values[cell->row], text, c->notation));
    }
}

static void cast_doubles(const cast *c)
{
    double *values = c->values;
    bool is_plain = !c->cells->allows_decimal_comma;
    /* A double keeps short text whole, and small numbers to enough places. The stats have vouched for any other. */
    int places = gs_declared_places(&c->column->declared);
    double small = !c->column->needs_stats ? (double)INFINITY
                   : places < DBL_DIG      ? (double)gs_ten_to((size_t)(DBL_DIG - places))
                                           : 0;
    for (const gs_text_cell *cell = c->cells->items, *end = cell + c->cells->count; cell < end; cell++) {
        gs_text text = gs_text_of_cell(*cell);
        double *value = &values[cell->row];
        bool is_clean =
            is_plain && gs_double_parse_padded(value, text) == GS_NUMBER_OK &&
            (GS_LIKELY((text.size <= DBL_DIG) | (fabs(*value) < small)) || gs_double_keeps(*value, text, places));
        c->valid[cell->row] =
            GS_LIKELY(is_clean) || settle(c, *cell, gs_text_to_double(value, text, places, c->notation));
    }
}

static void cast_decimals(const cast *c)
{
    const gs_type *type = c->builder->type;
    for (const gs_text_cell *cell = c->cells->items, *end = cell + c->cells->count; cell < end; cell++) {
        gs_decimal value = {0};
        c->valid[cell->row] = settle(
            c, *cell, gs_text_to_decimal(&value, gs_text_of_cell(*cell), type->precision, type->scale, c->notation));
        memcpy((char *)c->values + (size_t)cell->row * (size_t)type->width, &value, (size_t)type->width);
    }
}

static void cast_booleans(const cast *c)
{
    bool *values = c->values;
    for (const gs_text_cell *cell = c->cells->items, *end = cell + c->cells->count; cell < end; cell++) {
        gs_text text = gs_text_of_cell(*cell);
        c->valid[cell->row] = GS_LIKELY(gs_is_true_or_false(&values[cell->row], text)) ||
                              settle(c, *cell, gs_text_to_boolean(&values[cell->row], text));
    }
}

static bool cast_instant(int64_t *ticks, const cast *c, gs_text_cell cell)
{
    gs_instant at = {0};
    return settle(c, cell, gs_text_to_instant(&at, gs_text_of_cell(cell), c->notation)) &&
           (gs_instant_to_ticks(ticks, at, c->builder->type->ticks_per_second) ||
            refuse(c, cell, "is a date-time that the column's unit cannot hold"));
}

GS_ALWAYS_INLINE void cast_instants(const cast *c, int64_t unit)
{
    int64_t *values = c->values;
    for (const gs_text_cell *cell = c->cells->items, *end = cell + c->cells->count; cell < end; cell++) {
        gs_datetime value;
        bool is_clean = gs_datetime_parse(&value, gs_text_of_cell(*cell), GS_ORDER_UNKNOWN) == GS_DATETIME_OK &&
                        !value.shows && value.at.nanos % (GS_NANOS_PER_SECOND / unit) == 0 &&
                        gs_instant_to_ticks(&values[cell->row], value.at, unit);
        c->valid[cell->row] = GS_LIKELY(is_clean) || cast_instant(&values[cell->row], c, *cell);
    }
}

static void cast_views(const cast *c)
{
    gs_buffer *bytes = &c->builder->bytes;
    gs_view *views = c->values;
    char *valid = c->valid, *start = bytes->data;
    size_t size = bytes->size;
    for (const gs_text_cell *cell = c->cells->items, *end = cell + c->cells->count; cell < end; cell++) {
        gs_text text = gs_text_of_cell(*cell);
        gs_view_fill(&views[cell->row], text, size);
        valid[cell->row] = 1;
        gs_copy_padded(start + size, text);
        size += text.size & -(size_t)(text.size > GS_VIEW_INLINE_BYTES);
    }
    bytes->size = size;
}

static void cast_strings(const cast *c)
{
    gs_buffer *bytes = &c->builder->bytes;
    int64_t *ends = c->values, size = (int64_t)bytes->size;
    char *valid = c->valid, *out = bytes->data + size;
    for (const gs_text_cell *cell = c->cells->items, *end = cell + c->cells->count; cell < end; cell++) {
        gs_text text = gs_text_of_cell(*cell);
        ends[cell->row] = cell->size;
        valid[cell->row] = 1;
        gs_copy_padded(out, text);
        out += text.size;
    }
    for (size_t row = 0; row < c->cells->row_count; row++)
        ends[row] = size += ends[row];
    gs_buffer_commit(bytes, out);
}

/* For numbers that only their digits can hold. */
static bool append_digits(const cast *c, gs_text_cell cell)
{
    gs_plain_number number;
    bool is_integer = gs_declared_kind(&c->column->declared) == GS_VALUE_INTEGER && !c->column->declared.is_hint;
    if (!settle(c, cell, gs_text_to_number(&number, gs_text_of_cell(cell), is_integer, c->notation)))
        return false;
    size_t start = c->builder->bytes.size;
    (is_integer ? gs_integer_write_json : gs_number_write_json)(&c->builder->bytes, number.text);
    gs_builder_end_text(c->builder, start);
    return true;
}

static bool holds_infinity(const gs_json *value)
{
    for (const gs_json *inner = value; inner < value + value->span; inner++)
        if (inner->flags & GS_JSON_INFINITE)
            return true;
    return false;
}

static gs_status append_nested(bool *appended, const cast *c, gs_text_cell cell, gs_error *error)
{
    static const char *const mismatches[] = {"is not an array", "is not an object", "is not an object or an array"};
    const gs_json *value;
    gs_text text = gs_text_of_cell(cell);
    gs_status status = gs_json_parse(&value, &c->caster->parser, text, GS_JSON_OR_PYTHON, error);
    if (status == GS_ERROR_MEMORY)
        return status;
    unsigned containers = c->column->declared.kinds;
    if (status == GS_ERROR_LIMIT)
        *appended = refuse(c, cell, "is nested deeper than the limit of 256");
    else if (status != GS_OK || !(GS_HAS(value->kind) & containers))
        *appended =
            !gs_is_null_word(gs_text_trim(text)) &&
            refuse(c, cell,
                   containers & ~GS_HAS_CONTAINERS ? "is not JSON" : mismatches[(containers >> GS_JSON_ARRAY) - 1]);
    else
        *appended = !holds_infinity(value) || refuse(c, cell, "holds an infinity, which JSON cannot");
    return *appended ? gs_builder_append_json(c->builder, value, error) : GS_OK;
}

static gs_status cast_one_by_one(const cast *c, gs_error *error)
{
    size_t next_row = 0;
    for (size_t i = 0; i < c->cells->count; i++) {
        gs_text_cell cell = c->cells->items[i];
        bool appended = true;
        gs_builder_append_nulls(c->builder, cell.row - next_row);
        if (c->column->type.kind != GS_VALUE_DIGITS)
            GS_TRY(append_nested(&appended, c, cell, error));
        else
            appended = append_digits(c, cell);
        next_row = cell.row + appended;
    }
    gs_builder_append_nulls(c->builder, c->cells->row_count - next_row);
    return GS_OK;
}

gs_status gs_column_cast(gs_builder *builder, const gs_column *column, const gs_text_cells *cells, gs_caster *caster,
                         gs_error *error)
{
    const gs_type *type = builder->type;
    cast c = {.builder = builder, .column = column, .cells = cells, .caster = caster};
    c.notation = (gs_notation){column->stats.facts, column->declared.order, cells->allows_decimal_comma,
                               column->declared.prefers_digits && !column->declared.is_hint};
    if (gs_value_is_parsed(column->type.kind) || column->type.kind == GS_VALUE_DIGITS)
        return cast_one_by_one(&c, error);

    size_t width = type->kind == GS_KIND_BOOLEAN     ? 1
                   : type->layout == GS_LAYOUT_VIEWS ? sizeof(gs_view)
                   : type->kind == GS_KIND_DECIMAL   ? (size_t)type->width
                                                     : 8;
    c.valid = gs_buffer_append_zeros(&builder->valid, cells->row_count);
    c.values = gs_buffer_append_zeros(&builder->values, cells->row_count * width);
    if (!c.valid || !c.values || (type->kind == GS_KIND_TEXT && !gs_buffer_reserve(&builder->bytes, cells->byte_count)))
        return gs_fail_memory(error);

    if (type->kind == GS_KIND_INT)
        cast_integers(&c);
    else if (type->kind == GS_KIND_FLOAT)
        cast_doubles(&c);
    else if (type->kind == GS_KIND_DECIMAL)
        cast_decimals(&c);
    else if (type->kind == GS_KIND_BOOLEAN)
        cast_booleans(&c);
    else if (type->ticks_per_second == GS_NANOS_PER_SECOND)
        cast_instants(&c, GS_NANOS_PER_SECOND);
    else if (type->kind == GS_KIND_TIMESTAMP)
        cast_instants(&c, GS_MICROS_PER_SECOND);
    else if (type->layout == GS_LAYOUT_VIEWS)
        cast_views(&c);
    else
        cast_strings(&c);
    return GS_OK;
}
