/* What a value shows about the type that its column needs. */
#include "singer/load/load.h"
#include "text/datetime/datetime.h"
#include "text/number/number.h"
#include "text/number/numeral.h"

/* A double keeps any 15 digits. */
#define SAFE_DIGITS 15
#define NANOS_PER_MICRO 1000

/* The parser reads past what it keeps. */
static bool has_digits_past_nanos(gs_text text)
{
    const size_t tenth = sizeof "2024-03-01T12:00:00.123456789" - 1;
    size_t at = tenth - 9;
    while (at < text.size && gs_is_digit(text.data[at]))
        at++;
    return at > tenth;
}

unsigned gs_string_traits(gs_text text, unsigned known)
{
    unsigned traits = GS_HAS(GS_JSON_STRING);
    if (text.size == 0)
        return traits | GS_HAS(GS_TRAIT_EMPTY) | GS_HAS(GS_TRAIT_PAST_TIMESTAMP);
    if (known & GS_HAS(GS_TRAIT_NO_TIME))
        return traits;
    gs_datetime time;
    gs_datetime_result result = gs_datetime_parse(&time, gs_text_trim(text), GS_ORDER_UNKNOWN);
    if (result == GS_DATETIME_INVALID)
        return traits | GS_HAS(GS_TRAIT_NO_TIME);
    bool is_exact = known & GS_HAS(GS_TRAIT_PAST_TIMESTAMP) ||
                    (result == GS_DATETIME_OK && !time.shows && time.at.nanos % NANOS_PER_MICRO == 0 &&
                     !has_digits_past_nanos(text));
    return is_exact ? traits : traits | GS_HAS(GS_TRAIT_PAST_TIMESTAMP);
}

/* The digit for ten to the `power`, in a number of any spelling. */
static char digit_at(const gs_numeral *number, int64_t power)
{
    int64_t place = power - number->exponent;
    if (place >= 0)
        return place < (int64_t)number->whole.size ? number->whole.data[(int64_t)number->whole.size - 1 - place] : '0';
    return -place <= (int64_t)number->fraction.size ? number->fraction.data[-place - 1] : '0';
}

static bool has_digits_of(const gs_numeral *number, const gs_numeral *other)
{
    int64_t end = other->exponent + (int64_t)other->whole.size;
    for (int64_t power = other->exponent - (int64_t)other->fraction.size; power < end; power++)
        if (digit_at(number, power) != digit_at(other, power))
            return false;
    return true;
}

/* Whether the nearest double is written back as the same number. */
static bool fits_double(gs_text text)
{
    if (text.size <= SAFE_DIGITS && !memchr(text.data, 'e', text.size) && !memchr(text.data, 'E', text.size))
        return true;
    double value;
    char room[GS_NUMBER_ROOM];
    if (gs_double_parse(&value, text) != GS_NUMBER_OK)
        return false;
    gs_text shortest = gs_text_between(room, gs_double_format(room, value));
    gs_numeral a, b;
    return gs_text_equal(text, shortest) || (gs_numeral_split(&a, text) && gs_numeral_split(&b, shortest) &&
                                             has_digits_of(&a, &b) && has_digits_of(&b, &a));
}

unsigned gs_number_traits(gs_text text, gs_json_kind kind, unsigned known)
{
    unsigned traits = GS_HAS(kind);
    if (!(known & GS_HAS(GS_TRAIT_FRACTION))) {
        gs_number_result whole = gs_int64_parse(&(int64_t){0}, text);
        traits |= whole == GS_NUMBER_INVALID ? GS_HAS(GS_TRAIT_FRACTION) : 0;
        traits |= whole == GS_NUMBER_TOO_LONG ? GS_HAS(GS_TRAIT_PAST_INT64) : 0;
    }
    if (!(known & GS_HAS(GS_TRAIT_PAST_DOUBLE)) && !fits_double(text))
        traits |= GS_HAS(GS_TRAIT_PAST_DOUBLE);
    return traits;
}
