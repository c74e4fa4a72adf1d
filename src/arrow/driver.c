#include "arrow/driver.h"

#include <inttypes.h>

#include "base/host.h"
#include "base/memory.h"
#include "base/pipeline.h"

/* Text of this size is still in the cache when it is written. */
#define TASK_BYTES ((int64_t)384 << 10)
/* Until some rows have shown their size. */
#define FIRST_TASK_CELLS 8192
#define FIRST_TASK_ROWS 512
/* An input makes its batches in bursts, and these tasks keep the workers busy until the next. */
#define EXTRA_SLOTS 4

static gs_status produce(void *context, void *slot, bool *finished, gs_error *error)
{
    gs_driver *d = context;
    gs_task *task = slot;
    if (d->task_rows == 0 && task->batch && task->count * 4 > d->next_task_rows)
        d->next_task_rows = TASK_BYTES * task->count / ((int64_t)task->text.size + task->count) + 1;
    gs_shared_release(task->batch);
    task->batch = NULL;
    if ((*finished = d->tasks_left-- == 0))
        return GS_OK;

    int64_t left = (d->input && d->row_limit == 0 ? INT64_MAX : d->row_limit) - d->next_row, ready = left;
    if (d->input && left > 0)
        GS_TRY(gs_input_peek(&ready, d->input, error));
    ready = ready < left ? ready : left;
    if ((*finished = d->has_ended = ready == 0))
        return GS_OK;
    task->count = ready / ((ready - 1) / d->next_task_rows + 1); /* Even shares leave no tiny last one. */
    task->first_row = d->next_row;
    d->next_row += task->count;
    if (d->input) {
        task->batch = gs_shared_retain(d->input->batch);
        task->start = d->input->taken;
        d->input->taken += task->count;
    }
    return GS_OK;
}

static gs_status work(void *context, void *slot, gs_error *error)
{
    const gs_driver *d = context;
    gs_task *task = slot;
    task->type = d->input ? &d->input->type : NULL;
    task->text.size = 0;
    if (!task->state && d->state_size > 0 && !(task->state = calloc(1, d->state_size)))
        return gs_fail_memory(error);
    if (d->builds && !task->builder.type)
        GS_TRY(gs_builder_init(&task->builder, &d->into->type, error));
    GS_TRY(d->work(d->context, task, error));
    GS_TRY(gs_buffer_check(&task->text, error));
    return d->builds ? gs_builder_finish(&task->result, &task->builder, error) : GS_OK;
}

static gs_status consume(void *context, void *slot, gs_error *error)
{
    const gs_driver *d = context;
    gs_task *task = slot;
    if (d->consume)
        GS_TRY(d->consume(d->context, task, error));
    struct ArrowArray result = gs_array_move(&task->result);
    return result.release ? gs_table_add(d->into, &result, error) : GS_OK;
}

static gs_status start(gs_driver *d, gs_error *error)
{
    int64_t fitting = d->input ? FIRST_TASK_CELLS / ((int64_t)d->input->type.child_count + 1) + 1 : FIRST_TASK_ROWS;
    d->next_task_rows = d->task_rows > 0 ? d->task_rows : fitting < FIRST_TASK_ROWS ? fitting : FIRST_TASK_ROWS;
    GS_TRY(gs_host_threads(&d->threads, d->host, error));
    d->slot_count = gs_pipeline_slot_count(d->threads) + (d->threads > 1 ? EXTRA_SLOTS : 0);
    return gs_allocate(d->tasks, d->slot_count, error);
}

gs_status gs_driver_advance(gs_driver *driver, bool to_end, gs_error *error)
{
    if (!driver->tasks)
        GS_TRY(start(driver, error));
    driver->tasks_left = to_end ? INT64_MAX : driver->threads;
    gs_pipeline pipeline = {.host = driver->host,
                            .threads = driver->threads,
                            .context = driver,
                            .slots = driver->tasks,
                            .slot_size = sizeof(gs_task),
                            .extra_slots = driver->slot_count - gs_pipeline_slot_count(driver->threads),
                            .produce = produce,
                            .work = work,
                            .consume = consume,
                            .produce_calls_host = driver->input != NULL};
    return gs_pipeline_run(&pipeline, error);
}

void gs_driver_close(gs_driver *driver)
{
    for (size_t i = 0; driver->tasks && i < driver->slot_count; i++) {
        gs_task *task = &driver->tasks[i];
        if (task->state && driver->free_state)
            driver->free_state(task->state);
        free(task->state);
        gs_shared_release(task->batch);
        gs_buffer_free(&task->text);
        gs_builder_free(&task->builder);
        gs_array_release(&task->result);
    }
    free(driver->tasks);
    *driver = (gs_driver){0};
}

gs_status gs_drive(gs_driver driver, gs_error *error)
{
    gs_status status = gs_driver_advance(&driver, true, error);
    gs_driver_close(&driver);
    return status;
}

gs_status gs_task_locate(gs_error *error, gs_status status, const gs_task *task, size_t column, int64_t row)
{
    return gs_error_locate_cell(error, status, task->first_row + row, gs_type_name(&task->type->children[column]));
}
