/* The public calls that export: which format, under which name, to which file. */
#include "base/host.h"
#include "base/memory.h"
#include "base/path.h"
#include "write/formats.h"
#include "write/keys.h"

static const char *const extensions[GS_EXPORT_FORMAT_COUNT] = {".singer", ".csv", ".json", ".jsonl", ".parquet"};
static const gs_export_options defaults;

static gs_status find_format(gs_export_format *found, const char *given, gs_error *error)
{
    gs_text name = gs_text_of(given ? given : gs_setting("DEFAULT_EXPORT_FORMAT", "singer"));
    for (*found = 0; *found < GS_EXPORT_FORMAT_COUNT; ++*found)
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
    gs_export_format chosen;
    const char *unified;
    char *prefixed;
    GS_TRY(find_format(&chosen, options->format, error));
    if (chosen == GS_EXPORT_SINGER)
        return gs_path_join(path, folder, "data.singer", error);
    GS_TRY(find_unified_name(&unified, name, error));
    GS_TRY(add_prefix(&prefixed, unified, options, error));
    gs_status status = gs_path_inside(path, folder, prefixed, extensions[chosen], error);
    free(prefixed);
    return status;
}

gs_status gs_export_target_find(gs_export_target *target, const char *folder, const char *filename, const char *name,
                                gs_input *input, const gs_export_options *options, gs_error *error)
{
    *target = (gs_export_target){.format = GS_EXPORT_SINGER};
    if (filename) {
        GS_TRY(gs_string_copy(&target->name, name, error));
        GS_TRY(gs_path_inside(&target->path, folder, filename, "", error));
        return gs_export_keys(&target->keys, input, name, false, options, error);
    }
    const char *unified;
    GS_TRY(find_format(&target->format, options->format, error));
    GS_TRY(find_unified_name(&unified, name, error));
    GS_TRY(add_prefix(&target->name, unified, options, error));
    if (target->format == GS_EXPORT_SINGER || target->format == GS_EXPORT_PARQUET)
        GS_TRY(gs_export_keys(&target->keys, input, options->key_count ? name : unified, true, options, error));
    return gs_export_path(&target->path, folder, name, options, error);
}

void gs_export_target_free(gs_export_target *target)
{
    gs_strings_free(&target->keys);
    free(target->name);
    free(target->path);
}

gs_status gs_write_file(const gs_draft *draft, const char *path, gs_export_format format, gs_input *input,
                        const gs_strings *keys, const gs_export_options *options, gs_error *error)
{
    if (format == GS_EXPORT_CSV)
        return gs_write_csv(draft, path, input, options, error);
    if (format != GS_EXPORT_PARQUET)
        return gs_write_json(draft, path, input, format == GS_EXPORT_JSONL, options, error);
    return gs_export_parquet(draft, path, input, keys, options, error);
}

static gs_status replace_file(const gs_export_target *target, gs_input *input, const gs_export_options *options,
                              gs_error *error)
{
    gs_draft draft;
    GS_TRY(gs_draft_open(&draft, target->path, error));
    gs_status status = gs_write_file(&draft, target->path, target->format, input, &target->keys, options, error);
    if (status == GS_OK)
        status = gs_host_check(options->host, error);
    if (status == GS_OK)
        status = gs_draft_publish(&draft, target->path, error);
    gs_draft_close(&draft);
    return status;
}

static gs_status run_export(const char *folder, const char *filename, const char *name, struct ArrowArrayStream *rows,
                            const gs_export_options *options, gs_error *error)
{
    gs_input input;
    gs_export_target to = {0};
    gs_status status = gs_input_open_table(&input, rows, error);
    if (status == GS_OK)
        status = gs_export_target_find(&to, folder, filename, name, &input, options, error);
    if (status == GS_OK)
        status = to.format == GS_EXPORT_SINGER
                     ? gs_write_singer(to.path, (gs_singer_stream){to.name, name, &to.keys}, &input, options, error)
                     : replace_file(&to, &input, options, error);
    gs_export_target_free(&to);
    gs_input_close(&input);
    gs_publish_note_export(name, status, options->host);
    return status;
}

gs_status gs_export(const char *folder, const char *name, struct ArrowArrayStream *rows,
                    const gs_export_options *options, gs_error *error)
{
    return run_export(folder, NULL, name, rows, options ? options : &defaults, error);
}

gs_status gs_singer_append(const char *folder, const char *filename, const char *stream, struct ArrowArrayStream *rows,
                           const gs_export_options *options, gs_error *error)
{
    return run_export(folder, filename, stream, rows, options ? options : &defaults, error);
}
