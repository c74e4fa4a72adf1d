/* Turning a builder's buffers into those that Arrow specifies. */
#include "arrow/array.h"
#include "arrow/builder.h"

/* Where an array's buffers go. Each array is cut on its own, so that slabs fill up and keep one size. */
typedef struct room {
    char *next;
    gs_slab **current;
    size_t batch_size;
} room;

static void *take(room *from, size_t size)
{
    from->next += gs_slab_aligned(size);
    return from->next - gs_slab_aligned(size);
}

/* The most that a builder's own buffers can take. */
static size_t own_size(const gs_builder *builder)
{
    return gs_slab_aligned(builder->valid.size / 8 + 1) + gs_slab_aligned(builder->values.size + sizeof(int64_t)) +
           gs_slab_aligned(builder->bytes.size) + gs_slab_aligned(sizeof(int64_t));
}

static gs_status measure(size_t *size, const gs_builder *builder, gs_error *error)
{
    const gs_type *type = builder->type;
    if (builder->valid.failed || builder->values.failed || builder->bytes.failed)
        return gs_fail_memory(error);
    size_t reach = builder->children ? builder->children->valid.size : builder->bytes.size;
    if (reach > INT32_MAX && type->layout != GS_LAYOUT_OFFSETS_64)
        return gs_fail(error, GS_ERROR_LIMIT, "column %s has more than 2 GiB in one batch",
                       GS_QUOTE_STRING(gs_type_name(type)));
    *size += own_size(builder);
    for (size_t i = 0; builder->children && i < type->child_count; i++)
        GS_TRY(measure(size, &builder->children[i], error));
    return GS_OK;
}

/* Packs bytes of 0 or 1 into bits, and counts the zeros. */
static const void *pack_bits(int64_t *zeros, room *from, const gs_buffer *bytes)
{
    uint8_t *bits = take(from, bytes->size / 8 + 1);
    *zeros = (int64_t)bytes->size;
    if (bytes->size > 0)
        memset(bytes->data + bytes->size, 0, 8);
    for (size_t at = 0; at < bytes->size; at += 8) {
        uint64_t eight;
        memcpy(&eight, bytes->data + at, 8);
        bits[at / 8] = (uint8_t)(eight * UINT64_C(0x0102040810204080) >> 56);
        *zeros -= __builtin_popcountll(eight);
    }
    return bits;
}

static const void *copy_bytes(room *from, const gs_buffer *buffer)
{
    return memcpy(take(from, buffer->size), gs_buffer_text(buffer).data, buffer->size);
}

static const void *copy_offsets(room *from, const gs_builder *builder)
{
    size_t length = builder->valid.size;
    void *offsets = memset(take(from, (length + 1) * sizeof(int64_t)), 0, sizeof(int64_t));
    const int64_t *ends = (const int64_t *)(const void *)builder->values.data;
    for (size_t i = 0; i < length; i++) {
        if (builder->type->layout == GS_LAYOUT_OFFSETS_64)
            ((int64_t *)offsets)[i + 1] = ends[i];
        else
            ((int32_t *)offsets)[i + 1] = (int32_t)ends[i];
    }
    return offsets;
}

static void let_go_of_slab(void *slab)
{
    gs_slab_release(slab);
}

static gs_status export_tree(struct ArrowArray *array, gs_builder *builder, room *from, gs_error *error)
{
    const gs_type *type = builder->type;
    gs_kind kind = gs_type_storage(type);
    gs_slab *slab;
    GS_TRY(gs_slab_cut(&from->next, &slab, from->current, own_size(builder), from->batch_size, error));
    GS_TRY(gs_array_init(array, gs_builder_length(builder), 4, type->child_count, let_go_of_slab, slab, error));

    const void **buffer = array->buffers;
    const void *validity = pack_bits(&array->null_count, from, &builder->valid);
    if (kind != GS_KIND_NULL)
        *buffer++ = array->null_count > 0 ? validity : NULL;
    if (kind == GS_KIND_BOOLEAN)
        *buffer++ = pack_bits(&(int64_t){0}, from, &builder->values);
    else if (type->layout == GS_LAYOUT_OFFSETS_32 || type->layout == GS_LAYOUT_OFFSETS_64)
        *buffer++ = copy_offsets(from, builder);
    else if (kind != GS_KIND_NULL && !gs_kind_is_nested(kind))
        *buffer++ = copy_bytes(from, &builder->values);
    if (type->layout != GS_LAYOUT_FIXED && !gs_kind_is_nested(kind))
        *buffer++ = copy_bytes(from, &builder->bytes);
    if (type->layout == GS_LAYOUT_VIEWS) /* The last buffer lists the sizes of those that views point into. */
        *buffer++ = memcpy(take(from, sizeof(int64_t)), &(int64_t){(int64_t)builder->bytes.size}, sizeof(int64_t));
    array->n_buffers = buffer - array->buffers;

    builder->valid.size = builder->values.size = builder->bytes.size = 0;
    for (size_t i = 0; i < type->child_count; i++)
        GS_TRY(export_tree(array->children[i], &builder->children[i], from, error));
    return GS_OK;
}

gs_status gs_builder_finish(struct ArrowArray *array, gs_builder *builder, gs_error *error)
{
    room from = {.current = &builder->slab};
    *array = (struct ArrowArray){0};
    GS_TRY(measure(&from.batch_size, builder, error));
    if (builder->is_short_lived)
        GS_TRY(gs_slab_start_own(from.current, from.batch_size, error));
    gs_status status = export_tree(array, builder, &from, error);
    if (status != GS_OK)
        gs_array_release(array);
    return status;
}
