/* Memory for Arrow batches.
 *
 * Fresh pages cost more than parsing what goes into them. Batches are therefore cut from slabs that the system can
 * back with huge pages, and a few empty slabs are kept for the next batches. */
#ifndef GS_BASE_SLAB_H
#define GS_BASE_SLAB_H

#include "base/error.h"

#define GS_SLAB_ALIGNMENT 64

static inline size_t gs_round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static inline size_t gs_slab_aligned(size_t size)
{
    return gs_round_up(size, GS_SLAB_ALIGNMENT);
}

/* Counts its references, which any thread may add or drop. */
typedef struct gs_slab gs_slab;

/* Cuts `size` aligned bytes and gives a reference to the slab that holds them. `current` is where one thread keeps
 * its partly used slab: NULL at first, and released at the end. `batch_size` is what all cuts of this batch take. */
gs_status gs_slab_cut(char **bytes, gs_slab **holder, gs_slab **current, size_t size, size_t batch_size,
                      gs_error *error);

/* Has the next batch cut from memory of its own, as a small one is. malloc reuses that if it is soon released. */
gs_status gs_slab_start_own(gs_slab **current, size_t batch_size, gs_error *error);

void gs_slab_retain(gs_slab *slab);
void gs_slab_release(gs_slab *slab);

#endif
