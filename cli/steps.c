#include "steps.h"

#include "base/memory.h"
#include "catalog/document.h"

static gs_status read_json(gs_strings *texts, const char *path, gs_error *error)
{
    gs_document document = {0};
    gs_status status = gs_document_read(&document, path, error);
    if (status == GS_OK)
        status = document.root ? gs_strings_add(texts, gs_buffer_text(&document.text), error)
                               : gs_fail(error, GS_ERROR_NOT_FOUND, "there is no file %s", path);
    gs_document_free(&document);
    return status;
}

gs_status cli_steps_read(cli_steps *steps, const cli_arguments *arguments, gs_error *error)
{
    static const cli_option options[] = {CLI_STEP_OPTIONS};
    GS_TRY(gs_allocate(steps->items, arguments->setting_count, error));
    for (const cli_setting *given = arguments->settings; given < arguments->settings + arguments->setting_count;
         given++) {
        for (const cli_option *option = options; option < options + GS_COUNT(options); option++) {
            if (strcmp(given->name, option->name) != 0)
                continue;
            bool names_file = strcmp(option->value, "FILE") == 0;
            if (names_file)
                GS_TRY(read_json(&steps->texts, given->value, error));
            steps->items[steps->count++] =
                (gs_pair){given->name, names_file ? steps->texts.items[steps->texts.count - 1] : given->value};
        }
    }
    return GS_OK;
}

void cli_steps_free(cli_steps *steps)
{
    free(steps->items);
    gs_strings_free(&steps->texts);
}
