#include "base/names.h"

#include "base/memory.h"

/* The slot that holds the name, or the empty one where it belongs. */
static uint32_t *slot_of(const gs_names *names, gs_text name)
{
    for (size_t at = gs_text_hash(name);; at++) {
        uint32_t *slot = &names->slots[at & (names->slot_count - 1)];
        if (*slot == 0 || gs_text_equal(names->items[*slot - 1], name))
            return slot;
    }
}

static gs_status grow(gs_names *names, gs_error *error)
{
    size_t slot_count = names->slot_count ? 2 * names->slot_count : 16;
    gs_text *items = realloc(names->items, slot_count / 2 * sizeof *items);
    if (!items)
        return gs_fail_memory(error);
    names->items = items;

    uint32_t *slots;
    GS_TRY(gs_allocate(slots, slot_count, error));
    free(names->slots);
    names->slots = slots;
    names->slot_count = slot_count;
    for (size_t i = 0; i < names->count; i++)
        *slot_of(names, items[i]) = (uint32_t)i + 1;
    return GS_OK;
}

size_t gs_names_find(const gs_names *names, gs_text name)
{
    return names->count ? (size_t)*slot_of(names, name) - 1 : GS_NO_INDEX;
}

gs_status gs_names_add(size_t *index, gs_names *names, gs_text name, gs_error *error)
{
    if (names->count == names->slot_count / 2)
        GS_TRY(grow(names, error));
    uint32_t *slot = slot_of(names, name);
    if (*slot == 0) {
        char *copy;
        GS_TRY(gs_text_copy(&copy, name, error));
        names->items[names->count++] = (gs_text){copy, name.size};
        *slot = (uint32_t)names->count;
    }
    if (index)
        *index = *slot - 1;
    return GS_OK;
}

gs_status gs_names_add_all(gs_names *names, const char *const *more, size_t count, gs_error *error)
{
    for (size_t i = 0; i < count; i++)
        GS_TRY(gs_names_add(NULL, names, gs_text_of(more[i]), error));
    return GS_OK;
}

void *gs_names_item(gs_names *names, gs_buffer *items, size_t size, gs_text name)
{
    size_t index = gs_names_find(names, name);
    if (index != GS_NO_INDEX)
        return items->data + index * size;
    /* The room comes first, so that no name is ever without its item. */
    if (!gs_buffer_reserve(items, size) || gs_names_add(NULL, names, name, &(gs_error){0}) != GS_OK)
        return NULL;
    return gs_buffer_append_zeros(items, size);
}

void gs_names_free(gs_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free((void *)names->items[i].data);
    free(names->items);
    free(names->slots);
    *names = (gs_names){0};
}
