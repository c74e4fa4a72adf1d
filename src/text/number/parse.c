/* The padded parsers take the common forms without a branch on length, and leave the rest to the general ones. */
#include "text/number/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "text/number/digits.h"
#include "text/number/numeral.h"
#include "text/number/powers_of_ten.h"

enum {
    WORD_DIGITS = 19,      /* This many always fit 64 bits. */
    DECIDING_DIGITS = 768, /* No point halfway between two doubles has more. */
};

/* Significant digits */

/* A numeral's digits from the first that is not zero to the last, in the two runs that the point leaves. */
typedef struct significant_digits {
    gs_text whole, fraction;
    size_t count;
    int64_t power; /* Of ten, at the last digit. */
} significant_digits;

static gs_text without_trailing_zeros(gs_text digits)
{
    while (digits.size > 0 && digits.data[digits.size - 1] == '0')
        digits.size--;
    return digits;
}

static significant_digits significant_digits_of(const gs_numeral *numeral)
{
    gs_text whole = numeral->whole;
    gs_text fraction = without_trailing_zeros(numeral->fraction);
    if (fraction.size == 0)
        whole = without_trailing_zeros(whole);
    int64_t power = numeral->exponent + (int64_t)(numeral->whole.size - whole.size) - (int64_t)fraction.size;

    while (whole.size == 0 && fraction.size > 0 && fraction.data[0] == '0')
        fraction = gs_text_from(fraction, 1);
    size_t count = whole.size + fraction.size;
    return (significant_digits){whole, fraction, count, count > 0 ? power : 0};
}

static char digit_at(const significant_digits *digits, size_t index)
{
    return *(index < digits->whole.size ? &digits->whole.data[index]
                                        : &digits->fraction.data[index - digits->whole.size]);
}

static uint64_t leading_number(const significant_digits *digits, size_t count)
{
    uint64_t number = 0;
    for (size_t i = 0; i < count; i++)
        number = number * 10 + (uint64_t)(digit_at(digits, i) - '0');
    return number;
}

/* Decimal to binary */

/* With both operands exact, one operation rounds once (Clinger, "How to Read Floating Point Numbers Accurately",
 * 1990). Both counts are at most DBL_DIG. */
static inline double divide_exactly(uint64_t number, size_t fraction_digits)
{
    return (double)(int64_t)number / (double)(int64_t)gs_ten_to(fraction_digits);
}

/* Rounds number * 10^power by the Eisel-Lemire method (Lemire, "Number Parsing at a Gigabyte per Second", 2021).
 * Declines what is not a normal double, and what lies too near a tie for 128 bits of the power to tell. */
GS_ALWAYS_INLINE bool multiply_closely(double *value, uint64_t number, int64_t power)
{
    if (GS_UNLIKELY(number == 0 || power < GS_FIRST_POWER_OF_TEN || power > DBL_MAX_10_EXP))
        return false;

    gs_power_of_ten scale = gs_power_of_ten_at((int)power);
    int zeros = __builtin_clzll(number);
    number <<= zeros;
    gs_uint128 product = (gs_uint128)number * scale.high;
    uint64_t upper = (uint64_t)(product >> 64);
    int spare_bits = 63 - DBL_MANT_DIG + (int)(upper >> 63);
    uint64_t half = UINT64_C(1) << (spare_bits - 1);

    /* The product falls short by less than two units of the last word in use, which matters only just below a tie. */
    uint64_t spare = upper & (2 * half - 1);
    if (GS_UNLIKELY(half - spare <= 1)) {
        product += (gs_uint128)number * scale.low >> 64;
        gs_uint128 tie = (gs_uint128)(upper - spare + half) << 64;
        if (tie - product <= 1)
            return false;
        upper = (uint64_t)(product >> 64);
    }

    /* One less than the biased exponent: the significand's top bit adds the one, and a carry out of it another. */
    int exponent = gs_floor_log2_of_power_of_ten((int)power) - zeros + spare_bits + DBL_MANT_DIG + DBL_MAX_EXP - 2;
    if (GS_UNLIKELY(exponent < 0 || exponent >= 2 * DBL_MAX_EXP - 3))
        return false;
    uint64_t bits = ((uint64_t)exponent << (DBL_MANT_DIG - 1)) + (((upper >> (spare_bits - 1)) + 1) >> 1);
    memcpy(value, &bits, sizeof bits);
    return true;
}

/* The text given to strtod has no decimal point, so the locale has no say. */
static double round_with_libc(const significant_digits *digits)
{
    char text[DECIDING_DIGITS + sizeof "1e-9223372036854775808"];
    size_t size = 0;
    for (; size < digits->count && size < DECIDING_DIGITS; size++)
        text[size] = digit_at(digits, size);
    if (size < digits->count)
        text[size++] = '1'; /* Stands for all the rest, which are not all zero. */
    snprintf(text + size, sizeof text - size, "e%" PRId64, digits->power + (int64_t)(digits->count - size));
    return strtod(text, NULL);
}

static double nearest_double(const significant_digits *digits)
{
    size_t kept = digits->count < WORD_DIGITS ? digits->count : WORD_DIGITS;
    uint64_t number = leading_number(digits, kept);
    int64_t power = digits->power + (int64_t)(digits->count - kept);
    if (kept <= DBL_DIG && power <= 0 && power >= -DBL_DIG)
        return divide_exactly(number, (size_t)-power);

    /* Digits that were cut do not matter if both ends of their range round alike. */
    double below, above;
    if (multiply_closely(&below, number, power) &&
        (kept == digits->count || (multiply_closely(&above, number + 1, power) && above == below)))
        return below;
    return round_with_libc(digits);
}

static bool holds_exactly(double magnitude, gs_text whole)
{
    if (magnitude < 0x1p53)
        return true;
    char text[DBL_MAX_10_EXP + 2];
    if (magnitude < 0x1p64)
        return gs_text_equal(whole, gs_text_between(text, gs_uint64_format(text, (uint64_t)magnitude)));
    snprintf(text, sizeof text, "%.0f", magnitude);
    return gs_text_is(whole, text);
}

static inline double signed_double(double magnitude, bool negative)
{
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    bits |= (uint64_t)negative << 63;
    memcpy(&magnitude, &bits, sizeof bits);
    return magnitude;
}

static inline int64_t signed_integer(uint64_t magnitude, bool negative)
{
    return (int64_t)((magnitude ^ -(uint64_t)negative) + negative);
}

/* Any text */

gs_number_result gs_int64_parse(int64_t *value, gs_text text)
{
    gs_numeral numeral;
    if (!gs_numeral_split(&numeral, text))
        return GS_NUMBER_INVALID;
    significant_digits digits = significant_digits_of(&numeral);
    if (digits.power < 0)
        return GS_NUMBER_INVALID;

    if ((int64_t)digits.count + digits.power <= WORD_DIGITS) {
        uint64_t magnitude = leading_number(&digits, digits.count) * gs_ten_to((size_t)digits.power);
        if (magnitude <= (uint64_t)INT64_MAX + numeral.negative) {
            *value = signed_integer(magnitude, numeral.negative);
            return GS_NUMBER_OK;
        }
    }
    return numeral.suffix.size > 0 ? GS_NUMBER_INVALID : GS_NUMBER_TOO_LONG;
}

gs_number_result gs_double_parse(double *value, gs_text text)
{
    gs_numeral numeral;
    if (!gs_numeral_split(&numeral, text))
        return GS_NUMBER_INVALID;
    significant_digits digits = significant_digits_of(&numeral);
    double magnitude = nearest_double(&digits);
    *value = signed_double(magnitude, numeral.negative);

    if (!numeral.has_point && numeral.suffix.size == 0)
        return holds_exactly(magnitude, numeral.whole) ? GS_NUMBER_OK : GS_NUMBER_TOO_LONG;
    bool vanished = magnitude == 0 && digits.count > 0;
    return isinf(magnitude) || vanished ? GS_NUMBER_INVALID : GS_NUMBER_OK;
}

/* The digit for ten to the `power`. */
static int digit_for(const significant_digits *digits, int64_t power)
{
    int64_t index = (int64_t)digits->count - 1 - (power - digits->power);
    return index < 0 || index >= (int64_t)digits->count ? 0 : digit_at(digits, (size_t)index) - '0';
}

bool gs_double_keeps(double value, gs_text text, int places)
{
    if ((places < DBL_DIG && fabs(value) < (double)gs_ten_to((size_t)(DBL_DIG - places))) ||
        gs_double_is_written_as(value, text))
        return true;
    char room[GS_NUMBER_ROOM];
    gs_text shortest = gs_text_between(room, gs_double_format(room, value));
    gs_numeral given, written;
    if (gs_text_equal(text, shortest) || !gs_numeral_split(&given, text) || !gs_numeral_split(&written, shortest))
        return true;
    significant_digits a = significant_digits_of(&given), b = significant_digits_of(&written);
    if (a.count <= DBL_DIG || a.power + (int64_t)a.count + places <= DBL_DIG)
        return true;
    int64_t last = a.power < b.power ? a.power : b.power, difference = 0;
    last = last > -places ? last : -places;
    /* Subtracts from the first digit on. The two are close, so one can have a digit more than the other at most. */
    for (int64_t power = a.power + (int64_t)a.count; power >= last && difference >= -1 && difference <= 1; power--)
        difference = 10 * difference + digit_for(&a, power) - digit_for(&b, power);
    return difference + (digit_for(&a, last - 1) >= 5) - (digit_for(&b, last - 1) >= 5) == 0;
}

bool gs_decimal_parse(uint64_t words[4], gs_text text, int precision, int scale)
{
    gs_numeral numeral;
    if (!gs_numeral_split(&numeral, text))
        return false;
    significant_digits digits = significant_digits_of(&numeral);
    int64_t end = digits.count > 0 ? digits.power + (int64_t)digits.count : -scale;
    if ((digits.count > 0 && digits.power < -scale) || end + scale > precision)
        return false;
    /* Each digit comes in with the number's sign, so the words are in two's complement throughout. */
    memset(words, 0, 4 * sizeof *words);
    for (int64_t power = end - 1; power >= -scale; power--) {
        __int128 carry = numeral.negative ? -digit_for(&digits, power) : digit_for(&digits, power);
        for (size_t i = 0; i < 4; i++, carry >>= 64) {
            carry += (__int128)words[i] * 10;
            words[i] = (uint64_t)carry;
        }
    }
    return true;
}

/* Padded text */

/* Reads the first `count` digits, 1 to 16, of two words. */
GS_ALWAYS_INLINE bool read_two_words(uint64_t *number, uint64_t first, uint64_t second, size_t count)
{
    /* The shift drops what follows the number and brings in leading zeros. */
    gs_uint128 digits = ((gs_uint128)second << 64 | first) << (8 * (16 - count));
    first = (uint64_t)digits;
    second = (uint64_t)(digits >> 64);
    *number = gs_digits_to_number(first) * GS_TEN_TO_8 + gs_digits_to_number(second);
    return !(gs_digits_faults(first) | gs_digits_faults(second));
}

/* Appends `count` digits, 0 to 8, unless the number would overflow. */
GS_ALWAYS_INLINE bool read_third_word(uint64_t *number, uint64_t digits, size_t count)
{
    size_t half_shift = 4 * (8 - count); /* A single shift by 64 would be undefined. */
    digits = digits << half_shift << half_shift;
    return !gs_digits_faults(digits) && !__builtin_mul_overflow(*number, gs_ten_to(count), number) &&
           !__builtin_add_overflow(*number, gs_digits_to_number(digits), number);
}

gs_number_result gs_int64_parse_padded(int64_t *value, gs_text text)
{
    bool negative = text.data[0] == '-';
    const char *start = text.data + negative;
    size_t count = text.size - negative;
    uint64_t first = gs_digits_load(start), second = gs_digits_load(start + 8);

    uint64_t magnitude;
    if (GS_LIKELY(count >= 1 && count <= 16)) {
        if (GS_UNLIKELY(!read_two_words(&magnitude, first, second, count)))
            return gs_int64_parse(value, text);
    } else if (count == 0 || count > WORD_DIGITS || !read_two_words(&magnitude, first, second, 16) ||
               !read_third_word(&magnitude, gs_digits_load(start + 16), count - 16) || magnitude > INT64_MAX) {
        return gs_int64_parse(value, text);
    }
    *value = signed_integer(magnitude, negative);
    return GS_NUMBER_OK;
}

/* Loads 16 digits, stepping over the first byte that could be a point. Returns how many come before it. */
GS_ALWAYS_INLINE size_t load_around_point(uint64_t *first, uint64_t *second, const char *start)
{
    static const char ones_then_zeros[32] = "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
    *first = gs_digits_load(start);
    *second = gs_digits_load(start + 8);

    /* This bit tells a point from a digit. The last byte is marked so that the search always ends. */
    uint64_t first_marks = *first & GS_EACH_BYTE(0x10);
    uint64_t second_marks = (*second & GS_EACH_BYTE(0x10)) | UINT64_C(1) << 63;
    size_t in_second = first_marks == 0;
    size_t point = 8 * in_second + (size_t)__builtin_ctzll(first_marks | (second_marks & -in_second)) / 8;

    uint64_t first_kept = gs_word_load(ones_then_zeros + 16 - point);
    uint64_t second_kept = gs_word_load(ones_then_zeros + 24 - point);
    *first = (*first & first_kept) | (gs_digits_load(start + 1) & ~first_kept);
    *second = (*second & second_kept) | (gs_digits_load(start + 9) & ~second_kept);
    return point;
}

/* Takes an exponent off the end of the text if it is written as programs print it, as in 1.5e-07. */
GS_ALWAYS_INLINE int take_exponent(const char *start, size_t *size)
{
    if (*size <= 4 || GS_LIKELY(start[*size - 4] != 'e'))
        return 0;
    const char *sign = start + *size - 3;
    if ((*sign != '-' && *sign != '+') || !gs_is_digit(sign[1]) || !gs_is_digit(sign[2]))
        return 0;
    *size -= 4;
    int magnitude = 10 * (sign[1] - '0') + sign[2] - '0';
    return *sign == '-' ? -magnitude : magnitude;
}

gs_number_result gs_double_parse_padded(double *value, gs_text text)
{
    bool negative = (text.size > 0) & (text.data[0] == '-');
    const char *start = text.data + negative;
    size_t size = text.size - negative;
    int exponent = take_exponent(start, &size);

    uint64_t first, second, number = 0;
    size_t point = load_around_point(&first, &second, start);
    bool has_point = point < size;
    size_t count = size - has_point;
    size_t fraction_digits = (count - point) & -(size_t)has_point;
    if (GS_UNLIKELY((has_point & (start[point] != '.')) || count == 0))
        return gs_double_parse(value, text);

    bool is_short = count <= DBL_DIG;
    if (GS_UNLIKELY(is_short ? !read_two_words(&number, first, second, count)
                             : count > 24 || !read_two_words(&number, first, second, 16) ||
                                   !read_third_word(&number, gs_digits_load(start + 17), count - 16)))
        return gs_double_parse(value, text);
    double magnitude;
    if (is_short && exponent == 0)
        magnitude = divide_exactly(number, fraction_digits);
    else if (GS_UNLIKELY(!multiply_closely(&magnitude, number, exponent - (int64_t)fraction_digits)))
        return gs_double_parse(value, text);
    *value = signed_double(magnitude, negative);
    return GS_NUMBER_OK;
}
