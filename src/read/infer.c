/* Collecting the stats of a column's cells. Most show what they are at a glance, and the rest go to src/value. */
#include <float.h>

#include "read/column.h"
#include "text/number/digits.h"
#include "value/words.h"

/* Shorter text fits 64 bits if it is an integer. */
#define DIGITS_PAST_INT64 19

/* Kept apart from the stats, so that they stay in registers. */
typedef struct glance {
    unsigned kinds;
    uint32_t whole_sizes, place_counts; /* A bit for each count of digits that has occurred. */
} glance;

/* For a number with no plus, leading zero or exponent, of which a double keeps all that it must. */
GS_ALWAYS_INLINE bool add_short_number(glance *found, gs_text text, size_t kept_places)
{
    const char *digits = text.data + (text.data[0] == '-');
    size_t size = (size_t)(text.data + text.size - digits);
    if (size == 0 || size > 24)
        return false;
    uint32_t others =
        gs_non_digit_bits(digits) | gs_non_digit_bits(digits + 8) << 8 | gs_non_digit_bits(digits + 16) << 16;
    others &= (UINT32_C(1) << size) - 1;
    size_t whole = (size_t)__builtin_ctz(others | UINT32_C(1) << size), is_zero = digits[0] == '0';
    size_t places = size - whole - (others != 0);
    if (whole == 0 || (is_zero & (whole > 1)) || (others && (others >> whole != 1 || digits[whole] != '.')) ||
        (size > DBL_DIG && whole + (places < kept_places ? places : kept_places) > DBL_DIG))
        return false;
    found->kinds |= others ? GS_HAS(GS_JSON_NUMBER) : GS_HAS(GS_JSON_INTEGER);
    found->whole_sizes |= UINT32_C(1) << (whole - is_zero);
    found->place_counts |= UINT32_C(1) << places;
    return true;
}

static void add_scalars(gs_stats *stats, const gs_declaration *declared, const gs_text_cells *cells)
{
    bool is_open = gs_declaration_is_open(declared), allows_decimal_comma = cells->allows_decimal_comma;
    size_t kept_places = (size_t)gs_declared_places(declared);
    glance found = {.whole_sizes = 1, .place_counts = 1};
    stats->facts |= is_open ? GS_FACT_INFERRED : 0u;
    for (const gs_text_cell *cell = cells->items, *end = cell + cells->count; cell < end; cell++) {
        gs_text text = gs_text_of_cell(*cell);
        if (text.data[0] > '9' && is_open && gs_is_true_or_false(&(bool){0}, text)) {
            found.kinds |= GS_HAS(GS_JSON_BOOLEAN);
        } else if (GS_UNLIKELY(allows_decimal_comma || !add_short_number(&found, text, kept_places))) {
            gs_stats_add_text(stats, text, declared, allows_decimal_comma);
            if (gs_column_is_surely_text(stats))
                break;
        }
    }
    stats->kinds |= found.kinds;
    gs_stats_add_digits(stats, 31 - __builtin_clz(found.whole_sizes), 31 - __builtin_clz(found.place_counts));
}

/* ISO 8601, of these centuries, and too short for digits past microseconds. */
static bool is_usual_datetime(gs_text text)
{
    if (text.size < sizeof "2024-03-01" - 1)
        return false;
    size_t zone_size = text.data[text.size - 3] == ':' ? 6 : text.data[text.size - 1] == 'Z';
    bool is_near = text.data[0] == '2' ? text.data[1] == '0' : text.data[0] == '1' && text.data[1] == '9';
    return is_near && gs_is_digit(text.data[2]) && text.data[4] == '-' &&
           text.size - zone_size <= sizeof "2024-03-01T12:00:00.123456" - 1;
}

static gs_status add_nested(gs_stats *stats, const gs_column *column, gs_text text, gs_caster *caster, gs_error *error)
{
    const gs_json *value;
    gs_status status = gs_json_parse(&value, &caster->parser, text, GS_JSON_OR_PYTHON, error);
    if (status == GS_OK && GS_HAS(value->kind) & column->declared.kinds)
        return gs_stats_add(stats, value, error);
    return status == GS_ERROR_MEMORY ? status : GS_OK;
}

gs_status gs_column_infer(gs_stats *stats, const gs_column *column, const gs_text_cells *cells, gs_caster *caster,
                          gs_error *error)
{
    const gs_declaration *declared = &column->declared;
    gs_value_kind kind = gs_declared_kind(declared);
    stats->kinds |= cells->count < cells->row_count ? GS_HAS(GS_JSON_NULL) : 0;
    if (gs_declaration_is_open(declared) || kind == GS_VALUE_DOUBLE) {
        add_scalars(stats, declared, cells);
        return GS_OK;
    }
    for (size_t i = 0; i < cells->count; i++) {
        gs_text text = gs_text_of_cell(cells->items[i]);
        if (gs_value_is_parsed(kind))
            GS_TRY(add_nested(stats, column, text, caster, error));
        else if (kind == GS_VALUE_INTEGER ? text.size >= DIGITS_PAST_INT64 || cells->allows_decimal_comma
                                          : declared->allows_any_text || !is_usual_datetime(text))
            gs_stats_add_text(stats, text, declared, cells->allows_decimal_comma);
    }
    return GS_OK;
}
