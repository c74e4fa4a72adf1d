#include "singer/skim.h"

#define HIGH_SURROGATES 0xd800
#define LOW_SURROGATES 0xdc00
#define SURROGATES_EACH 0x400
#define UNIT_SIZE (sizeof "\\u0000" - 1)

const char gs_short_escapes[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                    ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};

void gs_skimmer_free(gs_skimmer *skimmer)
{
    gs_buffer_free(&skimmer->output);
    gs_buffer_free(&skimmer->marks);
    gs_json_parser_free(&skimmer->parser);
}

/* Reads a \u escape as a code unit of UTF-16. */
static bool read_unit(uint32_t *unit, const char *at)
{
    if (at[0] != '\\' || at[1] != 'u')
        return false;
    *unit = 0;
    for (size_t i = 2; i < UNIT_SIZE; i++) {
        unsigned digit = gs_json_digit_value(at[i]);
        if (digit >= 16)
            return false;
        *unit = *unit << 4 | digit;
    }
    return true;
}

const char *gs_skim_rest_of_string(const char *at)
{
    while (*at == '\\') {
        if (gs_short_escapes[(unsigned char)at[1]])
            at = gs_skim_plain(at + 2);
        else if (read_unit(&(uint32_t){0}, at))
            at = gs_skim_plain(at + UNIT_SIZE);
        else
            return NULL;
    }
    return *at == '"' ? at + 1 : NULL;
}

const char *gs_skim_long_escape(uint32_t *code_point, const char *at)
{
    uint32_t high, low;
    if (!read_unit(&high, at))
        return NULL;
    *code_point = high;
    if (high - HIGH_SURROGATES >= 2 * SURROGATES_EACH)
        return at + UNIT_SIZE;
    if (high >= LOW_SURROGATES || !read_unit(&low, at + UNIT_SIZE) || low - LOW_SURROGATES >= SURROGATES_EACH)
        return NULL;
    *code_point = 0x10000 + (high - HIGH_SURROGATES) * SURROGATES_EACH + (low - LOW_SURROGATES);
    return at + 2 * UNIT_SIZE;
}

gs_text gs_skim_decode(const char *at, const char *end, gs_skimmer *skimmer)
{
    const gs_json *string;
    gs_error ignored;
    if (gs_json_parse(&string, &skimmer->parser, gs_text_between(at, end), GS_JSON_STRICT, &ignored) != GS_OK)
        return (gs_text){0};
    return gs_json_text(string);
}

const char *gs_skim_value(const char *at, int depth)
{
    if (*at == '"')
        return gs_skim_string(at);
    if (*at != '{' && *at != '[')
        return gs_skim_bare(&(gs_json_kind){0}, at);
    if (depth == GS_MAX_DEPTH)
        return NULL;
    char closer = *at == '{' ? '}' : ']';
    for (bool more = gs_skim_first(&at, closer); more; more = gs_skim_next(&at)) {
        if (closer == '}' && !(*at == '"' && (at = gs_skim_string(at)) && (at = gs_skim_mark(at, ':'))))
            return NULL;
        if (!(at = gs_skim_value(at, depth + 1)))
            return NULL;
    }
    return *at == closer ? at + 1 : NULL;
}
