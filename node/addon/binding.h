/* What the files of the addon share. node/src/addon.ts declares the same functions for TypeScript. */
#ifndef GS_JS_BINDING_H
#define GS_JS_BINDING_H

#define NAPI_VERSION 8
#include <node_api.h>

#include "gluestick.h"

#include "arrow/stream.h"
#include "base/buffer.h"

/* One instance of the addon: the main thread has one, as has each worker thread. */
typedef struct gs_js {
    napi_env env;
    napi_ref callbacks; /* The `host` of addon.ts. */
    gs_host host;
    bool has_begun_jobs;
} gs_js;

/* A call from JavaScript, whose one argument is an object. */
typedef struct gs_js_call {
    gs_js *js;
    napi_value arguments;
    napi_value result; /* NULL is undefined. */
    gs_status status;  /* The first failure to read an argument. */
    gs_error error;
    gs_buffer owned; /* Pointers that are freed when the call ends. */
} gs_js_call;

/* A failure is thrown as a GluestickError. A list of functions ends with a zeroed one. */
typedef struct gs_js_function {
    const char *name;
    gs_status (*run)(gs_js_call *call);
} gs_js_function;

/* arguments.c. Null and undefined give NULL, false or an empty list, and so does a failure, which sticks in the call's
 * `status`. Results last until the call ends. */

napi_value gs_js_value(gs_js_call *call, const char *name);
bool gs_js_flag(gs_js_call *call, const char *name);
/* From "dayfirst". */
gs_date_order gs_js_date_order(gs_js_call *call);
const char *gs_js_optional_string(gs_js_call *call, const char *name);
const char *gs_js_string(gs_js_call *call, const char *name);
/* A string that may hold zero bytes. */
gs_text gs_js_text(gs_js_call *call, const char *name);
/* From an array of strings, or one string. */
const char *const *gs_js_strings(size_t *count, gs_js_call *call, const char *name);
/* Whether it is given. */
bool gs_js_integer(int64_t *number, gs_js_call *call, const char *name, int64_t least);

/* Frees what the functions above returned. */
void gs_js_call_free(gs_js_call *call);

/* A kind of object of the core that JavaScript holds, until the collector frees it. */
typedef struct gs_js_handle_kind {
    napi_type_tag tag;
    napi_finalize free;
} gs_js_handle_kind;

extern const gs_js_handle_kind gs_js_scan_kind;

/* NULL if the value is anything else. */
void *gs_js_handle(gs_js *js, napi_value value, const gs_js_handle_kind *kind);

/* results.c. The gs_js_return functions set the call's result, and take what they are given, also on failure. */

napi_value gs_js_from_text(gs_js *js, gs_text text);
napi_value gs_js_from_strings(gs_js *js, const char *const *strings, size_t count);

gs_status gs_js_return_string(gs_js_call *call, char *string);
gs_status gs_js_return_strings(gs_js_call *call, gs_strings *strings);
gs_status gs_js_return_handle(gs_js_call *call, void *handle, const gs_js_handle_kind *kind);

/* host.c */

/* Without the members that other files provide. */
gs_host gs_js_host(gs_js *js);

/* An exception becomes a failure with its message: GS_ERROR_IO if it has an errno, else `blame`. */
gs_status gs_js_invoke(napi_value *result, gs_js *js, napi_value function, const napi_value *arguments, size_t count,
                       gs_status blame, gs_error *error);
/* The same for a function of that `host`. */
gs_status gs_js_ask_host(napi_value *result, gs_js *js, const char *name, const napi_value *arguments, size_t count,
                         gs_status blame, gs_error *error);

/* decode.c */

gs_decode_fn gs_js_decode;

/* polars/from_frames.c */

/* A table from the `Pieces` of frames.ts, whose exceptions are taken as `blame`. */
gs_status gs_js_rows_from_pieces(struct ArrowArrayStream *rows, gs_js *js, napi_value pieces, gs_status blame,
                                 gs_error *error);
/* From pieces or a scan. */
gs_status gs_js_rows_from_value(struct ArrowArrayStream *rows, gs_js *js, napi_value value, gs_error *error);

/* The argument "rows". Read it last: it reports the call's `status`, and on success must be released. */
static inline gs_status gs_js_rows(struct ArrowArrayStream *rows, gs_js_call *call)
{
    napi_value value = gs_js_value(call, "rows");
    GS_TRY(call->status);
    return gs_js_rows_from_value(rows, call->js, value, &call->error);
}

/* polars/to_frame.c */

/* A table on its way to a `Sink` of frames.ts. Zeroed is safe to free. */
typedef struct gs_js_chunks {
    gs_input input;
    int64_t size, rows; /* Of a chunk, about. 0 is no limit. */
    gs_buffer bytes;
} gs_js_chunks;

/* Calls the sink with the next chunk, and takes its exceptions as `blame`. `input.ended` is set with the last. */
gs_status gs_js_lend_chunk(gs_js *js, napi_value sink, gs_js_chunks *chunks, gs_status blame, gs_error *error);
void gs_js_chunks_free(gs_js_chunks *chunks);

/* A DataFrame. Takes the rows. */
gs_status gs_js_frame_from_rows(napi_value *frame, gs_js *js, struct ArrowArrayStream *rows, gs_error *error);

static inline gs_status gs_js_return_frame(gs_js_call *call, struct ArrowArrayStream *rows)
{
    return gs_js_frame_from_rows(&call->result, call->js, rows, &call->error);
}

/* job.c */

/* That of the asynchronous context, or NULL. */
gs_job *gs_js_current_job(gs_js *js);

/* polars/parquet.c */

gs_parquet_port gs_js_parquet_port(gs_js *js);

extern const gs_js_function gs_js_read_functions[], gs_js_export_functions[], gs_js_value_functions[],
    gs_js_snapshot_functions[], gs_js_transform_functions[], gs_js_type_functions[], gs_js_singer_functions[],
    gs_js_change_functions[], gs_js_job_functions[], gs_js_diff_functions[];

#endif
