/* Making ArrowArray structs, and sharing what others made. */
#ifndef GS_ARROW_ARRAY_H
#define GS_ARROW_ARRAY_H

#include "base/error.h"

/* Starts an array with no buffers set and released children, to be filled in place. When it is released, so are
 * its children, and `let_go` (unless NULL) is called with `owner`; a failure here calls it too. */
gs_status gs_array_init(struct ArrowArray *array, int64_t length, size_t buffer_count, size_t child_count,
                        void (*let_go)(void *owner), void *owner, gs_error *error);

/* A batch of a table: a struct without nulls. */
static inline gs_status gs_batch_init(struct ArrowArray *batch, int64_t length, size_t column_count, gs_error *error)
{
    return gs_array_init(batch, length, 1, column_count, NULL, NULL, error);
}

/* Does nothing to an array that is zeroed or already released. */
static inline void gs_array_release(struct ArrowArray *array)
{
    if (array->release)
        array->release(array);
}

static inline struct ArrowArray gs_array_move(struct ArrowArray *array)
{
    struct ArrowArray moved = *array;
    array->release = NULL;
    return moved;
}

/* An array that is released when the last reference to it is. */
typedef struct gs_shared gs_shared;

/* Takes the array, also on failure. */
gs_status gs_shared_new(gs_shared **shared, struct ArrowArray *array, gs_error *error);
const struct ArrowArray *gs_shared_array(const gs_shared *shared);
gs_shared *gs_shared_retain(gs_shared *shared);
void gs_shared_release(gs_shared *shared);

/* Rows of `part`, which is the shared array or lies within it, without a copy. The slice holds a reference. */
gs_status gs_shared_slice(struct ArrowArray *slice, gs_shared *shared, const struct ArrowArray *part, int64_t start,
                          int64_t length, gs_error *error);

/* The same for a whole batch. The offset goes to the columns, since pyarrow refuses one on a batch. */
gs_status gs_shared_slice_batch(struct ArrowArray *slice, gs_shared *batch, int64_t start, int64_t length,
                                gs_error *error);

/* All of its rows. */
static inline gs_status gs_shared_whole_batch(struct ArrowArray *whole, gs_shared *batch, gs_error *error)
{
    return gs_shared_slice_batch(whole, batch, 0, gs_shared_array(batch)->length, error);
}

#endif
