/* Small allocations whose failure is a gs_error. All are for free(). */
#ifndef GS_BASE_MEMORY_H
#define GS_BASE_MEMORY_H

#include <stdlib.h>

#include "base/error.h"

/* Points `array` at `count` zeroed items. No items is still an allocation, so NULL always means "not yet". */
#define gs_allocate(array, count, error)                                                                               \
    (((array) = calloc((count) > 0 ? (size_t)(count) : 1, sizeof *(array))) ? (gs_status)GS_OK : gs_fail_memory(error))

/* A copy that ends with a zero byte. */
gs_status gs_text_copy(char **copy, gs_text text, gs_error *error);

/* The same for a string, which may be NULL. */
gs_status gs_string_copy(char **copy, const char *string, gs_error *error);

gs_status gs_string_printf(char **string, gs_error *error, const char *format, ...) GS_PRINTF(3, 4);

/* Adds a copy of the text. */
gs_status gs_strings_add(gs_strings *strings, gs_text text, gs_error *error);
gs_status gs_strings_add_all(gs_strings *strings, const char *const *more, size_t count, gs_error *error);
/* By their bytes. */
void gs_strings_sort(gs_strings *strings);

#endif
