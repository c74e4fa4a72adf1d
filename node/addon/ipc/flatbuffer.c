#include "flatbuffer.h"

/* A table that we write gives every field eight bytes, after eight of its own. */
#define SLOT_SIZE 8
/* A vtable starts with its own size and the table's, and then has each field's distance from the table. */
#define VTABLE_HEAD 4

int64_t gs_flat_number(gs_flat *flat, size_t place, size_t width)
{
    if (place > flat->bytes.size || width > flat->bytes.size - place) {
        flat->is_broken = true;
        return 0;
    }
    uint64_t bits = 0;
    memcpy(&bits, flat->bytes.data + place, width);
    size_t unused_bits = 64 - 8 * width;
    return (int64_t)(bits << unused_bits) >> unused_bits;
}

size_t gs_flat_follow(gs_flat *flat, size_t place)
{
    return place + (uint32_t)gs_flat_number(flat, place, GS_FLAT_REFERENCE_SIZE);
}

static size_t find_field(gs_flat *flat, size_t table, size_t field)
{
    if (!table)
        return 0;
    size_t vtable = table - (size_t)gs_flat_number(flat, table, 4), entry = VTABLE_HEAD + 2 * field;
    if (entry >= (uint16_t)gs_flat_number(flat, vtable, 2))
        return 0;
    uint16_t distance = (uint16_t)gs_flat_number(flat, vtable + entry, 2);
    return distance ? table + distance : 0;
}

int64_t gs_flat_get(gs_flat *flat, size_t table, size_t field, size_t width, int64_t otherwise)
{
    size_t place = find_field(flat, table, field);
    return place ? gs_flat_number(flat, place, width) : otherwise;
}

size_t gs_flat_get_table(gs_flat *flat, size_t table, size_t field)
{
    size_t place = find_field(flat, table, field);
    return place ? gs_flat_follow(flat, place) : 0;
}

gs_flat_list gs_flat_get_list(gs_flat *flat, size_t table, size_t field, size_t item_size)
{
    size_t list = gs_flat_get_table(flat, table, field);
    if (!list)
        return (gs_flat_list){0};
    size_t count = (uint32_t)gs_flat_number(flat, list, 4);
    flat->is_broken |= list + 4 + count * item_size > flat->bytes.size;
    return flat->is_broken ? (gs_flat_list){0} : (gs_flat_list){list + 4, count};
}

gs_text gs_flat_get_text(gs_flat *flat, size_t table, size_t field)
{
    gs_flat_list list = gs_flat_get_list(flat, table, field, 1);
    return (gs_text){flat->bytes.data + list.first, list.count};
}

static void put(gs_buffer *out, size_t place, uint64_t value, size_t width)
{
    if (!out->failed)
        memcpy(out->data + place, &value, width);
}

size_t gs_flat_add_table(gs_buffer *out, size_t reference, size_t field_count)
{
    gs_flat_pad(out);
    size_t vtable = out->size, vtable_size = VTABLE_HEAD + 2 * field_count, size = SLOT_SIZE * (1 + field_count);
    gs_buffer_append_zeros(out, vtable_size);
    gs_flat_pad(out);
    size_t table = out->size;
    gs_buffer_append_zeros(out, size);
    put(out, vtable, vtable_size, 2);
    put(out, vtable + 2, size, 2);
    put(out, table, table - vtable, 4);
    put(out, reference, table - reference, GS_FLAT_REFERENCE_SIZE);
    return table;
}

size_t gs_flat_link(gs_buffer *out, size_t table, size_t field)
{
    uint32_t to_vtable = 0;
    if (!out->failed)
        memcpy(&to_vtable, out->data + table, sizeof to_vtable);
    size_t distance = SLOT_SIZE * (1 + field);
    put(out, table - to_vtable + VTABLE_HEAD + 2 * field, distance, 2);
    return table + distance;
}

void gs_flat_set(gs_buffer *out, size_t table, size_t field, int64_t value)
{
    put(out, gs_flat_link(out, table, field), (uint64_t)value, SLOT_SIZE);
}

size_t gs_flat_add_list(gs_buffer *out, size_t reference, const void *items, size_t count, size_t item_size)
{
    /* It is the items that must be aligned, and the count comes just before them. */
    gs_flat_pad(out);
    gs_buffer_append_zeros(out, 8);
    size_t first = out->size;
    put(out, first - 4, count, 4);
    put(out, reference, first - 4 - reference, GS_FLAT_REFERENCE_SIZE);
    if (items)
        gs_buffer_append(out, items, count * item_size);
    else
        gs_buffer_append_zeros(out, count * item_size);
    return first;
}

void gs_flat_add_text(gs_buffer *out, size_t reference, gs_text text)
{
    gs_flat_add_list(out, reference, text.data, text.size, 1);
    gs_buffer_append_char(out, '\0');
}
