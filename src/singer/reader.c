#include "singer/reader.h"

#include <inttypes.h>

#include "base/host.h"
#include "base/memory.h"
#include "base/pipeline.h"
#include "base/simd/simd.h"
#include "base/utf8.h"
#include "catalog/document.h"
#include "singer/batch.h"
#include "text/json/write.h"

/* Progress is told when the input is slow, and otherwise after this many bytes. */
#define BYTES_BETWEEN_REPORTS (4 << 20)
/* Short records of a very wide stream make long rows. Past this, the rest of a chunk is taken a line at a time. */
#define MOST_OUTPUT_BYTES ((size_t)4 << 20)
#define BATCH_CHUNK_BYTES ((size_t)256 << 10)

/* Neighbouring lines: skimmed records of one stream or, without a stream, lines still to be read. */
typedef struct run {
    gs_tap_stream *stream;
    uint64_t generation;
    const char *end;
    size_t output_end;
    int64_t line_count;
} run;

typedef struct chunk {
    gs_line_span span; /* Where its text is, if that is left for a worker to read into its own cache. */
    gs_buffer text;
    gs_error failure; /* To read it, which is reported in its turn, when the line's number is known. */
    bool is_waiting;  /* It has been read, and not yet taken. */
    bool is_utf8;
    gs_skimmer skimmer;
    gs_buffer runs;
    gs_buffer problems;
} chunk;

typedef struct reading {
    gs_singer_reader *reader;
    chunk *chunks;
    size_t chunk_count;
    size_t oldest; /* The chunk that is filled next. */
    int64_t bytes_told;
    gs_skimmer skimmer; /* For lines that are read again. */

    /* A BATCH needs the host, so the pipeline stops at it, and the calling thread takes the chunks that were left. */
    bool is_in_pipeline;
    const char *stopped_at;
    gs_buffer batch_line; /* A record of a BATCH, as a RECORD. */
    size_t batch_opening_size;
    size_t batch_bytes; /* Since the sink last saw a chunk end. */
} reading;

static void tell_progress(reading *r, int64_t least)
{
    const gs_host *host = r->reader->options.host;
    int64_t more = r->reader->lines.byte_count - r->bytes_told;
    if (host && host->progress && more >= least) {
        host->progress(host->context, more);
        r->bytes_told += more;
    }
}

static gs_status read_chunk(void *context, void *slot, bool *finished, gs_error *error)
{
    (void)error;
    reading *r = context;
    chunk *c = slot;
    gs_lines *lines = &r->reader->lines;
    gs_problems_tell(&c->problems, r->reader);
    r->oldest = (size_t)(c - r->chunks + 1) % r->chunk_count;
    *finished = lines->is_done;
    if (*finished)
        return GS_OK;
    c->is_waiting = true;
    c->span = gs_lines_claim(lines);
    if (c->span.size == 0 && gs_lines_next(&c->text, lines, &c->failure) != GS_OK)
        lines->is_done = true;
    tell_progress(r, c->span.size == 0 && c->text.size == 0 ? 1 : BYTES_BETWEEN_REPORTS);
    return GS_OK;
}

static void skim_lines(chunk *c, const gs_singer_reader *reader)
{
    gs_envelope envelope = {0};
    run *last = NULL;
    for (gs_text rest = gs_buffer_text(&c->text); rest.size > 0;) {
        bool may_skim = c->is_utf8 && c->skimmer.output.size < MOST_OUTPUT_BYTES;
        const char *end = may_skim ? gs_skim_line(&envelope, reader, rest, &c->skimmer) : NULL;
        gs_tap_stream *stream = end ? envelope.stream : NULL;
        if (end)
            rest = gs_text_from(rest, (size_t)(end - rest.data));
        else
            gs_take_line(&rest);
        if (!last || last->stream != stream) {
            if (!(last = gs_buffer_extend(&c->runs, sizeof *last)))
                return;
            *last = (run){.stream = stream, .generation = stream ? stream->generation : 0};
        }
        last->end = rest.data;
        last->output_end = c->skimmer.output.size;
        last->line_count++;
    }
}

static gs_status skim_chunk(void *context, void *slot, gs_error *error)
{
    gs_singer_reader *reader = ((reading *)context)->reader;
    chunk *c = slot;
    c->runs.size = c->skimmer.output.size = 0;
    if (c->span.size > 0 && gs_lines_fetch(&c->text, &reader->lines, c->span, &c->failure) != GS_OK)
        return GS_OK;
    c->is_utf8 = gs_simd_best()->utf8_is_valid(gs_buffer_text(&c->text).data, c->text.size);
    pthread_rwlock_rdlock(&reader->lock);
    skim_lines(c, reader);
    pthread_rwlock_unlock(&reader->lock);
    return gs_buffer_check(&c->runs, error);
}

static gs_status take_records(gs_singer_reader *reader, gs_tap_stream *stream, int64_t count, gs_text output,
                              gs_error *error)
{
    GS_TRY(reader->sink.take_skimmed(reader->sink.context, stream, output, error));
    stream->tally.record_count += count;
    reader->line += count;
    return GS_OK;
}

static gs_status read_again(reading *r, gs_text lines, bool is_utf8, gs_error *error);

static gs_status end_chunk(gs_singer_reader *reader, gs_error *error)
{
    return reader->sink.take_chunk_end ? reader->sink.take_chunk_end(reader->sink.context, error) : GS_OK;
}

static gs_status take_batch_record(void *context, gs_text record, gs_error *error)
{
    reading *r = context;
    gs_buffer *line = &r->batch_line;
    line->size = r->batch_opening_size;
    gs_buffer_append_text(line, record);
    gs_buffer_append_text(line, GS_TEXT("}\n"));
    gs_buffer_append_zeros(line, GS_SLACK);
    GS_TRY(gs_buffer_check(line, error));
    line->size -= GS_SLACK;

    /* Within a message, text that is more than one object could pass for further members. */
    const char *start = line->data + r->batch_opening_size;
    const gs_json *root;
    if (*start != '{' || gs_skim_value(start, 1) != start + record.size)
        GS_TRY(gs_line_parse(&root, r->reader, &record, error));
    int64_t number = r->reader->line;
    GS_TRY(read_again(r, gs_buffer_text(line), false, error));
    r->reader->line = number;
    if ((r->batch_bytes += line->size) < BATCH_CHUNK_BYTES)
        return GS_OK;
    r->batch_bytes = 0;
    return end_chunk(r->reader, error);
}

static gs_status take_batch(reading *r, const gs_message *message, gs_error *error)
{
    gs_buffer *line = &r->batch_line;
    line->size = 0;
    gs_buffer_append_text(line, GS_TEXT("{\"type\":\"RECORD\",\"stream\":"));
    gs_json_write_string(line, gs_text_of(message->stream->tally.name));
    gs_json_write_key(line, GS_TEXT("record"));
    r->batch_opening_size = line->size;

    gs_document own = {0}; /* The message lasts only until the first record is parsed. */
    gs_status status = gs_document_parse(&own, message->line, "the BATCH", error);
    if (status == GS_OK)
        status = gs_batch_read(own.root, (gs_record_taker){r, take_batch_record}, r->reader->options.host, error);
    gs_document_free(&own);
    r->reader->line += status == GS_OK;
    return status;
}

static gs_status take_other(reading *r, gs_text line, gs_error *error)
{
    gs_singer_reader *reader = r->reader;
    gs_message message;
    GS_TRY(gs_message_parse(&message, reader, line, error));
    if (message.kind == GS_MESSAGE_BATCH && reader->sink.opens_batches) {
        if (!r->is_in_pipeline)
            return take_batch(r, &message, error);
        r->stopped_at = line.data;
        return gs_fail(error, GS_ERROR_HOST, "a BATCH waits for the calling thread");
    }
    GS_TRY(reader->sink.take_message(reader->sink.context, &message, error));
    if (message.kind == GS_MESSAGE_RECORD)
        message.stream->tally.record_count++;
    reader->counts.state_count += message.kind == GS_MESSAGE_STATE;
    reader->counts.skipped_count += message.kind == GS_MESSAGE_TEXT || message.kind == GS_MESSAGE_UNKNOWN;
    reader->line++;
    return GS_OK;
}

static gs_status read_again(reading *r, gs_text lines, bool is_utf8, gs_error *error)
{
    gs_envelope envelope = {0};
    while (lines.size > 0) {
        gs_text line = gs_take_line(&lines);
        r->skimmer.output.size = 0;
        if ((is_utf8 || gs_utf8_valid_size(line) == line.size) && gs_skim_line(&envelope, r->reader, line, &r->skimmer))
            GS_TRY(take_records(r->reader, envelope.stream, 1, gs_buffer_text(&r->skimmer.output), error));
        else
            GS_TRY(take_other(r, line, error));
    }
    return GS_OK;
}

static gs_status take_runs(reading *r, const chunk *c, gs_error *error)
{
    if (c->failure.status != GS_OK) {
        *error = c->failure;
        return error->status;
    }
    if (r->stopped_at) {
        gs_text rest = gs_text_between(r->stopped_at, c->text.data + c->text.size);
        r->stopped_at = NULL;
        GS_TRY(read_again(r, rest, c->is_utf8, error));
        return end_chunk(r->reader, error);
    }
    const run *runs = (const run *)(const void *)c->runs.data;
    run before = {.end = c->text.data};
    for (size_t i = 0; i < c->runs.size / sizeof *runs; before = runs[i++]) {
        const run *now = &runs[i];
        gs_text output = {gs_buffer_text(&c->skimmer.output).data, now->output_end};
        if (now->stream && now->generation == now->stream->generation)
            GS_TRY(
                take_records(r->reader, now->stream, now->line_count, gs_text_from(output, before.output_end), error));
        else
            GS_TRY(read_again(r, gs_text_between(before.end, now->end), c->is_utf8, error));
    }
    GS_TRY(end_chunk(r->reader, error));
    return gs_buffer_check(&c->problems, error);
}

static gs_status take_chunk(void *context, void *slot, gs_error *error)
{
    reading *r = context;
    gs_singer_reader *reader = r->reader;
    chunk *c = slot;
    reader->problems = r->is_in_pipeline ? &c->problems : NULL;
    gs_status status = take_runs(r, c, error);
    c->is_waiting = status != GS_OK;
    reader->problems = NULL;
    if (reader->is_paused)
        pthread_rwlock_unlock(&reader->lock);
    reader->is_paused = false;
    if (status == GS_ERROR_IO)
        return status;
    return gs_error_locate(error, status, "%s: line %" PRId64, reader->lines.name, reader->line);
}

gs_status gs_singer_reader_open(gs_singer_reader *reader, const char *path, const gs_singer_input_options *options,
                                gs_message_sink sink, gs_error *error)
{
    *reader = (gs_singer_reader){.sink = sink, .line = 1, .lock = PTHREAD_RWLOCK_INITIALIZER};
    if (options)
        reader->options = *options;
    return gs_lines_open(&reader->lines, path, reader->options.descriptor, error);
}

/* Runs until the input ends or the pipeline stops at a BATCH, and takes every chunk that has been read by then. */
static gs_status run_pipeline(reading *r, const gs_pipeline *pipeline, gs_error *error)
{
    r->is_in_pipeline = true;
    gs_status status = gs_pipeline_run(pipeline, error);
    r->is_in_pipeline = false;
    if (status == GS_ERROR_HOST && r->stopped_at)
        status = GS_OK;
    for (size_t i = 0; i < r->chunk_count && status != GS_ERROR_CANCELLED; i++) {
        chunk *c = &r->chunks[(r->oldest + i) % r->chunk_count];
        gs_problems_tell(&c->problems, r->reader);
        if (status == GS_OK && c->is_waiting && !r->stopped_at)
            status = skim_chunk(r, c, error);
        if (status == GS_OK && c->is_waiting)
            status = take_chunk(r, c, error);
    }
    return status;
}

gs_status gs_singer_reader_run(gs_singer_reader *reader, gs_error *error)
{
    unsigned threads;
    GS_TRY(gs_host_threads(&threads, reader->options.host, error));
    reading r = {.reader = reader, .chunk_count = gs_pipeline_slot_count(threads)};
    GS_TRY(gs_allocate(r.chunks, r.chunk_count, error));
    gs_pipeline pipeline = {
        .host = reader->options.host,
        .threads = threads,
        .context = &r,
        .slots = r.chunks,
        .slot_size = sizeof(chunk),
        .produce = read_chunk,
        .work = skim_chunk,
        .consume = take_chunk,
        .produce_calls_host = true,
    };
    gs_status status = GS_OK;
    while (status == GS_OK && !reader->lines.is_done)
        status = run_pipeline(&r, &pipeline, error);

    for (chunk *c = r.chunks; c < r.chunks + r.chunk_count; c++) {
        gs_buffer_free(&c->text);
        gs_buffer_free(&c->runs);
        gs_buffer_free(&c->problems);
        gs_skimmer_free(&c->skimmer);
    }
    free(r.chunks);
    gs_skimmer_free(&r.skimmer);
    gs_buffer_free(&r.batch_line);
    GS_TRY(status);
    tell_progress(&r, 1);
    reader->counts.byte_count = reader->lines.byte_count;
    reader->counts.line_count = --reader->line;
    /* Ctrl-C also ends the tap, whose pipe then looks complete. */
    return gs_host_check(reader->options.host, error);
}

gs_status gs_singer_reader_report(gs_singer_report *report, gs_singer_reader *reader, gs_error *error)
{
    gs_singer_report made = reader->counts;
    GS_TRY(gs_allocate(made.streams, reader->names.count, error));
    for (; made.stream_count < reader->names.count; made.stream_count++) {
        gs_singer_tally *tally = &gs_singer_reader_stream(reader, made.stream_count)->tally;
        made.streams[made.stream_count] = *tally;
        made.record_count += tally->record_count;
        *tally = (gs_singer_tally){0};
    }
    *report = made;
    return GS_OK;
}

static void free_tally(gs_singer_tally *tally)
{
    free(tally->name);
    free(tally->path);
}

void gs_singer_report_free(gs_singer_report *report)
{
    if (!report)
        return;
    for (size_t i = 0; i < report->stream_count; i++)
        free_tally(&report->streams[i]);
    free(report->streams);
    *report = (gs_singer_report){0};
}

void gs_singer_reader_close(gs_singer_reader *reader)
{
    for (size_t i = 0; i < reader->streams.size / sizeof(gs_tap_stream *); i++) {
        gs_tap_stream *stream = gs_singer_reader_stream(reader, i);
        reader->sink.free_stream(stream);
        free_tally(&stream->tally);
        free(stream);
    }
    gs_buffer_free(&reader->streams);
    gs_names_free(&reader->names);
    gs_json_parser_free(&reader->parser);
    gs_buffer_free(&reader->mended);
    gs_lines_close(&reader->lines);
    pthread_rwlock_destroy(&reader->lock);
}
