#include "console.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "display.h"

/* Atomic, because any thread may get the signal. */
static atomic_int stop_signal;

static void note_signal(int number)
{
    stop_signal = number;
}

int cli_stop_signal(void)
{
    return stop_signal;
}

static void catch_signals(void)
{
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < GS_COUNT(stops); i++) {
        /* The handler serves once, so a second Ctrl-C kills at once. What nohup ignores stays ignored. */
        struct sigaction before, action = {.sa_handler = note_signal, .sa_flags = (int)SA_RESETHAND};
        if (sigaction(stops[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(stops[i], &action, NULL);
    }
    /* These become failures of the write, after which the job is taken back. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static bool is_interrupted(void *console)
{
    cli_progress_draw(console, cli_elapsed(console));
    return stop_signal != 0;
}

static void warn(void *console, const char *message)
{
    cli_say(console, "gluestick: warning: %s", message);
}

static void inform(void *console, const char *message)
{
    cli_say(console, "gluestick: %s", message);
}

void cli_console_show_log(cli_console *console)
{
    console->host.info = inform;
}

static void count_bytes(void *context, int64_t bytes)
{
    cli_console *console = context;
    console->done += bytes;
    cli_progress_draw(console, cli_elapsed(console));
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void cli_console_open(cli_console *console, gs_host host)
{
    *console = (cli_console){
        .host = {.context = console,
                 .interrupted = is_interrupted,
                 .warn = warn,
                 .progress = count_bytes,
                 .parquet = host.parquet,
                 .decode = host.decode},
        .started = now(),
    };
    catch_signals();
}

double cli_elapsed(const cli_console *console)
{
    return now() - console->started;
}

void cli_say(cli_console *console, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cli_progress_wipe(console);
    cli_print_line(stderr, gs_text_of(message));
}

gs_status cli_flush(gs_error *error)
{
    return fflush(stdout) == 0 && !ferror(stdout) ? GS_OK : gs_fail_errno(error, "cannot write standard output");
}
