/* Building Arrow arrays a value at a time.
 *
 * A builder keeps its buffers from one batch to the next, so they stay in the cache; finishing copies them to memory
 * of the exact size. Appends cannot fail: a lack of memory sticks, and finishing reports it. */
#ifndef GS_ARROW_BUILDER_H
#define GS_ARROW_BUILDER_H

#include "arrow/cell.h"
#include "base/buffer.h"
#include "base/names.h"
#include "base/slab.h"

/* Zeroed is safe to free. */
typedef struct gs_builder {
    const gs_type *type;
    gs_buffer valid;  /* A byte a row: 1, or 0 for null. */
    gs_buffer values; /* Fixed-width values, a byte a boolean, views, or each row's end offset in 64 bits. */
    gs_buffer bytes;  /* What offsets and views of text point into. */
    struct gs_builder *children;
    gs_names field_names; /* Of a struct, once a JSON object has been appended. */
    gs_slab *slab;
    bool is_short_lived; /* Its arrays are soon released, so each gets memory of its own. */
} gs_builder;

/* Borrows the type, which holds no dictionary. Free the builder also after a failure. */
gs_status gs_builder_init(gs_builder *builder, const gs_type *type, gs_error *error);
void gs_builder_free(gs_builder *builder);

static inline int64_t gs_builder_length(const gs_builder *builder)
{
    return (int64_t)builder->valid.size;
}

/* Moves what was appended into an array, and leaves the builder empty. */
gs_status gs_builder_finish(struct ArrowArray *array, gs_builder *builder, gs_error *error);

void gs_builder_append_nulls(gs_builder *builder, size_t count);

/* A value of the type's width, or one byte for a boolean. */
void gs_builder_append_fixed(gs_builder *builder, const void *value);

/* For text, JSON and bytes. */
void gs_builder_append_text(gs_builder *builder, gs_text text);

/* The same for text that the caller has itself appended to `bytes`, from `start` on. */
void gs_builder_end_text(gs_builder *builder, size_t start);

/* Ends `count` structs, or one list or map, once the children have got their values. */
void gs_builder_end_nested(gs_builder *builder, size_t count);

/* Copies a cell of the same type. Dictionaries and the layouts of text and lists may differ. */
void gs_builder_append_cell(gs_builder *builder, gs_cell cell);

/* Fills a view of text that is followed by readable bytes and, if it is long, lies at `offset` of the first buffer. */
static inline void gs_view_fill(gs_view *view, gs_text text, size_t offset)
{
    static const unsigned char keep[2 * GS_VIEW_INLINE_BYTES] = {255, 255, 255, 255, 255, 255,
                                                                 255, 255, 255, 255, 255, 255};
    bool is_inline = text.size <= GS_VIEW_INLINE_BYTES;
    const unsigned char *mask = keep + (is_inline ? GS_VIEW_INLINE_BYTES - text.size : 0);
    uint32_t head, head_mask;
    uint64_t tail, tail_mask;
    memcpy(&head, text.data, 4);
    memcpy(&tail, text.data + 4, 8);
    memcpy(&head_mask, mask, 4);
    memcpy(&tail_mask, mask + 4, 8);
    /* Chosen by arithmetic: lengths are too irregular for a branch. */
    uint64_t inline_mask = -(uint64_t)is_inline;
    uint64_t halves[2] = {text.size | (uint64_t)(head & head_mask) << 32,
                          (tail & tail_mask & inline_mask) | ((uint64_t)offset << 32 & ~inline_mask)};
    memcpy(view, halves, sizeof halves);
}

#endif
