#include "text/number/numeral.h"

#define EXPONENT_CAP (INT64_MAX / 100)

static bool take_char(gs_text *rest, char lower_case)
{
    if (rest->size == 0 || gs_to_lower(rest->data[0]) != lower_case)
        return false;
    *rest = gs_text_from(*rest, 1);
    return true;
}

/* Returns whether the sign was a minus. */
static bool take_sign(gs_text *rest)
{
    return !take_char(rest, '+') && take_char(rest, '-');
}

static gs_text take_digits(gs_text *rest)
{
    gs_text digits = {rest->data, 0};
    while (digits.size < rest->size && gs_is_digit(rest->data[digits.size]))
        digits.size++;
    *rest = gs_text_from(*rest, digits.size);
    return digits;
}

static bool take_exponent(int64_t *exponent, gs_text *rest)
{
    bool negative = take_sign(rest);
    gs_text digits = take_digits(rest);
    int64_t magnitude = 0;
    for (size_t i = 0; i < digits.size && magnitude < EXPONENT_CAP; i++)
        magnitude = magnitude * 10 + (digits.data[i] - '0');
    *exponent = negative ? -magnitude : magnitude;
    return digits.size > 0;
}

bool gs_numeral_split(gs_numeral *numeral, gs_text text)
{
    if (text.size == 0)
        return false;

    numeral->negative = take_sign(&text);
    numeral->whole = take_digits(&text);
    numeral->has_point = take_char(&text, '.');
    numeral->fraction = take_digits(&text);
    numeral->suffix = text;
    numeral->exponent = 0;
    if (numeral->whole.size + numeral->fraction.size == 0)
        return false;
    if (take_char(&text, 'e') && !take_exponent(&numeral->exponent, &text))
        return false;

    while (take_char(&numeral->whole, '0'))
        continue;
    return text.size == 0;
}
