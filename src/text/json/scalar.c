/* Numbers in every notation, rewritten in JSON's, and the words that stand for values. */
#include <inttypes.h>
#include <stdio.h>

#include "text/json/reader.h"

/* Who writes a word. Python's json module adds NaN and Infinity to the standard, and they leave a text JSON. */
typedef enum origin { STANDARD, JSON_MODULE, PYTHON } origin;

typedef struct word {
    char text[sizeof "Infinity"];
    uint8_t size, origin, kind, flags;
} word;

#define WORD(text, origin, kind, flags) {text, sizeof(text) - 1, origin, kind, flags}

static const word words[] = {
    WORD("null", STANDARD, GS_JSON_NULL, 0),
    WORD("true", STANDARD, GS_JSON_BOOLEAN, GS_JSON_TRUE),
    WORD("false", STANDARD, GS_JSON_BOOLEAN, 0),
    WORD("None", PYTHON, GS_JSON_NULL, 0),
    WORD("True", PYTHON, GS_JSON_BOOLEAN, GS_JSON_TRUE),
    WORD("False", PYTHON, GS_JSON_BOOLEAN, 0),
    WORD("NaN", JSON_MODULE, GS_JSON_NULL, GS_JSON_NAN),
    WORD("nan", PYTHON, GS_JSON_NULL, GS_JSON_NAN),
    WORD("Infinity", JSON_MODULE, GS_JSON_NUMBER, GS_JSON_INFINITE),
    WORD("inf", PYTHON, GS_JSON_NUMBER, GS_JSON_INFINITE),
};

/* Looks for a word that the dialect has. The zeros after the text make it safe to compare past its end. */
GS_ALWAYS_INLINE const char *match_word(gs_json *value, gs_json_reader *reader, const char *at)
{
    /* Unrolled, each comparison is with a constant. */
#pragma GCC unroll 16
    for (size_t i = 0; i < GS_COUNT(words); i++) {
        const word *candidate = &words[i];
        if (memcmp(at, candidate->text, candidate->size) != 0)
            continue;
        if (candidate->origin != STANDARD && reader->is_strict)
            return NULL;
        reader->is_python |= candidate->origin == PYTHON;
        gs_text text = candidate->flags & GS_JSON_INFINITE ? GS_TEXT("inf") : GS_TEXT("");
        *value = (gs_json){text.data, (uint32_t)text.size, 1, candidate->kind, candidate->flags};
        return at + candidate->size;
    }
    return NULL;
}

/* Copies a run of digits, without the single underscores that Python allows between them. */
static const char *copy_digits(gs_json_reader *reader, const char *at)
{
    while (gs_is_digit(*at)) {
        *reader->decoded++ = *at++;
        at += at[0] == '_' && gs_is_digit(at[1]);
    }
    return at;
}

static const char *copy_digits_or_zero(gs_json_reader *reader, const char *at)
{
    if (!gs_is_digit(*at))
        *reader->decoded++ = '0';
    return copy_digits(reader, at);
}

static const char *read_decimal_digits(gs_json *value, gs_json_reader *reader, const char *start)
{
    const char *at = start;
    while (at[0] == '0' && gs_is_digit(at[1 + (at[1] == '_')]))
        at += 1 + (at[1] == '_');
    bool has_leading_zeros = at > start && *at != '0';

    at = copy_digits_or_zero(reader, at);
    if (*at == '.') {
        value->kind = GS_JSON_NUMBER;
        *reader->decoded++ = *at++;
        at = copy_digits_or_zero(reader, at);
    }
    if (gs_to_lower(*at) == 'e') {
        value->kind = GS_JSON_NUMBER;
        *reader->decoded++ = *at++;
        if (*at == '+' || *at == '-')
            *reader->decoded++ = *at++;
        if (!gs_is_digit(*at))
            return gs_json_fail_at(reader, at, "expected the digits of an exponent");
        at = copy_digits(reader, at);
    }
    if (has_leading_zeros && value->kind == GS_JSON_INTEGER)
        return gs_json_fail_at(reader, start, "an integer with a leading zero");
    return at;
}

/* The base that a prefix such as 0x names, or 10. */
static unsigned base_of(const char *at)
{
    char letter = (char)(at[0] == '0' ? gs_to_lower(at[1]) : '\0');
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
}

static const char *read_prefixed_digits(gs_json_reader *reader, const char *start, unsigned base)
{
    const char *at = start + 2;
    uint64_t number = 0;
    for (unsigned digit; (digit = gs_json_digit_value(at[*at == '_'])) < base; at += 1 + (*at == '_')) {
        if (number > (UINT64_MAX - digit) / base)
            return gs_json_fail_at(reader, start, "an integer of more than 64 bits");
        number = number * base + digit;
    }
    if (at == start + 2)
        return gs_json_fail_at(reader, at, "expected a digit");
    reader->decoded += snprintf(reader->decoded, sizeof "18446744073709551615", "%" PRIu64, number);
    return at;
}

static const char *read_signed_word(gs_json *value, gs_json_reader *reader, const char *start, const char *at)
{
    const char *end = match_word(value, reader, at);
    if (!end || !(value->flags & (GS_JSON_NAN | GS_JSON_INFINITE)))
        return gs_json_fail_at(reader, at, "expected a number");
    bool is_negative_infinity = *start == '-' && value->flags & GS_JSON_INFINITE;
    if (is_negative_infinity)
        *value = (gs_json){"-inf", sizeof "-inf" - 1, 1, GS_JSON_NUMBER, GS_JSON_INFINITE};
    reader->is_python |= !is_negative_infinity;
    return end;
}

static bool starts_digits(const char *at)
{
    return gs_is_digit(at[*at == '.']);
}

static const char *read_number(gs_json *value, gs_json_reader *reader, const char *start)
{
    const char *at = start;
    if (*at == '-' || *at == '+')
        at = gs_json_skip_any_space(reader, at + 1);
    if (!starts_digits(at)) {
        reader->is_python |= at > start + 1 && !reader->is_strict;
        return read_signed_word(value, reader, start, at);
    }

    *value = (gs_json){reader->decoded, 0, 1, GS_JSON_INTEGER, 0};
    if (*start == '-')
        *reader->decoded++ = '-';
    unsigned base = base_of(at);
    if (!(at = base == 10 ? read_decimal_digits(value, reader, at) : read_prefixed_digits(reader, at, base)))
        return NULL;
    value->size = (uint32_t)(reader->decoded - value->text);

    /* A number is JSON exactly if rewriting it changed nothing. */
    if (!gs_text_equal(gs_json_text(value), gs_text_between(start, at)) && !gs_json_allow_python(reader))
        return gs_json_fail_at(reader, start, "invalid number");
    return at;
}

/* Reads the rest of Decimal('1.50'), from its first quote. */
static const char *read_decimal_call(gs_json *value, gs_json_reader *reader, const char *at)
{
    char quote = *at;
    if (!gs_json_is_quote(quote))
        return gs_json_fail_at(reader, at, "expected a number in quotes");
    if (!(at = read_number(value, reader, at + 1)))
        return NULL;
    if (at[0] != quote || at[1] != ')')
        return gs_json_fail_at(reader, at, "expected a closing quote and \")\"");
    return at + 2;
}

const char *gs_json_read_scalar(gs_json *value, gs_json_reader *reader, const char *at)
{
    const char *end = match_word(value, reader, at);
    if (GS_LIKELY(end))
        return end;
    if (*at == '-' || *at == '+' || starts_digits(at))
        return read_number(value, reader, at);
    if (gs_json_starts_string(at))
        return gs_json_read_string(value, reader, at);
    gs_text call = GS_TEXT("Decimal(");
    if (gs_text_starts_with(gs_text_between(at, reader->end), call) && gs_json_allow_python(reader))
        return read_decimal_call(value, reader, at + call.size);
    return gs_json_fail_at(reader, at, "expected a value");
}
