/* gluestick export */
#include <unistd.h>

#include "display.h"
#include "steps.h"

static void start_stream(void *console, const char *stream, int64_t bytes_before, int64_t bytes_in_all)
{
    cli_progress_start(console, stream, bytes_before, bytes_in_all);
}

static void summarize(cli_console *console, const gs_sync_report *report)
{
    int64_t read = 0, exported = 0;
    for (size_t i = 0; i < report->stream_count; i++) {
        read += report->streams[i].read_count;
        exported += report->streams[i].exported_count;
    }
    cli_say(console, "Read %s (%s) from %s and exported %s in %.2f s.", cli_count_of(read, "row").text,
            cli_size(report->byte_count).text, cli_count_of((int64_t)report->stream_count, "stream").text,
            cli_count(exported).text, cli_elapsed(console));
}

static gs_status export_sync(cli_steps *steps, cli_console *console, const cli_arguments *arguments, gs_error *error)
{
    const char *output = cli_value(arguments, "output");
    bool is_piped = output && strcmp(output, "-") == 0;
    if (arguments->program && !*arguments->program)
        return gs_fail(error, GS_ERROR_ARGUMENT, "name the target to run after \"--\"");
    GS_TRY(cli_steps_read(steps, arguments, error));
    gs_sync_export_options exporting = {
        .host = &console->host,
        .root = cli_value(arguments, "root"),
        .streams = arguments->operands,
        .stream_count = arguments->operand_count,
        .encoding = cli_value(arguments, "encoding"),
        .nested_as_text = cli_flag(arguments, "no-parse-nested"),
        .snapshot = cli_flag(arguments, "snapshot"),
        .steps = steps->items,
        .step_count = steps->count,
        .changed_only = cli_flag(arguments, "changed-only") || cli_value(arguments, "acknowledged"),
        .flow = cli_value(arguments, "acknowledged"),
        .format = cli_value(arguments, "format"),
        .keep_nulls = cli_flag(arguments, "keep-nulls"),
        .output = is_piped ? NULL : output,
        .descriptor = is_piped ? STDOUT_FILENO : 0,
        /* The bar would be drawn over rows that go to the same terminal, or over a target's log. */
        .on_stream = arguments->program || (is_piped && isatty(STDOUT_FILENO)) ? NULL : start_stream,
        .context = console,
        .target = arguments->program,
        .date_order = cli_flag(arguments, "dayfirst") ? GS_DAY_FIRST : GS_ORDER_UNKNOWN,
    };
    GS_TRY(gs_bad_cell_parse(&exporting.on_bad_cell, cli_value(arguments, "on-bad-cell"), error));
    GS_TRY(gs_bad_row_parse(&exporting.on_bad_row, cli_value(arguments, "on-bad-row"), error));

    gs_sync_report report;
    GS_TRY(gs_sync_export(&report, &exporting, error));
    if (!console->is_quiet)
        summarize(console, &report);
    gs_sync_report_free(&report);
    return GS_OK;
}

static gs_status run(cli_console *console, const cli_arguments *arguments, gs_error *error)
{
    cli_steps steps = {0};
    gs_status status = export_sync(&steps, console, arguments, error);
    cli_steps_free(&steps);
    return status;
}

static const cli_option options[] = {
    CLI_ROOT_OPTION,
    {"output", "DIR", "Where to write (default: etl-output); - is stdout", 'o'},
    {"format", "NAME", "singer (default), csv, json, jsonl or parquet", 0},
    CLI_STEP_OPTIONS,
    {"changed-only", NULL, "Leave out rows that were already exported unchanged", 0},
    {"acknowledged", "FLOW", "Leave them out only if the target reported their ids", 0},
    {"snapshot", NULL, "Merge into each stream's snapshot, and export it whole", 0},
    {"keep-nulls", NULL, "Write null fields in Singer records", 0},
    {"no-parse-nested", NULL, "Leave object and array cells as text", 0},
    {"on-bad-cell", "HOW", "error (default), or null: send null in its place", 0},
    {"on-bad-row", "HOW", "error (default), or skip: move it to etl-rejects", 0},
    CLI_DAYFIRST_OPTION,
    CLI_ENCODING_OPTION,
    CLI_THREADS_OPTION,
    CLI_QUIET_OPTION,
    CLI_VERBOSE_OPTION,
    CLI_HELP_OPTION,
    {0},
};

const cli_command cli_export = {
    .name = "export",
    .operands = "[STREAM...]",
    .most_operands = SIZE_MAX,
    .runs_program = true,
    .summary = "Export the streams of a sync for a target",
    .description = "Reads the named streams of sync-output, or all, with their catalog types and\n"
                   "keys, and exports them. If anything fails, nothing is exported.\n"
                   "After \"--\", it runs that target, and rows count as sent if it exits with 0.\n",
    .examples = "  gluestick export --root job --set tenant=acme -- target-postgres -c db.json\n"
                "  gluestick export orders customers --format parquet --output out\n"
                "  gluestick export --map fields.json --changed-only --output - | gzip\n",
    .options = options,
    .run = run,
};
