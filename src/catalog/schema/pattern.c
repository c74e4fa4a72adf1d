#include "catalog/schema/pattern.h"

#define LONGEST 255

/* The C library copies what is repeated, so repeats within repeats take memory without bound. */
#define MOST_REPEATS 6

/* What a backslash and this character are in POSIX, or NULL. */
static const char *translate_escape(char c, bool is_in_brackets)
{
    if (c == 'd')
        return is_in_brackets ? "0-9" : "[0-9]";
    if (c == 'w')
        return is_in_brackets ? "0-9A-Za-z_" : "[0-9A-Za-z_]";
    if (c == '.')
        return is_in_brackets ? "." : "[.]";
    return is_in_brackets ? NULL : c == '-' ? "-" : c == '/' ? "/" : c == '$' ? "[$]" : NULL;
}

/* False for a pattern that has no sure equal in POSIX, or that could be costly. */
static bool translate(char *out, gs_text source)
{
    bool is_in_brackets = false, has_count = false;
    int repeats = 0;
    for (size_t i = 0; i < source.size; i++) {
        char c = source.data[i], next = (char)(i + 1 < source.size ? source.data[i + 1] : '\0');
        if (c == '\\') {
            const char *translated = translate_escape(next, is_in_brackets);
            if (!translated)
                return false;
            out = stpcpy(out, translated);
            i++;
            continue;
        }
        if (c == '\0' || c & 0x80 || (is_in_brackets && c == '['))
            return false;
        if (!is_in_brackets && strchr("(*+?}", c) && next == '?') /* Look-arounds and lazy repeats. */
            return false;
        if (!is_in_brackets && ((c == '{' && has_count) || (repeats += strchr("*+?{", c) != NULL) > MOST_REPEATS))
            return false;
        has_count |= c == '{';
        if (has_count && gs_is_digit(c) && gs_is_digit(next) && i > 0 && gs_is_digit(source.data[i - 1]))
            return false;
        is_in_brackets = c == '[' || (is_in_brackets && c != ']');
        *out++ = c;
    }
    *out = '\0';
    return true;
}

void gs_key_pattern_compile(gs_key_pattern *pattern, gs_text source)
{
    char translated[LONGEST * sizeof "[0-9A-Za-z_]"];
    pattern->is_compiled = source.size <= LONGEST && translate(translated, source) &&
                           regcomp(&pattern->compiled, translated, REG_EXTENDED | REG_NOSUB) == 0;
}

gs_key_match gs_key_pattern_match(const gs_key_pattern *pattern, gs_text key)
{
    if (!pattern->is_compiled || key.size > LONGEST)
        return GS_KEY_MAY_MATCH;
    char ended[LONGEST + 1];
    for (size_t i = 0; i < key.size; i++) {
        if (key.data[i] < ' ' || key.data[i] > '~') /* The locale would decide what a character is. */
            return GS_KEY_MAY_MATCH;
        ended[i] = key.data[i];
    }
    ended[key.size] = '\0';
    int result = regexec(&pattern->compiled, ended, 0, NULL, 0);
    return result == 0 ? GS_KEY_MATCHES : result == REG_NOMATCH ? GS_KEY_DIFFERS : GS_KEY_MAY_MATCH;
}

void gs_key_pattern_free(gs_key_pattern *pattern)
{
    if (pattern->is_compiled)
        regfree(&pattern->compiled);
}
