#include "state/merge/rows.h"

#include "base/memory.h"

typedef struct merged {
    const gs_merge_plan *plan;
    int64_t first_row;
    bool and_added, has_ended;
    gs_walk stored;
    gs_input ready;
} merged;

static gs_status drop_removed(void *context, gs_slice *slice, gs_error *error)
{
    const merged *m = context;
    int64_t first = m->first_row + slice->first_row;
    if (gs_matches_count(&m->plan->removed, (gs_span){first, first + slice->count}) == 0)
        return GS_OK;
    for (int64_t row = 0; row < slice->count; row++)
        if (!gs_matches_have(&m->plan->removed, first + row))
            gs_slice_keep(slice, row);
    return gs_slice_filter(slice, error);
}

/* Fills a zeroed table with the next rows, or all of them. */
static gs_status take_rows(gs_table *table, merged *m, bool takes_all, gs_error *error)
{
    GS_TRY(gs_type_copy(&table->type, m->stored.type, NULL, error));
    m->stored.into = table;
    if (m->stored.input.stream.release)
        GS_TRY(gs_walk_run(&m->stored, takes_all, error));
    m->has_ended = !m->stored.places || m->stored.driver.has_ended;
    return m->has_ended && m->and_added ? gs_table_append(table, &m->plan->added, error) : GS_OK;
}

static gs_status next_batch(struct ArrowArray *batch, void *state, gs_error *error)
{
    merged *m = state;
    for (;;) {
        if (m->ready.stream.release)
            GS_TRY(gs_input_take(batch, &m->ready, INT64_MAX, error));
        if (batch->release || m->has_ended)
            return GS_OK;
        gs_table table = {0};
        gs_input_close(&m->ready);
        gs_status status = take_rows(&table, m, false, error);
        if (status == GS_OK)
            status = gs_table_open(&m->ready, &table, error);
        gs_table_free(&table);
        GS_TRY(status);
    }
}

static void start(merged *m, const gs_merge_plan *plan, const gs_type *type, int64_t first_row, bool and_added)
{
    *m = (merged){.plan = plan, .first_row = first_row, .and_added = and_added};
    m->stored = gs_stored_walk(plan->stored, type);
    m->stored.context = m;
    m->stored.work = drop_removed;
}

static void free_merged(void *state)
{
    merged *m = state;
    gs_input_close(&m->ready);
    gs_walk_close(&m->stored);
    free(m);
}

gs_status gs_merged_rows(struct ArrowArrayStream *rows, const gs_merge_plan *plan, const gs_type *type,
                         gs_input *source, int64_t first_row, bool and_added, gs_error *error)
{
    merged *m;
    gs_status status = gs_allocate(m, 1, error);
    if (status != GS_OK) {
        gs_input_close(source);
        return status;
    }
    start(m, plan, type, first_row, and_added);
    m->stored.input = *source;
    *source = (gs_input){0};
    return gs_stream_new(rows, type, (gs_source){m, next_batch, free_merged}, error);
}

gs_status gs_merged_table(gs_table *table, const gs_merge_plan *plan, gs_error *error)
{
    merged m;
    start(&m, plan, &plan->type, 0, true);
    gs_status status = gs_stored_rows(&m.stored.input, plan->stored, (gs_key){0}, error);
    if (status == GS_OK)
        status = take_rows(table, &m, true, error);
    gs_walk_close(&m.stored);
    return status;
}
