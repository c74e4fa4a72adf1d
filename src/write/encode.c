#include "write/encode.h"

#include <inttypes.h>

#include "base/host.h"
#include "base/memory.h"
#include "base/pipeline.h"

/* Text of this size is still in the cache when it is written. */
#define TASK_BYTES ((int64_t)384 << 10)
/* Until some rows have shown their size. */
#define FIRST_TASK_CELLS 8192
#define FIRST_TASK_ROWS 512

typedef struct run {
    gs_input *input;
    const gs_encoder *encoder;
    int64_t next_row;
    int64_t task_rows;
} run;

static gs_status produce(void *context, void *slot, bool *finished, gs_error *error)
{
    run *r = context;
    gs_encode_task *task = slot;
    if (task->batch && task->count * 4 > r->task_rows)
        r->task_rows = TASK_BYTES * task->count / ((int64_t)task->text.size + task->count) + 1;
    gs_shared_release(task->batch);
    task->batch = NULL;

    int64_t ready;
    GS_TRY(gs_input_peek(&ready, r->input, error));
    *finished = ready == 0;
    if (*finished)
        return GS_OK;
    task->batch = gs_shared_retain(r->input->batch);
    task->start = r->input->taken;
    task->count = ready / ((ready + r->task_rows - 1) / r->task_rows); /* Even shares leave no tiny last one. */
    task->first_row = r->next_row;
    r->input->taken += task->count;
    r->next_row += task->count;
    return GS_OK;
}

static gs_status work(void *context, void *slot, gs_error *error)
{
    const gs_encoder *encoder = ((run *)context)->encoder;
    gs_encode_task *task = slot;
    task->text.size = 0;
    GS_TRY(encoder->encode(encoder->context, task, error));
    return gs_buffer_check(&task->text, error);
}

static gs_status consume(void *context, void *slot, gs_error *error)
{
    const gs_encoder *encoder = ((run *)context)->encoder;
    return encoder->consume(encoder->context, slot, error);
}

gs_status gs_encode_rows(gs_input *input, const gs_encoder *encoder, const gs_host *host, gs_error *error)
{
    int64_t first_rows = FIRST_TASK_CELLS / ((int64_t)input->type.child_count + 1) + 1;
    run r = {input, encoder, 0, first_rows < FIRST_TASK_ROWS ? first_rows : FIRST_TASK_ROWS};
    gs_pipeline pipeline = {.host = host,
                            .context = &r,
                            .slot_size = sizeof(gs_encode_task),
                            .produce = produce,
                            .work = work,
                            .consume = consume,
                            .produce_calls_host = true};
    GS_TRY(gs_host_threads(&pipeline.threads, host, error));
    size_t slot_count = gs_pipeline_slot_count(pipeline.threads);
    gs_encode_task *tasks;
    GS_TRY(gs_allocate(tasks, slot_count, error));
    pipeline.slots = tasks;

    gs_status status = GS_OK;
    for (size_t i = 0; i < slot_count && status == GS_OK; i++) {
        tasks[i].type = &input->type;
        if (!(tasks[i].state = calloc(1, encoder->state_size)))
            status = gs_fail_memory(error);
    }
    if (status == GS_OK)
        status = gs_pipeline_run(&pipeline, error);
    for (size_t i = 0; i < slot_count; i++) {
        if (tasks[i].state)
            encoder->free_state(tasks[i].state);
        free(tasks[i].state);
        gs_shared_release(tasks[i].batch);
        gs_buffer_free(&tasks[i].text);
    }
    free(tasks);
    return status;
}

gs_status gs_encode_locate(gs_error *error, gs_status status, const gs_encode_task *task, size_t column, int64_t row)
{
    return gs_error_locate(error, status, "row %" PRId64 ", column %s", task->first_row + row,
                           GS_QUOTE_STRING(gs_type_name(&task->type->children[column])));
}
