/* What the commands that read Singer messages share. */
#ifndef GS_CLI_SINGER_INPUT_H
#define GS_CLI_SINGER_INPUT_H

#include "command.h"

/* A tap that logs on standard output would otherwise bury all else. */
#define CLI_MOST_WARNINGS 20

/* Gives the file to read, or NULL for standard input. */
gs_status cli_singer_input(const char **path, const cli_arguments *arguments, gs_error *error);

/* The same, and starts the progress line. */
gs_status cli_singer_start(const char **path, cli_console *console, const cli_arguments *arguments, gs_error *error);

void cli_singer_count_unshown(cli_console *console, const gs_singer_report *report);

/* Prints a row for each stream: its records, and then its problems or its file. */
gs_status cli_singer_print_streams(FILE *file, const gs_singer_report *report, bool as_loaded, gs_error *error);

#endif
