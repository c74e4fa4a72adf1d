#include "transform/ranges.h"

#include "base/host.h"
#include "base/memory.h"
#include "base/pipeline.h"

#define RANGE_ROWS 2048

gs_status gs_table_list_rows(gs_cell **rows, const gs_table *table, gs_error *error)
{
    GS_TRY(gs_allocate(*rows, table->row_count, error));
    gs_cell *next = *rows;
    for (size_t i = 0; i < gs_table_batch_count(table); i++) {
        const struct ArrowArray *batch = gs_shared_array(gs_table_batch(table, i));
        for (int64_t row = 0; row < batch->length; row++)
            *next++ = gs_cell_at(&table->type, batch, row);
    }
    return GS_OK;
}

gs_status gs_table_find_column(size_t *index, const gs_table *table, const char *name, gs_error *error)
{
    *index = gs_type_find(&table->type, name);
    return *index != SIZE_MAX ? GS_OK
                              : gs_fail(error, GS_ERROR_ARGUMENT, "there is no column %s", GS_QUOTE_STRING(name));
}

typedef struct run {
    const gs_range_pass *pass;
    int64_t next;
} run;

static gs_status produce(void *context, void *slot, bool *finished, gs_error *error)
{
    (void)error;
    run *r = context;
    gs_range *range = slot;
    range->start = r->next;
    range->end = r->next = r->pass->count - r->next < RANGE_ROWS ? r->pass->count : r->next + RANGE_ROWS;
    *finished = range->start == range->end;
    return GS_OK;
}

static gs_status work(void *context, void *slot, gs_error *error)
{
    const gs_range_pass *pass = ((run *)context)->pass;
    gs_range *range = slot;
    if (pass->result && !range->builder.type)
        GS_TRY(gs_builder_init(&range->builder, &pass->result->type, error));
    GS_TRY(pass->work(pass->context, slot, error));
    return pass->result ? gs_builder_finish(&range->batch, &range->builder, error) : GS_OK;
}

static gs_status consume(void *context, void *slot, gs_error *error)
{
    const gs_range_pass *pass = ((run *)context)->pass;
    if (!pass->result)
        return pass->consume(pass->context, slot, error);
    struct ArrowArray batch = gs_array_move(&((gs_range *)slot)->batch);
    return gs_table_add(pass->result, &batch, error);
}

gs_status gs_range_pass_run(const gs_range_pass *pass, gs_error *error)
{
    gs_pipeline pipeline = {.host = pass->host,
                            .context = &(run){.pass = pass},
                            .slot_size = pass->task_size,
                            .produce = produce,
                            .work = work,
                            .consume = consume};
    GS_TRY(gs_host_threads(&pipeline.threads, pass->host, error));
    size_t size = gs_pipeline_slot_count(pipeline.threads) * pass->task_size;
    char *slots;
    GS_TRY(gs_allocate(slots, size, error));
    pipeline.slots = slots;
    gs_status status = gs_pipeline_run(&pipeline, error);
    for (size_t at = 0; at < size; at += pass->task_size) {
        gs_range *range = (void *)(slots + at);
        if (pass->free_task)
            pass->free_task(range);
        gs_array_release(&range->batch);
        gs_builder_free(&range->builder);
    }
    free(slots);
    return status;
}
