/* gluestick check */
#include <inttypes.h>

#include "display.h"
#include "singer_input.h"

#define USUAL_PROBLEM_LIMIT 100

typedef struct checking {
    cli_console *console;
    const char *name;
} checking;

/* As compilers write theirs, so that editors can jump to the line. */
static void print_problem(void *context, const gs_singer_problem *problem)
{
    const checking *c = context;
    gs_buffer line = {0};
    gs_buffer_printf(&line, "%s:%" PRId64 ": %s: ", c->name, problem->line, problem->is_warning ? "warning" : "error");
    if (problem->stream)
        gs_buffer_printf(&line, "stream %s%s", GS_QUOTE_STRING(problem->stream), problem->field ? ", " : ": ");
    if (problem->field)
        gs_buffer_printf(&line, "field %s: ", GS_QUOTE_STRING(problem->field));
    gs_buffer_append_string(&line, problem->message);
    cli_progress_wipe(c->console);
    cli_print_line(stdout, gs_buffer_text(&line));
    gs_buffer_free(&line);
}

static gs_status summarize(const gs_singer_report *report, int64_t problem_limit, gs_error *error)
{
    int64_t problem_count = report->error_count + report->warning_count;
    if (problem_limit > 0 && problem_count > problem_limit)
        printf("%s not shown; --limit 0 shows all.\n",
               cli_count_of(problem_count - problem_limit, "more problem").text);
    if (problem_count > 0)
        putchar('\n');
    GS_TRY(cli_singer_print_streams(stdout, report, false, error));
    printf("Checked %s in %s: %s, %s.\n", cli_count_of(report->record_count, "record").text,
           cli_count_of(report->line_count, "line").text, cli_count_of(report->error_count, "error").text,
           cli_count_of(report->warning_count, "warning").text);
    return GS_OK;
}

static gs_status run(cli_console *console, const cli_arguments *arguments, gs_error *error)
{
    const char *path;
    GS_TRY(cli_singer_start(&path, console, arguments, error));
    checking c = {console, path ? path : "<stdin>"};
    gs_singer_input_options input = {
        .host = &console->host, .on_problem = print_problem, .context = &c, .problem_limit = USUAL_PROBLEM_LIMIT};
    GS_TRY(cli_number(&input.problem_limit, arguments, "limit", 0, error));
    gs_singer_report report;
    GS_TRY(gs_singer_check(&report, path, &input, error));
    cli_progress_end(console);

    bool is_refused = report.error_count > 0 || (report.warning_count > 0 && cli_flag(arguments, "strict"));
    gs_status status = console->is_quiet ? GS_OK : summarize(&report, input.problem_limit, error);
    if (status == GS_OK)
        status = cli_flush(error);
    if (status == GS_OK && is_refused)
        status = gs_fail(error, GS_ERROR_DATA, "%s: %s would refuse it, or lose part of it", c.name,
                         report.error_count > 0 ? "a target" : "some targets");
    gs_singer_report_free(&report);
    return status;
}

static const cli_option options[] = {
    {"strict", NULL, "Fail on warnings too", 0},
    {"limit", "N", "Show at most N problems (default: 100); 0 shows all", 0},
    CLI_THREADS_OPTION,
    CLI_QUIET_OPTION,
    CLI_VERBOSE_OPTION,
    CLI_HELP_OPTION,
    {0},
};

const cli_command cli_check = {
    .name = "check",
    .operands = "[FILE]",
    .most_operands = 1,
    .summary = "Say whether a target will accept a Singer file",
    .description = "Checks Singer messages, from FILE or standard input, against what targets\n"
                   "demand. Errors make it fail; warnings concern only some targets.\n",
    .examples = "  gluestick check job/etl-output/data.singer\n"
                "  tap-shop --config config.json | gluestick check --strict\n",
    .options = options,
    .run = run,
};
