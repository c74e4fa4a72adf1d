/* Text cells to typed values. Each type has a quick loop for clean cells, and a careful function for the rest. */
#include "arrow/json_column.h"
#include "base/padded.h"
#include "read/column.h"
#include "text/json/write.h"
#include "text/number/number.h"
#include "value/words.h"

#define NO_PROBLEM ""
/* The careful functions return NULL for a null, NO_PROBLEM for a value, or what is wrong with the cell. */
typedef const char *verdict;

typedef struct cast {
    gs_builder *builder;
    const gs_column *column;
    const gs_text_cells *cells;
    gs_caster *caster;
    char *valid; /* For these rows, zeroed. */
    void *values;
} cast;

void gs_caster_free(gs_caster *caster)
{
    gs_json_parser_free(&caster->parser);
    gs_buffer_free(&caster->number);
    gs_buffer_free(&caster->ungrouped);
}

static bool is_null(gs_text text)
{
    return gs_is_null_word(text) || gs_datetime_parse(&(gs_datetime){0}, text, GS_ORDER_UNKNOWN) == GS_DATETIME_ZERO;
}

static verdict null_or(gs_text text, const char *problem)
{
    return is_null(text) ? NULL : problem;
}

/* Leaves the cell's plain spelling in `text`, and says whether it is one of the column's numbers. */
static verdict read_number_text(gs_text *text, const cast *c)
{
    *text = gs_ungroup_number(gs_text_trim(*text), c->caster);
    if (c->cells->may_have_decimal_commas && !gs_respell_number(text, &(unsigned){0}, c->caster, c->column))
        return "is ambiguous: its mark could be a decimal one or separate thousands";
    if (c->column->target == GS_AS_INTEGER)
        return gs_int64_parse(&(int64_t){0}, *text) == GS_NUMBER_INVALID ? null_or(*text, "is not an integer")
                                                                         : NO_PROBLEM;
    return gs_double_parse(&(double){0}, *text) == GS_NUMBER_INVALID ? null_or(*text, "is not a number") : NO_PROBLEM;
}

static verdict read_integer(int64_t *value, gs_text text, const cast *c)
{
    verdict found = read_number_text(&text, c);
    if (found && !*found && gs_int64_parse(value, text) != GS_NUMBER_OK)
        return "is an integer past 64 bits";
    return found;
}

static verdict read_double(double *value, gs_text text, const cast *c)
{
    verdict found = read_number_text(&text, c);
    if (found && *found && gs_infinity_parse(value, text))
        return NO_PROBLEM;
    if (found && !*found && gs_double_parse(value, text) != GS_NUMBER_OK)
        return "is a number that a float would round";
    return found;
}

static verdict read_boolean(bool *value, gs_text text)
{
    text = gs_text_trim(text);
    return gs_boolean_parse(value, text) ? NO_PROBLEM : null_or(text, "is not a boolean");
}

static verdict read_instant(int64_t *ticks, gs_text text, const cast *c)
{
    const gs_column *column = c->column;
    unsigned orders = column->found.facts & (GS_FOUND_DAY_FIRST | GS_FOUND_MONTH_FIRST);
    bool is_mixed = orders == (GS_FOUND_DAY_FIRST | GS_FOUND_MONTH_FIRST);
    gs_datetime value;
    text = gs_text_trim(text);
    gs_datetime_result result = gs_datetime_parse(&value, text, is_mixed ? GS_ORDER_UNKNOWN : (gs_date_order)orders);
    if (result == GS_DATETIME_AMBIGUOUS || (result == GS_DATETIME_OK && value.shows && value.shows != orders))
        return is_mixed ? "is an ambiguous date-time: the column has both days and months first"
                        : "is an ambiguous date-time: nothing in the column shows whether day or month comes first";
    if (result != GS_DATETIME_OK)
        return null_or(text, "is not a date-time");
    int64_t unit = c->builder->type->ticks_per_second;
    if (!gs_instant_to_ticks(ticks, value.at, unit) ||
        (column->needs_survey && unit != GS_NANOS_PER_SECOND && value.at.nanos % 1000))
        return "is a date-time that the column's unit cannot hold";
    return NO_PROBLEM;
}

/* Returns whether the cell has a value. */
static bool settle(const cast *c, gs_text_cell cell, verdict found)
{
    if (found && *found)
        c->caster->on_bad_cell(c->caster->context, cell, found);
    return found && !*found;
}

static void cast_integers(const cast *c)
{
    int64_t *values = c->values;
    bool is_plain = !c->cells->may_have_decimal_commas;
    for (const gs_text_cell *cell = c->cells->items, *end = cell + c->cells->count; cell < end; cell++) {
        gs_text text = gs_text_of_cell(*cell);
        c->valid[cell->row] =
            (is_plain && GS_LIKELY(gs_int64_parse_padded(&values[cell->row], text) == GS_NUMBER_OK)) ||
            settle(c, *cell, read_integer(&values[cell->row], text, c));
    }
}

static void cast_doubles(const cast *c)
{
    double *values = c->values;
    bool is_plain = !c->cells->may_have_decimal_commas;
    for (const gs_text_cell *cell = c->cells->items, *end = cell + c->cells->count; cell < end; cell++) {
        gs_text text = gs_text_of_cell(*cell);
        c->valid[cell->row] =
            (is_plain && GS_LIKELY(gs_double_parse_padded(&values[cell->row], text) == GS_NUMBER_OK)) ||
            settle(c, *cell, read_double(&values[cell->row], text, c));
    }
}

static void cast_booleans(const cast *c)
{
    bool *values = c->values;
    for (const gs_text_cell *cell = c->cells->items, *end = cell + c->cells->count; cell < end; cell++) {
        gs_text text = gs_text_of_cell(*cell);
        c->valid[cell->row] = GS_LIKELY(gs_is_true_or_false(&values[cell->row], text)) ||
                              settle(c, *cell, read_boolean(&values[cell->row], text));
    }
}

GS_ALWAYS_INLINE void cast_instants(const cast *c, int64_t unit)
{
    int64_t *values = c->values;
    for (const gs_text_cell *cell = c->cells->items, *end = cell + c->cells->count; cell < end; cell++) {
        gs_text text = gs_text_of_cell(*cell);
        gs_datetime value;
        bool is_clean = gs_datetime_parse(&value, text, GS_ORDER_UNKNOWN) == GS_DATETIME_OK && !value.shows &&
                        value.at.nanos % (GS_NANOS_PER_SECOND / unit) == 0 &&
                        gs_instant_to_ticks(&values[cell->row], value.at, unit);
        c->valid[cell->row] = GS_LIKELY(is_clean) || settle(c, *cell, read_instant(&values[cell->row], text, c));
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
    gs_text text = gs_text_of_cell(cell);
    if (!settle(c, cell, read_number_text(&text, c)))
        return false;
    gs_buffer *bytes = &c->builder->bytes;
    size_t start = bytes->size;
    if (c->column->target == GS_AS_INTEGER)
        gs_integer_write_json(bytes, text);
    else
        gs_number_write_json(bytes, text);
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
    verdict found = NO_PROBLEM;
    if (status == GS_ERROR_LIMIT)
        found = "is nested deeper than the limit of 256";
    else if (status != GS_OK || !(GS_HAS(value->kind) & c->column->containers))
        found = null_or(gs_text_trim(text), mismatches[(c->column->containers >> GS_JSON_ARRAY) - 1]);
    else if (holds_infinity(value))
        found = "holds an infinity, which JSON cannot";
    *appended = settle(c, cell, found);
    return *appended ? gs_builder_append_json(c->builder, value, error) : GS_OK;
}

static gs_status cast_one_by_one(const cast *c, gs_error *error)
{
    size_t next_row = 0;
    for (size_t i = 0; i < c->cells->count; i++) {
        gs_text_cell cell = c->cells->items[i];
        bool appended = true;
        gs_builder_append_nulls(c->builder, cell.row - next_row);
        if (c->column->target == GS_AS_NESTED)
            GS_TRY(append_nested(&appended, c, cell, error));
        else
            appended = append_digits(c, cell);
        next_row = cell.row + appended;
    }
    gs_builder_append_nulls(c->builder, c->cells->row_count - next_row);
    return gs_buffer_check(&c->caster->number, error);
}

gs_status gs_column_cast(gs_builder *builder, const gs_column *column, const gs_text_cells *cells, gs_caster *caster,
                         gs_error *error)
{
    const gs_type *type = builder->type;
    cast c = {.builder = builder, .column = column, .cells = cells, .caster = caster};
    if (column->target == GS_AS_NESTED || (column->target != GS_AS_TEXT && type->layout != GS_LAYOUT_FIXED))
        return cast_one_by_one(&c, error);

    size_t width = type->kind == GS_KIND_BOOLEAN ? 1 : type->layout == GS_LAYOUT_VIEWS ? sizeof(gs_view) : 8;
    c.valid = gs_buffer_append_zeros(&builder->valid, cells->row_count);
    c.values = gs_buffer_append_zeros(&builder->values, cells->row_count * width);
    if (!c.valid || !c.values || (type->kind == GS_KIND_TEXT && !gs_buffer_reserve(&builder->bytes, cells->byte_count)))
        return gs_fail_memory(error);

    if (type->kind == GS_KIND_INT)
        cast_integers(&c);
    else if (type->kind == GS_KIND_FLOAT)
        cast_doubles(&c);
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
    return gs_buffer_check(&caster->number, error);
}
