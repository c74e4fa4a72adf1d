#include "arrow/table.h"

#include "base/memory.h"

static gs_status add_shared(gs_table *table, gs_shared *batch, gs_error *error)
{
    gs_shared **place = gs_buffer_extend(&table->batches, sizeof(gs_shared *));
    if (!place) {
        gs_shared_release(batch);
        return gs_fail_memory(error);
    }
    *place = batch;
    table->row_count += gs_shared_array(batch)->length;
    return GS_OK;
}

gs_status gs_table_add(gs_table *table, struct ArrowArray *batch, gs_error *error)
{
    if (batch->length == 0) {
        gs_array_release(batch);
        return GS_OK;
    }
    gs_shared *shared;
    GS_TRY(gs_shared_new(&shared, batch, error));
    return add_shared(table, shared, error);
}

gs_status gs_table_append(gs_table *table, const gs_table *more, gs_error *error)
{
    for (size_t i = 0; i < gs_table_batch_count(more); i++)
        GS_TRY(add_shared(table, gs_shared_retain(gs_table_batch(more, i)), error));
    return GS_OK;
}

gs_status gs_table_take(gs_table *table, gs_input *input, int64_t most, gs_error *error)
{
    GS_TRY(gs_type_copy(&table->type, &input->type, NULL, error));
    while (table->row_count < most) {
        int64_t ready;
        GS_TRY(gs_input_peek(&ready, input, error));
        if (ready == 0)
            break;
        if (input->taken == 0 && ready <= most - table->row_count) {
            input->taken = ready;
            GS_TRY(add_shared(table, gs_shared_retain(input->batch), error));
        } else {
            struct ArrowArray batch;
            GS_TRY(gs_input_take(&batch, input, most - table->row_count, error));
            GS_TRY(gs_table_add(table, &batch, error));
        }
    }
    return GS_OK;
}

gs_status gs_table_hold(gs_table *table, gs_input *input, gs_error *error)
{
    GS_TRY(gs_table_take(table, input, INT64_MAX, error));
    gs_stream_release(&input->stream);
    input->ended = false;
    return gs_table_stream(&input->stream, table, error);
}

gs_status gs_table_collect(gs_table *table, struct ArrowArrayStream *rows, gs_error *error)
{
    gs_input input;
    gs_status status = gs_input_open_table(&input, rows, error);
    if (status == GS_OK)
        status = gs_table_take(table, &input, INT64_MAX, error);
    gs_input_close(&input);
    return status;
}

void gs_table_free(gs_table *table)
{
    for (size_t i = 0; i < gs_table_batch_count(table); i++)
        gs_shared_release(gs_table_batch(table, i));
    gs_buffer_free(&table->batches);
    gs_type_free(&table->type);
    table->row_count = 0;
}

typedef struct table_source {
    gs_table table;
    size_t next;
} table_source;

static gs_status next_batch(struct ArrowArray *batch, void *state, gs_error *error)
{
    table_source *source = state;
    if (source->next == gs_table_batch_count(&source->table))
        return GS_OK;
    gs_shared **place = (gs_shared **)(void *)source->table.batches.data + source->next++;
    gs_status status = gs_shared_whole_batch(batch, *place, error);
    gs_shared_release(*place);
    *place = NULL;
    return status;
}

static void free_source(void *state)
{
    gs_table_free(&((table_source *)state)->table);
    free(state);
}

gs_status gs_table_stream(struct ArrowArrayStream *rows, const gs_table *table, gs_error *error)
{
    table_source *source;
    GS_TRY(gs_allocate(source, 1, error));
    gs_status status = gs_type_copy(&source->table.type, &table->type, NULL, error);
    if (status == GS_OK)
        status = gs_table_append(&source->table, table, error);
    if (status != GS_OK) {
        free_source(source);
        return status;
    }
    return gs_stream_new(rows, &source->table.type, (gs_source){source, next_batch, free_source}, error);
}

gs_status gs_table_open(gs_input *input, const gs_table *table, gs_error *error)
{
    struct ArrowArrayStream rows;
    GS_TRY(gs_table_stream(&rows, table, error));
    return gs_input_open(input, &rows, error);
}

bool gs_table_has_values(const gs_table *table, size_t column)
{
    GS_TABLE_EACH_ROW (row, table)
        if (!gs_cell_is_missing(gs_cell_field(row, column)))
            return true;
    return false;
}

gs_status gs_table_list_rows(gs_cell **rows, const gs_table *table, gs_error *error)
{
    GS_TRY(gs_allocate(*rows, table->row_count, error));
    gs_cell *next = *rows;
    GS_TABLE_EACH_ROW (row, table)
        *next++ = row;
    return GS_OK;
}

gs_status gs_type_find_column(size_t *index, const gs_type *table, const char *name, gs_error *error)
{
    *index = gs_type_find(table, name);
    return *index != SIZE_MAX ? GS_OK
                              : gs_fail(error, GS_ERROR_ARGUMENT, "there is no column %s", GS_QUOTE_STRING(name));
}
