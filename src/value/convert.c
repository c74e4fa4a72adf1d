#include "value/convert.h"

#include "base/host.h"
#include "text/number/number.h"
#include "text/number/numeral.h"
#include "value/words.h"

const char *gs_conversion_problem(gs_conversion result)
{
    static const char *const problems[] = {
        [GS_NOT_AN_INTEGER] = "is not an integer",
        [GS_NOT_A_NUMBER] = "is not a number",
        [GS_NOT_A_BOOLEAN] = "is not a boolean",
        [GS_NOT_A_DATETIME] = "is not a date-time",
        [GS_PAST_INT64] = "is an integer past 64 bits",
        [GS_PAST_DOUBLE] = "is a number that a float would round",
        [GS_PAST_DECIMAL] = "is a number with more digits than the decimal type has",
        [GS_AMBIGUOUS_MARK] = "is ambiguous: its mark could be a decimal one or separate thousands",
        [GS_MIXED_MARKS] = "is an ambiguous number: the column has both decimal points and decimal commas",
        [GS_AMBIGUOUS_ORDER] = "is an ambiguous date-time: its day or month could come first, so set dayfirst",
        [GS_MIXED_ORDERS] = "is an ambiguous date-time: the column has both days and months first, so no dayfirst fits",
        [GS_OTHER_ORDER] = "is a date-time whose day and month are not in the order that dayfirst gives",
    };
    return problems[result];
}

static gs_conversion null_or(gs_conversion problem, gs_text text)
{
    bool is_null =
        gs_is_null_word(text) || gs_datetime_parse(&(gs_datetime){0}, text, GS_ORDER_UNKNOWN) == GS_DATETIME_ZERO;
    return is_null ? GS_CONVERTED_TO_NULL : problem;
}

/* Numbers */

/* The size of the mark between thousands that starts the text, or 0. Exactly three digits follow one. */
static size_t group_mark_size(gs_text text, char decimal_mark)
{
    const char *const marks[] = {decimal_mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f"};
    for (size_t i = 0; i < GS_COUNT(marks); i++) {
        size_t size = strlen(marks[i]), digits = 0;
        if (!gs_text_starts_with(text, gs_text_of(marks[i])))
            continue;
        while (size + digits < text.size && gs_is_digit(text.data[size + digits]))
            digits++;
        return digits == 3 ? size : 0;
    }
    return 0;
}

/* Whether the text is a number if this is its decimal mark. Leaves the plain form in `number`. */
static bool read_with_mark(gs_plain_number *number, gs_text text, char decimal_mark)
{
    const gs_text minus = GS_TEXT("\u2212");
    if (text.size > sizeof number->room)
        return false;
    char *out = number->room;
    if (gs_text_starts_with(text, minus)) {
        *out++ = '-';
        text = gs_text_from(text, minus.size);
    } else if (text.size > 0 && (text.data[0] == '-' || text.data[0] == '+')) {
        *out++ = text.data[0];
        text = gs_text_from(text, 1);
    }
    bool may_group = text.size > 0 && text.data[0] != '0';
    for (size_t digits = 0; text.size > 0; text = gs_text_from(text, 1)) {
        size_t mark = may_group && digits >= 1 && digits <= 3 ? group_mark_size(text, decimal_mark) : 0;
        text = gs_text_from(text, mark);
        digits = mark ? 1 : digits + 1;
        may_group &= gs_is_digit(text.data[0]);
        if (text.data[0] == '.' && decimal_mark != '.')
            return false;
        *out++ = (char)(text.data[0] == decimal_mark ? '.' : text.data[0]);
    }
    number->text = gs_text_between(number->room, out);
    return gs_numeral_split(&(gs_numeral){0}, number->text);
}

static bool has_byte(gs_text text, char byte)
{
    return memchr(text.data, byte, text.size) != NULL;
}

/* For 1,234 or 1.234, which only the rest of the column can explain. Gives the decimal mark, or 0. */
static char explain_lone_mark(char mark, bool is_integer, unsigned facts)
{
    bool is_comma = mark == ',';
    if (facts & (is_comma ? GS_FACT_DECIMAL_POINT : GS_FACT_DECIMAL_COMMA))
        return (char)(!(facts & GS_FACT_THOUSANDS) ? 0 : is_comma ? '.' : ',');
    return (char)(is_integer || facts & (is_comma ? GS_FACT_LONE_POINT : GS_FACT_LONE_COMMA) ? 0 : mark);
}

static gs_conversion read_marks(gs_plain_number *number, gs_text text, bool is_integer, gs_notation notation)
{
    const unsigned both = GS_FACT_DECIMAL_POINT | GS_FACT_DECIMAL_COMMA;
    bool has_comma = has_byte(text, ','), has_point = has_byte(text, '.');
    bool fits_comma = (has_comma || has_point) && read_with_mark(number, text, ',');
    bool fits_point = read_with_mark(number, text, '.');
    if (!fits_point && !(fits_comma && notation.allows_decimal_comma))
        return GS_NOT_A_NUMBER;
    if (!notation.allows_decimal_comma || !(has_comma || has_point))
        return has_comma && fits_comma ? GS_AMBIGUOUS_MARK : GS_CONVERTED;

    char mark = fits_comma ? ',' : '.';
    if (fits_comma && fits_point) {
        number->facts = has_comma ? GS_FACT_LONE_COMMA : GS_FACT_LONE_POINT;
        mark = explain_lone_mark(has_comma ? ',' : '.', is_integer, notation.facts);
    } else {
        number->facts = (fits_comma ? GS_FACT_DECIMAL_COMMA : GS_FACT_DECIMAL_POINT) |
                        ((fits_comma ? has_point : has_comma) ? GS_FACT_THOUSANDS : 0u);
    }
    if (mark == ',')
        read_with_mark(number, text, mark);
    return ((notation.facts | number->facts) & both) == both ? GS_MIXED_MARKS : mark ? GS_CONVERTED : GS_AMBIGUOUS_MARK;
}

gs_conversion gs_text_to_number(gs_plain_number *number, gs_text text, bool is_integer, gs_notation notation)
{
    number->text = text = gs_text_trim(text);
    number->facts = 0;
    bool is_plain = !(notation.allows_decimal_comma && has_byte(text, '.')) && gs_numeral_split(&(gs_numeral){0}, text);
    gs_conversion result = is_plain ? GS_CONVERTED : read_marks(number, text, is_integer, notation);
    if (is_plain && !is_integer && notation.allows_any_exponent)
        return GS_CONVERTED;
    if (result == GS_CONVERTED && (is_integer ? gs_int64_parse(&(int64_t){0}, number->text)
                                              : gs_double_parse(&(double){0}, number->text)) == GS_NUMBER_INVALID)
        result = GS_NOT_A_NUMBER;
    return result == GS_NOT_A_NUMBER ? null_or(is_integer ? GS_NOT_AN_INTEGER : result, text) : result;
}

gs_conversion gs_text_to_int64(int64_t *value, gs_text text, gs_notation notation)
{
    gs_plain_number number;
    gs_conversion result = gs_text_to_number(&number, text, true, notation);
    return result != GS_CONVERTED || gs_int64_parse(value, number.text) == GS_NUMBER_OK ? result : GS_PAST_INT64;
}

gs_conversion gs_text_to_double(double *value, gs_text text, int places, gs_notation notation)
{
    gs_plain_number number;
    gs_conversion result = gs_text_to_number(&number, text, false, notation);
    if (result != GS_CONVERTED)
        return gs_infinity_parse(value, gs_text_trim(text)) ? GS_CONVERTED : result;
    bool is_kept = gs_double_parse(value, number.text) == GS_NUMBER_OK && gs_double_keeps(*value, number.text, places);
    return is_kept ? GS_CONVERTED : GS_PAST_DOUBLE;
}

gs_conversion gs_text_to_decimal(gs_decimal *value, gs_text text, int precision, int scale, gs_notation notation)
{
    gs_plain_number number;
    gs_conversion result = gs_text_to_number(&number, text, false, notation);
    return result != GS_CONVERTED || gs_decimal_parse(value->words, number.text, precision, scale) ? result
                                                                                                   : GS_PAST_DECIMAL;
}

void gs_float_write_text(gs_buffer *out, gs_text formatted)
{
    if (gs_int64_parse(&(int64_t){0}, formatted) == GS_NUMBER_OK)
        gs_integer_write_json(out, formatted);
    else
        gs_buffer_append_text(out, formatted);
}

/* Booleans and date-times */

gs_conversion gs_text_to_boolean(bool *value, gs_text text)
{
    static const char *const words[] = {"false", "true", "f", "t", "no", "yes", "0", "1"};
    text = gs_text_trim(text);
    for (size_t i = 0; i < GS_COUNT(words); i++) {
        if (gs_text_equal_any_case(text, gs_text_of(words[i]))) {
            *value = i % 2;
            return GS_CONVERTED;
        }
    }
    return null_or(GS_NOT_A_BOOLEAN, text);
}

gs_status gs_date_order_resolve(gs_date_order *order, gs_error *error)
{
    const char *setting = gs_setting("GLUESTICK_DAYFIRST", NULL);
    bool is_day_first;
    if (*order != GS_ORDER_UNKNOWN || !setting)
        return GS_OK;
    if (gs_text_to_boolean(&is_day_first, gs_text_of(setting)) != GS_CONVERTED)
        return gs_fail(error, GS_ERROR_ARGUMENT, "GLUESTICK_DAYFIRST is %s, not true or false",
                       GS_QUOTE_STRING(setting));
    *order = is_day_first ? GS_DAY_FIRST : GS_MONTH_FIRST;
    return GS_OK;
}

gs_conversion gs_text_to_instant(gs_instant *value, gs_text text, gs_notation notation)
{
    const unsigned both = GS_DAY_FIRST | GS_MONTH_FIRST;
    unsigned orders = notation.order ? notation.order : notation.facts & both;
    gs_datetime parsed;
    text = gs_text_trim(text);
    gs_datetime_result result = gs_datetime_parse(&parsed, text, GS_ORDER_UNKNOWN);
    if (result == GS_DATETIME_AMBIGUOUS) {
        if (orders == 0 || orders == both)
            return orders ? GS_MIXED_ORDERS : GS_AMBIGUOUS_ORDER;
        result = gs_datetime_parse(&parsed, text, (gs_date_order)orders);
    }
    if (result != GS_DATETIME_OK)
        return null_or(GS_NOT_A_DATETIME, text);
    if (parsed.shows && (orders | parsed.shows) == both)
        return notation.order ? GS_OTHER_ORDER : GS_MIXED_ORDERS;
    *value = parsed.at;
    return GS_CONVERTED;
}

gs_status gs_nested_text_parse(const gs_json **value, gs_json_parser *parser, gs_text text, gs_error *error)
{
    *value = NULL;
    bool is_container = text.size > 0 && (text.data[0] == '{' || text.data[0] == '[');
    if (!is_container && gs_is_null_word(gs_text_trim(text)))
        return GS_OK;
    gs_status status = gs_json_parse(value, parser, text, GS_JSON_OR_PYTHON, error);
    return status == GS_OK ? GS_OK : gs_error_locate(error, status, "cannot parse %s", GS_QUOTE(text));
}
