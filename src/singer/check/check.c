/* Checking a file for a target: its lines, and the order of its messages. */
#include "singer/check/check.h"

#include <inttypes.h>

#include "base/host.h"
#include "text/datetime/datetime.h"

typedef struct check {
    gs_singer_reader reader;
    bool has_records;
    int64_t bookmarks_line; /* Of the last STATE, unless that is empty. */
    int64_t uncovered_line; /* Of the first RECORD since the last STATE. */
} check;

static void note_record(check *c)
{
    if (!c->has_records && c->bookmarks_line)
        gs_problem(&c->reader, GS_PROBLEM_WARNING, NULL, NULL,
                   "the STATE of line %" PRId64
                   " comes before the first RECORD, and hotglue's targets adopt such a one",
                   c->bookmarks_line);
    c->has_records = true;
    if (!c->uncovered_line)
        c->uncovered_line = c->reader.line;
}

static gs_status take_skimmed(void *context, gs_tap_stream *stream, gs_text output, gs_error *error)
{
    (void)stream, (void)output, (void)error;
    note_record(context);
    return GS_OK;
}

static bool is_zoned_time(gs_text text)
{
    gs_datetime time;
    return gs_format_accepts(GS_FORMAT_DATE_TIME, text) &&
           gs_datetime_parse(&time, text, GS_ORDER_UNKNOWN) == GS_DATETIME_OK && time.has_zone;
}

static bool skims_extras(const gs_tap_stream *stream, gs_record_extras extras)
{
    (void)stream;
    gs_text time = extras.time_extracted;
    return time.size == 0 || (*time.data == '"' && is_zoned_time((gs_text){time.data + 1, time.size - 2}));
}

static void check_time_extracted(gs_singer_reader *reader, const gs_message *message)
{
    const gs_json *time = gs_json_get(message->root, "time_extracted");
    if (time && time->kind != GS_JSON_NULL && !(time->kind == GS_JSON_STRING && is_zoned_time(gs_json_text(time))))
        gs_problem(reader, GS_PROBLEM_ERROR, message->stream, NULL,
                   "\"time_extracted\" is not a date-time in ISO 8601 with a zone");
}

static void check_bookmarks(gs_singer_reader *reader, const gs_message *message)
{
    const gs_json *names = gs_json_get(message->root, "bookmark_properties");
    bool are_names =
        !names || names->kind == GS_JSON_NULL || names->kind == GS_JSON_STRING || names->kind == GS_JSON_ARRAY;
    GS_JSON_EACH_ITEM (name, names)
        are_names &= name->kind == GS_JSON_STRING;
    if (!are_names)
        gs_problem(reader, GS_PROBLEM_ERROR, message->stream, NULL,
                   "\"bookmark_properties\" is neither a name nor a list of names");
}

static void take_state(check *c, const gs_json *value)
{
    bool is_empty = value->kind == GS_JSON_OBJECT && value->size == 0;
    if (is_empty && c->bookmarks_line)
        gs_problem(&c->reader, GS_PROBLEM_ERROR, NULL, NULL,
                   "this empty STATE replaces the bookmarks in the STATE of line %" PRId64, c->bookmarks_line);
    c->bookmarks_line = is_empty ? 0 : c->reader.line;
    c->uncovered_line = 0;
}

static gs_status take_message(void *context, const gs_message *message, gs_error *error)
{
    check *c = context;
    gs_singer_reader *reader = &c->reader;
    gs_checked_stream *stream = (gs_checked_stream *)message->stream;
    if (message->has_bom)
        gs_problem(reader, GS_PROBLEM_ERROR, NULL, NULL, "the line starts with a byte order mark");
    if (message->kind < GS_MESSAGE_UNKNOWN && !message->is_upper_case)
        gs_problem(reader, GS_PROBLEM_ERROR, message->stream, NULL, "the message type %s is not in upper case",
                   GS_QUOTE(message->type));

    switch (message->kind) {
    case GS_MESSAGE_SCHEMA:
        check_bookmarks(reader, message);
        return gs_check_schema(reader, stream, message->root, error);
    case GS_MESSAGE_RECORD:
        note_record(c);
        check_time_extracted(reader, message);
        return gs_check_record(reader, stream, message->body, error);
    case GS_MESSAGE_STATE:
        take_state(c, message->body);
        break;
    case GS_MESSAGE_ACTIVATE_VERSION:
        if (stream->schema_text.size == 0)
            gs_problem(reader, GS_PROBLEM_ERROR, message->stream, NULL, "the ACTIVATE_VERSION has no SCHEMA before it");
        break;
    case GS_MESSAGE_BATCH:
        gs_problem(reader, GS_PROBLEM_ERROR, message->stream, NULL,
                   "only targets built on Meltano's SDK take a BATCH; send RECORD messages");
        break;
    case GS_MESSAGE_UNKNOWN:
        gs_problem(reader, GS_PROBLEM_ERROR, NULL, NULL, "the message type %s is unknown", GS_QUOTE(message->type));
        break;
    case GS_MESSAGE_BLANK:
        gs_problem(reader, GS_PROBLEM_ERROR, NULL, NULL, "the line is blank");
        break;
    case GS_MESSAGE_TEXT:
        gs_problem(reader, GS_PROBLEM_ERROR, NULL, NULL, "the line is no JSON object: %s", GS_QUOTE(message->line));
        break;
    case GS_MESSAGE_BROKEN:
        gs_problem(reader, GS_PROBLEM_ERROR, message->stream, NULL, "%s", message->fault.message);
        break;
    }
    return GS_OK;
}

/* A file with no STATE at all is right where the tap wrote none. */
static void check_ending(check *c)
{
    if (!c->uncovered_line)
        return;
    if (c->reader.counts.state_count == 0) {
        gs_problem(&c->reader, GS_PROBLEM_WARNING, NULL, NULL, "the input ends without a STATE");
        return;
    }
    c->reader.line = c->uncovered_line;
    gs_problem(&c->reader, GS_PROBLEM_ERROR, NULL, NULL,
               "no STATE follows this RECORD, and target-csv forgets the one before it");
}

static void free_stream(gs_tap_stream *stream)
{
    gs_checked_stream *checked = (gs_checked_stream *)stream;
    gs_schema_rule_free(&checked->rule);
    gs_shape_free(&checked->shape);
    gs_document_free(&checked->schema);
    gs_buffer_free(&checked->schema_text);
}

gs_status gs_singer_check(gs_singer_report *report, const char *path, const gs_singer_input_options *options,
                          gs_error *error)
{
    check c = {0};
    gs_message_sink sink = {.context = &c,
                            .stream_size = sizeof(gs_checked_stream),
                            .skim_record = gs_check_skim,
                            .take_skimmed = take_skimmed,
                            .take_message = take_message,
                            .free_stream = free_stream,
                            .skims_extras = skims_extras};
    int64_t started = gs_clock_now();
    gs_status status = gs_singer_reader_open(&c.reader, path, options, sink, error);
    if (status == GS_OK)
        status = gs_singer_reader_run(&c.reader, error);
    if (status == GS_OK) {
        check_ending(&c);
        status = gs_singer_reader_report(report, &c.reader, error);
    }
    if (status == GS_OK)
        gs_host_info(c.reader.options.host, started,
                     "%s: checked %" PRId64 " records of %zu streams, with %" PRId64 " errors and %" PRId64 " warnings",
                     c.reader.lines.name, report->record_count, report->stream_count, report->error_count,
                     report->warning_count);
    gs_singer_reader_close(&c.reader);
    return status;
}
