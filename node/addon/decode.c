/* The host's `decode`: the zlib that Node lends to addons, and then its TextDecoder. */
#include <stdlib.h>

#include "binding.h"

typedef struct converter {
    gs_js *js;
    gs_byte_source raw;
    napi_ref convert; /* What `textConverter` of decoding.ts gave. */
    gs_buffer piece;
    bool at_end;
} converter;

static gs_status convert_piece(converter *c, gs_error *error)
{
    napi_env env = c->js->env;
    gs_text raw;
    GS_TRY(c->raw.next(&raw.data, &raw.size, c->raw.state, error));
    c->at_end = raw.size == 0;
    napi_value convert = NULL, bytes = NULL, converted;
    napi_get_reference_value(env, c->convert, &convert);
    napi_create_buffer_copy(env, raw.size, raw.data, NULL, &bytes);
    GS_TRY(gs_js_invoke(&converted, c->js, convert, &bytes, 1, GS_ERROR_DATA, error));
    void *data;
    size_t size;
    if (napi_get_buffer_info(env, converted, &data, &size) != napi_ok)
        return gs_fail_memory(error);
    if (size > 0)
        gs_buffer_append(&c->piece, data, size);
    return gs_buffer_check(&c->piece, error);
}

static gs_status next_piece(const char **bytes, size_t *size, void *state, gs_error *error)
{
    converter *c = state;
    napi_handle_scope scope; /* Or every piece would live until the call from JavaScript ends. */
    if (napi_open_handle_scope(c->js->env, &scope) != napi_ok)
        return gs_fail_memory(error);
    gs_status status = GS_OK;
    for (c->piece.size = 0; c->piece.size == 0 && !c->at_end && status == GS_OK;)
        status = convert_piece(c, error);
    napi_close_handle_scope(c->js->env, scope);
    *bytes = c->piece.data;
    *size = c->piece.size;
    return status;
}

static void close_converter(void *state)
{
    converter *c = state;
    if (c->raw.close)
        c->raw.close(c->raw.state);
    if (c->convert)
        napi_delete_reference(c->js->env, c->convert);
    gs_buffer_free(&c->piece);
    free(c);
}

gs_status gs_js_decode(gs_byte_source *source, void *js, int descriptor, bool is_gzip, const char *encoding,
                       gs_error *error)
{
    if (!encoding)
        return gs_system_decode(source, NULL, descriptor, is_gzip, NULL, error);
    napi_value name = gs_js_from_text(js, gs_text_of(encoding)), convert;
    GS_TRY(gs_js_ask_host(&convert, js, "textConverter", &name, 1, GS_ERROR_ARGUMENT, error));
    converter *c = calloc(1, sizeof *c);
    if (!c)
        return gs_fail_memory(error);
    c->js = js;
    gs_status status = napi_create_reference(c->js->env, convert, 1, &c->convert) == napi_ok
                           ? gs_system_decode(&c->raw, NULL, descriptor, is_gzip, NULL, error)
                           : gs_fail_memory(error);
    if (status == GS_OK)
        *source = (gs_byte_source){c, next_piece, close_converter};
    else
        close_converter(c);
    return status;
}
