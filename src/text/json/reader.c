#include "text/json/reader.h"

#include "base/utf8.h"

const char *gs_json_fail_with(gs_json_reader *reader, const char *at, gs_status status, const char *cause)
{
    size_t line = 1;
    const char *line_start = reader->start;
    for (const char *feed; (feed = memchr(line_start, '\n', (size_t)(at - line_start))); line++)
        line_start = feed + 1;
    size_t column = 1 + gs_utf8_length(gs_text_between(line_start, at));
    gs_error_set(reader->error, status, "%s at line %zu, column %zu", cause, line, column);
    return NULL;
}

const char *gs_json_skip_any_space(gs_json_reader *reader, const char *at)
{
    for (;;) {
        while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')
            at++;
        bool joins_lines = at[0] == '\\' && (at[1] == '\n' || at[1] == '\r');
        if (!(*at == '#' || *at == '\f' || joins_lines) || !gs_json_allow_python(reader))
            return at;
        at += *at == '#' ? strcspn(at, "\r\n") : 1;
    }
}
