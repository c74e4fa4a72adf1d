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

/* The catalog keeps the fields that a tap has stopped sending, and has those that only a later load brought. */
gs_status gs_sync_open_stream_steps(gs_sync_stream *stream, gs_error *error)
{
    GS_TRY(gs_stream_steps_open(&stream->steps, &stream->run->steps, stream->tally->stream, error));
    if (!gs_stream_steps_have_secrets(&stream->steps))
        return GS_OK;
    gs_outgoing listed = {0};
    gs_status status = gs_section_describe(&listed, stream, &(gs_section){0}, error);
    if (status == GS_OK && listed.schema)
        status = gs_stream_steps_note_fields(&stream->steps, gs_text_of(listed.schema), error);
    gs_outgoing_free(&listed);
    return status;
}

typedef struct picked_table {
    gs_sync_stream stream;
    gs_sync_tally unreported; /* For a stream that the run does not export. */
    gs_strings keys;
    gs_snapshot held;
} picked_table;

/* Zeroed is safe to free. */
typedef struct picked_tables {
    gs_strings names;
    picked_table *tables; /* One for each name. */
    gs_lookup_table *items;
    size_t count;
} picked_tables;

/* With --snapshot these are all of the stream's rows, since those that pick from it are not just this sync's either.
 * Leaves the rows released if there are none. */
static gs_status read_table(picked_table *table, gs_error *error)
{
    gs_sync_stream *stream = &table->stream;
    const gs_sync_run *run = stream->run;
    const char *name = stream->tally->stream;
    if (run->options->snapshot)
        GS_TRY(gs_sync_plan_stream(&table->keys, stream, error));
    if (table->keys.count > 0) {
        gs_snapshot_options options = gs_sync_snapshot_options(run, &table->keys);
        GS_TRY(gs_sync_merge(stream, &table->keys, error));
        return gs_snapshot_read(&table->held, run->snapshots, name, &options, error);
    }
    gs_read_options reading = gs_sync_read_options(run->options, &stream->steps);
    return gs_reader_files(run->reader, name) ? gs_read(&table->held.rows, run->reader, name, &reading, error) : GS_OK;
}

/* The mapping warns of a table that it does not get. */
static gs_status read_tables(picked_tables *picked, const gs_sync_stream *stream, gs_error *error)
{
    gs_sync_run *run = stream->run;
    GS_TRY(gs_mapping_tables(&picked->names, stream->steps.mapping, error));
    GS_TRY(gs_allocate(picked->items, picked->names.count, error));
    GS_TRY(gs_allocate(picked->tables, picked->names.count, error));
    for (size_t i = 0; i < picked->names.count; i++) {
        char *name = picked->names.items[i];
        picked_table *table = &picked->tables[i];
        table->unreported.stream = name;
        table->stream = (gs_sync_stream){.run = run, .tally = &table->unreported, .is_picked = true};
        for (size_t k = 0; k < run->report->stream_count; k++)
            if (strcmp(run->report->streams[k].stream, name) == 0)
                table->stream.tally = &run->report->streams[k];
        GS_TRY(gs_stream_steps_open(&table->stream.steps, &run->steps, name, error));
        gs_status status = read_table(table, error);
        if (status == GS_ERROR_DATA && gs_stream_steps_have_secrets(&table->stream.steps))
            gs_sync_hide_values(error);
        GS_TRY(status);
        if (!table->held.rows.release)
            continue;
        GS_TRY(gs_rows_hide_secrets(&table->held.rows, &table->stream.steps, error));
        picked->items[picked->count++] = (gs_lookup_table){name, &table->held.rows};
    }
    return GS_OK;
}

static void free_tables(picked_tables *picked)
{
    for (size_t i = 0; picked->tables && i < picked->names.count; i++) {
        gs_snapshot_free(&picked->tables[i].held);
        gs_strings_free(&picked->tables[i].keys);
        gs_sync_stream_free(&picked->tables[i].stream);
    }
    free(picked->tables);
    free(picked->items);
    gs_strings_free(&picked->names);
}

static bool is_hashed(const gs_stream_steps *steps, gs_text field)
{
    return gs_field_action_on(&steps->before_mapping.record, field) == GS_FIELD_HASH;
}

/* A hash never equals a plain id, so such a pick would give only nulls. */
static gs_status check_picks(const gs_stream_steps *own, const gs_stream_steps *other, gs_error *error)
{
    const gs_json *mapping = own->given_mapping.root;
    for (const gs_json *pick = mapping; pick < mapping + mapping->span; pick++) {
        const gs_json *id = gs_json_get(pick, "id_field"), *filter = gs_json_get(pick, "filter_ids");
        if (!gs_json_is_string(gs_json_get(pick, "objects"), other->name) || !gs_json_is(id, GS_JSON_STRING) ||
            !gs_json_is(filter, GS_JSON_STRING))
            continue;
        gs_text field = gs_json_text(filter);
        field = gs_text_from(field, gs_text_starts_with(field, GS_TEXT("rec.")) ? strlen("rec.") : 0);
        if (is_hashed(own, field) != is_hashed(other, gs_json_text(id)))
            return gs_fail(error, GS_ERROR_ARGUMENT,
                           "a pick matches the field %s with the field %s of the stream %s, so hash both or neither",
                           GS_QUOTE(field), GS_QUOTE(gs_json_text(id)), GS_QUOTE_STRING(other->name));
    }
    return GS_OK;
}

gs_status gs_sync_take_steps(gs_outgoing *out, gs_sync_stream *stream, gs_error *error)
{
    const gs_sync_export_options *options = stream->run->options;
    if (options->nested_as_text) {
        free(out->schema);
        out->schema = NULL;
    }
    picked_tables picked = {0};
    gs_status status = stream->steps.mapping ? read_tables(&picked, stream, error) : GS_OK;
    gs_map_options mapping = {.host = options->host, .tables = picked.items, .table_count = picked.count};
    if (status == GS_OK)
        status = gs_rows_take_steps(&out->rows, &out->schema, &stream->steps, &mapping, error);
    for (size_t i = 0; status == GS_OK && i < picked.names.count; i++)
        if (picked.tables[i].stream.steps.before_mapping.steps) /* It had rows. */
            status = check_picks(&stream->steps, &picked.tables[i].stream.steps, error);
    free_tables(&picked);
    GS_TRY(status);

    out->widens_schema |= stream->steps.mapping != NULL;
    size_t key_count = out->keys.count;
    GS_TRY(gs_stream_steps_follow_keys(&out->keys, &stream->steps, error));
    out->is_keyless = out->keys.count < key_count || strcmp(stream->steps.name, stream->steps.output_name) != 0;
    if (out->keys.count < key_count)
        gs_host_warn(options->host, "stream %s: " GS_STEPS_LOSE_KEYS, GS_QUOTE_STRING(stream->steps.name));
    return GS_OK;
}

static bool opens_a_name(const char *message, const char *quote)
{
    static const char *const before_names[] = {"stream ", "column ", "field ", "name "};
    for (size_t i = 0; i < GS_COUNT(before_names); i++)
        if (gs_text_ends_with(gs_text_between(message, quote), gs_text_of(before_names[i])))
            return true;
    return false;
}

/* Any merge or conversion may quote the cell that it stopped at, and none knows which cells are secret. A value may
 * hold quotes itself, so it is taken to reach to the last one. */
void gs_sync_hide_values(gs_error *error)
{
    char *quote = strchr(error->message, '"'), *end;
    while (quote && opens_a_name(error->message, quote) && (end = strchr(quote + 1, '"')))
        quote = strchr(end + 1, '"');
    if (!quote)
        return;
    end = strrchr(quote + 1, '"');
    const char *rest = end ? end + 1 : "";
    *quote = '*';
    memmove(quote + 1, rest, strlen(rest) + 1);
}
