/* gluestick diff */
#include "base/memory.h"
#include "command.h"
#include "display.h"

/* `values` has room for all settings. */
static size_t collect(const char **values, const cli_arguments *arguments, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < arguments->setting_count; i++)
        if (strcmp(arguments->settings[i].name, name) == 0)
            values[count++] = arguments->settings[i].value;
    return count;
}

static void print_lines(const char *text)
{
    for (const char *line = text; line;) {
        size_t size = strcspn(line, "\n");
        cli_print_line(stdout, (gs_text){line, size});
        line = line[size] ? line + size + 1 : NULL;
    }
}

static gs_status run(cli_console *console, const cli_arguments *arguments, gs_error *error)
{
    gs_diff_options options = {.host = &console->host,
                               .null_is_absent = cli_flag(arguments, "null-is-absent"),
                               .has_example_limit = cli_flag(arguments, "examples")};
    GS_TRY(cli_number(&options.example_limit, arguments, "examples", 0, error));
    const char **values;
    GS_TRY(gs_allocate(values, arguments->setting_count, error));
    options.ignored = values;
    options.ignored_count = collect(values, arguments, "ignore");
    options.keys = values + options.ignored_count;
    options.key_count = collect(values + options.ignored_count, arguments, "key");

    gs_diff_report report;
    gs_status status = gs_diff(&report, arguments->operands[0], arguments->operands[1], &options, error);
    if (status == GS_OK && !console->is_quiet)
        print_lines(cli_flag(arguments, "json") ? report.json : report.text);
    console->has_found_difference = status == GS_OK && !report.agree;
    gs_diff_report_free(&report);
    free((void *)values);
    return status;
}

static const cli_option options[] = {
    {"ignore", "FIELD", "Leave out STREAM.FIELD or *.FIELD; may be repeated", 0},
    {"key", "FIELD", "Pair rows by STREAM.FIELD; may be repeated", 0},
    {"null-is-absent", NULL, "Take a null and an absent field for the same", 0},
    {"examples", "N", "Examples to show of each difference (default: 3)", 0},
    {"json", NULL, "Print the report as JSON", 0},
    CLI_THREADS_OPTION,
    {"quiet", NULL, "Print nothing; only set the exit status", 'q'},
    CLI_HELP_OPTION,
    {0},
};

const cli_command cli_diff = {
    .name = "diff",
    .operands = "OLD NEW",
    .fewest_operands = 2,
    .most_operands = 2,
    .summary = "Compare the outputs and snapshots of two runs",
    .description = "Compares two files, folders or job folders by stream and key, whatever the\n"
                   "order of rows and the format of values. Exits with 0 if they agree, 1 if\n"
                   "they differ, 3 if one is missing and 5 if a file is corrupt.\n",
    .examples = "  gluestick diff job-before job-after\n"
                "  gluestick diff old.singer new.singer --ignore '*.synced_at'\n"
                "  gluestick diff old.csv new.csv --key order_id --key line --json\n",
    .options = options,
    .run = run,
};
