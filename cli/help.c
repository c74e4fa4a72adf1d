/* The text of --help, from what each command declares. */
#include <stdio.h>

#include "command.h"

#define OPTION_WIDTH 26

void cli_print_command_help(const cli_command *command)
{
    printf("Usage: gluestick %s%s%s [OPTION...]%s\n\n%s\nOptions:\n", command->name, *command->operands ? " " : "",
           command->operands, command->runs_program ? " [-- TARGET [ARGUMENT...]]" : "", command->description);
    for (const cli_option *option = command->options; option->name; option++) {
        int width =
            option->letter ? printf("  -%c, --%s", option->letter, option->name) : printf("      --%s", option->name);
        if (option->value)
            width += printf(" %s", option->value);
        printf("%*s%s\n", OPTION_WIDTH - width, "", option->help);
    }
    printf("\nExamples:\n%s", command->examples);
}

void cli_print_help(const cli_command *const *commands, size_t count)
{
    printf("Usage: gluestick COMMAND [OPTION...]\n\n"
           "Loads, inspects and exports the data that travels from a Singer tap to a target.\n\n"
           "Commands:\n");
    for (size_t i = 0; i < count; i++)
        printf("  %-9s%s\n", commands[i]->name, commands[i]->summary);
    printf("\nOptions:\n"
           "  -h, --help     Show this help, or after a command its own\n"
           "  -V, --version  Show the version\n\n"
           "Examples:\n"
           "  tap-shop --config config.json | gluestick load --root job\n"
           "  gluestick head orders --root job\n"
           "  gluestick export --root job --set tenant=acme -- target-postgres -c db.json\n\n"
           "Exit status: 0 success, 1 bad data, 2 wrong usage, 3 not found, 4 failure of\n"
           "the system or the target. diff has statuses of its own.\n");
}
