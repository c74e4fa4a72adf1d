/* Problems are found on any thread, and wait with their chunk until the calling thread can tell them. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/host.h"
#include "singer/reader.h"

/* Followed by its message and any field, each with its zero byte. */
typedef struct waiting {
    gs_singer_problem problem;
    size_t message_size, field_size;
} waiting;

static void tell(const gs_singer_reader *reader, const gs_singer_problem *problem)
{
    const gs_singer_input_options *options = &reader->options;
    const char *stream = problem->stream, *field = problem->field;
    if (options->on_problem)
        options->on_problem(options->context, problem);
    else
        gs_host_warn(options->host, "%s: line %" PRId64 "%s%s%s%s: %s", reader->lines.name, problem->line,
                     stream ? ", stream " : "", stream ? GS_QUOTE_STRING(stream) : "", field ? ", field " : "",
                     field ? GS_QUOTE_STRING(field) : "", problem->message);
}

void gs_problem(gs_singer_reader *reader, gs_gravity gravity, gs_tap_stream *stream, const char *field,
                const char *format, ...)
{
    bool is_warning = gravity == GS_PROBLEM_WARNING;
    gs_singer_report *counts = &reader->counts;
    ++*(is_warning ? &counts->warning_count : &counts->error_count);
    if (stream)
        ++*(is_warning ? &stream->tally.warning_count : &stream->tally.error_count);
    int64_t limit = reader->options.problem_limit;
    if (!(reader->options.on_problem || reader->warns_host) ||
        (limit > 0 && counts->warning_count + counts->error_count > limit))
        return;

    char message[sizeof((gs_error *)NULL)->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    gs_singer_problem problem = {reader->line, stream ? stream->tally.name : NULL, field, message, is_warning};
    if (!reader->problems) {
        tell(reader, &problem);
        return;
    }
    waiting kept = {problem, strlen(message) + 1, field ? strlen(field) + 1 : 0};
    if (!gs_buffer_reserve(reader->problems, sizeof kept + kept.message_size + kept.field_size))
        return;
    gs_buffer_append(reader->problems, &kept, sizeof kept);
    gs_buffer_append(reader->problems, message, kept.message_size);
    gs_buffer_append(reader->problems, field, kept.field_size);
}

void gs_problems_tell(gs_buffer *problems, const gs_singer_reader *reader)
{
    for (size_t at = 0; at < problems->size;) {
        waiting kept;
        memcpy(&kept, problems->data + at, sizeof kept);
        kept.problem.message = problems->data + at + sizeof kept;
        kept.problem.field = kept.field_size ? kept.problem.message + kept.message_size : NULL;
        tell(reader, &kept.problem);
        at += sizeof kept + kept.message_size + kept.field_size;
    }
    problems->size = 0;
}
