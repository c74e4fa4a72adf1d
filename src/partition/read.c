/* Settling the types of a stream from the stats of its partitions, and reading one of those.
 *
 * Stats travel as a JSON array, with an item for each column that needs them. */
#include "partition/read.h"

#include "base/files/stamp.h"
#include "base/memory.h"
#include "catalog/document.h"
#include "partition/stats_json.h"
#include "read/pass.h"
#include "read/reader.h"
#include "text/json/write.h"

static gs_status write_stats(char **text, const gs_inference *inference, gs_error *error)
{
    gs_buffer out = {0};
    gs_buffer_append_char(&out, '[');
    for (size_t i = 0; i < inference->count; i++) {
        gs_json_write_comma(&out);
        gs_stats_write(&out, &inference->stats[i]);
    }
    gs_buffer_append_char(&out, ']');
    return gs_buffer_take_string(text, &out, error);
}

static gs_status add_items(gs_inference *inference, const gs_json *written, gs_error *error)
{
    if (!gs_json_is(written, GS_JSON_ARRAY) || written->size != inference->count)
        return gs_fail(error, GS_ERROR_DATA,
                       "the stream's files or catalog entry are not those that the stats came from");
    gs_stats *merged = inference->stats;
    GS_JSON_EACH_ITEM (item, written) {
        gs_stats stats = {0};
        gs_status status = gs_stats_read(&stats, item, error);
        if (status == GS_OK)
            status = gs_stats_merge(merged++, &stats, error);
        gs_stats_free(&stats);
        GS_TRY(status);
    }
    return GS_OK;
}

static gs_status add_written(gs_inference *inference, const char *text, gs_error *error)
{
    gs_document written = {0};
    gs_status status = gs_document_parse(&written, gs_text_of(text), "the column stats", error);
    if (status == GS_OK)
        status = add_items(inference, written.root, error);
    gs_document_free(&written);
    return status;
}

static gs_status take_stats(gs_partitioned_stream *stream, const char *stats, gs_error *error)
{
    if (!stats)
        return gs_partitioned_is_settled(stream) ? gs_plan_choose_types(stream->plan, error) : GS_OK;
    gs_inference inference;
    gs_status status = gs_inference_open(&inference, stream->plan, error);
    if (status == GS_OK)
        status = add_written(&inference, stats, error);
    if (status == GS_OK)
        status = gs_inference_settle(&inference, stream->plan, error);
    gs_inference_close(&inference);
    return status;
}

gs_status gs_partitioned_open(gs_partitioned_stream **opened, const gs_reader *reader, const char *stream,
                              const gs_read_options *options, const char *stats, gs_error *error)
{
    if (options && options->has_row_limit)
        return gs_fail(error, GS_ERROR_ARGUMENT, "a stream that is read in partitions takes no row limit");
    gs_partitioned_stream *s;
    GS_TRY(gs_allocate(s, 1, error));
    gs_read_options opening = options ? *options : (gs_read_options){0};
    gs_host host = opening.host ? *opening.host : reader->host, quiet = host;
    opening.host = &quiet;
    if (stats) /* The first opening has given the warnings. */
        quiet.warn = NULL;
    gs_status status = gs_plan_open(&s->plan, reader, stream, &opening, NULL, false, error);
    if (status == GS_OK) {
        s->plan->host = host;
        status = take_stats(s, stats, error);
    }
    if (status == GS_OK)
        *opened = s;
    else
        gs_partitioned_free(s);
    return status;
}

void gs_partitioned_free(gs_partitioned_stream *stream)
{
    if (!stream)
        return;
    gs_scan_free(stream->plan);
    free(stream);
}

bool gs_partitioned_is_settled(const gs_partitioned_stream *stream)
{
    for (size_t i = 0; i < stream->plan->names.count; i++)
        if (stream->plan->columns[i].needs_stats)
            return false;
    return true;
}

gs_status gs_partitioned_whole_file(gs_partition *whole, const gs_partitioned_stream *stream, size_t file,
                                    gs_error *error)
{
    if (file >= stream->plan->part_count)
        return gs_fail(error, GS_ERROR_ARGUMENT, "the stream has no file number %zu", file);
    const gs_pin *pin = &stream->plan->parts[file].pin;
    gs_pin_await_tick(pin);
    /* Not the pin's inode, which another machine may number otherwise. */
    *whole = (gs_partition){.file = file, .file_size = pin->size, .file_changed = gs_stamp_of(pin->path).changed};
    return gs_pin_check(pin, -1, error);
}

static gs_status narrow(gs_part *part, const gs_partitioned_stream *stream, gs_partition to, gs_error *error)
{
    gs_partition now;
    GS_TRY(gs_partitioned_whole_file(&now, stream, to.file, error));
    *part = stream->plan->parts[to.file];
    if (now.file_size != to.file_size || now.file_changed != to.file_changed)
        return gs_fail(error, GS_ERROR_DATA, "%s was replaced or changed after the read began", part->path);
    if (to.end == 0)
        return GS_OK;
    bool can_be_split = part->kind != GS_PART_CSV || !part->csv.is_decoded;
    if (to.start < 0 || to.start > to.end || !can_be_split)
        return gs_fail(error, GS_ERROR_ARGUMENT, "%s has no such partition", part->path);
    if (part->kind == GS_PART_CSV) {
        part->csv.start = to.start;
        part->csv.end = to.end;
        part->csv.first_line = to.first;
    } else {
        part->group_start = to.start;
        part->group_end = to.end;
        part->first_row = to.first;
    }
    return GS_OK;
}

static gs_status open_view(gs_scan **view, const gs_partitioned_stream *stream, const gs_partition *partition,
                           gs_error *error)
{
    gs_part part;
    if (partition)
        GS_TRY(narrow(&part, stream, *partition, error));
    return gs_plan_view(view, stream->plan, partition ? &part : NULL, error);
}

gs_status gs_partitioned_scan(gs_scan **scan, const gs_partitioned_stream *stream, const gs_partition *partition,
                              gs_error *error)
{
    if (!gs_partitioned_is_settled(stream))
        return gs_fail(error, GS_ERROR_ARGUMENT, "the stream's types must be settled before its partitions are read");
    return open_view(scan, stream, partition, error);
}

gs_status gs_partitioned_infer(char **stats, const gs_partitioned_stream *stream, gs_partition partition,
                               gs_error *error)
{
    gs_scan *view;
    gs_inference inference;
    GS_TRY(open_view(&view, stream, &partition, error));
    gs_status status = gs_inference_open(&inference, view, error);
    if (status == GS_OK)
        status = gs_inference_run(&inference, SIZE_MAX, error);
    if (status == GS_OK)
        status = write_stats(stats, &inference, error);
    gs_inference_close(&inference);
    gs_scan_free(view);
    return status;
}

gs_status gs_partitioned_merge(char **stats, const gs_partitioned_stream *stream, const char *const *parts,
                               size_t count, gs_error *error)
{
    gs_inference inference;
    gs_status status = gs_inference_open(&inference, stream->plan, error);
    for (size_t i = 0; i < count && status == GS_OK; i++)
        status = add_written(&inference, parts[i], error);
    if (status == GS_OK)
        status = write_stats(stats, &inference, error);
    gs_inference_close(&inference);
    return status;
}
