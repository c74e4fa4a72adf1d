/* From a command line to an exit status. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/host.h"
#include "base/suggest.h"
#include "cli.h"
#include "command.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_BAD_DATA = 1,
    EXIT_DIFFERENT = 1,
    EXIT_USAGE = 2,
    EXIT_NOT_FOUND = 3,
    EXIT_SYSTEM = 4,
    EXIT_CORRUPT = 5,     /* Bad data for diff, whose 1 is taken. */
    EXIT_BY_SIGNAL = 128, /* Plus the signal's number, as shells report it. */
};

static const cli_command *const commands[] = {&cli_export, &cli_load,    &cli_map, &cli_check,
                                              &cli_diff,   &cli_streams, &cli_head};

static gs_status find_command(const cli_command **found, const char *name, gs_error *error)
{
    gs_suggestion suggestion = {.typed = gs_text_of(name)};
    for (size_t i = 0; i < GS_COUNT(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0) {
            *found = commands[i];
            return GS_OK;
        }
        gs_suggestion_offer(&suggestion, commands[i]->name);
    }
    gs_error_set(error, GS_ERROR_ARGUMENT, "there is no command %s", GS_QUOTE_STRING(name));
    gs_suggestion_add_to(error, &suggestion, "");
    return GS_ERROR_ARGUMENT;
}

static gs_status run_command(cli_console *console, const cli_command *command, const cli_arguments *arguments,
                             gs_error *error)
{
    if (cli_flag(arguments, "help")) {
        cli_print_command_help(command);
        return GS_OK;
    }
    int64_t threads = 0;
    GS_TRY(cli_number(&threads, arguments, "threads", 1, error));
    console->host.threads = threads < UINT_MAX ? (unsigned)threads : UINT_MAX;
    GS_TRY(gs_host_threads(&console->host.threads, &console->host, error));
    if (console->host.threads > GS_MOST_USEFUL_THREADS)
        console->host.threads = GS_MOST_USEFUL_THREADS;
    console->is_quiet = cli_flag(arguments, "quiet");
    if (cli_flag(arguments, "verbose"))
        cli_console_show_log(console);
    return command->run(console, arguments, error);
}

static bool is_either(const char *word, const char *one, const char *other)
{
    return strcmp(word, one) == 0 || strcmp(word, other) == 0;
}

/* Sets `command` once it is known. */
static gs_status run_words(const cli_command **command, cli_console *console, size_t count, char *const *words,
                           gs_error *error)
{
    if (count == 0)
        return gs_fail(error, GS_ERROR_ARGUMENT, "name a command: export, load, map, check, diff, streams or head");
    if (is_either(words[0], "--version", "-V")) {
        printf("gluestick %s\n", gs_version());
        return GS_OK;
    }
    if (is_either(words[0], "--help", "-h") || strcmp(words[0], "help") == 0) {
        if (count == 1) {
            cli_print_help(commands, GS_COUNT(commands));
            return GS_OK;
        }
        GS_TRY(find_command(command, words[1], error));
        cli_print_command_help(*command);
        return GS_OK;
    }
    GS_TRY(find_command(command, words[0], error));
    cli_arguments arguments = {0};
    gs_status status = cli_arguments_parse(&arguments, *command, count - 1, words + 1, error);
    if (status == GS_OK)
        status = run_command(console, *command, &arguments, error);
    cli_arguments_free(&arguments);
    return status;
}

static int report_failure(cli_console *console, const cli_command *command, const gs_error *error)
{
    /* The reader has had enough, as `head` does. That is no news to the user, but the job did not finish. */
    if (error->status == GS_ERROR_IO && error->system_code == EPIPE)
        return EXIT_BY_SIGNAL + SIGPIPE;
    cli_say(console, "gluestick: %s", error->message);
    switch (error->status) {
    case GS_ERROR_ARGUMENT:
        cli_say(console, "Try \"gluestick %s%s--help\".", command ? command->name : "", command ? " " : "");
        return EXIT_USAGE;
    case GS_ERROR_NOT_FOUND:
        return EXIT_NOT_FOUND;
    case GS_ERROR_IO:
        return error->system_code == ENOENT ? EXIT_NOT_FOUND : EXIT_SYSTEM;
    case GS_ERROR_MEMORY:
    case GS_ERROR_HOST:
        return EXIT_SYSTEM;
    case GS_ERROR_CANCELLED:
        /* A shell ends a loop only if the command died of the signal. */
        raise(cli_stop_signal());
        return EXIT_BY_SIGNAL + cli_stop_signal();
    default:
        return command == &cli_diff ? EXIT_CORRUPT : EXIT_BAD_DATA;
    }
}

/* Batches come and go all the time. By default glibc returns their pages, which then have to be faulted in again,
 * and Arrow's own allocator touches tens of megabytes for each of its threads. */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_ARENA_MAX, 4); /* What is kept in one arena is of no use to the threads of another. */
    setenv("ARROW_DEFAULT_MEMORY_POOL", "system", false);
#endif
}

int cli_main(size_t count, char *const *words, gs_host host)
{
    keep_freed_memory();
    cli_console console;
    cli_console_open(&console, host);
    const cli_command *command = NULL;
    gs_error error, late_error;
    gs_status status = run_words(&command, &console, count, words, &error);
    cli_progress_end(&console);
    gs_status flushed = cli_flush(status == GS_OK ? &error : &late_error);
    if (status != GS_OK || flushed != GS_OK)
        return report_failure(&console, command, &error);
    return console.has_found_difference ? EXIT_DIFFERENT : EXIT_DONE;
}
