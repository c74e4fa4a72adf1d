/* The options that `map` and `export` share. */
#ifndef GS_CLI_STEPS_H
#define GS_CLI_STEPS_H

#include "command.h"

#define CLI_STEP_OPTIONS                                                                                               \
    {"map", "FILE", "A JSON object with a field mapping for each stream", 0},                                          \
        {"set", "NAME=VALUE", "Give every record this text field", 0},                                                 \
        {"drop", "STREAM.FIELD", "Leave out a field; * is every stream", 0},                                           \
        {"hash", "STREAM.FIELD", "Replace a field's values with their SHA-256", 0},                                    \
        {"flatten", "DEPTH", "Make fields named parent__child of objects", 0},                                         \
        {"as", "OLD=NEW", "Rename a stream", 0},                                                                       \
        {"config", "FILE", "Take --map, --set and the like from a JSON object", 0}

/* Zeroed is safe to free. */
typedef struct cli_steps {
    gs_pair *items;
    size_t count;
    gs_strings texts; /* Of the files that they name. */
} cli_steps;

gs_status cli_steps_read(cli_steps *steps, const cli_arguments *arguments, gs_error *error);
void cli_steps_free(cli_steps *steps);

#endif
