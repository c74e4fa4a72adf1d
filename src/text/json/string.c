/* Strings in full: JSON's escapes, and Python's quotes, prefixes, escapes and adjacent literals. */
#include "base/utf8.h"
#include "text/json/reader.h"

#define HIGH_SURROGATES 0xd800
#define LOW_SURROGATES 0xdc00
#define SURROGATES_EACH 0x400
#define LAST_CODE_POINT 0x10ffff

static void put_character(gs_json *string, gs_json_reader *reader, uint32_t code_point)
{
    if (code_point < ' ' || code_point == '"' || code_point == '\\')
        string->flags &= (uint8_t)~GS_JSON_PLAIN;
    if (code_point - HIGH_SURROGATES < 2 * SURROGATES_EACH)
        string->flags = GS_JSON_SURROGATE;
    if (code_point < 0x80)
        *reader->decoded++ = (char)code_point;
    else
        reader->decoded = gs_utf8_encode(reader->decoded, code_point);
}

/* The bytes that the line ending at `at` takes up, or 0 if there is none. */
static size_t line_ending_size(const char *at)
{
    return at[0] == '\r' ? (at[1] == '\n' ? 2 : 1) : at[0] == '\n' ? 1 : 0;
}

static bool parse_hexadecimal(uint32_t *number, const char *digits, size_t count)
{
    *number = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned digit = gs_json_digit_value(digits[i]);
        if (digit >= 16)
            return false;
        *number = *number << 4 | digit;
    }
    return true;
}

/* Whether to give JSON's meaning to an escape that Python reads differently. */
static bool assume_json(gs_json_reader *reader)
{
    reader->assumed_json |= !reader->is_python;
    return !reader->is_python;
}

static const char *read_hexadecimal_escape(gs_json *string, gs_json_reader *reader, const char *at, size_t digit_count)
{
    uint32_t code_point, low;
    if (!parse_hexadecimal(&code_point, at + 2, digit_count) || code_point > LAST_CODE_POINT)
        return gs_json_fail_at(reader, at, "invalid escape");
    at += 2 + digit_count;
    if (code_point - HIGH_SURROGATES < SURROGATES_EACH && at[0] == '\\' && at[1] == 'u' &&
        parse_hexadecimal(&low, at + 2, 4) && low - LOW_SURROGATES < SURROGATES_EACH && assume_json(reader)) {
        code_point = 0x10000 + (code_point - HIGH_SURROGATES) * SURROGATES_EACH + (low - LOW_SURROGATES);
        at += 6;
    }
    put_character(string, reader, code_point);
    return at;
}

static const char *read_python_escape(gs_json *string, gs_json_reader *reader, const char *at)
{
    char letter = at[1];
    if (letter == 'x' || letter == 'U')
        return read_hexadecimal_escape(string, reader, at, letter == 'x' ? 2 : 8);
    if (letter == 'N')
        return gs_json_fail_at(reader, at, "unsupported \\N escape");
    if (letter == '\'' || letter == 'a' || letter == 'v') {
        put_character(string, reader, letter == 'a' ? '\a' : letter == 'v' ? '\v' : '\'');
        return at + 2;
    }
    if (line_ending_size(at + 1))
        return at + 1 + line_ending_size(at + 1);

    const char *end = at + 1;
    uint32_t octal = 0;
    while (end < at + 4 && gs_json_digit_value(*end) < 8)
        octal = octal * 8 + gs_json_digit_value(*end++);
    /* An escape that Python does not know keeps its backslash. */
    put_character(string, reader, end > at + 1 ? octal : '\\');
    return end;
}

static const char *read_escape(gs_json *string, gs_json_reader *reader, const char *at)
{
    static const unsigned char meanings[256] = {['"'] = '"',  ['\\'] = '\\', ['b'] = '\b', ['f'] = '\f',
                                                ['n'] = '\n', ['r'] = '\r',  ['t'] = '\t'};
    unsigned char meaning = at[1] == '/' && assume_json(reader) ? '/' : meanings[(unsigned char)at[1]];
    if (meaning) {
        put_character(string, reader, meaning);
        return at + 2;
    }
    if (at[1] == 'u')
        return read_hexadecimal_escape(string, reader, at, 4);
    if (!gs_json_allow_python(reader))
        return gs_json_fail_at(reader, at, "invalid escape");
    return read_python_escape(string, reader, at);
}

/* In a raw string a backslash stays, but still keeps the next character from ending the string. */
static const char *read_raw_escape(gs_json *string, gs_json_reader *reader, const char *at)
{
    put_character(string, reader, (unsigned char)*at++);
    if (line_ending_size(at)) {
        put_character(string, reader, '\n');
        return at + line_ending_size(at);
    }
    if (*at == '\\' || gs_json_is_quote(*at))
        put_character(string, reader, (unsigned char)*at++);
    return at;
}

static const char *copy_plain(gs_json_reader *reader, const char *at, char quote)
{
    char *out = reader->decoded;
    size_t size;
    do {
        size = gs_json_plain_size(at, quote);
        memcpy(out, at, GS_JSON_STEP);
        out += size;
        at += size;
    } while (size == GS_JSON_STEP);
    reader->decoded = out;
    return at;
}

/* Decodes one pair of quotes, with their prefix. */
static const char *read_literal(gs_json *string, gs_json_reader *reader, const char *start)
{
    if (*start != '"' && !gs_json_allow_python(reader))
        return gs_json_fail_at(reader, start, "expected a value");
    bool is_raw = gs_to_lower(*start) == 'r';
    const char *at = start + !gs_json_is_quote(*start);
    char quote = *at;
    bool is_triple = at[1] == quote && at[2] == quote && gs_json_allow_python(reader);
    size_t quote_count = is_triple ? 3 : 1;

    for (at += quote_count; at;) {
        at = copy_plain(reader, at, quote);
        if (*at == quote && (!is_triple || (at[1] == quote && at[2] == quote)))
            return at + quote_count;
        if (*at == '\\') {
            at = is_raw ? read_raw_escape(string, reader, at) : read_escape(string, reader, at);
        } else if (at == reader->end) {
            return gs_json_fail_at(reader, start, "no closing quote for the string");
        } else if (is_triple && line_ending_size(at)) {
            put_character(string, reader, '\n');
            at += line_ending_size(at);
        } else if (*at == '\0' || line_ending_size(at) || !gs_json_allow_python(reader)) {
            return gs_json_fail_at(reader, at, "unescaped control character");
        } else {
            put_character(string, reader, (unsigned char)*at++);
        }
    }
    return NULL;
}

const char *gs_json_read_string(gs_json *value, gs_json_reader *reader, const char *at)
{
    *value = (gs_json){reader->decoded, 0, 1, GS_JSON_STRING, GS_JSON_PLAIN};
    do {
        if (!(at = read_literal(value, reader, at)))
            return NULL;
        at = gs_json_skip_any_space(reader, at);
    } while (gs_json_starts_string(at) && gs_json_allow_python(reader));
    value->size = (uint32_t)(reader->decoded - value->text);
    return at;
}
