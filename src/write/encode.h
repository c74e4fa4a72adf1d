/* Turning a table into text on the pipeline, for any text format. */
#ifndef GS_WRITE_ENCODE_H
#define GS_WRITE_ENCODE_H

#include "arrow/cell.h"
#include "arrow/stream.h"
#include "base/buffer.h"

/* How a column's values are written. The first six have loops of their own; GS_ENCODING_GENERAL serves any type. */
typedef enum gs_encoding {
    GS_ENCODING_VIEW,
    GS_ENCODING_STRING,
    GS_ENCODING_INT64,
    GS_ENCODING_DOUBLE,
    GS_ENCODING_BOOLEAN,
    GS_ENCODING_TIMESTAMP,
    GS_ENCODING_GENERAL,
    GS_ENCODING_CONFORMED, /* Through gs_conform, so what it holds is known only afterwards. */
} gs_encoding;

/* Never GS_ENCODING_CONFORMED, which a format chooses for itself. */
static inline gs_encoding gs_encoding_of(const gs_type *type)
{
    switch (type->kind) {
    case GS_KIND_TEXT:
        return type->layout == GS_LAYOUT_VIEWS ? GS_ENCODING_VIEW : GS_ENCODING_STRING;
    case GS_KIND_INT:
        return type->width == 8 ? GS_ENCODING_INT64 : GS_ENCODING_GENERAL;
    case GS_KIND_FLOAT:
        return type->width == 8 ? GS_ENCODING_DOUBLE : GS_ENCODING_GENERAL;
    case GS_KIND_BOOLEAN:
        return GS_ENCODING_BOOLEAN;
    case GS_KIND_TIMESTAMP:
        return GS_ENCODING_TIMESTAMP;
    default:
        return GS_ENCODING_GENERAL;
    }
}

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
