/* The core's tables as frames. Polars copies them out of one small buffer, a chunk at a time. */
#include "binding.h"
#include "ipc.h"

/* Small enough to stay in the cache and for Polars to reuse its memory, yet few chunks in a frame. */
#define CHUNK_BYTES ((size_t)4 << 20)
#define CHUNK_BYTES_PER_COLUMN ((size_t)32 << 10)
#define MOST_ROWS_AT_ONCE 65536

/* Leaves `input->ended` set once there is nothing left. */
static gs_status encode_chunk(gs_buffer *out, gs_input *input, gs_error *error)
{
    size_t wanted = CHUNK_BYTES + CHUNK_BYTES_PER_COLUMN * input->type.child_count;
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
static gs_status decode_chunk(napi_value *frame, gs_js *js, gs_buffer *bytes, gs_error *error)
{
    napi_value buffer, memory;
    if (napi_create_external_buffer(js->env, bytes->size, bytes->data, NULL, NULL, &buffer) != napi_ok ||
        napi_get_typedarray_info(js->env, buffer, NULL, NULL, NULL, &memory, NULL) != napi_ok)
        return gs_fail_memory(error);
    gs_status status = gs_js_ask_host(frame, js, "decodeFrame", &buffer, 1, GS_ERROR_HOST, error);
    napi_detach_arraybuffer(js->env, memory);
    return status;
}

static gs_status decode_chunks(napi_value *frame, gs_js *js, gs_input *input, gs_buffer *bytes, gs_error *error)
{
    napi_value chunks, chunk;
    if (napi_create_array(js->env, &chunks) != napi_ok)
        return gs_fail_memory(error);
    for (uint32_t count = 0; !input->ended; count++) {
        GS_TRY(encode_chunk(bytes, input, error));
        GS_TRY(decode_chunk(&chunk, js, bytes, error));
        if (napi_set_element(js->env, chunks, count, chunk) != napi_ok)
            return gs_fail_memory(error);
    }
    return gs_js_ask_host(frame, js, "stackFrames", &chunks, 1, GS_ERROR_HOST, error);
}

gs_status gs_js_frame_from_rows(napi_value *frame, gs_js *js, struct ArrowArrayStream *rows, gs_error *error)
{
    gs_input input;
    gs_buffer bytes = {0};
    gs_status status = gs_input_open_table(&input, rows, error);
    if (status == GS_OK)
        status = decode_chunks(frame, js, &input, &bytes, error);
    gs_buffer_free(&bytes);
    gs_input_close(&input);
    return status;
}
