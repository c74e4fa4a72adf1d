/* Cutting a command's words into options and operands. */
#include <errno.h>
#include <inttypes.h>

#include "base/memory.h"
#include "base/suggest.h"
#include "command.h"

/* Sets `attached` to the value that the word itself carries, or NULL. */
static gs_status find_option(const cli_option **found, const char **attached, const cli_command *command,
                             const char *word, gs_error *error)
{
    bool is_long = word[1] == '-';
    gs_text name = is_long ? (gs_text){word + 2, strcspn(word + 2, "=")} : (gs_text){word + 1, 1};
    const char *rest = name.data + name.size;
    *attached = *rest ? rest + is_long : NULL;

    gs_suggestion suggestion = {.typed = is_long ? name : gs_text_of(name.data)};
    for (*found = command->options; (*found)->name; ++*found) {
        if (is_long ? gs_text_is(name, (*found)->name) : (*found)->letter == word[1])
            return GS_OK;
        gs_suggestion_offer(&suggestion, (*found)->name);
    }
    gs_error_set(error, GS_ERROR_ARGUMENT, "%s has no option %s", command->name,
                 GS_QUOTE(is_long ? gs_text_between(word, rest) : gs_text_of(word)));
    gs_suggestion_add_to(error, &suggestion, "--");
    return GS_ERROR_ARGUMENT;
}

static gs_status check_operands(const cli_arguments *arguments, const cli_command *command, gs_error *error)
{
    if (arguments->operand_count < command->fewest_operands)
        return gs_fail(error, GS_ERROR_ARGUMENT, "%s needs a %s", command->name, command->operands);
    if (arguments->operand_count > command->most_operands)
        return gs_fail(error, GS_ERROR_ARGUMENT, "%s does not expect %s", command->name,
                       GS_QUOTE_STRING(arguments->operands[command->most_operands]));
    return GS_OK;
}

gs_status cli_arguments_parse(cli_arguments *arguments, const cli_command *command, size_t count, char *const *words,
                              gs_error *error)
{
    GS_TRY(gs_allocate(arguments->operands, count, error));
    GS_TRY(gs_allocate(arguments->settings, count, error));
    bool takes_options = true;
    for (size_t i = 0; i < count; i++) {
        if (!takes_options || words[i][0] != '-' || words[i][1] == '\0') {
            arguments->operands[arguments->operand_count++] = words[i];
            continue;
        }
        if (strcmp(words[i], "--") == 0 && command->runs_program) {
            GS_TRY(gs_allocate(arguments->program, count - i, error));
            memcpy((void *)arguments->program, (const void *)(words + i + 1), (count - i - 1) * sizeof *words);
            break;
        }
        if (strcmp(words[i], "--") == 0) {
            takes_options = false;
            continue;
        }
        const cli_option *option;
        const char *value;
        GS_TRY(find_option(&option, &value, command, words[i], error));
        if (value && !option->value)
            return gs_fail(error, GS_ERROR_ARGUMENT, "--%s takes no value", option->name);
        if (!value && option->value && i + 1 < count && strncmp(words[i + 1], "--", 2) != 0)
            value = words[++i];
        /* An empty value is usually a shell variable that was not set. */
        if (option->value && (!value || !*value))
            return gs_fail(error, GS_ERROR_ARGUMENT, "--%s needs a value: --%s %s", option->name, option->name,
                           option->value);
        arguments->settings[arguments->setting_count++] = (cli_setting){option->name, value ? value : ""};
    }
    return cli_flag(arguments, "help") ? GS_OK : check_operands(arguments, command, error);
}

void cli_arguments_free(cli_arguments *arguments)
{
    free((void *)arguments->operands);
    free((void *)arguments->program);
    free(arguments->settings);
}

const char *cli_value(const cli_arguments *arguments, const char *name)
{
    for (size_t i = arguments->setting_count; i > 0; i--)
        if (strcmp(arguments->settings[i - 1].name, name) == 0)
            return arguments->settings[i - 1].value;
    return NULL;
}

gs_status cli_number(int64_t *number, const cli_arguments *arguments, const char *name, int64_t least, gs_error *error)
{
    const char *value = cli_value(arguments, name);
    if (!value)
        return GS_OK;
    char *end;
    errno = 0;
    *number = strtoll(value, &end, 10);
    if (*end || errno || *number < least)
        return gs_fail(error, GS_ERROR_ARGUMENT, "--%s is %s, not a whole number of %" PRId64 " or more", name,
                       GS_QUOTE_STRING(value), least);
    return GS_OK;
}
