/* One stream's way from its files to the output.
 *
 * A failed export adds nothing, so a stream that only passes through is first tried with two short cuts: column types
 * are guessed instead of surveyed, and nested text is parsed by the Singer writer alone. Bad data sends it the long
 * way, which either succeeds or names the file and line. */
#include "gluestick/changes.h"

#include "arrow/stream.h"
#include "base/memory.h"
#include "catalog/catalog.h"
#include "commands/export.h"
#include "commands/steps.h"
#include "read/reader.h"

/* Zeroed but for the first three, and freed also after a failure. */
typedef struct attempt {
    const gs_sync_run *run;
    gs_sync_tally *tally;
    bool may_cut_short;
    bool has_cut_short;
    bool uses_catalog_schema;
    struct ArrowArrayStream rows;
    gs_strings keys;
} attempt;

static gs_status choose_schema(attempt *a, gs_error *error)
{
    const gs_sync_run *run = a->run;
    if (!run->is_singer || run->options->nested_as_text || gs_sync_mapping(run, a->tally->stream))
        return GS_OK;
    gs_catalog *catalog;
    GS_TRY(gs_catalog_open(&catalog, gs_reader_root(run->reader), error));
    const gs_json *entry = gs_catalog_entry(catalog, gs_text_of(a->tally->stream));
    a->uses_catalog_schema = gs_json_is(gs_json_get(entry, "schema"), GS_JSON_OBJECT);
    gs_catalog_close(catalog);
    return GS_OK;
}

static gs_status read_rows(attempt *a, gs_error *error)
{
    const gs_sync_export_options *options = a->run->options;
    const gs_reader *reader = a->run->reader;
    const char *stream = a->tally->stream;
    bool is_guess = false, writer_parses = a->may_cut_short && a->uses_catalog_schema;
    gs_read_options reading = {
        .catalog_types = true,
        .parse_nested = !options->nested_as_text && !writer_parses,
        .on_bad_cell = options->on_bad_cell,
        .encoding = options->encoding,
    };
    gs_scan *scan;
    GS_TRY(gs_scan_open_lean(&scan, a->may_cut_short ? &is_guess : NULL, reader, stream, &reading, error));
    a->has_cut_short = is_guess || writer_parses;
    gs_status status = gs_scan_rows(&a->rows, scan, NULL, 0, error);
    gs_scan_free(scan);
    return status;
}

static gs_snapshot_options snapshot_options(const attempt *a)
{
    /* These habits keep nested cells as JSON. As structs, each would gain the others' fields. */
    return (gs_snapshot_options){.host = a->run->options->host,
                                 .habits = GS_HABITS_PANDAS,
                                 .keys = (const char *const *)a->keys.items,
                                 .key_count = a->keys.count};
}

static gs_status merge_into_snapshot(attempt *a, gs_error *error)
{
    /* Without keys, each run would add the same rows again. */
    if (a->keys.count == 0)
        return gs_fail(error, GS_ERROR_ARGUMENT, "it has no keys to merge a snapshot by; give it some in catalog.json");
    gs_snapshot_options options = snapshot_options(a);
    gs_snapshot merged;
    GS_TRY(gs_snapshot_merge(&merged, a->run->snapshots, a->tally->stream, &a->rows, &options, error));
    a->rows = merged.rows;
    merged.rows.release = NULL;
    gs_snapshot_free(&merged);
    return GS_OK;
}

static gs_status keep_changed(attempt *a, gs_error *error)
{
    gs_snapshot_options options = snapshot_options(a);
    struct ArrowArrayStream changed;
    GS_TRY(gs_drop_redundant(&changed, a->run->snapshots, a->tally->stream, &a->rows, false, &options, error));
    a->rows = changed;
    return GS_OK;
}

static gs_status write_rows(attempt *a, gs_error *error)
{
    const gs_sync_export_options *options = a->run->options;
    gs_export_options writing = {
        .host = options->host,
        .root = gs_reader_root(a->run->reader),
        .keys = (const char *const *)a->keys.items,
        .key_count = a->keys.count,
        .catalog_stream = a->uses_catalog_schema ? a->tally->stream : NULL,
        .nulls = options->keep_nulls ? GS_NULLS_KEEP : GS_NULLS_BY_HABIT,
        .omit_state = options->descriptor != 0,
        .format = options->format,
    };
    return gs_export(a->run->output, a->tally->stream, &a->rows, &writing, error);
}

static gs_status take_steps(attempt *a, gs_error *error)
{
    const gs_sync_run *run = a->run;
    const gs_sync_export_options *options = run->options;
    const char *stream = a->tally->stream;
    if (options->on_stream)
        options->on_stream(options->context, stream, run->bytes_done, run->bytes_in_all);
    GS_TRY(gs_reader_keys(&a->keys, run->reader, stream, error));
    GS_TRY(choose_schema(a, error));
    GS_TRY(read_rows(a, error));
    GS_TRY(gs_rows_count_into(&a->rows, &a->tally->read_count, error));
    if (options->snapshot)
        GS_TRY(merge_into_snapshot(a, error));
    if (gs_sync_mapping(run, stream))
        GS_TRY(gs_sync_map(&a->rows, &a->keys, run, stream, error));
    if (options->constant_count > 0)
        GS_TRY(gs_rows_set_constants(&a->rows, options->constants, options->constant_count, error));
    if (options->changed_only)
        GS_TRY(keep_changed(a, error));
    GS_TRY(gs_rows_count_into(&a->rows, &a->tally->exported_count, error));
    return write_rows(a, error);
}

static gs_status make_attempt(attempt *a, gs_error *error)
{
    gs_status status = take_steps(a, error);
    gs_stream_release(&a->rows);
    gs_strings_free(&a->keys);
    return status;
}

gs_status gs_sync_export_stream(gs_sync_tally *tally, const gs_sync_run *run, gs_error *error)
{
    const gs_sync_export_options *options = run->options;
    bool leaves_no_trace = !options->snapshot && !options->changed_only && options->on_bad_cell == GS_BAD_CELL_ERROR;
    attempt first = {.run = run, .tally = tally, .may_cut_short = leaves_no_trace};
    gs_status status = make_attempt(&first, error);
    if (status == GS_ERROR_DATA && first.has_cut_short)
        status = make_attempt(&(attempt){.run = run, .tally = tally}, error);
    return gs_error_locate(error, status, "stream %s", GS_QUOTE_STRING(tally->stream));
}
