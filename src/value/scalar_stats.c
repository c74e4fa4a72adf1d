/* What one number, date-time or cell of text adds to a column's stats. */
#include <float.h>

#include "text/number/number.h"
#include "text/number/numeral.h"
#include "value/choose.h"
#include "value/words.h"

/* A count of digits stops here, far past what any type holds. */
#define MOST_DIGITS 1000

static int capped(int64_t digits)
{
    return digits < 0 ? 0 : digits < MOST_DIGITS ? (int)digits : MOST_DIGITS;
}

/* The short cut for digits around a point that a double keeps, unless only zeros may follow the point. */
static bool add_short_number(gs_stats *stats, gs_text number)
{
    const char *start = number.data + (number.data[0] == '-'), *end = number.data + number.size, *point = end;
    if (number.size > DBL_DIG)
        return false;
    for (const char *at = start; at < end; at++)
        if (*at == '.')
            point = at;
        else if (!gs_is_digit(*at))
            return false;
    if (point < end && end[-1] <= '0' && !(stats->facts & GS_FACT_FRACTION))
        return false;
    stats->facts |= point < end ? GS_FACT_FRACTION : 0u;
    gs_stats_add_digits(stats, (int)(point - start) - (*start == '0'), point < end ? (int)(end - point - 1) : 0);
    return true;
}

void gs_stats_add_number(gs_stats *stats, gs_text number, int places)
{
    gs_numeral numeral;
    if (number.size == 0 || add_short_number(stats, number) || !gs_numeral_split(&numeral, number))
        return;
    int whole = capped((int64_t)numeral.whole.size + numeral.exponent);
    int own_places = capped((int64_t)numeral.fraction.size - numeral.exponent);
    gs_stats_add_digits(stats, whole, own_places);

    bool is_long = whole > DBL_DIG;
    if (is_long || (own_places > 0 && !(stats->facts & GS_FACT_FRACTION))) {
        int64_t integer = 0;
        gs_number_result result = gs_int64_parse(&integer, number);
        if (result == GS_NUMBER_INVALID)
            stats->facts |= GS_FACT_FRACTION;
        else if (result == GS_NUMBER_TOO_LONG)
            stats->facts |= GS_FACT_PAST_INT64 | GS_FACT_PAST_2_53;
        else if (integer > INT64_C(1) << DBL_MANT_DIG || integer < -(INT64_C(1) << DBL_MANT_DIG))
            stats->facts |= GS_FACT_PAST_2_53;
    }
    /* A double keeps any DBL_DIG digits. */
    double value;
    if (whole + (own_places < places ? own_places : places) > DBL_DIG && !(stats->facts & GS_FACT_PAST_DOUBLE) &&
        (gs_double_parse(&value, number) != GS_NUMBER_OK || !gs_double_keeps(value, number, places)))
        stats->facts |= GS_FACT_PAST_DOUBLE;
}

/* The parser reads past the nine digits that it keeps. */
static bool has_digits_past_nanos(gs_text text)
{
    size_t run = 0;
    for (size_t i = sizeof "20240301T120000" - 1; i < text.size && run <= 9; i++)
        run = gs_is_digit(text.data[i]) ? run + 1 : 0;
    return run > 9;
}

static unsigned datetime_facts(gs_text text)
{
    gs_datetime value;
    gs_datetime_result result = gs_datetime_parse(&value, text, GS_ORDER_UNKNOWN);
    unsigned facts = result == GS_DATETIME_AMBIGUOUS ? GS_FACT_EITHER_ORDER : 0;
    if (facts)
        result = gs_datetime_parse(&value, text, GS_DAY_FIRST);
    if (result == GS_DATETIME_ZERO || text.size == 0)
        return GS_FACT_NULL_WORD;
    if (result != GS_DATETIME_OK)
        return GS_FACT_NOT_DATETIME;
    __int128 nanos = (__int128)value.at.seconds * 1000000000 + value.at.nanos;
    return facts | value.shows | (value.at.nanos % 1000 ? GS_FACT_PAST_MICROS : 0u) |
           (nanos <= INT64_MIN || nanos > INT64_MAX ? GS_FACT_FAR_TIME : 0u) |
           (text.size > sizeof "20240301T120000.123456789" - 1 && has_digits_past_nanos(text) ? GS_FACT_PAST_NANOS
                                                                                              : 0u);
}

void gs_stats_add_datetime(gs_stats *stats, gs_text text)
{
    stats->facts |= datetime_facts(gs_text_trim(text));
}

/* Whether the frame libraries would take the text for a number, and that would lose no plus and no leading zero. */
static bool looks_like_number(gs_text text, const gs_plain_number *number)
{
    size_t at = text.data[0] == '-';
    if (text.data[0] == '+' || (at + 1 < text.size && text.data[at] == '0' && gs_is_digit(text.data[at + 1])))
        return false;
    bool is_grouped = number->text.size != text.size;
    return !is_grouped || number->facts & (GS_FACT_LONE_COMMA | GS_FACT_LONE_POINT) ||
           (number->facts & GS_FACT_DECIMAL_COMMA && memchr(text.data, ',', text.size));
}

static bool is_bare_integer(gs_text number)
{
    gs_numeral numeral;
    return gs_numeral_split(&numeral, number) && !numeral.has_point && numeral.suffix.size == 0;
}

void gs_stats_add_text(gs_stats *stats, gs_text text, const gs_declaration *declared, bool allows_decimal_comma)
{
    bool is_open = gs_declaration_is_open(declared);
    if (!is_open && gs_declared_kind(declared) == GS_VALUE_DATETIME) {
        gs_stats_add_datetime(stats, text);
        return;
    }
    text = gs_text_trim(text);
    gs_plain_number number;
    gs_notation notation = {.allows_decimal_comma = allows_decimal_comma,
                            .allows_any_exponent = declared->prefers_digits && !is_open};
    gs_conversion result = gs_text_to_number(&number, text, false, notation);
    stats->facts |= is_open ? GS_FACT_INFERRED : 0;
    if (result == GS_CONVERTED && (!is_open || looks_like_number(text, &number))) {
        stats->kinds |= GS_HAS(is_bare_integer(number.text) ? GS_JSON_INTEGER : GS_JSON_NUMBER);
        stats->facts |= number.facts;
        gs_stats_add_number(stats, number.text, gs_declared_places(declared));
        if (number.facts & (GS_FACT_LONE_COMMA | GS_FACT_LONE_POINT)) /* It may turn out to be thousands. */
            gs_stats_add_digits(stats, (int)text.size - 1, 0);
    } else if (gs_infinity_parse(&(double){0}, text)) {
        stats->facts |= GS_FACT_INFINITY;
    } else if (gs_is_null_word(text)) {
        stats->facts |= GS_FACT_NULL_WORD;
    } else if (is_open) {
        bool is_boolean =
            gs_text_equal_any_case(text, GS_TEXT("true")) || gs_text_equal_any_case(text, GS_TEXT("false"));
        stats->kinds |= GS_HAS(is_boolean ? GS_JSON_BOOLEAN : GS_JSON_STRING);
    }
}
