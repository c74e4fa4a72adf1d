/* Turning a table into text on the pipeline, for any text format. */
#ifndef GS_WRITE_ENCODE_H
#define GS_WRITE_ENCODE_H

#include "arrow/cell.h"
#include "arrow/stream.h"
#include "base/buffer.h"

/* Some rows of one batch, and their text. */
typedef struct gs_encode_task {
    const gs_type *type;
    gs_shared *batch;
    int64_t start, count;
    int64_t first_row; /* In the whole table. */
    gs_buffer text;
    void *state; /* The format's own, zeroed at first and kept for this slot's next task. */
} gs_encode_task;

typedef struct gs_encoder {
    void *context;
    size_t state_size;
    /* Appends the rows to the task's emptied text. Runs on any thread, beside others. */
    gs_status (*encode)(void *context, gs_encode_task *task, gs_error *error);
    /* Runs on any thread, in the order of the rows. */
    gs_status (*consume)(void *context, gs_encode_task *task, gs_error *error);
    void (*free_state)(void *state);
} gs_encoder;

gs_status gs_encode_rows(gs_input *input, const gs_encoder *encoder, const gs_host *host, gs_error *error);

/* `row` counts from the task's start, here and below. */
static inline gs_cell gs_encode_cell(const gs_encode_task *task, size_t column, int64_t row)
{
    return gs_cell_field(gs_cell_at(task->type, gs_shared_array(task->batch), task->start + row), column);
}

/* Puts the row and the column before a failure. */
gs_status gs_encode_locate(gs_error *error, gs_status status, const gs_encode_task *task, size_t column, int64_t row);

#endif
