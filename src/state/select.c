/* A merge keeps nearly every row, so flat columns are copied in runs, straight to their final place. */
#include "state/select.h"

#include "base/memory.h"

#define MOST_GUESSED_BYTES ((size_t)2 << 20)

typedef struct selection {
    const struct ArrowArray *from;
    const int32_t *rows;
    size_t count;
} selection;

typedef struct holdings {
    gs_slab *slab;
    gs_shared *batch; /* That views still point into. */
} holdings;

static void let_go(void *owner)
{
    holdings *held = owner;
    gs_slab_release(held->slab);
    gs_shared_release(held->batch);
    free(held);
}

/* Returns how many of the selected bits are 0. */
static int64_t select_bits(uint8_t *out, const uint8_t *bits, selection s)
{
    int64_t zeros = (int64_t)s.count;
    for (size_t first = 0; first < s.count; first += 8) {
        size_t size = s.count - first < 8 ? s.count - first : 8;
        unsigned byte = 0;
        for (size_t i = 0; i < size; i++)
            byte |= (unsigned)gs_bit(bits, s.from->offset + s.rows[first + i]) << i;
        out[first / 8] = (uint8_t)byte;
        zeros -= __builtin_popcount(byte);
    }
    return zeros;
}

GS_ALWAYS_INLINE void select_values(char *out, selection s, size_t width)
{
    const char *values = (const char *)s.from->buffers[1] + (size_t)s.from->offset * width;
    for (size_t i = 0; i < s.count; i++)
        memcpy(out + i * width, values + (size_t)s.rows[i] * width, width);
}

static void select_text(int64_t *ends, char *bytes, selection s)
{
    const int64_t *offsets = (const int64_t *)s.from->buffers[1] + s.from->offset;
    ends[0] = 0;
    for (size_t i = 0; i < s.count;) {
        int64_t start = offsets[s.rows[i]], at = ends[i];
        do
            ends[i + 1] = at + offsets[s.rows[i] + 1] - start;
        while (++i < s.count && s.rows[i] == s.rows[i - 1] + 1);
        if (ends[i] > at)
            memcpy(bytes + at, (const char *)s.from->buffers[2] + start, (size_t)(ends[i] - at));
    }
}

static gs_status select_flat(struct ArrowArray *to, const gs_type *type, gs_slab **slab, gs_shared *batch, selection s,
                             gs_error *error)
{
    gs_layout layout = type->layout;
    size_t width = layout == GS_LAYOUT_VIEWS ? sizeof(gs_view) : 8, text_size = 0;
    size_t bits_size = gs_slab_aligned(s.count / 8 + 1);
    size_t values_size = type->kind == GS_KIND_BOOLEAN ? bits_size : gs_slab_aligned((s.count + 1) * width);
    const int64_t *offsets = layout == GS_LAYOUT_OFFSETS_64 ? s.from->buffers[1] : NULL;
    for (size_t i = 0; offsets && i < s.count; i++)
        text_size += (size_t)(offsets[s.from->offset + s.rows[i] + 1] - offsets[s.from->offset + s.rows[i]]);

    holdings *held;
    char *room;
    GS_TRY(gs_allocate(held, 1, error));
    size_t size = bits_size + values_size + text_size;
    /* A guess, which one long column among thousands must not blow up. */
    size_t batch_size = size * (size_t)gs_shared_array(batch)->n_children;
    batch_size = batch_size < size + MOST_GUESSED_BYTES ? batch_size : size + MOST_GUESSED_BYTES;
    gs_status status = gs_slab_cut(&room, &held->slab, slab, size, batch_size, error);
    if (status != GS_OK) {
        free(held);
        return status;
    }
    GS_TRY(gs_array_init(to, (int64_t)s.count, (size_t)s.from->n_buffers, 0, let_go, held, error));
    if (gs_array_validity(s.from)) {
        to->null_count = select_bits((uint8_t *)room, s.from->buffers[0], s);
        to->buffers[0] = room;
    }
    char *values = room + bits_size;
    to->buffers[1] = values;
    if (type->kind == GS_KIND_BOOLEAN) {
        select_bits((uint8_t *)values, s.from->buffers[1], s);
    } else if (layout == GS_LAYOUT_FIXED) {
        select_values(values, s, 8);
    } else if (layout == GS_LAYOUT_VIEWS) {
        select_values(values, s, sizeof(gs_view));
        held->batch = gs_shared_retain(batch);
        for (int64_t i = 2; i < s.from->n_buffers; i++)
            to->buffers[i] = s.from->buffers[i];
    } else {
        select_text((int64_t *)(void *)values, values + values_size, s);
        to->buffers[2] = values + values_size;
    }
    return GS_OK;
}

gs_status gs_select_rows(struct ArrowArray *selected, gs_builder *builder, gs_slab **slab, gs_shared *batch,
                         size_t column, const int32_t *rows, size_t count, gs_error *error)
{
    const gs_type *type = builder->type;
    const struct ArrowArray *from = gs_shared_array(batch)->children[column];
    bool is_flat = type->layout == GS_LAYOUT_FIXED ? type->width == 8 : type->layout != GS_LAYOUT_OFFSETS_32;
    if (type->kind == GS_KIND_BOOLEAN || (is_flat && !gs_kind_is_nested(type->kind)))
        return select_flat(selected, type, slab, batch, (selection){from, rows, count}, error);
    for (size_t i = 0; i < count; i++)
        gs_builder_append_cell(builder, gs_cell_at(type, from, rows[i]));
    return gs_builder_finish(selected, builder, error);
}
