/* JavaScript as the core's host: exceptions, warnings and the Parquet port. */
#include <stdlib.h>

#include "binding.h"

#define ROW_GROUP_BYTES ((size_t)16 << 20)

/* NULL if there is none. Leaves no exception pending. */
static napi_value get_member(napi_env env, napi_value object, const char *name)
{
    napi_value member;
    if (napi_get_named_property(env, object, name, &member) == napi_ok)
        return member;
    napi_get_and_clear_last_exception(env, &member);
    return NULL;
}

static gs_status take_exception(napi_env env, gs_status blame, gs_error *error)
{
    napi_value exception = NULL;
    char message[sizeof error->message] = "a JavaScript function failed";
    int32_t code = 0;
    napi_get_and_clear_last_exception(env, &exception);
    napi_get_value_string_utf8(env, get_member(env, exception, "message"), message, sizeof message, NULL);
    napi_get_value_int32(env, get_member(env, exception, "errno"), &code);
    gs_error_set(error, code ? GS_ERROR_IO : blame, "%s", message);
    error->system_code = abs(code);
    return error->status;
}

gs_status gs_js_invoke(napi_value *result, gs_js *js, napi_value function, const napi_value *arguments, size_t count,
                       gs_status blame, gs_error *error)
{
    napi_value receiver;
    for (size_t i = 0; i < count; i++)
        if (!arguments[i])
            return gs_fail_memory(error);
    if (napi_get_undefined(js->env, &receiver) != napi_ok ||
        napi_call_function(js->env, receiver, function, count, arguments, result) != napi_ok)
        return take_exception(js->env, blame, error);
    return GS_OK;
}

gs_status gs_js_ask_host(napi_value *result, gs_js *js, const char *name, const napi_value *arguments, size_t count,
                         gs_status blame, gs_error *error)
{
    napi_value host = NULL;
    napi_get_reference_value(js->env, js->callbacks, &host);
    return gs_js_invoke(result, js, get_member(js->env, host, name), arguments, count, blame, error);
}

static void log_at(gs_js *js, const char *level, const char *message)
{
    napi_value text = gs_js_from_text(js, gs_text_of(message));
    gs_js_ask_host(NULL, js, level, &text, 1, GS_ERROR_HOST, &(gs_error){0});
}

static void warn(void *js, const char *message)
{
    log_at(js, "warn", message);
}

static void info(void *js, const char *message)
{
    log_at(js, "info", message);
}

static gs_status read_parquet(struct ArrowArrayStream *rows, void *js, const char *path, const char *const *columns,
                              size_t column_count, gs_error *error)
{
    napi_value arguments[] = {gs_js_from_text(js, gs_text_of(path)),
                              gs_js_from_strings(js, columns, columns ? column_count : 0)};
    napi_value pieces;
    GS_TRY(gs_js_ask_host(&pieces, js, "readParquet", arguments, columns ? 2 : 1, GS_ERROR_DATA, error));
    return gs_js_rows_from_pieces(rows, js, pieces, GS_ERROR_DATA, error);
}

/* Metadata crosses as one object's worth of arguments: `keys` and `values`, two arrays of strings. */
static gs_status read_metadata(void *js, const char *path, void (*add)(void *list, gs_pair pair), void *list,
                               gs_error *error)
{
    gs_js_call pairs = {.js = js};
    napi_value name = gs_js_from_text(js, gs_text_of(path));
    GS_TRY(gs_js_ask_host(&pairs.arguments, js, "readParquetMetadata", &name, 1, GS_ERROR_DATA, error));
    size_t key_count, value_count;
    const char *const *keys = gs_js_strings(&key_count, &pairs, "keys");
    const char *const *values = gs_js_strings(&value_count, &pairs, "values");
    for (size_t i = 0; i < key_count && i < value_count; i++)
        add(list, (gs_pair){keys[i], values[i]});
    gs_js_call_free(&pairs);
    if (pairs.status != GS_OK)
        *error = pairs.error;
    return pairs.status;
}

static napi_value from_pairs(gs_js *js, const gs_pair *pairs, size_t count)
{
    napi_value array = NULL;
    napi_create_array(js->env, &array);
    for (size_t i = 0; i < count; i++) {
        const char *halves[] = {pairs[i].key, pairs[i].value};
        if (napi_set_element(js->env, array, (uint32_t)i, gs_js_from_strings(js, halves, 2)) != napi_ok)
            return NULL;
    }
    return array;
}

static gs_status write_parquet(void *js, const char *path, struct ArrowArrayStream *rows, const gs_pair *metadata,
                               size_t metadata_count, gs_error *error)
{
    gs_js_sink sink = {.chunk_bytes = ROW_GROUP_BYTES, .blame = GS_ERROR_DATA};
    napi_value arguments[] = {gs_js_from_text(js, gs_text_of(path)), from_pairs(js, metadata, metadata_count)};
    gs_status status = gs_js_ask_host(&sink.function, js, "parquetSink", arguments, 2, GS_ERROR_HOST, error);
    if (status == GS_OK)
        return gs_js_pour(NULL, js, &sink, rows, error);
    gs_stream_release(rows);
    return status;
}

void gs_js_host_init(gs_js *js)
{
    js->host = (gs_host){.context = js,
                         .warn = warn,
                         .info = info,
                         .decode = gs_js_decode,
                         .parquet = {js, read_parquet, read_metadata, write_parquet}};
}
