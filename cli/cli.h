/* The gluestick command, which both the native binary and the Python extension run. */
#ifndef GS_CLI_H
#define GS_CLI_H

#include "gluestick/base.h"

/* Runs a command line, given without the program's name, and returns the exit status. Of `host`, only the
 * Parquet port and `decode` are used.
 *
 * Takes over the process: it sets signal handlers, and after Ctrl-C it cleans up and then dies of that signal. */
int cli_main(size_t count, char *const *words, gs_host host);

#endif
