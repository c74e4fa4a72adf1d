/* Integers and floats as text. Whole words are stored and then partly overwritten, so that no loop counts digits. */
#include "text/number/number.h"

#include <float.h>
#include <math.h>

#include "text/number/digits.h"
#include "text/number/powers_of_ten.h"

/* Integers */

/* Writes a number below 10^8 without leading zeros. */
GS_ALWAYS_INLINE char *format_leading(char *out, uint64_t number)
{
    uint64_t digits = gs_digits_from_number(number);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8; /* The last digit always stays. */
    gs_digits_store(out, digits >> (8 * zeros));
    return out + 8 - zeros;
}

GS_ALWAYS_INLINE char *format_eight(char *out, uint64_t number)
{
    gs_digits_store(out, gs_digits_from_number(number));
    return out + 8;
}

GS_ALWAYS_INLINE char *format_unsigned(char *out, uint64_t value)
{
    if (value < GS_TEN_TO_8)
        return format_leading(out, value);
    uint64_t upper = value / GS_TEN_TO_8;
    if (upper < GS_TEN_TO_8)
        out = format_leading(out, upper);
    else
        out = format_eight(format_leading(out, upper / GS_TEN_TO_8), upper % GS_TEN_TO_8);
    return format_eight(out, value % GS_TEN_TO_8);
}

GS_ALWAYS_INLINE char *format_sign(char *out, bool negative)
{
    *out = '-';
    return out + negative;
}

char *gs_uint64_format(char *out, uint64_t value)
{
    return format_unsigned(out, value);
}

char *gs_int64_format(char *out, int64_t value)
{
    return format_unsigned(format_sign(out, value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* Binary to decimal, after Giulietti, "The Schubfach way to render doubles", 2020 */

/* number * 10^power */
typedef struct decimal {
    uint64_t number;
    int power;
} decimal;

/* The whole part of a product, made odd if a fraction was cut. It compares with even numbers as the exact one would. */
GS_ALWAYS_INLINE uint64_t scale_to_odd(uint64_t number, gs_power_of_ten scale)
{
    gs_uint128 product = (gs_uint128)number * scale.high + (uint64_t)((gs_uint128)number * scale.low >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* The shortest decimal that rounds to significand * 2^exponent, with trailing zeros. `narrow_below` marks a power of
 * two, whose lower neighbour is half as far away as its upper one. */
GS_ALWAYS_INLINE decimal shortest_decimal(uint64_t significand, int exponent, bool narrow_below)
{
    /* floor(log10(width of the rounding interval)), so that it holds a multiple of 10^power, and at most one of ten
     * times that. The constants are log10(2) and log10(4/3) in 22 bits. */
    int power = (exponent * 1262611 - (narrow_below ? 524031 : 0)) >> 22;
    int shift = exponent + gs_floor_log2_of_power_of_ten(-power) + 1;
    gs_power_of_ten scale = gs_power_of_ten_at(-power);
    scale.low++; /* The proof needs an estimate from above. */

    /* In quarters of 10^power. Ties round to even, so an odd significand does not own the ends of its interval. */
    uint64_t odd = significand & 1;
    uint64_t lowest = scale_to_odd((4 * significand - 2 + narrow_below) << shift, scale) + odd;
    uint64_t exact = scale_to_odd(4 * significand << shift, scale);
    uint64_t highest = scale_to_odd((4 * significand + 2) << shift, scale) - odd;

    uint64_t below = exact / 4;
    bool above_is_nearer = (exact & 3) + (below & 1) > 2;
    uint64_t nearest = below + ((4 * below < lowest) | above_is_nearer);

    /* A mask, because compilers would turn a conditional into a branch that cannot be predicted. */
    uint64_t shorter = highest / 40 * 10;
    uint64_t shorter_fits = -(uint64_t)(4 * shorter >= lowest);
    return (decimal){(shorter & shorter_fits) | (nearest & ~shorter_fits), power};
}

/* Layout */

enum {
    MOST_DIGITS = 17,
    LEAST_PLAIN_EXPONENT = -4,
    GREATEST_PLAIN_EXPONENT = 15,
};

/* Adds trailing zeros to a number that is not zero, until it has MOST_DIGITS. */
GS_ALWAYS_INLINE decimal padded(decimal value)
{
    /* A normal double lacks one digit at most, and a float at least eight. */
    if (GS_UNLIKELY(value.number < 10 * GS_TEN_TO_8))
        value = (decimal){GS_TEN_TO_8 * value.number, value.power - 8};
    while (GS_UNLIKELY(value.number < GS_TEN_TO_16 / 10))
        value = (decimal){10 * value.number, value.power - 1};
    bool lacks_one = value.number < GS_TEN_TO_16;
    return (decimal){value.number + (9 * value.number & -(uint64_t)lacks_one), value.power - lacks_one};
}

/* How many digits remain without the trailing zeros. */
static inline int significant_count(uint64_t digits)
{
    return (63 - __builtin_clzll(digits << 1 | 1) + 7) / 8;
}

GS_ALWAYS_INLINE void store_sixteen(char *out, gs_uint128 digits)
{
    gs_digits_store(out, (uint64_t)digits);
    gs_digits_store(out + 8, (uint64_t)(digits >> 64));
}

static char *format_exponent(char *out, int exponent)
{
    uint32_t magnitude = (uint32_t)(exponent < 0 ? -exponent : exponent);
    *out++ = 'e';
    *out++ = exponent < 0 ? '-' : '+';
    *out = (char)('0' + magnitude / 100);
    out += magnitude >= 100;
    gs_pair_store(out, magnitude % 100);
    return out + 2;
}

GS_ALWAYS_INLINE char *format_decimal(char *out, decimal value)
{
    /* The padded number is a first digit and two full words. */
    value = padded(value);
    int exponent = value.power + MOST_DIGITS - 1;
    uint64_t number = value.number;
    uint64_t first_nine = number / GS_TEN_TO_8, first_one = number / GS_TEN_TO_16;
    uint64_t middle = gs_digits_from_number(first_nine - first_one * GS_TEN_TO_8);
    uint64_t last = gs_digits_from_number(number - first_nine * GS_TEN_TO_8);

    char first = (char)('0' + first_one);
    gs_uint128 rest = (gs_uint128)last << 64 | middle;
    int rest_count = last ? 8 + significant_count(last) : significant_count(middle);

    if (GS_UNLIKELY(exponent < LEAST_PLAIN_EXPONENT || exponent > GREATEST_PLAIN_EXPONENT)) {
        out[0] = first;
        out[1] = '.';
        store_sixteen(out + 2, rest);
        return format_exponent(out + 1 + (rest_count > 0) + rest_count, exponent);
    }
    if (exponent < 0) {
        memcpy(out, "0.000000", 8);
        out += 1 - exponent;
        out[0] = first;
        store_sixteen(out + 1, rest);
        return out + 1 + rest_count;
    }
    out[0] = first;
    store_sixteen(out + 1, rest);
    out[exponent + 1] = '.';
    store_sixteen(out + exponent + 2, rest >> (8 * exponent));
    return out + 2 + (rest_count > exponent ? rest_count : exponent + 1);
}

/* Writes an IEEE 754 number, given without its sign bit. `precision` and `least_exponent` are as in <float.h>. */
GS_ALWAYS_INLINE char *format_binary(char *out, uint64_t bits, int precision, int least_exponent)
{
    if (GS_UNLIKELY(bits == 0)) {
        memcpy(out, "0.0", 4);
        return out + 3;
    }
    uint64_t hidden_bit = UINT64_C(1) << (precision - 1);
    uint64_t significand = bits & (hidden_bit - 1);
    int biased_exponent = (int)(bits >> (precision - 1));
    int exponent = least_exponent - precision;
    bool narrow_below = significand == 0 && biased_exponent > 1;
    if (GS_LIKELY(biased_exponent > 0)) {
        significand |= hidden_bit;
        exponent += biased_exponent - 1;
    }
    return format_decimal(out, shortest_decimal(significand, exponent, narrow_below));
}

/* The short cut for money. No two decimals of at most DBL_DIG digits round to the same double, so one that reads
 * back is the shortest. */
GS_ALWAYS_INLINE bool as_hundredths(uint64_t *hundredths, double magnitude)
{
    if (!(magnitude < 1e13))
        return false;
    int64_t nearest = (int64_t)(magnitude * 100 + 0.5);
    *hundredths = (uint64_t)nearest;
    return (double)nearest / 100 == magnitude;
}

GS_ALWAYS_INLINE char *format_hundredths(char *out, uint64_t hundredths)
{
    uint32_t fraction = (uint32_t)(hundredths % 100);
    out = format_unsigned(out, hundredths / 100);
    out[0] = '.';
    gs_pair_store(out + 1, fraction);
    return out + 2 + (fraction % 10 != 0);
}

char *gs_double_format(char *out, double value)
{
    uint64_t bits, hundredths;
    memcpy(&bits, &value, sizeof bits);
    out = format_sign(out, bits >> 63);
    if (as_hundredths(&hundredths, fabs(value)))
        return format_hundredths(out, hundredths);
    return format_binary(out, bits & INT64_MAX, DBL_MANT_DIG, DBL_MIN_EXP);
}

bool gs_double_is_written_as(double value, gs_text text)
{
    const char *point = text.size > 0 ? memchr(text.data, '.', text.size) : NULL, *last = text.data + text.size - 1;
    uint64_t bits, hidden_bit = UINT64_C(1) << (DBL_MANT_DIG - 1);
    memcpy(&bits, &value, sizeof bits);
    uint64_t significand = bits & (hidden_bit - 1);
    int exponent = (int)((bits & INT64_MAX) >> (DBL_MANT_DIG - 1)) - 1 + DBL_MIN_EXP - DBL_MANT_DIG;
    if (!point || point == last || !isnormal(value) || memchr(point, 'e', (size_t)(last - point)) ||
        memchr(point, 'E', (size_t)(last - point)))
        return false;
    /* Both lie in the rounding interval, which is narrower than ten units of the shortest one's last place. */
    decimal shortest = shortest_decimal(significand | hidden_bit, exponent, significand == 0);
    ptrdiff_t power = point - last;
    return power > shortest.power || (power == shortest.power && *last - '0' == (int)(shortest.number % 10));
}

char *gs_float_format(char *out, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return format_binary(format_sign(out, bits >> 31), bits & INT32_MAX, FLT_MANT_DIG, FLT_MIN_EXP);
}
