/* Frames as tables for the core, a piece of a few megabytes at a time.
 *
 * Polars writes each piece to a file without a name. The Buffers that it could fill instead are freed only once the
 * event loop turns, so a script would keep a copy of all that it ever exported. */
#include <sys/stat.h>
#include <unistd.h>

#include "../binding.h"
#include "../ipc/ipc.h"
#include "base/memory.h"
#include "unnamed_file.h"

typedef struct source {
    gs_js *js;
    napi_ref pieces;
    gs_status blame;
    gs_unnamed_file file;
    gs_slab *slab;
    gs_type type;
    gs_table piece;
    size_t next_batch;
    size_t piece_size;
} source;

static gs_status ask_for_piece(bool *is_written, source *s, gs_error *error)
{
    napi_env env = s->js->env;
    GS_TRY(gs_unnamed_file_reset(&s->file, error));
    napi_handle_scope scope;
    if (napi_open_handle_scope(env, &scope) != napi_ok)
        return gs_fail_memory(error);
    napi_value pieces = NULL, result, arguments[] = {gs_js_from_text(s->js, gs_text_of(s->file.path)), NULL};
    napi_create_double(env, (double)s->piece_size, &arguments[1]);
    napi_get_reference_value(env, s->pieces, &pieces);
    gs_status status = gs_js_invoke(&result, s->js, pieces, arguments, 2, s->blame, error);
    if (status == GS_OK)
        napi_get_value_bool(env, result, is_written);
    napi_close_handle_scope(env, scope);
    return status;
}

static gs_status read_piece(source *s, gs_error *error)
{
    struct stat facts;
    if (fstat(s->file.fd, &facts) != 0)
        return gs_fail_transfer(error);
    s->piece_size = (size_t)facts.st_size;
    char *bytes;
    gs_slab *holder;
    size_t room = (s->piece_size / GS_SLAB_ALIGNMENT + 1) * GS_SLAB_ALIGNMENT;
    GS_TRY(gs_slab_cut(&bytes, &holder, &s->slab, room, room, error));
    size_t done = 0;
    ssize_t size = 1;
    while (done < s->piece_size && (size = pread(s->file.fd, bytes + done, s->piece_size - done, (off_t)done)) > 0)
        done += (size_t)size;
    gs_status status =
        size < 0 ? gs_fail_transfer(error) : gs_ipc_read(&s->piece, (gs_text){bytes, done}, holder, error);
    gs_slab_release(holder);
    return status;
}

static gs_status next_batch(struct ArrowArray *batch, void *state, gs_error *error)
{
    source *s = state;
    while (s->next_batch == gs_table_batch_count(&s->piece)) {
        gs_table_free(&s->piece);
        s->piece = (gs_table){0};
        s->next_batch = 0;
        bool is_written = false;
        GS_TRY(ask_for_piece(&is_written, s, error));
        if (!is_written)
            return GS_OK;
        GS_TRY(read_piece(s, error));
        if (!gs_type_equal(&s->piece.type, &s->type))
            return gs_fail(error, GS_ERROR_DATA, "the columns changed from one batch to the next");
    }
    return gs_shared_whole_batch(batch, gs_table_batch(&s->piece, s->next_batch++), error);
}

static void free_source(void *state)
{
    source *s = state;
    if (s->pieces)
        napi_delete_reference(s->js->env, s->pieces);
    gs_unnamed_file_close(&s->file);
    gs_table_free(&s->piece);
    gs_slab_release(s->slab);
    gs_type_free(&s->type);
    free(s);
}

static gs_status open_source(source *s, napi_value pieces, gs_error *error)
{
    if (napi_create_reference(s->js->env, pieces, 1, &s->pieces) != napi_ok)
        return gs_fail(error, GS_ERROR_ARGUMENT, "expected a DataFrame or a scan");
    GS_TRY(ask_for_piece(&(bool){false}, s, error));
    GS_TRY(read_piece(s, error));
    return gs_type_copy(&s->type, &s->piece.type, NULL, error);
}

gs_status gs_js_rows_from_pieces(struct ArrowArrayStream *rows, gs_js *js, napi_value pieces, gs_status blame,
                                 gs_error *error)
{
    source *s;
    GS_TRY(gs_allocate(s, 1, error));
    *s = (source){.js = js, .blame = blame};
    gs_status status = open_source(s, pieces, error);
    if (status == GS_OK)
        return gs_stream_new(rows, &s->type, (gs_source){s, next_batch, free_source}, error);
    free_source(s);
    return status;
}

static void free_scan(napi_env env, void *scan, void *hint)
{
    gs_scan_free(scan);
}

const gs_js_handle_kind gs_js_scan_kind = {{0x2e6a94d1c7f04b83, 0x9f03b85e4a6c71d2}, free_scan};

gs_status gs_js_rows_from_value(struct ArrowArrayStream *rows, gs_js *js, napi_value value, gs_error *error)
{
    const gs_scan *scan = gs_js_handle(js, value, &gs_js_scan_kind);
    return scan ? gs_scan_rows(rows, scan, NULL, 0, error)
                : gs_js_rows_from_pieces(rows, js, value, GS_ERROR_HOST, error);
}
