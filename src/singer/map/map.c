/* gs_singer_map: what becomes of each kind of message. */
#include "singer/map/map.h"

#include <inttypes.h>
#include <unistd.h>

#include "gluestick/mapping.h"

#include "base/host.h"
#include "base/memory.h"
#include "text/json/write.h"

static const gs_step_plan *first_plan(const gs_mapped_stream *stream)
{
    return stream->steps.mapping ? &stream->steps.before_mapping : &stream->steps.last;
}

static bool changes_records(const gs_mapped_stream *stream)
{
    return stream->steps.mapping || gs_step_plan_changes_records(&stream->steps.last);
}

static void skim_envelope(const gs_tap_stream *tap_stream, gs_text part, gs_text name, gs_skimmer *skimmer)
{
    const char *new_name = ((const gs_mapped_stream *)tap_stream)->new_name;
    if (new_name && name.data >= part.data && name.data < part.data + part.size) {
        gs_buffer_append_text(&skimmer->output, gs_text_between(part.data, name.data));
        gs_buffer_append_string(&skimmer->output, new_name);
        part = gs_text_between(name.data + name.size, part.data + part.size);
    }
    gs_buffer_append_text(&skimmer->output, part);
}

static const char *skim_record(const gs_tap_stream *tap_stream, const char *at, const char *limit, gs_skimmer *skimmer)
{
    (void)limit;
    const gs_mapped_stream *stream = (const gs_mapped_stream *)tap_stream;
    return stream->is_bound ? gs_step_plan_rewrite(first_plan(stream), at, skimmer) : NULL;
}

static gs_status take_skimmed(void *mapper, gs_tap_stream *tap_stream, gs_text lines, gs_error *error)
{
    gs_mapped_stream *stream = (gs_mapped_stream *)tap_stream;
    return stream->steps.mapping ? gs_mapper_map_lines(mapper, stream, lines, error)
                                 : gs_mapper_send(mapper, lines, false, error);
}

static gs_status open_stream(gs_mapper *mapper, gs_mapped_stream *stream, gs_error *error)
{
    if (stream->steps.steps)
        return GS_OK;
    gs_singer_reader_pause(&mapper->reader);
    GS_TRY(gs_stream_steps_open(&stream->steps, &mapper->steps, stream->stream.tally.name, error));
    if (strcmp(stream->steps.output_name, stream->steps.name) == 0)
        return GS_OK;
    gs_buffer quoted = {0};
    gs_json_write_string(&quoted, gs_text_of(stream->steps.output_name));
    return gs_buffer_take_string(&stream->new_name, &quoted, error);
}

/* Binds the steps to the schema in the mapper's `text`. */
static gs_status bind(gs_mapper *mapper, gs_mapped_stream *stream, gs_error *error)
{
    GS_TRY(gs_buffer_check(&mapper->text, error));
    gs_singer_reader_pause(&mapper->reader);
    stream->stream.generation++;
    stream->is_bound = false;
    if (stream->steps.mapping) {
        GS_TRY(gs_stream_steps_bind_before_mapping(&stream->steps, gs_buffer_text(&mapper->text), error));
        GS_TRY(gs_mapper_bind_mapping(mapper, stream, error));
    } else {
        GS_TRY(gs_stream_steps_bind_last(&stream->steps, gs_buffer_text(&mapper->text), error));
    }
    stream->is_bound = true;
    return GS_OK;
}

static gs_status take_schema(gs_mapper *mapper, gs_mapped_stream *stream, const gs_message *message, gs_error *error)
{
    /* Some taps repeat it before each page, and what the workers have skimmed since still stands. */
    gs_document *kept = &stream->schema_message;
    if (!kept->root || !gs_text_equal(gs_buffer_text(&kept->text), message->line)) {
        gs_document_free(kept);
        GS_TRY(gs_document_parse(kept, message->line, "the SCHEMA", error));
        mapper->text.size = 0;
        gs_json_write(&mapper->text, message->body);
        GS_TRY(bind(mapper, stream, error));
    }
    return stream->new_name || changes_records(stream) ? gs_mapper_send_schema(mapper, stream, error)
                                                       : gs_mapper_send(mapper, message->line, true, error);
}

/* A stream without a SCHEMA has the fields of its first record, against which a misspelt secret can still be caught. */
static gs_status bind_to_record(gs_mapper *mapper, gs_mapped_stream *stream, const gs_json *record, gs_error *error)
{
    mapper->text.size = 0;
    gs_buffer_append_text(&mapper->text, GS_TEXT("{\"properties\":{"));
    GS_JSON_EACH_MEMBER (key, record) {
        gs_json_write_key(&mapper->text, gs_json_text(key));
        gs_buffer_append_text(&mapper->text, GS_TEXT("{}"));
    }
    gs_buffer_append_text(&mapper->text, GS_TEXT("}}"));
    return bind(mapper, stream, error);
}

/* Takes the record in the mapper's `text`. `line` holds its envelope, and is room to work in. */
static gs_status take_record_text(gs_mapper *mapper, gs_mapped_stream *stream, gs_buffer *line, gs_error *error)
{
    gs_json_write_key(line, GS_TEXT("record"));
    GS_TRY(gs_buffer_check(line, error));
    if (!stream->steps.mapping)
        return gs_mapper_send_record(mapper, stream, gs_buffer_text(line), error);
    mapper->skimmer.output.size = 0;
    GS_TRY(gs_step_plan_rewrite_valid(first_plan(stream), &mapper->text, &mapper->skimmer, error));
    gs_buffer_append_text(line, gs_buffer_text(&mapper->skimmer.output));
    gs_buffer_append_text(line, GS_TEXT("}\n"));
    GS_TRY(gs_buffer_check(line, error));
    return gs_mapper_map_lines(mapper, stream, gs_buffer_text(line), error);
}

static gs_status take_record(gs_mapper *mapper, gs_mapped_stream *stream, const gs_message *message, gs_error *error)
{
    if (!stream->is_bound)
        GS_TRY(bind_to_record(mapper, stream, message->body, error));
    if (!stream->new_name && !changes_records(stream))
        return gs_mapper_send(mapper, message->line, true, error);
    gs_buffer line = {0};
    gs_mapper_write_envelope(&line, stream, message->root, (const char *[]){"record", NULL});
    mapper->text.size = 0;
    gs_json_write(&mapper->text, message->body);
    gs_status status = take_record_text(mapper, stream, &line, error);
    gs_buffer_free(&line);
    return status;
}

static gs_status pass_on(gs_mapper *mapper, const gs_mapped_stream *stream, const gs_message *message, gs_error *error)
{
    if (!stream || !stream->new_name)
        return gs_mapper_send(mapper, message->line, true, error);
    gs_mapper_write_envelope(&mapper->pending, stream, message->root, (const char *[]){NULL});
    return gs_mapper_send(mapper, GS_TEXT("}"), true, error);
}

static gs_status take_message(void *context, const gs_message *message, gs_error *error)
{
    gs_mapper *mapper = context;
    gs_mapped_stream *stream = (gs_mapped_stream *)message->stream;
    if (message->kind == GS_MESSAGE_BROKEN) {
        *error = message->fault;
        return error->status;
    }
    if (stream) {
        GS_TRY(open_stream(mapper, stream, error));
        if (message->kind == GS_MESSAGE_SCHEMA)
            return take_schema(mapper, stream, message, error);
        if (message->kind == GS_MESSAGE_RECORD)
            return take_record(mapper, stream, message, error);
    }
    switch (message->kind) {
    case GS_MESSAGE_TEXT:
        /* It is not quoted, since it may be the rest of a broken record, with a secret in it. */
        gs_problem(&mapper->reader, GS_PROBLEM_WARNING, NULL, NULL, "skipped a line of text");
        return GS_OK;
    case GS_MESSAGE_BLANK:
        return GS_OK;
    default:
        return pass_on(mapper, stream, message, error);
    }
}

static gs_status take_chunk_end(void *mapper, gs_error *error)
{
    return gs_mapper_flush(mapper, error);
}

static void free_stream(gs_tap_stream *tap_stream)
{
    gs_mapped_stream *stream = (gs_mapped_stream *)tap_stream;
    gs_waiting_records_free(&stream->waiting);
    gs_document_free(&stream->schema_message);
    gs_stream_steps_free(&stream->steps);
    free(stream->new_name);
}

/* The stream that a mapping picks from may come after it, or never end. */
static gs_status refuse_picks(const gs_assignments *mappings, gs_error *error)
{
    for (size_t i = 0; i < mappings->names.count; i++) {
        gs_strings tables = {0};
        GS_TRY(gs_mapping_tables(&tables, mappings->values.items[i], error));
        size_t count = tables.count;
        gs_strings_free(&tables);
        if (count > 0)
            return gs_fail(error, GS_ERROR_ARGUMENT,
                           "the mapping of %s picks from another stream, which only export can",
                           GS_QUOTE(mappings->names.items[i]));
    }
    return GS_OK;
}

static gs_status run(gs_singer_report *report, gs_mapper *mapper, gs_error *error)
{
    const gs_singer_input_options *options = &mapper->reader.options;
    int64_t started = gs_clock_now();
    mapper->output = options->output ? options->output : STDOUT_FILENO;
    mapper->reader.warns_host = true;
    GS_TRY(gs_steps_open(&mapper->steps, options->steps, options->step_count, options->host, error));
    GS_TRY(refuse_picks(&mapper->steps.mappings, error));
    gs_status status = gs_singer_reader_run(&mapper->reader, error);
    if (status != GS_OK) {
        /* The lines before the fault go out, as they would have from a slower tap. */
        gs_mapper_flush(mapper, &(gs_error){0});
        return status;
    }
    for (size_t i = 0; i < mapper->reader.names.count; i++)
        GS_TRY(gs_mapper_end_mapping((gs_mapped_stream *)gs_singer_reader_stream(&mapper->reader, i), error));
    gs_steps_warn_of_unused(&mapper->steps);
    GS_TRY(gs_singer_reader_report(report, &mapper->reader, error));
    gs_host_info(options->host, started, "mapped %" PRId64 " records of %zu streams", report->record_count,
                 report->stream_count);
    return GS_OK;
}

gs_status gs_singer_map(gs_singer_report *report, const char *path, const gs_singer_input_options *options,
                        gs_error *error)
{
    gs_mapper mapper = {0};
    gs_message_sink sink = {
        .context = &mapper,
        .stream_size = sizeof(gs_mapped_stream),
        .skim_record = skim_record,
        .skim_envelope = skim_envelope,
        .take_skimmed = take_skimmed,
        .take_message = take_message,
        .take_chunk_end = take_chunk_end,
        .free_stream = free_stream,
        .opens_batches = options && options->step_count > 0,
        .reads_nan_as_null = true,
    };
    gs_status status = gs_singer_reader_open(&mapper.reader, path, options, sink, error);
    if (status == GS_OK)
        status = run(report, &mapper, error);
    gs_singer_reader_close(&mapper.reader);
    gs_steps_free(&mapper.steps);
    gs_buffer_free(&mapper.pending);
    gs_buffer_free(&mapper.text);
    gs_skimmer_free(&mapper.skimmer);
    gs_json_parser_free(&mapper.parser);
    return status;
}
