/* The rows and columns of a CSV or Parquet file. */
#include "arrow/cell_format.h"
#include "arrow/driver.h"
#include "base/memory.h"
#include "diff/comparison.h"
#include "read/reader.h"

/* Inference could give the two sides different types for one column, so each cell is judged on its own. */
#define ALL_TEXT "{\"additionalProperties\":{\"type\":\"string\"}}"
#define TASK_CELLS 32768
#define PREFETCH_ROWS 16

typedef struct reading {
    gs_comparison *comparison;
    gs_diff_stream *stream;
    const char *path;
    gs_input input;
    size_t *fields; /* Of each column. */
    gs_buffer *digests;
    bool *is_left; /* In the last pass, for each of the rows that the first one met. */
    size_t old_count;
} reading;

static gs_status write_rows(gs_row_writer *writer, const reading *r, const gs_task *task, gs_error *error)
{
    for (int64_t row = 0; row < task->count; row++) {
        size_t column, number = (size_t)(task->first_row + row);
        if (r->is_left && (number >= r->old_count || !r->is_left[number]))
            continue;
        if (!gs_row_begin(writer))
            return gs_fail_memory(error);
        gs_status status = gs_row_add_cells(&column, writer, r->fields, gs_task_row(task, row), error);
        if (status != GS_OK)
            return gs_error_locate(error, gs_task_locate(error, status, task, column, row), "%s", r->path);
        gs_row_end(writer);
    }
    return gs_buffer_check(&writer->skimmer->output, error);
}

static gs_status work(void *context, gs_task *task, gs_error *error)
{
    const reading *r = context;
    gs_row_writer writer = {.shape = &r->stream->shape, .skimmer = task->state};
    writer.skimmer->output.size = 0;
    gs_status status = write_rows(&writer, r, task, error);
    gs_row_writer_free(&writer);
    return status;
}

static gs_status consume(void *context, gs_task *task, gs_error *error)
{
    reading *r = context;
    gs_text rows = gs_buffer_text(&((gs_skimmer *)task->state)->output);
    for (gs_text rest = rows; r->comparison->pass == GS_PASS_COUNT && rest.size > 0;) {
        gs_digest digest = gs_take_row(&rest).digest;
        gs_buffer_append(r->digests, &digest, sizeof digest);
    }
    GS_TRY(gs_buffer_check(r->digests, error));
    return gs_diff_take_rows(r->comparison, r->stream, rows, error);
}

/* A table's rows have numbers, so those that were matched need not be written again. */
static gs_status find_rows_left(reading *r, gs_error *error)
{
    const gs_digest *digests = (const gs_digest *)(const void *)r->digests->data;
    r->old_count = r->digests->size / sizeof *digests;
    GS_TRY(gs_allocate(r->is_left, r->old_count, error));
    for (size_t i = 0; i < r->old_count; i++) {
        if (i + PREFETCH_ROWS < r->old_count)
            gs_digest_map_prefetch(&r->stream->old_rows, digests[i + PREFETCH_ROWS]);
        r->is_left[i] = gs_digest_map_get(&r->stream->old_rows, digests[i]) > 0;
    }
    return GS_OK;
}

static void free_skimmer(void *skimmer)
{
    gs_skimmer_free(skimmer);
}

static gs_status take_columns(reading *r, gs_diff_format format, gs_error *error)
{
    const gs_type *type = &r->input.type;
    GS_TRY(gs_allocate(r->fields, type->child_count, error));
    for (size_t i = 0; i < type->child_count; i++) {
        gs_text name = gs_text_of(gs_type_name(&type->children[i]));
        bool has_type = format == GS_DIFF_PARQUET && gs_type_values(&type->children[i])->kind != GS_KIND_NULL;
        GS_TRY(gs_diff_field_of(&r->fields[i], r->comparison, r->stream, name, error));
        if (!r->stream->shape.ignored.data[r->fields[i]])
            GS_TRY(gs_diff_declare(r->stream, gs_side_of(r->comparison), name,
                                   has_type ? gs_type_describe(&type->children[i]) : "", error));
    }
    return GS_OK;
}

static gs_status open_rows(reading *r, const gs_reader *reader, const gs_diff_file *file, gs_error *error)
{
    gs_read_options options = {.paths = (const char *const *)&file->path,
                               .path_count = 1,
                               .schema = file->format == GS_DIFF_CSV ? ALL_TEXT : NULL};
    gs_scan *scan;
    struct ArrowArrayStream rows;
    GS_TRY(gs_scan_open_lean(&scan, NULL, reader, NULL, &options, error));
    gs_status status = gs_scan_rows(&rows, scan, NULL, 0, error);
    gs_scan_free(scan);
    GS_TRY(status);
    GS_TRY(gs_input_open_table(&r->input, &rows, error));
    return take_columns(r, file->format, error);
}

/* From a Parquet file's metadata, or else from the catalog of the job. */
static gs_status find_keys(gs_strings *keys, const gs_reader *reader, gs_error *error)
{
    const gs_strings *streams = gs_reader_streams(reader);
    return keys->count > 0 || streams->count == 0 ? GS_OK : gs_reader_keys(keys, reader, streams->items[0], error);
}

gs_status gs_diff_read_table(gs_comparison *c, gs_diff_file *file, gs_error *error)
{
    gs_reader *reader;
    GS_TRY(gs_reader_open(&reader, file->path, c->roots[gs_side_of(c)], c->options.host, error));
    reading r = {.comparison = c, .stream = file->stream, .path = file->path, .digests = &file->digests};
    gs_status status = open_rows(&r, reader, file, error);
    if (status == GS_OK)
        status = find_keys(&r.stream->declared_keys[gs_side_of(c)], reader, error);
    if (status == GS_OK && c->pass == GS_PASS_PAIR)
        status = find_rows_left(&r, error);
    if (status == GS_OK)
        status = gs_drive((gs_driver){.host = c->options.host,
                                      .input = &r.input,
                                      .task_rows = TASK_CELLS / (int64_t)(r.input.type.child_count + 1) + 1,
                                      .context = &r,
                                      .work = work,
                                      .consume = consume,
                                      .free_state = free_skimmer,
                                      .state_size = sizeof(gs_skimmer)},
                          error);
    gs_input_close(&r.input);
    free(r.fields);
    free(r.is_left);
    gs_reader_free(reader);
    return status;
}
