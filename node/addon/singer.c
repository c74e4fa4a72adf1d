/* Loading and checking Singer input. The report crosses as JSON. */
#include <inttypes.h>
#include <limits.h>

#include "binding.h"
#include "text/json/write.h"

/* NULL is written as null. */
static void write_text(gs_buffer *out, const char *key, const char *text)
{
    gs_json_write_key(out, gs_text_of(key));
    if (text)
        gs_json_write_loose_string(out, gs_text_of(text));
    else
        gs_buffer_append_string(out, "null");
}

static void write_count(gs_buffer *out, const char *key, int64_t count)
{
    gs_json_write_key(out, gs_text_of(key));
    gs_buffer_printf(out, "%" PRId64, count);
}

static void write_problem(void *out, const gs_singer_problem *problem)
{
    gs_json_write_comma(out);
    gs_buffer_append_char(out, '{');
    write_count(out, "line", problem->line);
    write_text(out, "stream", problem->stream);
    write_text(out, "field", problem->field);
    write_text(out, "message", problem->message);
    gs_buffer_printf(out, ",\"isWarning\":%s}", problem->is_warning ? "true" : "false");
}

static void write_counts(gs_buffer *out, const gs_singer_report *report)
{
    gs_buffer_append_string(out, ",\"streams\":{");
    for (const gs_singer_tally *tally = report->streams; tally < report->streams + report->stream_count; tally++) {
        gs_json_write_key(out, gs_text_of(tally->name));
        gs_buffer_append_char(out, '{');
        write_count(out, "records", tally->record_count);
        write_count(out, "errors", tally->error_count);
        write_count(out, "warnings", tally->warning_count);
        write_text(out, "path", tally->path);
        gs_buffer_append_char(out, '}');
    }
    gs_buffer_append_char(out, '}');
    write_count(out, "lines", report->line_count);
    write_count(out, "records", report->record_count);
    write_count(out, "states", report->state_count);
    write_count(out, "skipped", report->skipped_count);
    write_count(out, "errors", report->error_count);
    write_count(out, "warnings", report->warning_count);
}

/* Loads if it is given a format, and else checks. */
static gs_status read_singer(gs_js_call *call)
{
    gs_buffer out = {0};
    gs_singer_input_options options = {
        .host = &call->js->host,
        .on_problem = write_problem,
        .context = &out,
        .root = gs_js_optional_string(call, "rootDir"),
        .format = gs_js_optional_string(call, "format"),
        .replace = gs_js_flag(call, "replace"),
    };
    const char *path = gs_js_optional_string(call, "path");
    int64_t descriptor = -1;
    gs_js_integer(&descriptor, call, "descriptor", 0);
    gs_js_integer(&options.problem_limit, call, "maxProblems", 1);
    GS_TRY(call->status);
    options.descriptor = descriptor <= INT_MAX ? (int)descriptor : -1;

    gs_singer_report report = {0};
    char *json;
    gs_buffer_append_string(&out, "{\"problems\":[");
    gs_status status = (options.format ? gs_singer_load : gs_singer_check)(&report, path, &options, &call->error);
    if (status == GS_OK) {
        gs_buffer_append_char(&out, ']');
        write_counts(&out, &report);
        gs_buffer_append_char(&out, '}');
        status = gs_buffer_take_string(&json, &out, &call->error);
    }
    gs_singer_report_free(&report);
    gs_buffer_free(&out);
    return status == GS_OK ? gs_js_return_string(call, json) : status;
}

const gs_js_function gs_js_singer_functions[] = {{"readSinger", read_singer}, {0}};
