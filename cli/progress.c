/* One line on standard error, redrawn in place:
 *
 *     orders [=======             ]  35%  120.4 MB  310.2 MB/s  0:07 left */
#include <unistd.h>

#include "base/host.h"
#include "console.h"
#include "display.h"

#define FIRST_DRAW_SECONDS 0.2 /* Quick runs show no bar. */
#define REDRAW_SECONDS 0.1
#define BAR_WIDTH 20
#define LABEL_WIDTH 24

void cli_progress_start(cli_console *console, const char *label, int64_t done, int64_t total)
{
    console->is_counting =
        !console->is_quiet && isatty(STDERR_FILENO) && strcmp(gs_setting("TERM", "unknown"), "dumb") != 0;
    snprintf(console->label, sizeof console->label, "%s", label);
    console->done = done;
    console->total = total;
}

static void write_figures(gs_buffer *line, const cli_console *console, double elapsed)
{
    bool has_total = console->total > 0;
    double share = has_total && console->done < console->total ? (double)console->done / (double)console->total : 1;
    if (has_total)
        gs_buffer_printf(line, " [%-*.*s] %3d%%", BAR_WIDTH, (int)(share * BAR_WIDTH + 0.5),
                         "====================", (int)(share * 100 + 0.5));
    gs_buffer_printf(line, "  %s  %s/s", cli_size(console->done).text,
                     cli_size((int64_t)((double)console->done / elapsed)).text);
    if (has_total && console->done > 0) {
        long left = (long)(elapsed / share - elapsed + 0.5);
        gs_buffer_printf(line, "  %ld:%02ld left", left / 60, left % 60);
    }
}

void cli_progress_draw(cli_console *console, double elapsed)
{
    if (!console->is_counting || elapsed < FIRST_DRAW_SECONDS || elapsed < console->next_draw)
        return;
    console->next_draw = elapsed + REDRAW_SECONDS;

    gs_buffer line = {0}, fitted = {0};
    cli_show(&line, gs_text_of(console->label), LABEL_WIDTH);
    write_figures(&line, console, elapsed);
    /* A line that wrapped could not be redrawn. */
    gs_buffer_append_char(&fitted, '\r');
    cli_show(&fitted, gs_buffer_text(&line), cli_terminal_width(STDERR_FILENO) - 1);
    gs_buffer_append_text(&fitted, GS_TEXT("\033[K"));
    fwrite(gs_buffer_text(&fitted).data, 1, fitted.size, stderr);
    console->is_drawn = true;
    gs_buffer_free(&fitted);
    gs_buffer_free(&line);
}

void cli_progress_wipe(cli_console *console)
{
    if (console->is_drawn)
        fputs("\r\033[K", stderr);
    console->is_drawn = false;
}

void cli_progress_end(cli_console *console)
{
    cli_progress_wipe(console);
    console->is_counting = false;
}
