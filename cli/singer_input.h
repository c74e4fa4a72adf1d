/* What `load` and `check` share. */
#ifndef GS_CLI_SINGER_INPUT_H
#define GS_CLI_SINGER_INPUT_H

#include "command.h"

/* Sets `path` to the file that the operand names, or NULL for standard input, and starts the progress bar. */
gs_status cli_singer_start(const char **path, cli_console *console, const cli_arguments *arguments, gs_error *error);

/* Prints a row for each stream: its records, and then its problems or its file. */
gs_status cli_singer_print_streams(FILE *file, const gs_singer_report *report, bool as_loaded, gs_error *error);

#endif
