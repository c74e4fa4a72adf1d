#include "state/walk.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/names.h"
#include "state/convert.h"
#include "state/select.h"

#define SLICE_ROWS 16384

gs_status gs_slice_locate(gs_error *error, gs_status status, const gs_slice *slice, size_t column, int64_t row)
{
    return gs_error_locate_cell(error, status, slice->first_row + row, gs_type_name(&slice->type->children[column]));
}

/* Takes the batch if `status` is GS_OK, and else releases it. */
static gs_status replace_rows(gs_slice *slice, struct ArrowArray *batch, gs_status status, gs_error *error)
{
    gs_shared_release(slice->rows);
    slice->rows = NULL;
    if (status == GS_OK && batch->release)
        return gs_shared_new(&slice->rows, batch, error);
    gs_array_release(batch);
    return status;
}

gs_status gs_slice_filter(gs_slice *slice, gs_error *error)
{
    GS_TRY(gs_buffer_check(&slice->kept, error));
    const int32_t *rows = (const int32_t *)(const void *)slice->kept.data;
    size_t count = slice->kept.size / sizeof *rows;
    if ((int64_t)count == slice->count)
        return GS_OK;
    struct ArrowArray batch = {0};
    gs_status status = count > 0 ? gs_batch_init(&batch, (int64_t)count, slice->type->child_count, error) : GS_OK;
    for (size_t i = 0; count > 0 && i < slice->type->child_count && status == GS_OK; i++)
        status = gs_select_rows(batch.children[i], &slice->builders[i], &slice->builders->slab, slice->rows, i, rows,
                                count, error);
    return replace_rows(slice, &batch, status, error);
}

gs_status gs_slice_become_other(gs_slice *slice, gs_error *error)
{
    struct ArrowArray batch;
    return replace_rows(slice, &batch, gs_builder_finish(&batch, &slice->other, error), error);
}

static gs_status conform_column(struct ArrowArray *array, const gs_walk *walk, const gs_task *task, size_t column,
                                gs_error *error)
{
    gs_slice *slice = task->state;
    gs_builder *builder = &slice->builders[column];
    size_t place = walk->places[column];
    if (place == GS_NO_INDEX) {
        gs_builder_append_nulls(builder, (size_t)task->count);
        return gs_builder_finish(array, builder, error);
    }
    const struct ArrowArray *batch = gs_shared_array(task->batch);
    if (gs_type_equal(&task->type->children[place], builder->type))
        return gs_shared_slice(array, task->batch, batch->children[place], batch->offset + task->start, task->count,
                               error);
    for (int64_t row = 0; row < task->count; row++) {
        gs_status status =
            gs_convert_cell(builder, gs_task_cell(task, place, row), walk->notation, &slice->formatter, error);
        if (status != GS_OK)
            return gs_slice_locate(error, status, slice, column, row);
    }
    return gs_builder_finish(array, builder, error);
}

/* Fills the task's slice with its rows in the walk's type. */
static gs_status conform(const gs_walk *walk, gs_task *task, gs_error *error)
{
    gs_slice *slice = task->state;
    size_t count = walk->type->child_count;
    slice->type = walk->type;
    slice->count = task->count;
    slice->first_row = task->first_row;
    slice->results.size = slice->kept.size = 0;
    if (!slice->builders) {
        GS_TRY(gs_allocate(slice->builders, count, error));
        for (size_t i = 0; i < count; i++)
            GS_TRY(gs_builder_init(&slice->builders[i], &walk->type->children[i], error));
    }
    struct ArrowArray batch;
    gs_status status = gs_batch_init(&batch, slice->count, count, error);
    for (size_t i = 0; i < count && status == GS_OK; i++)
        status = conform_column(batch.children[i], walk, task, i, error);
    return replace_rows(slice, &batch, status, error);
}

static gs_status work(void *context, gs_task *task, gs_error *error)
{
    const gs_walk *walk = context;
    gs_slice *slice = task->state;
    GS_TRY(conform(walk, task, error));
    if (walk->work)
        GS_TRY(walk->work(walk->context, slice, error));
    GS_TRY(gs_buffer_check(&slice->formatter.text, error));
    GS_TRY(gs_buffer_check(&slice->results, error));
    if (!walk->into || !slice->rows)
        return GS_OK;
    return gs_shared_whole_batch(&task->result, slice->rows, error);
}

static gs_status consume(void *context, gs_task *task, gs_error *error)
{
    const gs_walk *walk = context;
    return walk->consume ? walk->consume(walk->context, task->state, error) : GS_OK;
}

static void free_slice(void *state)
{
    gs_slice *slice = state;
    for (size_t column = 0; slice->builders && column < slice->type->child_count; column++)
        gs_builder_free(&slice->builders[column]);
    free(slice->builders);
    gs_builder_free(&slice->other);
    gs_shared_release(slice->rows);
    gs_formatter_free(&slice->formatter);
    gs_buffer_free(&slice->results);
    gs_buffer_free(&slice->kept);
}

static gs_status start(gs_walk *walk, gs_error *error)
{
    walk->driver = (gs_driver){.host = walk->host,
                               .input = &walk->input,
                               .task_rows = SLICE_ROWS,
                               .context = walk,
                               .work = work,
                               .consume = consume,
                               .free_state = free_slice,
                               .state_size = sizeof(gs_slice)};
    GS_TRY(gs_allocate(walk->places, walk->type->child_count, error));
    gs_names names = {0};
    gs_status status = gs_type_list_names(&names, &walk->input.type, error);
    for (size_t i = 0; i < walk->type->child_count; i++)
        walk->places[i] = gs_names_find(&names, gs_text_of(gs_type_name(&walk->type->children[i])));
    gs_names_free(&names);
    return status;
}

gs_status gs_walk_run(gs_walk *walk, bool to_end, gs_error *error)
{
    if (!walk->places)
        GS_TRY(start(walk, error));
    walk->driver.into = walk->into;
    gs_status status = gs_driver_advance(&walk->driver, to_end, error);
    bool is_named = status == GS_OK || !walk->source || strstr(error->message, walk->source);
    return is_named ? status : gs_error_locate(error, status, "%s", walk->source);
}

void gs_walk_close(gs_walk *walk)
{
    gs_driver_close(&walk->driver);
    free(walk->places);
    gs_input_close(&walk->input);
    *walk = (gs_walk){0};
}

gs_status gs_walk_finish(gs_walk *walk, gs_status status, gs_error *error)
{
    if (status == GS_OK)
        status = gs_walk_run(walk, true, error);
    gs_walk_close(walk);
    return status;
}

gs_status gs_walk_table(gs_walk walk, const gs_table *table, gs_error *error)
{
    return gs_walk_finish(&walk, gs_table_open(&walk.input, table, error), error);
}

static gs_status keep_marked(void *keep, gs_slice *slice, gs_error *error)
{
    for (int64_t row = 0; row < slice->count; row++)
        if (((const uint8_t *)keep)[slice->first_row + row])
            gs_slice_keep(slice, row);
    return gs_slice_filter(slice, error);
}

gs_status gs_table_filter(gs_table *kept, const gs_table *table, const gs_type *type, const uint8_t *keep,
                          const gs_host *host, gs_error *error)
{
    GS_TRY(gs_type_copy_plain(&kept->type, type, NULL, error));
    gs_walk walk = {
        .host = host, .type = &kept->type, .context = (void *)keep, .work = keep ? keep_marked : NULL, .into = kept};
    return gs_walk_table(walk, table, error);
}
