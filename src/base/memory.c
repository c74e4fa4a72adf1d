#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

gs_status gs_text_copy(char **copy, gs_text text, gs_error *error)
{
    GS_TRY(gs_allocate(*copy, text.size + 1, error));
    if (text.size > 0)
        memcpy(*copy, text.data, text.size);
    return GS_OK;
}

gs_status gs_string_copy(char **copy, const char *string, gs_error *error)
{
    *copy = NULL;
    return string ? gs_text_copy(copy, gs_text_of(string), error) : GS_OK;
}

gs_status gs_string_printf(char **string, gs_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(string, format, arguments);
    va_end(arguments);
    if (size >= 0)
        return GS_OK;
    *string = NULL;
    return gs_fail_memory(error);
}

gs_status gs_strings_add(gs_strings *strings, gs_text text, gs_error *error)
{
    /* The capacity is implied: the next power of two. */
    if ((strings->count & (strings->count - 1)) == 0) {
        char **items = realloc(strings->items, (strings->count ? 2 * strings->count : 1) * sizeof *items);
        if (!items)
            return gs_fail_memory(error);
        strings->items = items;
    }
    GS_TRY(gs_text_copy(&strings->items[strings->count], text, error));
    strings->count++;
    return GS_OK;
}

gs_status gs_strings_add_all(gs_strings *strings, const char *const *more, size_t count, gs_error *error)
{
    for (size_t i = 0; i < count; i++)
        GS_TRY(gs_strings_add(strings, gs_text_of(more[i]), error));
    return GS_OK;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void gs_strings_sort(gs_strings *strings)
{
    if (strings->count > 1)
        qsort((void *)strings->items, strings->count, sizeof *strings->items, compare_strings);
}

void gs_strings_free(gs_strings *strings)
{
    if (!strings)
        return;
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (gs_strings){0};
}

void gs_free(void *text)
{
    free(text);
}
