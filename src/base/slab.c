#include "base/slab.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"

#define HUGE_PAGE_BYTES ((size_t)2 << 20)
#define SLAB_BYTES ((size_t)4 << 20)
/* A batch below this size gets memory of its own, so that a small table does not hold a slab. */
#define SMALL_BYTES ((size_t)128 << 10)

#define FILLED_AHEAD_BYTES ((size_t)256 << 10)

struct gs_slab {
    atomic_size_t references;
    size_t used;
    size_t size;
    size_t filled;  /* How far it is known to have pages. */
    size_t earlier; /* What its thread cut from the slabs before it. */
    bool mapped;
};

/* Exchanged without a lock, which a forked child could inherit closed. */
static _Atomic(gs_slab *) spares[8];

#ifdef MADV_HUGEPAGE
/* A huge page usually takes a tenth of the time of as many small ones. It takes five times as long where the kernel
 * must first compact memory, or a hypervisor has taken the free ones back. So the first is timed, and after a slow one
 * some slabs do without. So do the first of a process, which would gain less than one such try can lose. */
static void offer_huge_pages(char *bytes, size_t size)
{
    enum { FIRST_WITHOUT = 4, THEN_WITHOUT = 16, SLOW_NANOS = 1000000 };
    static atomic_long slabs_without = FIRST_WITHOUT;
    if (atomic_fetch_sub(&slabs_without, 1) > 0)
        return;
    madvise(bytes, size, MADV_HUGEPAGE);
    int64_t start = gs_clock_nanos(CLOCK_THREAD_CPUTIME_ID);
    *(volatile char *)bytes = 0;
    if (gs_clock_nanos(CLOCK_THREAD_CPUTIME_ID) - start > SLOW_NANOS) {
        madvise(bytes, size, MADV_NOHUGEPAGE);
        slabs_without = THEN_WITHOUT;
    }
}
#endif

static gs_slab *map_aligned(size_t size)
{
    char *mapping = mmap(NULL, size + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    size_t lead = gs_round_up((uintptr_t)mapping, HUGE_PAGE_BYTES) - (uintptr_t)mapping;
    if (lead > 0)
        munmap(mapping, lead);
    munmap(mapping + lead + size, HUGE_PAGE_BYTES - lead);
#ifdef MADV_HUGEPAGE
    offer_huge_pages(mapping + lead, size);
#endif
    return (gs_slab *)(void *)(mapping + lead);
}

static gs_slab *new_slab(size_t needed, size_t batch_size, bool mapped)
{
    size_t size = gs_slab_aligned(mapped ? needed : batch_size) + GS_SLAB_ALIGNMENT;
    gs_slab *slab = NULL;
    size_t filled = 0;
    if (mapped) {
        size = gs_round_up(size > SLAB_BYTES ? size : SLAB_BYTES, HUGE_PAGE_BYTES);
        for (size_t i = 0; i < GS_COUNT(spares) && !slab && size == SLAB_BYTES; i++)
            slab = atomic_exchange(&spares[i], NULL);
        if (slab)
            filled = slab->filled;
        else
            slab = map_aligned(size);
    } else {
        slab = aligned_alloc(GS_SLAB_ALIGNMENT, size);
    }
    if (slab) {
        atomic_init(&slab->references, 1);
        slab->used = GS_SLAB_ALIGNMENT;
        slab->size = size;
        slab->filled = filled;
        slab->earlier = 0;
        slab->mapped = mapped;
    }
    return slab;
}

/* Pages cost less when asked for together than when each is first touched. A failure leaves them to that. */
static void fill_ahead(gs_slab *slab)
{
#ifdef MADV_POPULATE_WRITE
    if (slab->used <= slab->filled || slab->size < SMALL_BYTES)
        return;
    size_t page = (size_t)sysconf(_SC_PAGESIZE), lead = ((uintptr_t)slab + slab->filled) % page;
    size_t end = slab->size - slab->used < FILLED_AHEAD_BYTES ? slab->size : slab->used + FILLED_AHEAD_BYTES;
    madvise((char *)slab + slab->filled - lead, end - slab->filled + lead, MADV_POPULATE_WRITE);
    slab->filled = end;
#else
    (void)slab;
#endif
}

gs_status gs_slab_cut(char **bytes, gs_slab **holder, gs_slab **current, size_t size, size_t batch_size,
                      gs_error *error)
{
    size = gs_slab_aligned(size);
    if (!*current || (*current)->size - (*current)->used < size) {
        /* A huge page is cleared whole, which pays only for a thread that has shown it will fill one. */
        size_t earlier = *current ? (*current)->earlier + (*current)->used : 0;
        gs_slab_release(*current);
        *current = new_slab(size, batch_size, batch_size >= SMALL_BYTES && earlier + size >= HUGE_PAGE_BYTES);
        if (!*current)
            return gs_fail_memory(error);
        (*current)->earlier = earlier;
    }
    gs_slab *slab = *current;
    *bytes = (char *)slab + slab->used;
    slab->used += size;
    fill_ahead(slab);
    gs_slab_retain(slab);
    *holder = slab;
    return GS_OK;
}

gs_status gs_slab_start_own(gs_slab **current, size_t batch_size, gs_error *error)
{
    gs_slab_release(*current);
    *current = new_slab(batch_size, batch_size, false);
    return *current ? GS_OK : gs_fail_memory(error);
}

void gs_slab_retain(gs_slab *slab)
{
    atomic_fetch_add_explicit(&slab->references, 1, memory_order_relaxed);
}

void gs_slab_release(gs_slab *slab)
{
    if (!slab || atomic_fetch_sub(&slab->references, 1) > 1)
        return;
    if (!slab->mapped) {
        free(slab);
        return;
    }
    for (size_t i = 0; i < GS_COUNT(spares) && slab->size == SLAB_BYTES; i++) {
        gs_slab *none = NULL;
        if (atomic_compare_exchange_strong(&spares[i], &none, slab))
            return;
    }
    munmap(slab, slab->size);
}
