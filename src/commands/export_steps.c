/* The steps of an export, with the streams that its mappings pick from. */
#include "base/host.h"
#include "base/memory.h"
#include "commands/export.h"
#include "singer/map/table.h"

gs_status gs_sync_open_steps(gs_sync_run *run, gs_error *error)
{
    const gs_sync_export_options *options = run->options;
    GS_TRY(gs_steps_open(&run->steps, options->steps, options->step_count, options->host, error));
    if (options->mappings)
        GS_TRY(gs_steps_add_mappings(&run->steps, options->mappings, error));
    for (const gs_pair *pair = options->constants; pair && pair < options->constants + options->constant_count; pair++)
        GS_TRY(gs_steps_add_constant(&run->steps, gs_text_of(pair->key), gs_text_of(pair->value), error));
    /* The mapping of a stream that this run leaves out is no mistake. */
    const gs_strings *streams = gs_reader_streams(run->reader);
    for (size_t i = 0; i < streams->count; i++)
        GS_TRY(gs_steps_find_mapping(&(const char *){NULL}, &run->steps, streams->items[i], error));
    return GS_OK;
}

/* Zeroed is safe to free. */
typedef struct picked_tables {
    gs_strings names;
    struct ArrowArrayStream *rows;
    gs_lookup_table *items;
    size_t count;
} picked_tables;

/* A stream without new records has no file, and the mapping warns of that. */
static gs_status read_tables(picked_tables *tables, const gs_sync_stream *stream, gs_error *error)
{
    const gs_reader *reader = stream->run->reader;
    gs_read_options reading = gs_sync_read_options(stream->run->options);
    GS_TRY(gs_mapping_tables(&tables->names, stream->steps.mapping, error));
    GS_TRY(gs_allocate(tables->items, tables->names.count, error));
    GS_TRY(gs_allocate(tables->rows, tables->names.count, error));
    for (size_t i = 0; i < tables->names.count; i++) {
        const char *name = tables->names.items[i];
        if (!gs_reader_files(reader, name))
            continue;
        GS_TRY(gs_read(&tables->rows[i], reader, name, &reading, error));
        tables->items[tables->count++] = (gs_lookup_table){name, &tables->rows[i]};
    }
    return GS_OK;
}

static void free_tables(picked_tables *tables)
{
    for (size_t i = 0; tables->rows && i < tables->names.count; i++)
        gs_stream_release(&tables->rows[i]);
    free(tables->rows);
    free(tables->items);
    gs_strings_free(&tables->names);
}

gs_status gs_sync_take_steps(gs_outgoing *out, gs_sync_stream *stream, gs_error *error)
{
    const gs_sync_export_options *options = stream->run->options;
    if (options->nested_as_text) {
        free(out->schema);
        out->schema = NULL;
    }
    picked_tables tables = {0};
    gs_status status = stream->steps.mapping ? read_tables(&tables, stream, error) : GS_OK;
    gs_map_options mapping = {.host = options->host, .tables = tables.items, .table_count = tables.count};
    if (status == GS_OK)
        status = gs_rows_take_steps(&out->rows, &out->schema, &stream->steps, &mapping, error);
    free_tables(&tables);
    GS_TRY(status);

    out->widens_schema |= stream->steps.mapping != NULL;
    size_t key_count = out->keys.count;
    GS_TRY(gs_stream_steps_follow_keys(&out->keys, &stream->steps, error));
    if (out->keys.count < key_count)
        gs_host_warn(options->host, "stream %s: " GS_STEPS_LOSE_KEYS, GS_QUOTE_STRING(stream->steps.name));
    return GS_OK;
}

static bool has_secrets(const gs_sync_stream *stream)
{
    const gs_steps *steps = &stream->run->steps;
    for (size_t i = 0; i < gs_steps_pattern_count(steps); i++)
        if (gs_field_pattern_path(gs_steps_pattern(steps, i), stream->tally->stream).data)
            return true;
    return false;
}

static bool opens_a_name(const char *message, const char *quote)
{
    static const char *const before_names[] = {"stream ", "column ", "field ", "name "};
    for (size_t i = 0; i < GS_COUNT(before_names); i++)
        if (gs_text_ends_with(gs_text_between(message, quote), gs_text_of(before_names[i])))
            return true;
    return false;
}

/* Any reader or merge may quote the cell that it stopped at, and none knows which cells are secret. A value may hold
 * quotes itself, so it is taken to reach to the last one. */
void gs_sync_hide_values(gs_error *error, const gs_sync_stream *stream)
{
    char *quote = strchr(error->message, '"'), *end;
    while (quote && opens_a_name(error->message, quote) && (end = strchr(quote + 1, '"')))
        quote = strchr(end + 1, '"');
    if (!quote || !has_secrets(stream))
        return;
    end = strrchr(quote + 1, '"');
    const char *rest = end ? end + 1 : "";
    *quote = '*';
    memmove(quote + 1, rest, strlen(rest) + 1);
}
