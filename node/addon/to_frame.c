/* The core's tables as frames. Polars copies them out of one small buffer, a chunk at a time. */
#include "binding.h"
#include "ipc.h"

/* Small enough to stay in the cache and for Polars to reuse its memory, yet few chunks in a frame. */
#define FRAME_CHUNK_BYTES ((size_t)4 << 20)
#define CHUNK_BYTES_PER_COLUMN ((size_t)32 << 10)
#define MOST_ROWS_AT_ONCE 65536

/* Leaves `input->ended` set once there is nothing left. */
static gs_status encode_chunk(gs_buffer *out, gs_input *input, size_t chunk_bytes, gs_error *error)
{
    size_t wanted = chunk_bytes + CHUNK_BYTES_PER_COLUMN * input->type.child_count;
    out->size = 0;
    gs_ipc_write_schema(out, &input->type);
    while (!input->ended && !out->failed && out->size < wanted) {
        struct ArrowArray batch;
        GS_TRY(gs_input_take(&batch, input, MOST_ROWS_AT_ONCE, error));
        if (batch.release)
            gs_ipc_write_batch(out, &input->type, &batch);
        gs_array_release(&batch);
        GS_TRY(gs_input_peek(&(int64_t){0}, input, error));
    }
    gs_ipc_write_end(out);
    return gs_buffer_check(out, error);
}

/* The Buffer only borrows the bytes, and is emptied before they change. */
static gs_status lend_chunk(const gs_js_sink *sink, gs_js *js, gs_buffer *bytes, gs_error *error)
{
    napi_handle_scope scope;
    if (napi_open_handle_scope(js->env, &scope) != napi_ok)
        return gs_fail_memory(error);
    napi_value buffer, memory;
    gs_status status;
    if (napi_create_external_buffer(js->env, bytes->size, bytes->data, NULL, NULL, &buffer) == napi_ok &&
        napi_get_typedarray_info(js->env, buffer, NULL, NULL, NULL, &memory, NULL) == napi_ok) {
        status = gs_js_invoke(NULL, js, sink->function, &buffer, 1, sink->blame, error);
        napi_detach_arraybuffer(js->env, memory);
    } else {
        status = gs_fail_memory(error);
    }
    napi_close_handle_scope(js->env, scope);
    return status;
}

static gs_status lend_chunks(const gs_js_sink *sink, gs_js *js, gs_input *input, gs_buffer *bytes, gs_error *error)
{
    while (!input->ended) {
        GS_TRY(encode_chunk(bytes, input, sink->chunk_bytes, error));
        GS_TRY(lend_chunk(sink, js, bytes, error));
    }
    return GS_OK;
}

gs_status gs_js_pour(napi_value *result, gs_js *js, const gs_js_sink *sink, struct ArrowArrayStream *rows,
                     gs_error *error)
{
    gs_input input;
    gs_buffer bytes = {0};
    gs_status status = gs_input_open_table(&input, rows, error);
    if (status == GS_OK)
        status = lend_chunks(sink, js, &input, &bytes, error);
    gs_buffer_free(&bytes);
    gs_input_close(&input);
    GS_TRY(status);
    return gs_js_invoke(result, js, sink->function, NULL, 0, sink->blame, error);
}

gs_status gs_js_frame_from_rows(napi_value *frame, gs_js *js, struct ArrowArrayStream *rows, gs_error *error)
{
    gs_js_sink sink = {.chunk_bytes = FRAME_CHUNK_BYTES, .blame = GS_ERROR_HOST};
    gs_status status = gs_js_ask_host(&sink.function, js, "frameSink", NULL, 0, GS_ERROR_HOST, error);
    if (status == GS_OK)
        return gs_js_pour(frame, js, &sink, rows, error);
    gs_stream_release(rows);
    return status;
}
