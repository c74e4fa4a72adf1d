/* gs_diff: running the passes that comparison.h describes. */
#include <inttypes.h>

#include "base/host.h"
#include "base/memory.h"
#include "diff/comparison.h"

#define USUAL_EXAMPLES 3

static gs_diff_file *files_of(size_t *count, const gs_comparison *c, gs_side side)
{
    *count = c->files[side].size / sizeof(gs_diff_file);
    return (gs_diff_file *)(void *)c->files[side].data;
}

static bool has_old_rows_left(const gs_diff_stream *stream)
{
    return stream->same < stream->rows[GS_OLD];
}

/* Any stream could be in a Singer file. */
static bool needs_pairing(const gs_comparison *c, const gs_diff_file *file)
{
    for (size_t i = 0; !file->stream && i < c->names.count; i++)
        if (has_old_rows_left(gs_diff_stream_at(c, i)) && gs_diff_stream_at(c, i)->is_in_singer)
            return true;
    return file->stream && has_old_rows_left(file->stream);
}

static gs_status run_pass(gs_comparison *c, gs_diff_pass pass, gs_error *error)
{
    c->pass = pass;
    size_t count;
    gs_diff_file *files = files_of(&count, c, gs_side_of(c));
    for (size_t i = 0; i < count; i++) {
        gs_diff_file *file = &files[i];
        if (pass == GS_PASS_PAIR && !needs_pairing(c, file))
            continue;
        GS_TRY(file->format == GS_DIFF_SINGER    ? gs_diff_read_singer(c, file, error)
               : file->format == GS_DIFF_RECORDS ? gs_diff_read_records(c, file, error)
                                                 : gs_diff_read_table(c, file, error));
        GS_TRY(gs_pin_check(&file->pin, -1, error));
    }
    return GS_OK;
}

static bool selects_any(const gs_comparison *c, const char *selector)
{
    for (size_t i = 0; i < c->names.count; i++) {
        const gs_diff_stream *stream = gs_diff_stream_at(c, i);
        for (size_t field = 0; field < stream->shape.names.count; field++)
            if (gs_diff_selects(selector, stream, stream->shape.names.items[field]))
                return true;
    }
    return false;
}

static gs_status check_selectors(const gs_comparison *c, gs_error *error)
{
    for (size_t i = 0; i < c->options.key_count && c->names.count > 0; i++)
        if (!selects_any(c, c->options.keys[i]))
            return gs_fail(error, GS_ERROR_ARGUMENT, "the key %s is no field of any stream; give it as STREAM.FIELD",
                           GS_QUOTE_STRING(c->options.keys[i]));
    for (size_t i = 0; i < c->options.ignored_count; i++)
        if (!selects_any(c, c->options.ignored[i]))
            gs_host_warn(c->options.host, "there is no field %s to ignore", GS_QUOTE_STRING(c->options.ignored[i]));
    return GS_OK;
}

static gs_status compare(gs_diff_report *report, gs_comparison *c, const char *const paths[2], gs_error *error)
{
    int64_t started = gs_clock_now(), rows[2] = {0}, same = 0;
    GS_TRY(gs_diff_list_files(c, paths, error));
    GS_TRY(run_pass(c, GS_PASS_COUNT, error));
    GS_TRY(run_pass(c, GS_PASS_MATCH, error));
    GS_TRY(check_selectors(c, error));
    GS_TRY(run_pass(c, GS_PASS_PAIR, error));
    for (size_t i = 0; i < c->names.count; i++) {
        gs_diff_stream *stream = gs_diff_stream_at(c, i);
        GS_TRY(gs_diff_choose_key(c, stream, error));
        GS_TRY(gs_diff_count_added(c, stream, error));
        rows[GS_OLD] += stream->rows[GS_OLD];
        rows[GS_NEW] += stream->rows[GS_NEW];
        same += stream->same;
    }
    GS_TRY(gs_diff_write_report(report, c, error));
    GS_TRY(gs_diff_write_text(&report->text, report->json, error));
    gs_host_info(c->options.host, started, "diff: %" PRId64 " old rows, %" PRId64 " new, %" PRId64 " the same",
                 rows[GS_OLD], rows[GS_NEW], same);
    return GS_OK;
}

static void free_comparison(gs_comparison *c)
{
    for (gs_side side = GS_OLD; side <= GS_NEW; side++) {
        size_t count;
        gs_diff_file *files = files_of(&count, c, side);
        for (size_t i = 0; i < count; i++) {
            free(files[i].path);
            gs_buffer_free(&files[i].digests);
            gs_pin_free(&files[i].pin);
        }
        gs_buffer_free(&c->files[side]);
    }
    for (size_t i = 0; i < c->streams.size / sizeof(gs_diff_stream *); i++)
        gs_diff_stream_free(gs_diff_stream_at(c, i));
    gs_buffer_free(&c->streams);
    gs_buffer_free(&c->scratch);
    gs_names_free(&c->names);
    gs_diff_spool_free(&c->spool);
}

gs_status gs_diff(gs_diff_report *report, const char *old_path, const char *new_path, const gs_diff_options *options,
                  gs_error *error)
{
    gs_comparison c = {.options = options ? *options : (gs_diff_options){0}};
    if (!c.options.has_example_limit)
        c.options.example_limit = USUAL_EXAMPLES;
    *report = (gs_diff_report){0};
    gs_status status = compare(report, &c, (const char *[]){old_path, new_path}, error);
    free_comparison(&c);
    if (status != GS_OK)
        gs_diff_report_free(report);
    return status;
}

void gs_diff_report_free(gs_diff_report *report)
{
    if (!report)
        return;
    free(report->json);
    free(report->text);
    *report = (gs_diff_report){0};
}
