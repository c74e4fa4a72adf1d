#include "singer_input.h"

#include <sys/stat.h>
#include <unistd.h>

#include "display.h"

gs_status cli_singer_input(const char **path, const cli_arguments *arguments, gs_error *error)
{
    const char *operand = arguments->operand_count > 0 ? arguments->operands[0] : NULL;
    if (!operand && isatty(STDIN_FILENO))
        return gs_fail(error, GS_ERROR_ARGUMENT, "name a file, or pipe Singer messages into the command");
    *path = operand && strcmp(operand, "-") != 0 ? operand : NULL;
    return GS_OK;
}

gs_status cli_singer_start(const char **path, cli_console *console, const cli_arguments *arguments, gs_error *error)
{
    GS_TRY(cli_singer_input(path, arguments, error));
    struct stat file;
    bool has_size = (*path ? stat(*path, &file) : fstat(STDIN_FILENO, &file)) == 0 && S_ISREG(file.st_mode);
    const char *name = *path ? strrchr(*path, '/') : NULL;
    cli_progress_start(console, name ? name + 1 : *path ? *path : "standard input", 0, has_size ? file.st_size : 0);
    return GS_OK;
}

void cli_singer_count_unshown(cli_console *console, const gs_singer_report *report)
{
    if (report->warning_count > CLI_MOST_WARNINGS)
        cli_say(console, "gluestick: %s not shown",
                cli_count_of(report->warning_count - CLI_MOST_WARNINGS, "more warning").text);
}

gs_status cli_singer_print_streams(FILE *file, const gs_singer_report *report, bool as_loaded, gs_error *error)
{
    if (report->stream_count == 0)
        return GS_OK;
    cli_table table = {.column_count = as_loaded ? 3 : 4};
    cli_table_add_string(&table, "stream", CLI_LEFT);
    cli_table_add_string(&table, "records", CLI_RIGHT);
    if (as_loaded) {
        cli_table_add_string(&table, "file", CLI_LEFT);
    } else {
        cli_table_add_string(&table, "errors", CLI_RIGHT);
        cli_table_add_string(&table, "warnings", CLI_RIGHT);
    }
    for (const gs_singer_tally *tally = report->streams; tally < report->streams + report->stream_count; tally++) {
        cli_table_add_string(&table, tally->name, CLI_LEFT);
        cli_table_add_string(&table, cli_count(tally->record_count).text, CLI_RIGHT);
        if (as_loaded) {
            cli_table_add_string(&table, tally->path ? tally->path : "", CLI_LEFT);
        } else {
            cli_table_add_string(&table, cli_count(tally->error_count).text, CLI_RIGHT);
            cli_table_add_string(&table, cli_count(tally->warning_count).text, CLI_RIGHT);
        }
    }
    gs_status status = cli_table_print(&table, file, error);
    cli_table_free(&table);
    return status;
}
