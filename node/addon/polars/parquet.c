/* The Parquet port, on node/src/parquet.ts. */
#include <unistd.h>

#include "../binding.h"
#include "arrow_schema.h"
#include "base/memory.h"
#include "unnamed_file.h"

#define GROUP_BYTES ((int64_t)16 << 20)
/* Each run of row groups costs a query, so small groups are read together. */
#define LEAST_RUN_BYTES ((int64_t)8 << 20)

static napi_value from_runs(gs_js *js, const gs_row_group *groups, size_t count)
{
    napi_value runs = NULL;
    napi_create_array(js->env, &runs);
    for (uint32_t next = 0, run_count = 0; next < count; run_count++) {
        int64_t start = groups[next].first_row, end = start, size = 0;
        for (; next < count && groups[next].first_row == end && size < LEAST_RUN_BYTES; next++) {
            end += groups[next].row_count;
            size += groups[next].size;
        }
        napi_value run = NULL, first_row = NULL, row_count = NULL;
        napi_create_array(js->env, &run);
        napi_create_int64(js->env, start, &first_row);
        napi_create_int64(js->env, end - start, &row_count);
        if (napi_set_element(js->env, run, 0, first_row) != napi_ok ||
            napi_set_element(js->env, run, 1, row_count) != napi_ok ||
            napi_set_element(js->env, runs, run_count, run) != napi_ok)
            return NULL;
    }
    return runs;
}

static gs_status open_rows(struct ArrowArrayStream *rows, gs_js *js, const char *path, bool is_fleeting,
                           const gs_parquet_read_options *options, gs_error *error)
{
    napi_value pieces, arguments[] = {
                           gs_js_from_text(js, gs_text_of(path)),
                           gs_js_from_strings(js, options->columns, options->columns ? options->column_count : 0),
                           from_runs(js, options->groups, options->group_count),
                           NULL,
                       };
    napi_get_boolean(js->env, is_fleeting, &arguments[3]);
    GS_TRY(gs_js_ask_host(&pieces, js, "readParquet", arguments, 4, GS_ERROR_DATA, error));
    return gs_js_rows_from_pieces(rows, js, pieces, GS_ERROR_DATA, error);
}

/* Takes `schema`. */
static gs_status copy_under_schema(gs_unnamed_file *copy, const char *path, char *schema, gs_error *error)
{
    gs_parquet_join *join = NULL;
    gs_status status = gs_unnamed_file_reset(copy, error);
    if (status == GS_OK)
        status = gs_parquet_join_open(&join, copy->path, error);
    if (status == GS_OK)
        status = gs_parquet_join_add(join, path, error);
    if (status == GS_OK)
        status = gs_parquet_join_finish(join, &(gs_pair){GS_ARROW_SCHEMA_KEY, schema}, 1, error);
    if (status == GS_OK && lseek(copy->fd, 0, SEEK_SET) != 0) /* On macOS, all that open its path share this. */
        status = gs_fail_transfer(error);
    gs_parquet_join_free(join);
    free(schema);
    return status;
}

/* For a file that Polars would misread as it is. Zeroed is safe to free. */
typedef struct detour {
    gs_type stored;
    gs_unnamed_file copy;
    gs_input input;
} detour;

static gs_status make_schema(char **schema, detour *d, gs_js *js, const char *path, unsigned rare_types,
                             gs_error *error)
{
    if (rare_types & GS_PARQUET_EXTENSION) {
        GS_TRY(gs_arrow_schema_hide_extensions(schema, &d->stored, path, error));
        if (!(rare_types & GS_PARQUET_INT96))
            return GS_OK;
        free(*schema);
        return gs_arrow_schema_in_microseconds(schema, &d->stored, error);
    }
    struct ArrowArrayStream rows;
    GS_TRY(open_rows(&rows, js, path, false, &(gs_parquet_read_options){0}, error));
    GS_TRY(gs_input_open(&d->input, &rows, error));
    gs_status status = gs_arrow_schema_in_microseconds(schema, &d->input.type, error);
    gs_input_close(&d->input);
    return status;
}

static gs_status open_copy(struct ArrowArrayStream *rows, detour *d, gs_js *js, const char *path,
                           const gs_parquet_read_options *options, gs_error *error)
{
    char *schema;
    GS_TRY(make_schema(&schema, d, js, path, options->rare_types, error));
    GS_TRY(copy_under_schema(&d->copy, path, schema, error));
    GS_TRY(open_rows(rows, js, d->copy.path, true, options, error));
    GS_TRY(gs_input_open(&d->input, rows, error));
    gs_arrow_schema_restore_extensions(&d->input.type, &d->stored);
    return gs_input_to_stream(rows, &d->input, error);
}

static gs_status read_rows(struct ArrowArrayStream *rows, void *js, const char *path,
                           const gs_parquet_read_options *options, gs_error *error)
{
    if (options->rare_types & (GS_PARQUET_INTERVAL | GS_PARQUET_WIDE_DECIMAL))
        return gs_fail(error, GS_ERROR_DATA, "nodejs-polars cannot read intervals, or decimals of more than 38 digits");
    if (!(options->rare_types & (GS_PARQUET_INT96 | GS_PARQUET_EXTENSION)))
        return open_rows(rows, js, path, false, options, error);
    detour d = {0};
    gs_status status = open_copy(rows, &d, js, path, options, error);
    gs_input_close(&d.input);
    gs_unnamed_file_close(&d.copy);
    gs_type_free(&d.stored);
    return status;
}

/* Polars writes only whole files, so each chunk becomes one, and their row groups are joined. */
typedef struct writer {
    gs_js_chunks chunks;
    gs_unnamed_file scratch;
    gs_parquet_join *join;
} writer;

static gs_status write_chunks(writer *w, gs_js *js, const gs_parquet_write_options *options, gs_error *error)
{
    GS_TRY(gs_unnamed_file_reset(&w->scratch, error));
    napi_value sink, scratch = gs_js_from_text(js, gs_text_of(w->scratch.path));
    GS_TRY(gs_js_ask_host(&sink, js, "parquetSink", &scratch, 1, GS_ERROR_HOST, error));
    while (!w->chunks.input.ended) {
        GS_TRY(gs_js_lend_chunk(js, sink, &w->chunks, GS_ERROR_DATA, error));
        GS_TRY(gs_parquet_join_add(w->join, w->scratch.path, error));
        GS_TRY(gs_unnamed_file_reset(&w->scratch, error));
    }
    return gs_parquet_join_finish(w->join, options->metadata, options->metadata_count, error);
}

static gs_status write_rows(void *js, const char *path, struct ArrowArrayStream *rows,
                            const gs_parquet_write_options *options, gs_error *error)
{
    writer w = {.chunks = {.rows = options->group_rows}};
    w.chunks.size = options->group_rows ? 0 : options->group_bytes ? options->group_bytes : GROUP_BYTES;
    gs_status status = gs_input_open_table(&w.chunks.input, rows, error);
    if (status == GS_OK)
        status = gs_parquet_join_open(&w.join, path, error);
    if (status == GS_OK)
        status = write_chunks(&w, js, options, error);
    gs_parquet_join_free(w.join);
    gs_unnamed_file_close(&w.scratch);
    gs_js_chunks_free(&w.chunks);
    return status;
}

gs_parquet_port gs_js_parquet_port(gs_js *js)
{
    return (gs_parquet_port){js, read_rows, write_rows, .writes_views = true};
}
