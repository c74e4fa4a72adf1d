/* The core's tables as frames. Polars copies them out of one small buffer, a chunk at a time. */
#include "../binding.h"
#include "../ipc/ipc.h"

/* Small enough to stay in the cache and for Polars to reuse its memory, yet few chunks in a frame. */
#define FRAME_CHUNK_BYTES ((int64_t)4 << 20)
#define CHUNK_BYTES_PER_COLUMN ((size_t)32 << 10)
#define MOST_ROWS_AT_ONCE 65536

/* Leaves `input.ended` set once there is nothing left. */
static gs_status encode_chunk(gs_js_chunks *chunks, gs_error *error)
{
    gs_input *input = &chunks->input;
    gs_buffer *out = &chunks->bytes;
    size_t size = chunks->size ? (size_t)chunks->size + CHUNK_BYTES_PER_COLUMN * input->type.child_count : SIZE_MAX;
    int64_t rows = chunks->rows ? chunks->rows : INT64_MAX;
    out->size = 0;
    gs_ipc_write_schema(out, &input->type);
    while (!input->ended && !out->failed && out->size < size && rows > 0) {
        struct ArrowArray batch;
        GS_TRY(gs_input_take(&batch, input, rows < MOST_ROWS_AT_ONCE ? rows : MOST_ROWS_AT_ONCE, error));
        if (batch.release)
            gs_ipc_write_batch(out, &input->type, &batch);
        rows -= batch.length;
        gs_array_release(&batch);
        GS_TRY(gs_input_peek(&(int64_t){0}, input, error));
    }
    gs_ipc_write_end(out);
    return gs_buffer_check(out, error);
}

/* The Buffer only borrows the bytes, and is emptied before they change. */
gs_status gs_js_lend_chunk(gs_js *js, napi_value sink, gs_js_chunks *chunks, gs_status blame, gs_error *error)
{
    GS_TRY(encode_chunk(chunks, error));
    napi_handle_scope scope;
    if (napi_open_handle_scope(js->env, &scope) != napi_ok)
        return gs_fail_memory(error);
    napi_value buffer, memory;
    gs_status status;
    if (napi_create_external_buffer(js->env, chunks->bytes.size, chunks->bytes.data, NULL, NULL, &buffer) == napi_ok &&
        napi_get_typedarray_info(js->env, buffer, NULL, NULL, NULL, &memory, NULL) == napi_ok) {
        status = gs_js_invoke(NULL, js, sink, &buffer, 1, blame, error);
        napi_detach_arraybuffer(js->env, memory);
    } else {
        status = gs_fail_memory(error);
    }
    napi_close_handle_scope(js->env, scope);
    return status;
}

void gs_js_chunks_free(gs_js_chunks *chunks)
{
    gs_buffer_free(&chunks->bytes);
    gs_input_close(&chunks->input);
}

gs_status gs_js_frame_from_rows(napi_value *frame, gs_js *js, struct ArrowArrayStream *rows, gs_error *error)
{
    napi_value sink = NULL;
    gs_js_chunks chunks = {.size = FRAME_CHUNK_BYTES};
    gs_status status = gs_input_open_table(&chunks.input, rows, error);
    if (status == GS_OK)
        status = gs_input_adapt_to_frame(&chunks.input, false, error);
    if (status == GS_OK)
        status = gs_js_ask_host(&sink, js, "frameSink", NULL, 0, GS_ERROR_HOST, error);
    while (status == GS_OK && !chunks.input.ended)
        status = gs_js_lend_chunk(js, sink, &chunks, GS_ERROR_HOST, error);
    gs_js_chunks_free(&chunks);
    GS_TRY(status);
    return gs_js_invoke(frame, js, sink, NULL, 0, GS_ERROR_HOST, error);
}
