/* A set of names that remembers the order they came in. Zeroed is empty. */
#ifndef GS_BASE_NAMES_H
#define GS_BASE_NAMES_H

#include "base/buffer.h"

#define GS_NO_INDEX SIZE_MAX

typedef struct gs_names {
    gs_text *items; /* Each also ends with a zero byte, and stays where it is until the set is freed. */
    size_t count;
    uint32_t *slots; /* Open addressing: an index plus one, or 0. */
    size_t slot_count;
} gs_names;

/* The name's index, or GS_NO_INDEX. */
size_t gs_names_find(const gs_names *names, gs_text name);

/* The same, faster where names tend to come in the set's order and `guess` is the index after the last one's. */
static inline size_t gs_names_find_near(const gs_names *names, gs_text name, size_t guess)
{
    return guess < names->count && gs_text_equal(names->items[guess], name) ? guess : gs_names_find(names, name);
}

/* Finds the name, or adds a copy of it at the end. `index` may be NULL. */
gs_status gs_names_add(size_t *index, gs_names *names, gs_text name, gs_error *error);
gs_status gs_names_add_all(gs_names *names, const char *const *more, size_t count, gs_error *error);
/* For a set that has an item of `size` bytes in `items` for each name: finds the name's, or adds the name and a zeroed
 * item. The item stays where it is until the next is added. NULL if memory ran out. */
void *gs_names_item(gs_names *names, gs_buffer *items, size_t size, gs_text name);

void gs_names_free(gs_names *names);

#endif
