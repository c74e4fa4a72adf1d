/* The public calls that export: which format, under which name, to which file. */
#include "base/host.h"
#include "base/memory.h"
#include "base/path.h"
#include "write/formats.h"
#include "write/keys.h"

typedef enum format { SINGER, CSV, JSON, JSONL, PARQUET, FORMAT_COUNT } format;

static const char *const extensions[FORMAT_COUNT] = {".singer", ".csv", ".json", ".jsonl", ".parquet"};
static const gs_export_options defaults;

/* All that one export holds. */
typedef struct job {
    const gs_export_options *options;
    gs_input input;
    gs_strings keys;
    char *name;
    char *path;
    gs_draft draft;
} job;

static void free_job(job *j)
{
    gs_draft_close(&j->draft);
    gs_input_close(&j->input);
    gs_strings_free(&j->keys);
    free(j->name);
    free(j->path);
}

static gs_status find_format(format *found, const char *given, gs_error *error)
{
    gs_text name = gs_text_of(given ? given : gs_setting("DEFAULT_EXPORT_FORMAT", "singer"));
    for (*found = 0; *found < FORMAT_COUNT; ++*found)
        if (gs_text_equal_any_case(name, gs_text_of(extensions[*found] + 1)))
            return GS_OK;
    return gs_fail(error, GS_ERROR_ARGUMENT, "the export format %s is unknown; use singer, csv, json, jsonl or parquet",
                   GS_QUOTE(name));
}

static gs_status find_unified_name(const char **unified, const char *name, gs_error *error)
{
    char *setting;
    GS_TRY(gs_string_printf(&setting, error, "HG_UNIFIED_OUTPUT_%s", name));
    for (char *c = setting; *c; c++)
        if (*c >= 'a' && *c <= 'z')
            *c = (char)(*c - 'a' + 'A');
    *unified = gs_setting(setting, name);
    free(setting);
    return GS_OK;
}

static gs_status add_prefix(char **prefixed, const char *name, const gs_export_options *options, gs_error *error)
{
    const char *pattern = options->prefix ? options->prefix : gs_setting("OUTPUT_FILE_PREFIX", "");
    if (!strchr(pattern, '{'))
        return gs_string_printf(prefixed, error, "%s%s", pattern, name);
    char *variables, *prefix;
    GS_TRY(gs_prefix_variables(&variables, options->variables, false, NULL, error));
    gs_status status = gs_fill_variables(&prefix, pattern, variables, error);
    free(variables);
    GS_TRY(status);
    status = gs_string_printf(prefixed, error, "%s%s", prefix, name);
    free(prefix);
    return status;
}

gs_status gs_export_path(char **path, const char *folder, const char *name, const gs_export_options *options,
                         gs_error *error)
{
    format chosen;
    const char *unified;
    char *prefixed;
    GS_TRY(find_format(&chosen, options->format, error));
    if (chosen == SINGER)
        return gs_path_join(path, folder, "data.singer", error);
    GS_TRY(find_unified_name(&unified, name, error));
    GS_TRY(add_prefix(&prefixed, unified, options, error));
    gs_status status = gs_path_inside(path, folder, prefixed, extensions[chosen], error);
    free(prefixed);
    return status;
}

static gs_status write_keyed_parquet(job *j, gs_error *error)
{
    gs_buffer list = {0};
    char *keys;
    gs_keys_write(&list, &j->keys);
    GS_TRY(gs_buffer_take_string(&keys, &list, error));
    gs_pair metadata = {"key_properties", keys};
    gs_status status = gs_write_parquet(&j->draft, j->path, &j->input, &metadata, 1, j->options, error);
    free(keys);
    return status;
}

static gs_status run_export(job *j, const char *folder, const char *name, gs_error *error)
{
    format chosen;
    const char *unified;
    GS_TRY(find_format(&chosen, j->options->format, error));
    GS_TRY(find_unified_name(&unified, name, error));
    GS_TRY(add_prefix(&j->name, unified, j->options, error));
    if (chosen == SINGER || chosen == PARQUET)
        GS_TRY(gs_export_keys(&j->keys, &j->input, j->options->key_count ? name : unified, true, j->options, error));
    GS_TRY(gs_export_path(&j->path, folder, name, j->options, error));
    if (chosen == SINGER)
        return gs_write_singer(j->path, (gs_singer_stream){j->name, name, &j->keys}, &j->input, j->options, error);

    GS_TRY(gs_draft_open(&j->draft, j->path, error));
    GS_TRY(chosen == PARQUET ? write_keyed_parquet(j, error)
           : chosen == CSV   ? gs_write_csv(&j->draft, j->path, &j->input, j->options, error)
                             : gs_write_json(&j->draft, j->path, &j->input, chosen == JSONL, j->options, error));
    GS_TRY(gs_host_check(j->options->host, error));
    return gs_draft_publish(&j->draft, j->path, error);
}

gs_status gs_export(const char *folder, const char *name, struct ArrowArrayStream *rows,
                    const gs_export_options *options, gs_error *error)
{
    job j = {.options = options ? options : &defaults};
    gs_status status = gs_input_open_table(&j.input, rows, error);
    if (status == GS_OK)
        status = run_export(&j, folder, name, error);
    free_job(&j);
    return status;
}

gs_status gs_singer_append(const char *folder, const char *filename, const char *stream, struct ArrowArrayStream *rows,
                           const gs_export_options *options, gs_error *error)
{
    job j = {.options = options ? options : &defaults};
    gs_status status = gs_input_open_table(&j.input, rows, error);
    if (status == GS_OK)
        status = gs_path_inside(&j.path, folder, filename, "", error);
    if (status == GS_OK)
        status = gs_export_keys(&j.keys, &j.input, stream, false, j.options, error);
    if (status == GS_OK)
        status = gs_write_singer(j.path, (gs_singer_stream){stream, stream, &j.keys}, &j.input, j.options, error);
    free_job(&j);
    return status;
}
