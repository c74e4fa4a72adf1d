/* Numbers as spreadsheets and people write them. */
#include "read/column.h"

/* Whether the digits before `end` are a first group and then groups of three, each after `mark`. */
static bool is_grouped(gs_text text, size_t end, char mark)
{
    size_t start = text.data[0] == '-' || text.data[0] == '+';
    if (end - start < 5 || (end - start) % 4 == 0 || text.data[start] == '0')
        return false;
    for (size_t i = start; i < end; i++)
        if ((end - i) % 4 == 0 ? text.data[i] != mark : !gs_is_digit(text.data[i]))
            return false;
    return true;
}

bool gs_respell_number(gs_text *text, unsigned *facts, gs_caster *caster, const gs_column *column)
{
    const char *comma = memchr(text->data, ',', text->size), *point = memchr(text->data, '.', text->size);
    if (!comma && !point)
        return true;
    *facts |= comma ? GS_FOUND_DECIMAL_COMMA : GS_FOUND_DECIMAL_POINT;
    unsigned other_mark = comma ? GS_FOUND_DECIMAL_POINT : GS_FOUND_DECIMAL_COMMA;
    if (is_grouped(*text, text->size, comma ? ',' : '.') &&
        (column->target == GS_AS_INTEGER || column->found.facts & other_mark))
        return false;
    if (!comma || (point && !is_grouped(*text, (size_t)(comma - text->data), '.')))
        return true;
    caster->number.size = 0;
    for (const char *at = text->data; at < text->data + text->size; at++)
        if (*at != '.' || at > comma)
            gs_buffer_append_char(&caster->number, at == comma ? '.' : *at);
    if (!caster->number.failed)
        *text = gs_buffer_text(&caster->number);
    return true;
}

/* The size of the mark between thousands that starts the text, or 0. */
static size_t group_mark_size(gs_text text, bool commas_group)
{
    static const char *const marks[] = {",", " ", "'", "\u00a0", "\u202f"};
    for (size_t i = !commas_group; i < GS_COUNT(marks); i++) {
        size_t size = strlen(marks[i]), digits = 0;
        if (!gs_text_starts_with(text, gs_text_of(marks[i])))
            continue;
        while (size + digits < text.size && gs_is_digit(text.data[size + digits]))
            digits++;
        return digits == 3 ? size : 0;
    }
    return 0;
}

gs_text gs_ungroup_number(gs_text text, gs_caster *caster)
{
    /* A lone comma could as well be a decimal one. */
    const char *end = text.data + text.size, *comma = memchr(text.data, ',', text.size);
    bool commas_group =
        comma && (memchr(comma, '.', (size_t)(end - comma)) || memchr(comma + 1, ',', (size_t)(end - comma - 1)));
    gs_buffer *plain = &caster->ungrouped;
    plain->size = 0;
    gs_text rest = text, minus = GS_TEXT("\u2212");
    if (gs_text_starts_with(rest, minus) || gs_text_starts_with(rest, GS_TEXT("-"))) {
        rest = gs_text_from(rest, rest.data[0] == '-' ? 1 : minus.size);
        gs_buffer_append_char(plain, '-');
    }
    bool may_group = rest.size > 0 && rest.data[0] != '0';
    for (size_t digits = 0; rest.size > 0; rest = gs_text_from(rest, 1)) {
        size_t mark = may_group && digits >= 1 && digits <= 3 ? group_mark_size(rest, commas_group) : 0;
        rest = gs_text_from(rest, mark);
        digits = mark ? 1 : digits + 1;
        may_group &= gs_is_digit(rest.data[0]);
        gs_buffer_append_char(plain, rest.data[0]);
    }
    caster->number.failed |= plain->failed;
    return gs_buffer_text(plain);
}
