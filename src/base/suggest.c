#include "base/suggest.h"

#include <stdio.h>

#define LONGEST_NAME 255

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool is_same(char a, char b)
{
    return gs_to_lower(a) == gs_to_lower(b);
}

/* The edits that turn one into the other, where a swap of neighbours is one (optimal string alignment). */
static size_t edit_distance(gs_text a, gs_text b)
{
    size_t rows[3][LONGEST_NAME + 1];
    for (size_t j = 0; j <= b.size; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a.size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b.size; j++) {
            row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + !is_same(a.data[i - 1], b.data[j - 1]));
            if (i > 1 && j > 1 && is_same(a.data[i - 1], b.data[j - 2]) && is_same(a.data[i - 2], b.data[j - 1]))
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a.size % 3][b.size];
}

void gs_suggestion_offer(gs_suggestion *suggestion, const char *name)
{
    gs_text typed = suggestion->typed, offered = gs_text_of(name);
    if (typed.size > LONGEST_NAME || offered.size > LONGEST_NAME)
        return;
    size_t distance = edit_distance(typed, offered);
    bool is_close = distance <= (typed.size + 1) / 3 || (typed.size >= 3 && gs_text_starts_with(offered, typed));
    if (is_close && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

void gs_suggestion_add_to(gs_error *error, const gs_suggestion *suggestion, const char *lead)
{
    size_t used = strlen(error->message);
    if (suggestion->best)
        snprintf(error->message + used, sizeof error->message - used, "; did you mean \"%s%s\"?", lead,
                 suggestion->best);
}
