#include "write/parquet/chunks.h"

#include "arrow/arrange.h"
#include "base/memory.h"
#include "parquet/port.h"
#include "publish/publish.h"
#include "write/parquet/storable.h"

static gs_draft *draft_at(const gs_parquet_chunks *c, size_t index)
{
    return (gs_draft *)(void *)c->drafts.data + index;
}

static size_t draft_count(const gs_parquet_chunks *c)
{
    return c->drafts.size / sizeof(gs_draft);
}

/* Replaces each column that is not `kept` with nulls: of the type at its place in `types`, or of the null type. */
static gs_status replace_columns(gs_input *input, const bool *kept, const gs_type *types, gs_error *error)
{
    size_t *sources, count = input->type.child_count;
    gs_type type = {0};
    GS_TRY(gs_allocate(sources, count, error));
    gs_status status = gs_type_nest(&type, GS_KIND_STRUCT, count, error);
    for (size_t i = 0; i < count && status == GS_OK; i++) {
        const gs_type *own = &input->type.children[i];
        sources[i] = kept[i] ? i : GS_NO_INDEX;
        status = kept[i] ? gs_type_copy(&type.children[i], own, NULL, error)
                         : gs_type_copy_plain(&type.children[i], types ? &types->children[i] : &(gs_type){0},
                                              gs_type_name(own), error);
    }
    if (status == GS_OK)
        return gs_input_arrange(input, &type, sources, error);
    gs_type_free(&type);
    free(sources);
    return status;
}

/* The type of a column without values is a guess, which must not widen that of the other chunks. */
static gs_status open_without_guesses(gs_input *input, gs_parquet_chunks *c, const gs_table *table, gs_error *error)
{
    size_t count = table->type.child_count;
    for (size_t i = c->first_types.child_count; i < count; i++) {
        GS_TRY(gs_type_add_column(&c->first_types, &table->type.children[i], NULL, error));
        gs_buffer_append_char(&c->has_values, false);
    }
    GS_TRY(gs_buffer_check(&c->has_values, error));
    GS_TRY(gs_table_open(input, table, error));
    bool *kept;
    GS_TRY(gs_allocate(kept, count, error));
    for (size_t i = 0; i < count; i++)
        if ((kept[i] = gs_table_has_values(table, i)))
            c->has_values.data[i] = true;
    gs_status status = replace_columns(input, kept, NULL, error);
    free(kept);
    return status;
}

static gs_status write_chunk(gs_parquet_chunks *c, gs_export_rows *rows, const char *path, gs_error *error)
{
    gs_draft *draft = gs_buffer_append_zeros(&c->drafts, sizeof *draft);
    if (!draft)
        return gs_fail_memory(error);
    GS_TRY(gs_draft_open(draft, path, error));
    gs_draft_pause(draft);
    struct ArrowArrayStream stream;
    GS_TRY(gs_storable_export_rows(&stream, rows, error));
    gs_table table = {0};
    gs_input input = {0};
    gs_status status = gs_table_collect(&table, &stream, error);
    if (status == GS_OK)
        status = open_without_guesses(&input, c, &table, error);
    gs_table_free(&table);
    if (status == GS_OK)
        status = gs_input_to_stream(&stream, &input, error);
    gs_input_close(&input);
    GS_TRY(status);
    GS_TRY(gs_parquet_write(draft->path, path, &stream, &(gs_parquet_write_options){.omit_statistics = true},
                            rows->options->host, error));
    return gs_rejects_flush(&rows->rejects, error);
}

static gs_status read_chunks(struct ArrowArrayStream *stream, const gs_parquet_chunks *c, const gs_host *host,
                             gs_error *error)
{
    const char **paths;
    GS_TRY(gs_allocate(paths, draft_count(c), error));
    for (size_t i = 0; i < draft_count(c); i++)
        paths[i] = draft_at(c, i)->path;
    /* This dialect gives nested values a struct type without holding them in memory. */
    gs_read_options options = {
        .dialect = GS_DIALECT_POLARS, .paths = paths, .path_count = draft_count(c), .paths_are_parquet = true};
    gs_reader *reader = NULL;
    gs_scan *scan = NULL;
    gs_status status = gs_reader_open(&reader, "", NULL, host, error);
    if (status == GS_OK)
        status = gs_scan_open(&scan, reader, NULL, &options, error);
    if (status == GS_OK)
        status = gs_scan_rows(stream, scan, NULL, 0, error);
    gs_scan_free(scan);
    gs_reader_free(reader);
    free((void *)paths);
    return status;
}

gs_status gs_parquet_chunks_unite(gs_input *united, gs_parquet_chunks *chunks, gs_export_rows *rows, const char *path,
                                  gs_error *error)
{
    for (bool has_ended = false; !has_ended;) {
        GS_TRY(write_chunk(chunks, rows, path, error));
        GS_TRY(gs_export_rows_advance(&has_ended, rows, error));
    }
    struct ArrowArrayStream stream;
    GS_TRY(read_chunks(&stream, chunks, rows->options->host, error));
    GS_TRY(gs_input_open_table(united, &stream, error));
    if (united->type.child_count != chunks->first_types.child_count)
        return gs_fail(error, GS_ERROR_DATA, "cannot write %s: Parquet has not kept the chunks' columns", path);
    return replace_columns(united, (const bool *)(const void *)chunks->has_values.data, &chunks->first_types, error);
}

void gs_parquet_chunks_free(gs_parquet_chunks *chunks)
{
    for (size_t i = 0; i < draft_count(chunks); i++)
        gs_draft_close(draft_at(chunks, i));
    gs_buffer_free(&chunks->drafts);
    gs_buffer_free(&chunks->has_values);
    gs_type_free(&chunks->first_types);
}
