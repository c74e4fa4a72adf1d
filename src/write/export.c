/* The public calls that export: which format, under which name, to which file. */
#include <inttypes.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "value/convert.h"
#include "write/formats.h"
#include "write/keys.h"

/* Without its dot, each is also the format's name. */
static const char *const extensions[GS_EXPORT_FORMAT_COUNT] = {
    [GS_EXPORT_SINGER] = ".singer", [GS_EXPORT_CSV] = ".csv",         [GS_EXPORT_JSON] = ".json",
    [GS_EXPORT_JSONL] = ".jsonl",   [GS_EXPORT_PARQUET] = ".parquet",
};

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
        GS_TRY(gs_export_keys(&target->keys, input, options->key_count ? name : unified, !options->is_keyless, options,
                              error));
    else /* These formats declare no keys, but errors name rows by them. */
        GS_TRY(gs_strings_add_all(&target->keys, options->keys, options->key_count, error));
    return gs_export_path(&target->path, folder, name, options, error);
}

void gs_export_target_free(gs_export_target *target)
{
    gs_strings_free(&target->keys);
    free(target->name);
    free(target->path);
}

gs_status gs_export_options_resolve(gs_export_options *options, gs_error *error)
{
    if (options->on_bad_row == GS_BAD_ROW_BY_SETTING)
        GS_TRY(gs_bad_row_parse(&options->on_bad_row, NULL, error));
    return gs_date_order_resolve(&options->date_order, error);
}

gs_status gs_export_file(const gs_draft *draft, const char *path, gs_export_format format, gs_export_rows *rows,
                         gs_error *error)
{
    switch (format) { /* No default, so that the compiler names a format that has no writer. */
    case GS_EXPORT_CSV:
        return gs_export_csv(draft, path, rows, error);
    case GS_EXPORT_JSON:
    case GS_EXPORT_JSONL:
        return gs_export_json(draft, path, rows, format == GS_EXPORT_JSONL, error);
    case GS_EXPORT_PARQUET:
        return gs_export_parquet(draft, path, rows, error);
    case GS_EXPORT_SINGER:
    case GS_EXPORT_FORMAT_COUNT:
        break;
    }
    return gs_fail(error, GS_ERROR_ARGUMENT, "%s cannot be replaced in this format", path);
}

/* 0 if the folder is gone. */
static uint64_t hash_of_path(const char *path)
{
    gs_short_path folder;
    if (!realpath(gs_path_parent(path).text, folder.text))
        return 0;
    gs_short_path file = gs_path_format("%s/%s", folder.text, gs_path_name(path));
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
    for (const char *c = file.text; *c; c++)
        hash = (hash ^ (uint8_t)*c) * UINT64_C(0x100000001b3);
    return hash;
}

/* Whether this process replaces its own export of the file for the first time. It remembers some thousands of files. */
static bool replaces_own_export(const gs_export_outcome *outcome)
{
    static _Atomic uint64_t exported[4096], replaced[GS_COUNT(exported)];
    uint64_t hash = outcome->file, slot = hash % GS_COUNT(exported);
    return atomic_exchange(&exported[slot], hash) == hash && outcome->has_replaced &&
           atomic_exchange(&replaced[slot], hash) != hash;
}

static gs_status replace_file(gs_export_outcome *outcome, const gs_export_target *target, gs_export_rows *rows,
                              gs_error *error)
{
    const gs_host *host = rows->options->host;
    char *current;
    GS_TRY(gs_publish_resolve(&current, target->path, host, error));
    bool exists = current && access(current, F_OK) == 0;
    free(current);

    gs_draft draft;
    GS_TRY(gs_draft_open(&draft, target->path, error));
    gs_status status = gs_export_file(&draft, target->path, target->format, rows, error);
    if (status == GS_OK)
        status = gs_host_check(host, error);
    if (status == GS_OK)
        status = gs_draft_publish(&draft, target->path, error);
    gs_draft_close(&draft);
    GS_TRY(status);
    outcome->file = hash_of_path(target->path);
    outcome->has_replaced = exists && outcome->file != 0;
    if (replaces_own_export(outcome))
        gs_host_warn(host,
                     "%s has replaced the file that this process exported earlier; to keep the rows of several frames, "
                     "pass them to one export as an iterable",
                     target->path);
    return GS_OK;
}

void gs_export_report(const char *name, const char *path, int64_t count, int64_t rejected, int64_t started,
                      const gs_host *host)
{
    if (rejected > 0)
        gs_host_warn(host, "%s: %" PRId64 " of %" PRId64 " rows were left out; etl-rejects has them, with the reasons",
                     GS_QUOTE_STRING(name), rejected, count);
    gs_host_info(host, started, "%s: %" PRId64 " rows in, %" PRId64 " exported to %s, %" PRId64 " rejected", name,
                 count, count - rejected, gs_path_name(path), rejected);
}

static gs_status export_rows(gs_export_outcome *outcome, const gs_export_target *to, gs_export_rows *rows,
                             gs_error *error)
{
    int64_t started = gs_clock_now();
    gs_status status =
        to->format == GS_EXPORT_SINGER
            ? gs_export_singer(to->path, (gs_singer_stream){to->name, rows->name, &to->keys}, rows, error)
            : replace_file(outcome, to, rows, error);
    if (status == GS_ERROR_DATA || status == GS_ERROR_LIMIT)
        return gs_error_locate(error, status, "stream %s", GS_QUOTE_STRING(rows->name));
    GS_TRY(status);
    gs_export_report(rows->name, to->path, rows->count, rows->rejects.count, started, rows->options->host);
    return GS_OK;
}

static gs_status run_export(const char *folder, const char *filename, const char *name, struct ArrowArrayStream *stream,
                            const gs_export_options *given, gs_error *error)
{
    gs_export_options options = given ? *given : (gs_export_options){0};
    gs_input input;
    gs_export_target to = {0};
    gs_export_outcome outcome = {.name = name};
    gs_export_rows rows = gs_export_rows_of(&input, name, &to.keys, &options);
    gs_status status = gs_input_open_table(&input, stream, error);
    if (status == GS_OK)
        status = gs_export_options_resolve(&options, error);
    if (status == GS_OK)
        status = gs_export_target_find(&to, folder, filename, name, &input, &options, error);
    if (status == GS_OK)
        status = export_rows(&outcome, &to, &rows, error);
    gs_rejects_free(&rows.rejects);
    gs_export_target_free(&to);
    gs_input_close(&input);
    outcome.row_count = rows.count;
    gs_publish_note_export(&outcome, status, options.host);
    return status;
}

gs_status gs_export(const char *folder, const char *name, struct ArrowArrayStream *rows,
                    const gs_export_options *options, gs_error *error)
{
    return run_export(folder, NULL, name, rows, options, error);
}

gs_status gs_singer_append(const char *folder, const char *filename, const char *stream, struct ArrowArrayStream *rows,
                           const gs_export_options *options, gs_error *error)
{
    return run_export(folder, filename, stream, rows, options, error);
}
