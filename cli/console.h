/* The user's side of a run: signals, messages and the progress bar on standard error, results on standard output. */
#ifndef GS_CLI_CONSOLE_H
#define GS_CLI_CONSOLE_H

#include <stdio.h>

#include "base/host.h"

typedef struct cli_console {
    gs_host host; /* Whose callbacks lead here. */
    bool is_quiet;
    bool has_found_difference; /* Which is no failure, but has an exit status of its own. */
    double started;

    /* The progress bar. */
    bool is_counting, is_drawn;
    double next_draw;
    char label[64];
    int64_t done, total;
} cli_console;

/* Also sets the handlers that turn Ctrl-C, SIGTERM and SIGHUP into the host's `interrupted`. */
void cli_console_open(cli_console *console, gs_host host);

/* Shows the library's log on standard error from now on. */
void cli_console_show_log(cli_console *console);

/* The signal that asked the run to stop, or 0. */
int cli_stop_signal(void);

/* Seconds since the console was opened. */
double cli_elapsed(const cli_console *console);

/* Writes a line to standard error, with control characters escaped. */
void cli_say(cli_console *console, const char *format, ...) GS_PRINTF(2, 3);

/* Flushes standard output, and reports any write to it that failed. */
gs_status cli_flush(gs_error *error);

/* progress.c */

/* Shows progress from now on, if standard error is a terminal. `total` is 0 if the input's size is unknown. */
void cli_progress_start(cli_console *console, const char *label, int64_t done, int64_t total);
/* Draws the bar if it is due. */
void cli_progress_draw(cli_console *console, double elapsed);
/* Wipes the bar to make way for other text. It comes back unless it was ended. */
void cli_progress_wipe(cli_console *console);
void cli_progress_end(cli_console *console);

#endif
