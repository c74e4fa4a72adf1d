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

gs_status gs_type_find_column(size_t *index, const gs_type *table, const char *name, gs_error *error)
{
    *index = gs_type_find(table, name);
    return *index != SIZE_MAX ? GS_OK
                              : gs_fail(error, GS_ERROR_ARGUMENT, "there is no column %s", GS_QUOTE_STRING(name));
}

void gs_range_source_free(gs_range_source *source)
{
    gs_table_free(&source->kept);
    gs_input_close(&source->input);
}

/* Keeps one more batch, unless the input has ended. */
static gs_status read_batch(gs_range_source *source, gs_error *error)
{
    struct ArrowArray batch;
    if (source->fault.status == GS_OK && gs_input_take(&batch, &source->input, INT64_MAX, &source->fault) == GS_OK)
        return batch.release ? gs_table_add(&source->kept, &batch, error) : GS_OK;
    *error = source->fault;
    return error->status;
}

typedef struct run {
    const gs_range_pass *pass;
    int64_t next;
    size_t batch; /* Where the next row lies in the source. */
    int64_t row_in_batch;
} run;

/* Ends the range early if the source does. */
static gs_status list_rows(gs_range *range, run *r, gs_error *error)
{
    gs_range_source *source = r->pass->source;
    if (!range->rows)
        GS_TRY(gs_allocate(range->rows, RANGE_ROWS, error));
    for (int64_t row = range->start; row < range->end; row++) {
        if (row == source->kept.row_count)
            GS_TRY(read_batch(source, error));
        if (row == source->kept.row_count) {
            range->end = row;
            break;
        }
        const struct ArrowArray *batch = gs_shared_array(gs_table_batch(&source->kept, r->batch));
        range->rows[row - range->start] = gs_cell_at(&source->input.type, batch, r->row_in_batch++);
        if (r->row_in_batch == batch->length) {
            r->batch++;
            r->row_in_batch = 0;
        }
    }
    return GS_OK;
}

static gs_status produce(void *context, void *slot, bool *finished, gs_error *error)
{
    run *r = context;
    gs_range *range = slot;
    range->start = r->next;
    range->end = r->pass->count - r->next < RANGE_ROWS ? r->pass->count : r->next + RANGE_ROWS;
    if (r->pass->source)
        GS_TRY(list_rows(range, r, error));
    r->next = range->end;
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
                            .consume = consume,
                            .produce_calls_host = pass->source != NULL};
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
        free(range->rows);
        gs_array_release(&range->batch);
        gs_builder_free(&range->builder);
    }
    free(slots);
    return status;
}
