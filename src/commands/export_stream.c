/* One stream, from its sections to the output: through a snapshot, the steps and the fingerprints. */
#include <inttypes.h>

#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "commands/export.h"
#include "commands/select.h"
#include "text/json/write.h"

/* Without a snapshot, this one holds the keys that the target has, to tell which of them a full sync no longer has. */
#define KEY_LIST_SUFFIX ".keys"

/* Zeroed but for the first. */
typedef struct sender {
    gs_sync_stream stream;
    bool filters;    /* Unchanged rows are left out, so ACTIVATE_VERSION must be too. */
    gs_outgoing out; /* Keeps its description after its rows are sent. */
    gs_input input;  /* What its rows borrow. */
    gs_table table;
    gs_pruned pruned;
    gs_names fields;
    gs_buffer version, activated;
} sender;

/* NULL for no value. */
static const char *json_of(gs_buffer *text, const gs_json *value)
{
    if (!value)
        return NULL;
    text->size = 0;
    gs_json_write(text, value);
    gs_buffer_append_char(text, '\0');
    return text->data;
}

static gs_status write_rows(sender *s, gs_error *error)
{
    const gs_sync_run *run = s->stream.run;
    gs_sync_tally *tally = s->stream.tally;
    const char *name = s->stream.steps.output_name;
    gs_outgoing *out = &s->out;
    if (s->filters) {
        gs_snapshot_options options = gs_sync_snapshot_options(run, &out->keys);
        gs_short_path ids = gs_path_format("%s_%s", name, run->options->flow ? run->options->flow : "");
        if (run->options->flow && out->keys.count == 1)
            options.acknowledged = ids.text;
        else if (run->options->flow && tally->exported_count == 0)
            gs_host_warn(options.host, "the stream %s has no key of one column, so its refused rows do not come again",
                         GS_QUOTE_STRING(name));
        struct ArrowArrayStream changed;
        GS_TRY(gs_drop_redundant(&changed, run->snapshots, name, &out->rows, false, &options, error));
        out->rows = changed;
        out->version = out->activated = NULL;
    }
    GS_TRY(gs_rows_count_into(&out->rows, &tally->exported_count, error));
    gs_export_options writing = {
        .host = run->options->host,
        .root = gs_reader_root(run->reader),
        .keys = (const char *const *)out->keys.items,
        .key_count = out->keys.count,
        .is_keyless = out->is_keyless,
        .schema = out->schema,
        .widen_schema = out->widens_schema,
        .declare_only_columns = true,
        .version = json_of(&s->version, out->version),
        .activate_version = json_of(&s->activated, out->activated),
        .date_order = run->options->date_order,
        .on_bad_row = run->options->on_bad_row,
        .nulls = run->options->keep_nulls ? GS_NULLS_KEEP : GS_NULLS_BY_DIALECT,
        .omit_state = run->has_tap,
        .format = run->options->format,
    };
    GS_TRY(gs_buffer_check(&s->version, error));
    GS_TRY(gs_buffer_check(&s->activated, error));
    return gs_export(run->output, name, &out->rows, &writing, error);
}

static void let_go(sender *s)
{
    gs_outgoing_free(&s->out);
    gs_input_close(&s->input);
    gs_table_free(&s->table);
    s->table = (gs_table){0};
}

static gs_short_path key_list(const sender *s)
{
    return gs_path_format("%s" KEY_LIST_SUFFIX, s->stream.steps.output_name);
}

static gs_status remember_keys(sender *s, const gs_section *section, gs_error *error)
{
    struct ArrowArrayStream keys = {0};
    GS_TRY(gs_table_collect(&s->table, &s->out.rows, error));
    GS_TRY(gs_table_stream(&s->out.rows, &s->table, error));
    GS_TRY(gs_table_open(&s->input, &s->table, error));
    GS_TRY(gs_rows_select_named(&keys, &s->input, &s->out.keys, error));
    gs_status status = gs_sync_store(&s->stream, key_list(s).text, &keys, &s->out.keys, section, error);
    gs_stream_release(&keys);
    return status;
}

/* Their SCHEMA has no other field, so a target that only marks a row as deleted keeps its values. */
static gs_status send_deletions(sender *s, gs_error *error)
{
    gs_input_close(&s->input);
    GS_TRY(gs_rows_as_deletions(&s->out.rows, &s->input, &s->out.keys, error));
    return write_rows(s, error);
}

/* Without keys, the target can learn what has vanished only from all rows and their ACTIVATE_VERSION. */
static void choose_filter(sender *s, bool has_versions)
{
    s->filters = s->stream.run->options->changed_only && (s->out.keys.count > 0 || !has_versions);
}

static gs_status send_section(sender *s, bool *is_guess, const gs_section *section, gs_error *error)
{
    let_go(s);
    GS_TRY(gs_section_read(&s->out, is_guess, &s->stream, section, error));
    GS_TRY(gs_sync_take_steps(&s->out, &s->stream, error));
    s->out.version = section->version;
    s->out.activated = section->activated;
    choose_filter(s, section->owner != NULL);
    /* Only a stream that is loaded can get an ACTIVATE_VERSION, which also ends rows from before its first load. */
    bool is_loaded = section->is_loaded || s->stream.activated;
    if (s->filters && is_loaded && section->path_count > 0 && s->out.keys.count > 0)
        GS_TRY(remember_keys(s, section, error));
    return write_rows(s, error);
}

/* A failed export adds nothing, so rows that only pass through are first tried with short cuts. After bad data they are
 * read without those, which either succeeds or names the file and line. */
static gs_status try_section(sender *s, const gs_section *section, gs_error *error)
{
    const gs_sync_export_options *options = s->stream.run->options;
    bool is_guess = false, leaves_no_trace = !options->changed_only && options->on_bad_cell == GS_BAD_CELL_ERROR;
    gs_sync_tally before = *s->stream.tally;
    gs_status status = send_section(s, leaves_no_trace ? &is_guess : NULL, section, error);
    if (status != GS_ERROR_DATA || !is_guess)
        return status;
    *s->stream.tally = before;
    return send_section(s, NULL, section, error);
}

static gs_status send_sections(sender *s, gs_error *error)
{
    for (size_t i = 0; i < gs_section_count(&s->stream); i++) {
        const gs_section *section = gs_section_at(&s->stream, i);
        bool says_nothing = section->path_count == 0 && (!section->activated || s->filters) && i > 0 &&
                            section->schema_message == section[-1].schema_message;
        if (!says_nothing)
            GS_TRY(try_section(s, section, error));
    }
    if (!s->filters || !s->stream.activated || s->out.keys.count == 0)
        return GS_OK;
    GS_TRY(gs_sync_prune(&s->pruned, &s->stream, key_list(s).text, &s->out.keys, false, error));
    if (s->pruned.vanished.row_count == 0)
        return GS_OK;
    GS_TRY(gs_table_stream(&s->out.rows, &s->pruned.vanished, error));
    return send_deletions(s, error);
}

/* Other formats hold one table, and no versions. */
static gs_status send_as_one(sender *s, gs_error *error)
{
    const gs_strings *files = gs_reader_files(s->stream.run->reader, s->stream.tally->stream);
    gs_section all = {.row_count = INT64_MAX, .starts_files = true};
    all.paths = files ? (const char *const *)files->items : NULL;
    all.path_count = files ? files->count : 0;
    all.schema_message = files ? NULL : gs_section_at(&s->stream, gs_section_count(&s->stream) - 1)->schema_message;
    return try_section(s, &all, error);
}

/* Takes stored rows through the steps. Singer gets the fields of the last SCHEMA alone. */
static gs_status take_stored(sender *s, const gs_table *rows, const gs_section *last, gs_error *error)
{
    let_go(s);
    GS_TRY(gs_section_describe(&s->out, &s->stream, last, error));
    bool has_own_fields = s->stream.run->is_singer && last->schema_message;
    if (has_own_fields)
        GS_TRY(gs_sync_list_fields(&s->fields, s->out.schema, error));
    for (size_t i = 0; !has_own_fields && i < rows->type.child_count; i++)
        if (strcmp(gs_type_name(&rows->type.children[i]), GS_VERSION_COLUMN) != 0)
            GS_TRY(gs_names_add(NULL, &s->fields, gs_text_of(gs_type_name(&rows->type.children[i])), error));
    s->out.widens_schema |= last->path_count == 0;
    GS_TRY(gs_table_open(&s->stream.files, rows, error));
    GS_TRY(gs_rows_select(&s->out.rows, &s->stream.files, INT64_MAX, &s->fields, error));
    return gs_sync_take_steps(&s->out, &s->stream, error);
}

static gs_status send_snapshot(sender *s, const gs_strings *keys, gs_error *error)
{
    gs_sync_stream *stream = &s->stream;
    const gs_section *last = gs_section_at(stream, gs_section_count(stream) - 1);
    GS_TRY(gs_sync_merge(stream, keys, error));
    bool tells_deletes = stream->run->options->changed_only;
    GS_TRY(gs_sync_prune(&s->pruned, stream, stream->tally->stream, keys, tells_deletes, error));
    if (s->pruned.kept.type.child_count == 0) {
        gs_section quiet = {.is_loaded = true, .schema_message = last->schema_message, .activated = stream->activated};
        return send_section(s, NULL, &quiet, error);
    }
    GS_TRY(take_stored(s, &s->pruned.kept, last, error));
    /* Every row is sent, so all count as of the active version. */
    s->out.version = s->out.activated = stream->activated;
    choose_filter(s, stream->activated != NULL);
    GS_TRY(write_rows(s, error));
    if (!s->filters || !stream->run->is_singer || s->pruned.vanished.row_count == 0)
        return GS_OK;
    gs_input_close(&stream->files);
    GS_TRY(take_stored(s, &s->pruned.vanished, last, error));
    return send_deletions(s, error);
}

static gs_status send_stream(sender *s, gs_strings *keys, gs_error *error)
{
    const gs_sync_run *run = s->stream.run;
    const gs_sync_export_options *options = run->options;
    const char *name = s->stream.tally->stream;
    GS_TRY(gs_sync_open_stream_steps(&s->stream, error));
    GS_TRY(gs_sync_plan_stream(keys, &s->stream, error));
    /* Without keys, each run would add the same rows again. */
    bool merges = options->snapshot && keys->count > 0;
    if (options->snapshot && !merges)
        gs_host_warn(options->host, "%s has no keys to merge a snapshot by, so only this sync's rows are exported",
                     GS_QUOTE_STRING(name));
    if (!run->is_singer && s->stream.has_new_version && (!merges || options->changed_only))
        gs_host_warn(options->host, "%s: only Singer can tell a target of the rows that ACTIVATE_VERSION deletes",
                     GS_QUOTE_STRING(name));
    return merges ? send_snapshot(s, keys, error) : run->is_singer ? send_sections(s, error) : send_as_one(s, error);
}

gs_status gs_sync_export_stream(gs_sync_tally *tally, gs_sync_run *run, gs_error *error)
{
    const gs_sync_export_options *options = run->options;
    int64_t started = gs_clock_now();
    if (options->on_stream)
        options->on_stream(options->context, tally->stream, run->bytes_done, run->report->byte_count);
    run->bytes_done += tally->byte_count;
    sender s = {.stream = {.run = run, .tally = tally}};
    gs_strings keys = {0};
    gs_status status = send_stream(&s, &keys, error);
    gs_strings_free(&keys);
    let_go(&s);
    gs_names_free(&s.fields);
    gs_buffer_free(&s.version);
    gs_buffer_free(&s.activated);
    if (status == GS_ERROR_DATA && gs_stream_steps_have_secrets(&s.stream.steps))
        gs_sync_hide_values(error);
    gs_sync_stream_free(&s.stream);
    gs_pruned_free(&s.pruned);
    if (status == GS_OK)
        gs_host_info(run->logging_host, started, "%s: %" PRId64 " rows read, %" PRId64 " deleted, %" PRId64 " exported",
                     tally->stream, tally->read_count, tally->deleted_count, tally->exported_count);
    if (status == GS_OK || gs_text_starts_with(gs_text_of(error->message), GS_TEXT("stream \"")))
        return status; /* The writer has named it. */
    return gs_error_locate(error, status, "stream %s", GS_QUOTE_STRING(tally->stream));
}
