/* A table from separate columns. */
#include "arrow/stream.h"
#include "base/memory.h"

typedef struct zip {
    gs_type type;
    gs_input *columns;
    int64_t rows_left;
} zip;

static gs_status next_batch(struct ArrowArray *batch, void *state, gs_error *error)
{
    zip *z = state;
    int64_t length = z->rows_left;
    if (length == 0)
        return GS_OK;
    for (size_t i = 0; i < z->type.child_count; i++) {
        int64_t ready;
        GS_TRY(gs_input_peek(&ready, &z->columns[i], error));
        if (ready == 0)
            return gs_fail(error, GS_ERROR_ARGUMENT, "column %s is shorter than its frame",
                           GS_QUOTE_STRING(z->type.children[i].name));
        length = ready < length ? ready : length;
    }
    GS_TRY(gs_batch_init(batch, length, z->type.child_count, error));
    for (size_t i = 0; i < z->type.child_count; i++) {
        gs_input *column = &z->columns[i];
        GS_TRY(gs_shared_slice(batch->children[i], column->batch, gs_shared_array(column->batch), column->taken, length,
                               error));
        column->taken += length;
    }
    z->rows_left -= length;
    return GS_OK;
}

static void free_zip(void *state)
{
    zip *z = state;
    for (size_t i = 0; i < z->type.child_count; i++)
        gs_input_close(&z->columns[i]);
    free(z->columns);
    gs_type_free(&z->type);
    free(z);
}

static gs_status open_columns(zip *z, struct ArrowArrayStream *columns, const char *const *names, size_t count,
                              gs_error *error)
{
    GS_TRY(gs_allocate(z->columns, count, error));
    GS_TRY(gs_type_nest(&z->type, GS_KIND_STRUCT, count, error));
    for (size_t i = 0; i < count; i++) {
        GS_TRY(gs_input_open(&z->columns[i], &columns[i], error));
        GS_TRY(gs_type_copy(&z->type.children[i], &z->columns[i].type, names[i], error));
    }
    return GS_OK;
}

gs_status gs_zip_columns(struct ArrowArrayStream *rows, struct ArrowArrayStream *columns, const char *const *names,
                         size_t column_count, int64_t row_count, gs_error *error)
{
    zip *z;
    gs_status status = gs_allocate(z, 1, error);
    if (status == GS_OK)
        status = open_columns(z, columns, names, column_count, error);
    for (size_t i = 0; i < column_count; i++)
        gs_stream_release(&columns[i]);
    if (status != GS_OK) {
        if (z)
            free_zip(z);
        return status;
    }
    z->rows_left = row_count;
    return gs_stream_new(rows, &z->type, (gs_source){z, next_batch, free_zip}, error);
}
