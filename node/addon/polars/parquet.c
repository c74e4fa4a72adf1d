/* The Parquet port, on node/src/parquet.ts. */
#include <unistd.h>

#include "../binding.h"
#include "../ipc/ipc.h"
#include "base/memory.h"
#include "text/json/write.h"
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

static void use_microseconds(gs_type *type)
{
    if (type->kind == GS_KIND_TIMESTAMP && type->ticks_per_second == GS_NANOS_PER_SECOND)
        type->ticks_per_second = GS_MICROS_PER_SECOND;
    for (size_t i = 0; i < type->child_count; i++)
        use_microseconds(&type->children[i]);
}

/* The file's types, with microseconds for nanoseconds, as the pair ARROW:schema holds them. */
static gs_status describe_in_microseconds(char **schema, gs_js *js, const char *path, gs_error *error)
{
    struct ArrowArrayStream rows;
    gs_input input;
    gs_buffer message = {0}, base64 = {0};
    GS_TRY(open_rows(&rows, js, path, false, &(gs_parquet_read_options){0}, error));
    gs_status status = gs_input_open(&input, &rows, error);
    if (status == GS_OK) {
        use_microseconds(&input.type);
        gs_ipc_write_schema(&message, &input.type);
        gs_base64_write(&base64, gs_buffer_text(&message));
        base64.failed |= message.failed;
        status = gs_buffer_take_string(schema, &base64, error);
    }
    gs_buffer_free(&message);
    gs_input_close(&input);
    return status;
}

/* Polars reads INT96 as nanoseconds, in which far dates wrap around, unless the file's Arrow schema says otherwise. */
static gs_status copy_in_microseconds(gs_unnamed_file *copy, gs_js *js, const char *path, gs_error *error)
{
    char *schema;
    GS_TRY(gs_unnamed_file_reset(copy, error));
    GS_TRY(describe_in_microseconds(&schema, js, path, error));
    gs_parquet_join *join = NULL;
    gs_status status = gs_parquet_join_open(&join, copy->path, error);
    if (status == GS_OK)
        status = gs_parquet_join_add(join, path, error);
    if (status == GS_OK)
        status = gs_parquet_join_finish(join, &(gs_pair){"ARROW:schema", schema}, 1, error);
    if (status == GS_OK && lseek(copy->fd, 0, SEEK_SET) != 0) /* On macOS, all that open its path share this. */
        status = gs_fail_transfer(error);
    gs_parquet_join_free(join);
    free(schema);
    return status;
}

static gs_status read_rows(struct ArrowArrayStream *rows, void *js, const char *path,
                           const gs_parquet_read_options *options, gs_error *error)
{
    if (options->rare_types & (GS_PARQUET_INTERVAL | GS_PARQUET_WIDE_DECIMAL))
        return gs_fail(error, GS_ERROR_DATA, "nodejs-polars cannot read intervals, or decimals of more than 38 digits");
    if (!(options->rare_types & GS_PARQUET_INT96))
        return open_rows(rows, js, path, false, options, error);
    gs_unnamed_file copy = {0};
    gs_status status = copy_in_microseconds(&copy, js, path, error);
    if (status == GS_OK)
        status = open_rows(rows, js, copy.path, true, options, error);
    gs_unnamed_file_close(&copy);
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
