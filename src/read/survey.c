/* Looking at a whole column, to choose the type that changes none of its values. */
#include "arrow/json_column.h"
#include "base/memory.h"
#include "read/column.h"
#include "text/number/digits.h"
#include "text/number/number.h"
#include "value/words.h"

/* Shorter integers are exact in a double, and in 64 bits. */
#define DIGITS_PAST_DOUBLE 16
#define DIGITS_PAST_INT64 19
#define MOST_DOUBLE_DIGITS 17

static bool has_byte(gs_text text, char byte)
{
    return memchr(text.data, byte, text.size) != NULL;
}

/* Whether a number would lose something that its spelling shows: a sign, leading zeros, or digits. */
static bool would_change(gs_text text, bool is_integer)
{
    size_t at = text.data[0] == '-';
    if (text.data[0] == '+' || (at + 1 < text.size && text.data[at] == '0' && gs_is_digit(text.data[at + 1])))
        return true;
    if (is_integer || text.size <= MOST_DOUBLE_DIGITS + 1)
        return false;
    size_t digits = 0, significant = 0;
    for (; at < text.size && gs_to_lower(text.data[at]) != 'e'; at++) {
        digits += gs_is_digit(text.data[at]) && (digits > 0 || text.data[at] != '0');
        if (text.data[at] > '0')
            significant = digits;
    }
    return significant > MOST_DOUBLE_DIGITS;
}

static unsigned classify_number(gs_text text)
{
    double value;
    gs_number_result as_double = gs_double_parse_padded(&value, text);
    if (as_double == GS_NUMBER_INVALID)
        return GS_FOUND_TEXT;
    size_t at = !gs_is_digit(text.data[0]) && text.data[0] != '.';
    while (at < text.size && gs_is_digit(text.data[at]))
        at++;
    if (at < text.size)
        return GS_FOUND_FRACTION;
    unsigned facts = GS_FOUND_INTEGER;
    if (as_double == GS_NUMBER_TOO_LONG)
        facts |= GS_FOUND_PAST_DOUBLE;
    if (text.size >= DIGITS_PAST_INT64 && gs_int64_parse(&(int64_t){0}, text) != GS_NUMBER_OK)
        facts |= GS_FOUND_PAST_INT64;
    return facts;
}

static unsigned classify_word(gs_text text)
{
    if (gs_is_true_or_false(&(bool){0}, text))
        return GS_FOUND_BOOLEAN;
    if (gs_is_null_word(text))
        return GS_FOUND_WORD | GS_FOUND_GAP;
    return gs_infinity_parse(&(double){0}, text) ? GS_FOUND_WORD | GS_FOUND_INFINITY : GS_FOUND_TEXT;
}

static unsigned classify(gs_text text, const gs_column *column, const gs_text_cells *cells, gs_caster *caster)
{
    unsigned facts = 0;
    text = gs_text_trim(text);
    if (cells->may_have_decimal_commas)
        gs_respell_number(&text, &facts, caster, column);
    unsigned found = classify_number(text);
    if (found == GS_FOUND_TEXT)
        return classify_word(text);
    if (column->target == GS_AS_INFERRED || column->is_guessed) {
        if (would_change(text, found & GS_FOUND_INTEGER))
            return GS_FOUND_TEXT;
        /* 2^54 is exact in a double, but an id all the same. */
        if (found & GS_FOUND_INTEGER && text.size > DIGITS_PAST_DOUBLE)
            found |= GS_FOUND_PAST_DOUBLE;
    }
    return facts | found;
}

/* What most cells are shows without parsing them: a short whole number, a decimal of few digits, or a boolean.
 * Gives what `classify` would, or 0. */
GS_ALWAYS_INLINE unsigned classify_at_a_glance(gs_text text)
{
    if (text.data[0] > '9')
        return gs_is_true_or_false(&(bool){0}, text) ? GS_FOUND_BOOLEAN : 0;
    const char *digits = text.data + (text.data[0] == '-');
    size_t size = (size_t)(text.data + text.size - digits);
    if (size == 0 || size > 24)
        return 0;
    uint32_t others =
        gs_non_digit_bits(digits) | gs_non_digit_bits(digits + 8) << 8 | gs_non_digit_bits(digits + 16) << 16;
    others &= (UINT32_C(1) << size) - 1;
    size_t whole = (size_t)__builtin_ctz(others | UINT32_C(1) << size), is_zero = digits[0] == '0';
    if (whole == 0 || (is_zero & (whole > 1)))
        return 0;
    if (!others)
        return size < DIGITS_PAST_DOUBLE ? GS_FOUND_INTEGER : 0;
    size_t significant = size - 1 - is_zero - (is_zero & (size > 2) & (digits[2] == '0'));
    return others >> whole == 1 && digits[whole] == '.' && significant <= MOST_DOUBLE_DIGITS ? GS_FOUND_FRACTION : 0;
}

static unsigned survey_untyped(const gs_column *column, const gs_text_cells *cells, gs_caster *caster)
{
    unsigned facts = 0;
    for (size_t i = 0; i < cells->count && !(facts & GS_FOUND_TEXT); i++) {
        gs_text text = gs_text_of_cell(cells->items[i]);
        unsigned seen = cells->may_have_decimal_commas ? 0 : classify_at_a_glance(text);
        facts |= GS_LIKELY(seen) ? seen : classify(text, column, cells, caster);
    }
    return facts;
}

static unsigned survey_date(gs_text text, gs_habits habits)
{
    /* Most cells show at a glance that they are ISO 8601, of these centuries, and too short for finer digits. */
    size_t zone_size = text.size > 6 && text.data[text.size - 3] == ':' ? 6 : text.data[text.size - 1] == 'Z';
    bool is_near = text.data[0] == '2' ? text.data[1] == '0' : text.data[0] == '1' && text.data[1] == '9';
    if (text.size >= 10 && text.data[4] == '-' && is_near && gs_is_digit(text.data[2]) &&
        (habits == GS_HABITS_PANDAS || text.size - zone_size <= sizeof "2024-03-01T12:00:00.123456" - 1))
        return 0;

    gs_datetime value;
    text = gs_text_trim(text);
    gs_datetime_result result = gs_datetime_parse(&value, text, GS_ORDER_UNKNOWN);
    if (result == GS_DATETIME_AMBIGUOUS) {
        result = gs_datetime_parse(&value, text, GS_DAY_FIRST);
        value.shows = GS_ORDER_UNKNOWN;
    }
    if (result != GS_DATETIME_OK)
        return 0;
    return value.shows | (value.at.nanos % 1000 ? GS_FOUND_FINE_TIME : 0u) |
           (gs_instant_to_ticks(&(int64_t){0}, value.at, GS_NANOS_PER_SECOND) ? 0u : GS_FOUND_FAR_TIME);
}

static gs_status survey_nested(gs_json_stats *seen, const gs_column *column, gs_text text, gs_caster *caster,
                               gs_error *error)
{
    const gs_json *value;
    gs_status status = gs_json_parse(&value, &caster->parser, text, GS_JSON_OR_PYTHON, error);
    if (status == GS_OK && GS_HAS(value->kind) & column->containers)
        return gs_json_stats_add(seen, value, error);
    return status == GS_ERROR_MEMORY ? status : GS_OK;
}

gs_status gs_column_survey(gs_findings *found, const gs_column *column, const gs_text_cells *cells, gs_caster *caster,
                           gs_error *error)
{
    unsigned facts = found->facts | (cells->count < cells->row_count ? GS_FOUND_GAP : 0u);
    bool needs_all = column->needs_every_number || cells->may_have_decimal_commas;
    bool is_untyped = column->target == GS_AS_INFERRED || column->is_guessed;
    if (is_untyped)
        facts |= survey_untyped(column, cells, caster);
    for (size_t i = 0; !is_untyped && i < cells->count; i++) {
        gs_text text = gs_text_of_cell(cells->items[i]);
        switch (column->target) {
        case GS_AS_INTEGER:
            if (text.size >= DIGITS_PAST_INT64 &&
                gs_int64_parse(&(int64_t){0}, gs_text_trim(text)) == GS_NUMBER_TOO_LONG)
                facts |= GS_FOUND_PAST_INT64;
            break;
        case GS_AS_NUMBER:
            if (needs_all || (text.size >= DIGITS_PAST_DOUBLE && text.data[1] != '.' && !has_byte(text, '.')))
                facts |= classify(text, column, cells, caster);
            break;
        case GS_AS_DATETIME:
            facts |= text.size > 0 ? survey_date(text, column->habits) : 0;
            break;
        default:
            GS_TRY(survey_nested(&found->seen, column, text, caster, error));
        }
    }
    found->facts = facts;
    return gs_buffer_check(&caster->number, error);
}

gs_target gs_column_infer(const gs_column *column, unsigned facts)
{
    bool has_numbers = facts & (GS_FOUND_INTEGER | GS_FOUND_FRACTION);
    bool has_both_marks = facts & GS_FOUND_DECIMAL_POINT && facts & GS_FOUND_DECIMAL_COMMA;
    bool is_pandas = column->habits == GS_HABITS_PANDAS;
    if (facts & (GS_FOUND_TEXT | GS_FOUND_PAST_INT64) || has_both_marks)
        return GS_AS_TEXT;
    if (facts & GS_FOUND_BOOLEAN)
        return has_numbers || facts & GS_FOUND_INFINITY ? GS_AS_TEXT : GS_AS_BOOLEAN;
    if (!has_numbers)
        return is_pandas && facts == GS_FOUND_GAP ? GS_AS_NUMBER : GS_AS_TEXT;
    if (facts & (GS_FOUND_FRACTION | GS_FOUND_INFINITY))
        return facts & GS_FOUND_PAST_DOUBLE ? GS_AS_TEXT : GS_AS_NUMBER;
    return is_pandas && facts & GS_FOUND_GAP && !(facts & GS_FOUND_PAST_DOUBLE) ? GS_AS_NUMBER : GS_AS_INTEGER;
}

gs_status gs_column_choose_type(gs_type *type, gs_column *column, gs_error *error)
{
    if (column->target == GS_AS_INFERRED)
        column->target = gs_column_infer(column, column->found.facts);
    unsigned facts = column->found.facts;
    bool is_polars = column->habits == GS_HABITS_POLARS;
    gs_type text = GS_TYPE_TEXT(is_polars ? GS_LAYOUT_VIEWS : GS_LAYOUT_OFFSETS_64);
    gs_type any_value = is_polars ? text : GS_TYPE_JSON; /* Polars has no column of any JSON values. */

    switch (column->target) {
    case GS_AS_INTEGER:
        *type = facts & GS_FOUND_PAST_INT64 ? any_value : GS_TYPE_INT64;
        return GS_OK;
    case GS_AS_NUMBER:
        *type = !(facts & GS_FOUND_PAST_DOUBLE)                                         ? GS_TYPE_DOUBLE
                : facts & (GS_FOUND_FRACTION | GS_FOUND_INFINITY | GS_FOUND_PAST_INT64) ? any_value
                                                                                        : GS_TYPE_INT64;
        return GS_OK;
    case GS_AS_BOOLEAN:
        *type = GS_TYPE_BOOLEAN;
        return GS_OK;
    case GS_AS_DATETIME: {
        bool wants_nanos = column->habits == GS_HABITS_PANDAS || facts & GS_FOUND_FINE_TIME;
        *type = GS_TYPE_TIMESTAMP(
            wants_nanos && !(facts & GS_FOUND_FAR_TIME) ? GS_NANOS_PER_SECOND : GS_MICROS_PER_SECOND, NULL);
        return gs_string_copy(&type->zone, "UTC", error);
    }
    case GS_AS_NESTED:
        if (is_polars)
            return gs_type_from_json_stats(type, &column->found.seen, &text, error);
        *type = any_value;
        return GS_OK;
    default:
        *type = text;
        return GS_OK;
    }
}
