#include "parquet/port.h"

#include "arrow/json_column.h"
#include "base/host.h"
#include "base/memory.h"
#include "parquet/logical.h"

#define FRAME_BATCH_BYTES ((int64_t)16 << 20)
#define FEWEST_BATCH_ROWS 256
#define MOST_BATCH_ROWS 65536
/* Each column of a batch has a fixed cost, so the batches of a wide table are larger. */
#define LEAST_COLUMN_BYTES ((int64_t)16 << 10)
/* A batch that spans row groups is copied as it grows, which pays only for groups smaller than this. */
#define LEAST_GROUP_ROWS 4096

gs_status gs_parquet_require_port(const gs_host *host, const char *path, gs_error *error)
{
    if (host && host->parquet.read && host->parquet.write)
        return GS_OK;
    return gs_fail(
        error, GS_ERROR_ARGUMENT,
        "%s: Parquet needs a port, and this program has none. gluestick-parquet is one, which is built where "
        "Arrow's libparquet or pyarrow is installed",
        path);
}

static void size_batches(gs_parquet_read_options *options, const gs_footer *footer)
{
    int64_t size = 1, rows = 0, wanted = options->batch_bytes ? options->batch_bytes : FRAME_BATCH_BYTES;
    for (size_t i = 0; i < options->group_count; i++) {
        size += options->groups[i].size;
        rows += options->groups[i].row_count;
    }
    options->batch_bytes = wanted < size ? wanted : size;

    int64_t least = LEAST_COLUMN_BYTES * (int64_t)gs_thrift_items(footer->fields[GS_FILE_SCHEMA]).items_left;
    double fitting = (double)(wanted > least ? wanted : least) * (double)rows / (double)size;
    rows = fitting < FEWEST_BATCH_ROWS ? FEWEST_BATCH_ROWS
           : fitting < MOST_BATCH_ROWS ? (int64_t)fitting
                                       : MOST_BATCH_ROWS;
    int64_t group_rows = options->group_count > 0 ? options->groups->row_count : 0;
    options->batch_rows = group_rows >= LEAST_GROUP_ROWS && group_rows < rows ? group_rows : rows;
}

static gs_status open_rows(gs_input *input, const char *path, const gs_footer *footer, gs_parquet_read_options *options,
                           const gs_parquet_port *port, gs_error *error)
{
    if (!options->groups) {
        options->groups = footer->groups;
        options->group_count = footer->group_count;
    }
    options->rare_types = gs_parquet_find_rare_types(NULL, footer);
    size_batches(options, footer);
    struct ArrowArrayStream rows;
    gs_status status = port->read(&rows, port->context, path, options, error);
    if (status == GS_OK)
        status = gs_input_open_table(input, &rows, error);
    if (status == GS_OK && options->rare_types) {
        gs_parquet_find_rare_types(&input->type, footer);
        status = gs_input_adapt(input, error);
        input->is_adapted = true; /* So that no frame library reads the file by itself. */
    }
    return gs_error_locate(error, status, "%s", path);
}

gs_status gs_parquet_read(gs_input *input, const char *path, const gs_footer *footer, gs_parquet_read_options options,
                          const gs_host *host, gs_error *error)
{
    gs_footer own = {0};
    *input = (gs_input){0};
    GS_TRY(gs_parquet_require_port(host, path, error));
    gs_status status = footer ? GS_OK : gs_footer_read(&own, path, error);
    if (status == GS_OK)
        status = open_rows(input, path, footer ? footer : &own, &options, &host->parquet, error);
    gs_footer_free(&own);
    return status;
}

/* Rows on their way to the port. */
typedef struct outgoing {
    gs_input input;
    gs_type type;
    const gs_host *host;
    gs_error *failure; /* A port learns only that its stream failed, so the cause is kept here. */
} outgoing;

/* Older libparquet cannot write Arrow's views, and older readers cannot read a file that names them. A struct without
 * fields becomes the text {}. */
static void make_parts_writable(gs_type *type, bool keeps_views)
{
    for (size_t i = 0; i < type->child_count; i++) {
        gs_type *part = &type->children[i];
        bool is_empty = gs_struct_is_empty(part);
        if (is_empty)
            part->kind = GS_KIND_TEXT;
        if (is_empty || (!keeps_views && part->layout == GS_LAYOUT_VIEWS && !gs_kind_is_nested(part->kind)))
            part->layout = GS_LAYOUT_OFFSETS_64;
        make_parts_writable(part, keeps_views);
    }
}

static gs_status rebuild_parts(struct ArrowArray *array, const gs_type *from, const gs_type *to, gs_error *error)
{
    for (size_t i = 0; i < from->child_count; i++) {
        struct ArrowArray *child = from->kind == GS_KIND_DICTIONARY ? array->dictionary : array->children[i];
        GS_TRY(rebuild_parts(child, &from->children[i], &to->children[i], error));
    }
    if (from->layout == to->layout)
        return GS_OK;
    gs_builder builder = {0};
    gs_status status = gs_builder_init(&builder, to, error);
    if (status == GS_OK) {
        for (int64_t row = 0; row < array->length; row++) {
            gs_cell cell = gs_cell_at(from, array, row);
            if (gs_struct_is_empty(from) && !gs_cell_is_null(cell))
                gs_builder_append_text(&builder, GS_TEXT("{}"));
            else
                gs_builder_append_cell(&builder, cell);
        }
        gs_array_release(array);
        status = gs_builder_finish(array, &builder, error);
    }
    gs_builder_free(&builder);
    return status;
}

static gs_status next_batch(struct ArrowArray *batch, void *state, gs_error *error)
{
    outgoing *o = state;
    gs_status status = gs_host_check(o->host, error);
    if (status == GS_OK)
        status = gs_input_take(batch, &o->input, INT64_MAX, error);
    if (status == GS_OK && batch->release)
        status = rebuild_parts(batch, &o->input.type, &o->type, error);
    if (status != GS_OK) {
        gs_array_release(batch);
        *o->failure = *error;
    }
    return status;
}

static void free_outgoing(void *state)
{
    outgoing *o = state;
    gs_input_close(&o->input);
    gs_type_free(&o->type);
    free(o);
}

/* Replaces the stream, which is to be released also after a failure. */
static gs_status wrap_rows(struct ArrowArrayStream *rows, const gs_host *host, gs_error *failure, gs_error *error)
{
    outgoing *o;
    GS_TRY(gs_allocate(o, 1, error));
    *o = (outgoing){.host = host, .failure = failure};
    gs_status status = gs_input_open(&o->input, rows, error);
    if (status == GS_OK)
        status = gs_type_copy(&o->type, &o->input.type, NULL, error);
    if (status != GS_OK) {
        free_outgoing(o);
        return status;
    }
    make_parts_writable(&o->type, host->parquet.writes_views);
    return gs_stream_new(rows, &o->type, (gs_source){o, next_batch, free_outgoing}, error);
}

gs_status gs_parquet_write(const char *draft, const char *path, struct ArrowArrayStream *rows,
                           const gs_parquet_write_options *options, const gs_host *host, gs_error *error)
{
    gs_error failure = {0};
    gs_status status = gs_parquet_require_port(host, path, error);
    if (status == GS_OK)
        status = wrap_rows(rows, host, &failure, error);
    if (status != GS_OK) {
        gs_stream_release(rows);
        return status;
    }
    status = host->parquet.write(host->parquet.context, draft, rows, options, error);
    if (failure.status == GS_OK)
        return gs_error_locate(error, status, "cannot write %s", path);
    *error = failure;
    return failure.status;
}
