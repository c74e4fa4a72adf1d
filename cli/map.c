/* gluestick map */
#include "singer_input.h"
#include "steps.h"

static gs_status map(cli_steps *steps, cli_console *console, const cli_arguments *arguments, gs_error *error)
{
    const char *path;
    GS_TRY(cli_steps_read(steps, arguments, error));
    GS_TRY(cli_singer_input(&path, arguments, error));
    gs_singer_input_options mapping = {
        .host = &console->host,
        .problem_limit = CLI_MOST_WARNINGS,
        .steps = steps->items,
        .step_count = steps->count,
    };
    gs_singer_report report;
    GS_TRY(gs_singer_map(&report, path, &mapping, error));
    cli_singer_count_unshown(console, &report);
    gs_singer_report_free(&report);
    return GS_OK;
}

static gs_status run(cli_console *console, const cli_arguments *arguments, gs_error *error)
{
    cli_steps steps = {0};
    gs_status status = map(&steps, console, arguments, error);
    cli_steps_free(&steps);
    return status;
}

static const cli_option options[] = {CLI_STEP_OPTIONS, CLI_THREADS_OPTION, CLI_VERBOSE_OPTION, CLI_HELP_OPTION, {0}};

const cli_command cli_map = {
    .name = "map",
    .operands = "[FILE]",
    .most_operands = 1,
    .summary = "Change Singer messages between a tap and a target",
    .description = "Reads Singer messages from FILE or standard input, changes them as the options\n"
                   "say, and writes them to standard output. All else passes as it came.\n",
    .examples = "  tap-crm | gluestick map --drop users.tax_no --hash '*.email' | target-postgres\n"
                "  tap-crm | gluestick map --flatten 2 --as users=people | target-postgres\n",
    .options = options,
    .run = run,
};
