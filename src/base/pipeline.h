/* The ordered parallel pipeline behind every reader and writer.
 *
 * Tasks are produced one at a time, worked on in parallel, and consumed one at a time in the order they were
 * produced. Each lives in one of a fixed number of slots, whose memory the caller owns and reuses, so memory stays
 * flat. The failure that is reported is that of the earliest task, whatever the number of threads. */
#ifndef GS_BASE_PIPELINE_H
#define GS_BASE_PIPELINE_H

#include "base/error.h"

typedef struct gs_pipeline {
    const gs_host *host;
    unsigned threads; /* The calling one included. */
    void *context;
    void *slots; /* gs_pipeline_slot_count(threads) of them, and `extra_slots`. */
    size_t slot_size, extra_slots;

    /* Fills the slot with the next task, or sets `finished`. */
    gs_status (*produce)(void *context, void *slot, bool *finished, gs_error *error);
    gs_status (*work)(void *context, void *slot, gs_error *error); /* May be NULL. */
    gs_status (*consume)(void *context, void *slot, gs_error *error);
    /* Keeps `produce` on the calling thread. The other two must never call the host. */
    bool produce_calls_host;
} gs_pipeline;

static inline size_t gs_pipeline_slot_count(unsigned threads)
{
    return threads == 1 ? 1 : 2 * (size_t)threads;
}

/* Runs until every task is consumed or one fails. Threads start with the second task, and end before it returns. */
gs_status gs_pipeline_run(const gs_pipeline *pipeline, gs_error *error);

#endif
