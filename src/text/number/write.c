/* Numbers of any length, appended with all of their digits. */
#include "text/number/number.h"

#include "text/number/digits.h"
#include "text/number/numeral.h"

enum {
    MOST_LIMBS = 8,   /* Of 32 bits, in the widest decimal. */
    MOST_DIGITS = 80, /* The 77 of 2^255, in whole words. */
};

static void append_digits_or_zero(gs_buffer *out, gs_text digits)
{
    gs_buffer_append_text(out, digits.size > 0 ? digits : GS_TEXT("0"));
}

static void append_zero_digits(gs_buffer *out, size_t count)
{
    char *room = gs_buffer_extend(out, count);
    if (room)
        memset(room, '0', count);
}

void gs_number_write_json(gs_buffer *out, gs_text text)
{
    gs_numeral numeral;
    if (!gs_numeral_split(&numeral, text))
        return;

    if (numeral.negative)
        gs_buffer_append_char(out, '-');
    append_digits_or_zero(out, numeral.whole);
    if (numeral.has_point) {
        gs_buffer_append_char(out, '.');
        append_digits_or_zero(out, numeral.fraction);
    }
    gs_buffer_append_text(out, numeral.suffix);
}

void gs_integer_write_json(gs_buffer *out, gs_text text)
{
    int64_t value;
    gs_numeral numeral;
    if (gs_int64_parse(&value, text) == GS_NUMBER_OK) {
        char *room = gs_buffer_reserve(out, GS_NUMBER_ROOM);
        if (room)
            gs_buffer_commit(out, gs_int64_format(room, value));
    } else if (gs_numeral_split(&numeral, text)) {
        if (numeral.negative)
            gs_buffer_append_char(out, '-');
        append_digits_or_zero(out, numeral.whole);
    }
}

static void negate(uint32_t *limbs, size_t count)
{
    bool carry = true;
    for (size_t i = 0; i < count; i++) {
        limbs[i] = ~limbs[i] + carry;
        carry = carry && limbs[i] == 0;
    }
}

/* Divides by 10^8 and returns the remainder. */
static uint64_t take_eight_digits(uint32_t *limbs, size_t count)
{
    uint64_t remainder = 0;
    for (size_t i = count; i-- > 0;) {
        uint64_t dividend = remainder << 32 | limbs[i];
        limbs[i] = (uint32_t)(dividend / GS_TEN_TO_8);
        remainder = dividend % GS_TEN_TO_8;
    }
    return remainder;
}

/* Writes the digits backwards from `end`, using up the limbs. Zero has no digits. */
static gs_text format_limbs(char *end, uint32_t *limbs, size_t count)
{
    char *start = end;
    while (count > 0) {
        if (limbs[count - 1] == 0) {
            count--;
            continue;
        }
        start -= 8;
        gs_digits_store(start, gs_digits_from_number(take_eight_digits(limbs, count)));
    }
    while (start < end && *start == '0')
        start++;
    return gs_text_between(start, end);
}

void gs_decimal_write(gs_buffer *out, const void *value, size_t width, int scale)
{
    uint32_t limbs[MOST_LIMBS];
    size_t count = width / sizeof limbs[0];
    memcpy(limbs, value, width);
    if (limbs[count - 1] >> 31) {
        gs_buffer_append_char(out, '-');
        negate(limbs, count);
    }
    char room[MOST_DIGITS];
    gs_text digits = format_limbs(room + sizeof room, limbs, count);

    if (scale <= 0) {
        append_digits_or_zero(out, digits);
        if (digits.size > 0)
            append_zero_digits(out, (size_t)(-(int64_t)scale));
        return;
    }
    size_t whole_size = digits.size > (size_t)scale ? digits.size - (size_t)scale : 0;
    gs_text fraction = gs_text_from(digits, whole_size);
    append_digits_or_zero(out, (gs_text){digits.data, whole_size});
    gs_buffer_append_char(out, '.');
    append_zero_digits(out, (size_t)scale - fraction.size);
    gs_buffer_append_text(out, fraction);
}

void gs_trim_fraction(gs_buffer *out, size_t start)
{
    gs_text number = gs_text_from(gs_buffer_text(out), start);
    if (out->failed || !memchr(number.data, '.', number.size) || memchr(number.data, 'E', number.size))
        return;
    while (out->data[out->size - 1] == '0')
        out->size--;
    out->size -= out->data[out->size - 1] == '.';
}
