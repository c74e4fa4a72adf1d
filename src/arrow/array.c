#include "arrow/array.h"

#include <stdatomic.h>

#include "base/memory.h"

/* One allocation: this, the children, a spare one for a dictionary, and then the two pointer lists. */
typedef struct holder {
    void (*let_go)(void *owner);
    void *owner;
    size_t child_count;
    struct ArrowArray children[];
} holder;

struct gs_shared {
    atomic_size_t references;
    struct ArrowArray array;
};

static void release_array(struct ArrowArray *array)
{
    holder *held = array->private_data;
    for (size_t i = 0; i <= held->child_count; i++)
        gs_array_release(&held->children[i]);
    if (held->let_go)
        held->let_go(held->owner);
    free(held);
    array->release = NULL;
}

gs_status gs_array_init(struct ArrowArray *array, int64_t length, size_t buffer_count, size_t child_count,
                        void (*let_go)(void *owner), void *owner, gs_error *error)
{
    *array = (struct ArrowArray){0};
    holder *held =
        calloc(1, sizeof *held + (child_count + 1) * sizeof *array + (child_count + buffer_count) * sizeof(void *));
    if (!held) {
        if (let_go)
            let_go(owner);
        return gs_fail_memory(error);
    }
    *held = (holder){let_go, owner, child_count};
    struct ArrowArray **children = (struct ArrowArray **)(held->children + child_count + 1);
    for (size_t i = 0; i < child_count; i++)
        children[i] = &held->children[i];
    *array = (struct ArrowArray){
        .length = length,
        .n_buffers = (int64_t)buffer_count,
        .n_children = (int64_t)child_count,
        .buffers = (const void **)(children + child_count),
        .children = children,
        .release = release_array,
        .private_data = held,
    };
    return GS_OK;
}

gs_status gs_shared_new(gs_shared **shared, struct ArrowArray *array, gs_error *error)
{
    if (gs_allocate(*shared, 1, error) != GS_OK) {
        gs_array_release(array);
        return GS_ERROR_MEMORY;
    }
    atomic_init(&(*shared)->references, 1);
    (*shared)->array = gs_array_move(array);
    return GS_OK;
}

const struct ArrowArray *gs_shared_array(const gs_shared *shared)
{
    return &shared->array;
}

gs_shared *gs_shared_retain(gs_shared *shared)
{
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void gs_shared_release(gs_shared *shared)
{
    if (shared && atomic_fetch_sub(&shared->references, 1) == 1) {
        gs_array_release(&shared->array);
        free(shared);
    }
}

static void let_go_of_shared(void *shared)
{
    gs_shared_release(shared);
}

gs_status gs_shared_slice(struct ArrowArray *slice, gs_shared *shared, const struct ArrowArray *part, int64_t start,
                          int64_t length, gs_error *error)
{
    size_t child_count = (size_t)part->n_children;
    GS_TRY(gs_array_init(slice, length, 0, child_count, let_go_of_shared, gs_shared_retain(shared), error));
    slice->offset = part->offset + start;
    slice->null_count = length == part->length || part->null_count == 0 ? part->null_count
                        : part->null_count == part->length              ? length
                                                                        : -1;
    slice->n_buffers = part->n_buffers;
    slice->buffers = part->buffers;

    gs_status status = GS_OK;
    for (size_t i = 0; i < child_count && status == GS_OK; i++)
        status = gs_shared_slice(slice->children[i], shared, part->children[i], 0, part->children[i]->length, error);
    if (status == GS_OK && part->dictionary) {
        slice->dictionary = &((holder *)slice->private_data)->children[child_count];
        status = gs_shared_slice(slice->dictionary, shared, part->dictionary, 0, part->dictionary->length, error);
    }
    if (status != GS_OK)
        gs_array_release(slice);
    return status;
}

gs_status gs_shared_slice_batch(struct ArrowArray *slice, gs_shared *batch, int64_t start, int64_t length,
                                gs_error *error)
{
    const struct ArrowArray *whole = &batch->array;
    gs_status status = gs_batch_init(slice, length, (size_t)whole->n_children, error);
    for (int64_t i = 0; i < whole->n_children && status == GS_OK; i++)
        status = gs_shared_slice(slice->children[i], batch, whole->children[i], whole->offset + start, length, error);
    if (status != GS_OK)
        gs_array_release(slice);
    return status;
}
