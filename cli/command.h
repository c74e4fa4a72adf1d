/* What a command declares about itself, and the arguments that it gets. */
#ifndef GS_CLI_COMMAND_H
#define GS_CLI_COMMAND_H

#include "gluestick.h"

#include "base/buffer.h"
#include "console.h"

typedef struct cli_option {
    const char *name;
    const char *value; /* How the help calls its value. NULL for a flag. */
    const char *help;
    char letter;
} cli_option;

/* Options that several commands take. */
#define CLI_ROOT_OPTION {"root", "DIR", "The job folder (default: $ROOT_DIR, else .)", 0}
#define CLI_ENCODING_OPTION {"encoding", "NAME", "The encoding of CSV files (default: UTF-8)", 0}
#define CLI_DAYFIRST_OPTION {"dayfirst", NULL, "Read 03/04/2026 as the third of April", 0}
#define CLI_THREADS_OPTION {"threads", "N", "Threads to use, up to 16 (default: one a core)", 0}
#define CLI_QUIET_OPTION {"quiet", NULL, "Show no progress and no summary", 'q'}
#define CLI_VERBOSE_OPTION {"verbose", NULL, "Log what was done to each stream", 'v'}
#define CLI_HELP_OPTION {"help", NULL, "Show this help", 'h'}

/* An option as it was given. Both strings are borrowed. */
typedef struct cli_setting {
    const char *name;
    const char *value; /* "" for a flag. */
} cli_setting;

/* Zeroed is safe to free. */
typedef struct cli_arguments {
    const char **operands;
    size_t operand_count;
    cli_setting *settings;
    size_t setting_count;
    const char **program; /* The words after "--" up to a NULL, if the command runs those and there was one. */
} cli_arguments;

typedef struct cli_command {
    const char *name;
    const char *operands; /* For the usage line. */
    size_t fewest_operands, most_operands;
    bool runs_program; /* Otherwise the words after "--" are operands. */
    const char *summary;
    const char *description;
    const char *examples;
    const cli_option *options; /* Up to one without a name. */
    gs_status (*run)(cli_console *console, const cli_arguments *arguments, gs_error *error);
} cli_command;

extern const cli_command cli_export, cli_load, cli_map, cli_check, cli_diff, cli_streams, cli_head;

/* Takes --name VALUE, --name=VALUE, -n VALUE and -nVALUE anywhere among the operands, up to a "--". */
gs_status cli_arguments_parse(cli_arguments *arguments, const cli_command *command, size_t count, char *const *words,
                              gs_error *error);
void cli_arguments_free(cli_arguments *arguments);

/* The last value that the option was given, or NULL. */
const char *cli_value(const cli_arguments *arguments, const char *name);

static inline bool cli_flag(const cli_arguments *arguments, const char *name)
{
    return cli_value(arguments, name) != NULL;
}

/* Leaves `number` as it is if the option was not given. */
gs_status cli_number(int64_t *number, const cli_arguments *arguments, const char *name, int64_t least, gs_error *error);

/* Prints the usage of a command, or of the program. */
void cli_print_command_help(const cli_command *command);
void cli_print_help(const cli_command *const *commands, size_t count);

#endif
