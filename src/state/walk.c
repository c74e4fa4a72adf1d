#include "state/walk.h"

#include <inttypes.h>

#include "base/host.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/pipeline.h"
#include "state/convert.h"
#include "state/select.h"

#define SLICE_ROWS 16384

gs_status gs_slice_locate(gs_error *error, gs_status status, const gs_slice *slice, size_t column, int64_t row)
{
    return gs_error_locate(error, status, "row %" PRId64 ", column %s", slice->first_row + row,
                           GS_QUOTE_STRING(gs_type_name(&slice->type->children[column])));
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

static gs_status conform_column(struct ArrowArray *array, const gs_walk *walk, gs_slice *slice, size_t column,
                                gs_error *error)
{
    gs_builder *builder = &slice->builders[column];
    size_t place = walk->places[column];
    if (place == GS_NO_INDEX) {
        gs_builder_append_nulls(builder, (size_t)slice->count);
        return gs_builder_finish(array, builder, error);
    }
    const gs_type *type = &walk->input.type.children[place];
    const struct ArrowArray *from = gs_shared_array(slice->rows)->children[place];
    if (gs_type_equal(type, builder->type))
        return gs_shared_slice(array, slice->rows, from, 0, slice->count, error);
    for (int64_t row = 0; row < slice->count; row++) {
        gs_status status = gs_convert_cell(builder, gs_cell_at(type, from, row), &slice->speller, error);
        if (status != GS_OK)
            return gs_slice_locate(error, status, slice, column, row);
    }
    return gs_builder_finish(array, builder, error);
}

static gs_status conform(const gs_walk *walk, gs_slice *slice, gs_error *error)
{
    size_t count = walk->type->child_count;
    if (!slice->builders) {
        GS_TRY(gs_allocate(slice->builders, count, error));
        for (size_t i = 0; i < count; i++)
            GS_TRY(gs_builder_init(&slice->builders[i], &walk->type->children[i], error));
    }
    struct ArrowArray batch;
    gs_status status = gs_batch_init(&batch, slice->count, count, error);
    for (size_t i = 0; i < count && status == GS_OK; i++)
        status = conform_column(batch.children[i], walk, slice, i, error);
    return replace_rows(slice, &batch, status, error);
}

static gs_status produce(void *context, void *slot, bool *finished, gs_error *error)
{
    gs_walk *walk = context;
    gs_slice *slice = slot;
    struct ArrowArray batch;
    if ((*finished = walk->slices_left-- == 0))
        return GS_OK;
    GS_TRY(gs_input_take(&batch, &walk->input, SLICE_ROWS, error));
    if ((*finished = walk->has_ended = !batch.release))
        return GS_OK;
    slice->type = walk->type;
    slice->count = batch.length;
    slice->first_row = walk->next_row;
    slice->results.size = slice->kept.size = 0;
    walk->next_row += batch.length;
    return replace_rows(slice, &batch, GS_OK, error);
}

static gs_status work(void *context, void *slot, gs_error *error)
{
    const gs_walk *walk = context;
    gs_slice *slice = slot;
    GS_TRY(conform(walk, slice, error));
    if (walk->work)
        GS_TRY(walk->work(walk->context, slice, error));
    GS_TRY(gs_buffer_check(&slice->speller.text, error));
    return gs_buffer_check(&slice->results, error);
}

static gs_status consume(void *context, void *slot, gs_error *error)
{
    const gs_walk *walk = context;
    gs_slice *slice = slot;
    if (walk->consume)
        GS_TRY(walk->consume(walk->context, slice, error));
    if (!walk->into || !slice->rows)
        return GS_OK;
    struct ArrowArray batch;
    GS_TRY(gs_shared_slice_batch(&batch, slice->rows, 0, gs_shared_array(slice->rows)->length, error));
    return gs_table_add(walk->into, &batch, error);
}

static gs_status start(gs_walk *walk, gs_error *error)
{
    GS_TRY(gs_host_threads(&walk->threads, walk->host, error));
    GS_TRY(gs_allocate(walk->slices, gs_pipeline_slot_count(walk->threads), error));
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
    if (!walk->slices)
        GS_TRY(start(walk, error));
    walk->slices_left = to_end ? INT64_MAX : walk->threads;
    gs_pipeline pipeline = {.host = walk->host,
                            .threads = walk->threads,
                            .context = walk,
                            .slots = walk->slices,
                            .slot_size = sizeof(gs_slice),
                            .produce = produce,
                            .work = work,
                            .consume = consume,
                            .produce_calls_host = true};
    gs_status status = gs_pipeline_run(&pipeline, error);
    bool is_named = status == GS_OK || !walk->source || strstr(error->message, walk->source);
    return is_named ? status : gs_error_locate(error, status, "%s", walk->source);
}

void gs_walk_close(gs_walk *walk)
{
    for (size_t i = 0; walk->slices && i < gs_pipeline_slot_count(walk->threads); i++) {
        gs_slice *slice = &walk->slices[i];
        for (size_t column = 0; slice->builders && column < walk->type->child_count; column++)
            gs_builder_free(&slice->builders[column]);
        free(slice->builders);
        gs_builder_free(&slice->other);
        gs_shared_release(slice->rows);
        gs_speller_free(&slice->speller);
        gs_buffer_free(&slice->results);
        gs_buffer_free(&slice->kept);
    }
    free(walk->slices);
    free(walk->places);
    gs_input_close(&walk->input);
    *walk = (gs_walk){0};
}

gs_status gs_table_open(gs_input *input, const gs_table *table, gs_error *error)
{
    struct ArrowArrayStream rows;
    GS_TRY(gs_table_stream(&rows, table, error));
    return gs_input_open(input, &rows, error);
}

bool gs_table_has_values(const gs_table *table, size_t column)
{
    for (size_t i = 0; i < gs_table_batch_count(table); i++) {
        const struct ArrowArray *batch = gs_shared_array(gs_table_batch(table, i));
        for (int64_t row = 0; row < batch->length; row++)
            if (!gs_cell_is_missing(gs_cell_field(gs_cell_at(&table->type, batch, row), column)))
                return true;
    }
    return false;
}

gs_status gs_walk_table(gs_walk walk, const gs_table *table, gs_error *error)
{
    gs_status status = gs_table_open(&walk.input, table, error);
    if (status == GS_OK)
        status = gs_walk_run(&walk, true, error);
    gs_walk_close(&walk);
    return status;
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
