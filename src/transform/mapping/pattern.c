#include "transform/mapping/pattern.h"

#include <math.h>
#include <regex.h>

#include "base/memory.h"

/* regcomp copies what a repeat applies to, so repeats multiply the size of its result. */
#define LARGEST_EXPANSION 20000

static const char *class_of(char letter)
{
    return letter == 'd' ? "0-9" : letter == 'w' ? "[:alnum:]_" : letter == 's' ? "[:space:]" : NULL;
}

static bool is_letter_or_digit(char c)
{
    return gs_is_digit(c) || (gs_to_lower(c) >= 'a' && gs_to_lower(c) <= 'z');
}

/* At least the number of copies that the repeat at `at` makes, or 0 if there is no repeat. */
static double copies_at(const char *at)
{
    if (*at != '{')
        return *at == '+' ? 2 : *at == '*' || *at == '?';
    double copies = 1, number = 0;
    for (at++; gs_is_digit(*at) || *at == ','; at++) {
        number = *at == ',' ? 0 : number * 10 + (*at - '0');
        copies = fmax(copies, number + 1);
    }
    return copies;
}

/* Expands \d, \w and \s, and refuses what POSIX would read otherwise than Python does. */
static gs_status to_posix(gs_buffer *out, const char *pattern, gs_error *error)
{
    double expansion = (double)strlen(pattern);
    bool in_brackets = false, after_repeat = false;
    for (const char *at = pattern; *at && expansion <= LARGEST_EXPANSION; at++) {
        double copies = in_brackets ? 0 : copies_at(at);
        if (copies > 0 && after_repeat)
            return gs_fail(error, GS_ERROR_ARGUMENT, "one repeat cannot follow another");
        expansion *= fmax(copies, 1);
        after_repeat = !in_brackets && (*at == '}' || (copies > 0 && *at != '{'));
        if (*at != '\\') {
            in_brackets = in_brackets ? *at != ']' : *at == '[';
            gs_buffer_append_char(out, *at);
        } else if (class_of(*++at)) {
            gs_buffer_printf(out, in_brackets ? "%s" : "[%s]", class_of(*at));
        } else if (!*at || is_letter_or_digit(*at) || (in_brackets && strchr("[]^-", *at))) {
            return gs_fail(error, GS_ERROR_ARGUMENT, "the escape %s is not supported here",
                           GS_QUOTE(((gs_text){at - 1, *at ? 2 : 1})));
        } else {
            gs_buffer_printf(out, !in_brackets && strchr(".[]()*+?{}|^$\\", *at) ? "\\%c" : "%c", *at);
        }
    }
    if (expansion > LARGEST_EXPANSION)
        return gs_fail(error, GS_ERROR_LIMIT, "it is too long, or has too many repeats");
    gs_buffer_append_char(out, 0);
    return gs_buffer_check(out, error);
}

static gs_status compile(regex_t *regex, const char *pattern, gs_error *error)
{
    gs_buffer posix = {0};
    gs_status status = to_posix(&posix, pattern, error);
    int code = status == GS_OK ? regcomp(regex, *pattern ? posix.data : "^", REG_EXTENDED) : 0;
    gs_buffer_free(&posix);
    if (code != 0) {
        char cause[200];
        regerror(code, regex, cause, sizeof cause);
        status = gs_fail(error, GS_ERROR_ARGUMENT, "%s", cause);
    }
    return gs_error_locate(error, status, "pattern %s", GS_QUOTE_STRING(pattern));
}

static gs_status match_posix(bool *matches, void *regex, const char *pattern, const char *name, gs_error *error)
{
    (void)pattern, (void)error;
    regmatch_t first;
    *matches = regexec(regex, name, 1, &first, 0) == 0 && first.rm_so == 0;
    return GS_OK;
}

gs_status gs_pattern_match(gs_buffer *matches, const char *pattern, const gs_names *names,
                           const gs_map_options *options, gs_error *error)
{
    if (!options->match) {
        regex_t regex;
        GS_TRY(compile(&regex, pattern, error));
        gs_map_options posix = {.match = match_posix, .match_context = &regex};
        gs_status status = gs_pattern_match(matches, pattern, names, &posix, error);
        regfree(&regex);
        return status;
    }
    for (size_t i = 0; i < names->count; i++) {
        bool is_match;
        GS_TRY(options->match(&is_match, options->match_context, pattern, names->items[i].data, error));
        if (is_match)
            gs_buffer_append(matches, &i, sizeof i);
    }
    return gs_buffer_check(matches, error);
}
