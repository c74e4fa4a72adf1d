/* As much of the FlatBuffers encoding as Arrow's IPC messages need. A place is a byte's position in the buffer. */
#ifndef GS_JS_FLATBUFFER_H
#define GS_JS_FLATBUFFER_H

#include "base/buffer.h"

/* Reading. A place outside the bytes reads as zero and sets `is_broken`. Place 0 stands for an absent object. */

typedef struct gs_flat {
    gs_text bytes;
    bool is_broken;
} gs_flat;

typedef struct gs_flat_list {
    size_t first;
    size_t count;
} gs_flat_list;

/* A signed number of `width` bytes. */
int64_t gs_flat_number(gs_flat *flat, size_t place, size_t width);
/* The object that the reference at `place` leads to. The root's reference is at place 0. */
size_t gs_flat_follow(gs_flat *flat, size_t place);

int64_t gs_flat_get(gs_flat *flat, size_t table, size_t field, size_t width, int64_t otherwise);
size_t gs_flat_get_table(gs_flat *flat, size_t table, size_t field);
gs_flat_list gs_flat_get_list(gs_flat *flat, size_t table, size_t field, size_t item_size);
gs_text gs_flat_get_text(gs_flat *flat, size_t table, size_t field);

/* Writing. Parents come before their children; each child is added with the place of the reference to it. */

#define GS_FLAT_REFERENCE_SIZE 4

size_t gs_flat_add_table(gs_buffer *out, size_t reference, size_t field_count);
/* Sets a field of any width. */
void gs_flat_set(gs_buffer *out, size_t table, size_t field, int64_t value);
/* Makes a field a reference, and returns its place. */
size_t gs_flat_link(gs_buffer *out, size_t table, size_t field);
/* Returns the place of the first item. NULL `items` are zeros. */
size_t gs_flat_add_list(gs_buffer *out, size_t reference, const void *items, size_t count, size_t item_size);
void gs_flat_add_text(gs_buffer *out, size_t reference, gs_text text);

/* Appends zeros up to a multiple of eight bytes. */
static inline void gs_flat_pad(gs_buffer *out)
{
    gs_buffer_append_zeros(out, -out->size % 8);
}

#endif
