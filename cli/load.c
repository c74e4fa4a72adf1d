/* gluestick load */
#include "display.h"
#include "singer_input.h"

static gs_status summarize(cli_console *console, const gs_singer_report *report, gs_error *error)
{
    GS_TRY(cli_singer_print_streams(stderr, report, true, error));
    cli_say(console, "Loaded %s (%s) of %s in %.2f s.", cli_count_of(report->record_count, "record").text,
            cli_size(report->byte_count).text, cli_count_of((int64_t)report->stream_count, "stream").text,
            cli_elapsed(console));
    return GS_OK;
}

static gs_status run(cli_console *console, const cli_arguments *arguments, gs_error *error)
{
    const char *path;
    GS_TRY(cli_singer_start(&path, console, arguments, error));
    gs_singer_input_options loading = {
        .host = &console->host,
        .problem_limit = CLI_MOST_WARNINGS,
        .root = cli_value(arguments, "root"),
        .format = cli_value(arguments, "format"),
        .replace = cli_flag(arguments, "replace"),
    };
    gs_singer_report report;
    GS_TRY(gs_singer_load(&report, path, &loading, error));
    cli_progress_end(console);
    cli_singer_count_unshown(console, &report);
    gs_status status = console->is_quiet ? GS_OK : summarize(console, &report, error);
    gs_singer_report_free(&report);
    return status;
}

static const cli_option options[] = {
    CLI_ROOT_OPTION,
    {"format", "NAME", "csv (default) or parquet", 0},
    {"replace", NULL, "Remove earlier syncs even if no export has sent them", 0},
    CLI_THREADS_OPTION,
    CLI_QUIET_OPTION,
    CLI_VERBOSE_OPTION,
    CLI_HELP_OPTION,
    {0},
};

const cli_command cli_load = {
    .name = "load",
    .operands = "[FILE]",
    .most_operands = 1,
    .summary = "Load a tap's Singer output into a job folder",
    .description = "Reads a tap's Singer output, from FILE or standard input, into sync-output,\n"
                   "catalog.json and state.json, and removes the files that an export has sent.\n"
                   "If anything fails, the folder stays as it was.\n",
    .examples = "  tap-shop --config config.json | gluestick load --root job\n"
                "  gluestick load sync.singer --root job --format parquet\n",
    .options = options,
    .run = run,
};
