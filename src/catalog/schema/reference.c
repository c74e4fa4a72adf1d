#include "catalog/schema/reference.h"

/* Compares a key with a step of a JSON Pointer, in which ~0 is "~" and ~1 is "/". */
static bool step_matches(gs_text step, gs_text key)
{
    size_t matched = 0;
    for (size_t i = 0; i < step.size; i++, matched++) {
        char c = step.data[i];
        if (c == '~' && i + 1 < step.size)
            c = step.data[++i] == '1' ? '/' : '~';
        if (matched == key.size || key.data[matched] != c)
            return false;
    }
    return matched == key.size;
}

static const gs_json *follow_step(const gs_json *from, gs_text step)
{
    GS_JSON_EACH_MEMBER (key, from)
        if (step_matches(step, gs_json_text(key)))
            return key + 1;
    size_t index = 0;
    for (size_t i = 0; i < step.size; i++)
        index = gs_is_digit(step.data[i]) && i < 9 ? 10 * index + (size_t)(step.data[i] - '0') : SIZE_MAX / 16;
    GS_JSON_EACH_ITEM (item, from)
        if (index-- == 0)
            return item;
    return NULL;
}

const gs_json *gs_reference_resolve(const gs_json *root, gs_text reference)
{
    if (!gs_text_is(reference, "#") && !gs_text_starts_with(reference, GS_TEXT("#/")))
        return NULL;
    const char *at = reference.data + 1, *end = reference.data + reference.size;
    while (at < end) {
        const char *step = ++at;
        while (at < end && *at != '/')
            at++;
        root = follow_step(root, gs_text_between(step, at));
    }
    return root;
}
