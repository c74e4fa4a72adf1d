/* Cutting a file into partitions. */
#include "base/host.h"
#include "parquet/footer.h"
#include "partition/read.h"

#define MOST_CHUNK_BYTES ((int64_t)1 << 20)

typedef struct cutter {
    gs_buffer done;       /* Of gs_partition. */
    gs_partition open;    /* The one that is being filled. */
    int64_t next_first;   /* The line or the row at its end. */
    int64_t filled, size; /* Its bytes, and how many are wanted. */
} cutter;

/* Adds some whole rows: `length` bytes or row groups, which are `count` lines or rows. */
static void add_rows(cutter *c, int64_t length, int64_t count, int64_t bytes)
{
    if (c->filled >= c->size) {
        gs_buffer_append(&c->done, &c->open, sizeof c->open);
        c->open.start = c->open.end;
        c->open.first = c->next_first;
        c->filled = 0;
    }
    c->open.end += length;
    c->next_first += count;
    c->filled += bytes;
}

static gs_status cut_parquet(cutter *c, const char *path, gs_error *error)
{
    gs_footer footer;
    gs_status status = gs_footer_read(&footer, path, error);
    for (size_t i = 0; i < footer.group_count; i++)
        add_rows(c, 1, footer.groups[i].row_count, footer.groups[i].size);
    gs_footer_free(&footer);
    return status;
}

static gs_status cut_csv(cutter *c, const gs_csv_file *file, const gs_host *host, gs_error *error)
{
    gs_csv_splitter splitter;
    gs_csv_chunk chunk = {0};
    c->open.start = c->open.end = (int64_t)file->header_size;
    c->open.first = c->next_first = file->first_line;
    /* Chunks well below the wanted size keep partitions close to it. */
    size_t chunk_size = (size_t)(c->size / 8 < MOST_CHUNK_BYTES ? c->size / 8 + 1 : MOST_CHUNK_BYTES);
    gs_status status = gs_csv_splitter_open(&splitter, file, host, error);
    while (status == GS_OK && c->open.end < c->open.file_size && !splitter.is_done) {
        status = gs_csv_split(&chunk, &splitter, chunk_size, error);
        if (status == GS_OK) {
            add_rows(c, (int64_t)chunk.whole_size, chunk.line_count, (int64_t)chunk.whole_size);
            status = gs_host_check(host, error);
        }
    }
    gs_csv_chunk_free(&chunk);
    gs_csv_splitter_close(&splitter);
    /* The last partition takes all from a broken row on, and whoever reads it reports that. */
    c->open.end = c->open.file_size;
    return status == GS_ERROR_DATA || status == GS_ERROR_LIMIT ? GS_OK : status;
}

static gs_status cut(cutter *c, const gs_scan *plan, const gs_part *part, gs_error *error)
{
    if (part->kind == GS_PART_PARQUET)
        return cut_parquet(c, part->pin.path, error);
    if (part->kind == GS_PART_CSV && part->csv.names.count > 0 && !part->csv.is_decoded &&
        c->open.file_size - (int64_t)part->csv.header_size > c->size)
        return cut_csv(c, &part->csv, &plan->host, error);
    return GS_OK;
}

gs_status gs_partitioned_split(gs_partition **partitions, size_t *count, const gs_partitioned_stream *stream,
                               size_t file, int64_t size, gs_error *error)
{
    if (size < 1)
        return gs_fail(error, GS_ERROR_ARGUMENT, "the size of a partition is at least one byte");
    cutter c = {.size = size};
    GS_TRY(gs_partitioned_whole_file(&c.open, stream, file, error));
    gs_status status = cut(&c, stream->plan, &stream->plan->parts[file], error);
    gs_buffer_append(&c.done, &c.open, sizeof c.open);
    if (status == GS_OK)
        status = gs_buffer_check(&c.done, error);
    if (status != GS_OK) {
        gs_buffer_free(&c.done);
        return status;
    }
    *partitions = (gs_partition *)(void *)c.done.data;
    *count = c.done.size / sizeof c.open;
    return GS_OK;
}
