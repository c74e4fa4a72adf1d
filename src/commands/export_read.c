/* A section's rows, keys and schema. */
#include "base/memory.h"
#include "catalog/catalog.h"
#include "commands/export.h"
#include "commands/select.h"
#include "text/json/write.h"

void gs_outgoing_free(gs_outgoing *out)
{
    gs_stream_release(&out->rows);
    gs_strings_free(&out->keys);
    free(out->schema);
    *out = (gs_outgoing){0};
}

static gs_status copy_schema(char **copy, const gs_json *holder, gs_error *error)
{
    const gs_json *schema = gs_json_get(holder, "schema");
    if (!gs_json_is(schema, GS_JSON_OBJECT))
        return GS_OK;
    gs_buffer text = {0};
    if (gs_json_write(&text, schema))
        return gs_buffer_take_string(copy, &text, error);
    gs_buffer_free(&text);
    return gs_fail(error, GS_ERROR_DATA, "its schema holds an infinity, which JSON cannot");
}

gs_status gs_section_describe(gs_outgoing *out, const gs_sync_stream *stream, const gs_section *section,
                              gs_error *error)
{
    const gs_reader *reader = stream->run->reader;
    out->widens_schema = section->is_loaded;
    GS_TRY(gs_keys_from_json(&out->keys, gs_json_get(section->schema_message, "key_properties"), error));
    if (out->keys.count == 0)
        GS_TRY(gs_reader_keys(&out->keys, reader, stream->tally->stream, error));
    if (section->schema_message) {
        /* The writer warns of a key that is no field. Rows cannot be merged or compared by it. */
        const gs_json *fields = gs_json_get(gs_json_get(section->schema_message, "schema"), "properties");
        for (size_t i = 0; i < out->keys.count; i++)
            if (!gs_json_get(fields, out->keys.items[i]))
                gs_strings_free(&out->keys);
        return copy_schema(&out->schema, section->schema_message, error);
    }
    gs_catalog *catalog;
    GS_TRY(gs_catalog_open(&catalog, reader->root, error));
    gs_status status = copy_schema(&out->schema, gs_catalog_entry(catalog, gs_text_of(stream->tally->stream)), error);
    gs_catalog_close(catalog);
    return status;
}

gs_status gs_sync_list_fields(gs_names *names, const char *schema, gs_error *error)
{
    gs_schema parsed = {0};
    gs_status status = gs_schema_parse(&parsed, gs_text_of(schema ? schema : "{}"), "the schema", error);
    for (size_t i = 0; status == GS_OK && i < parsed.shape.names.count; i++)
        status = gs_names_add(NULL, names, parsed.shape.names.items[i], error);
    gs_schema_free(&parsed);
    return status;
}

gs_read_options gs_sync_read_options(const gs_sync_export_options *options, const gs_stream_steps *steps)
{
    return (gs_read_options){
        .catalog_types = true,
        .parse_nested = !options->nested_as_text,
        .exact_numbers = true,
        .date_order = options->date_order,
        .on_bad_cell = options->on_bad_cell,
        .hides_bad_cells = gs_stream_steps_have_secrets(steps),
        .encoding = options->encoding,
    };
}

/* The short cuts: column types are guessed, and nested text that a schema is to convert is left for the writer to
 * parse. */
static gs_status open_files(bool *is_guess, gs_sync_stream *stream, const gs_section *section, bool has_schema,
                            gs_error *error)
{
    const gs_sync_run *run = stream->run;
    bool writer_parses = is_guess && has_schema && run->is_singer && !section->is_loaded &&
                         !run->options->nested_as_text && !stream->steps.mapping && run->steps.flatten_depth == 0 &&
                         !gs_stream_steps_have_secrets(&stream->steps);
    gs_read_options reading = gs_sync_read_options(run->options, &stream->steps);
    reading.parse_nested &= !writer_parses;
    reading.paths = section->paths;
    reading.path_count = section->path_count;
    gs_scan *scan;
    struct ArrowArrayStream rows;
    gs_input_close(&stream->files);
    GS_TRY(gs_scan_open_lean(&scan, is_guess, run->reader, stream->tally->stream, &reading, error));
    if (writer_parses)
        *is_guess = true;
    gs_status status = gs_scan_rows(&rows, scan, NULL, 0, error);
    gs_scan_free(scan);
    GS_TRY(status);
    return gs_input_open_table(&stream->files, &rows, error);
}

/* The columns are typed as if they had been read, since steps and formats go by that. */
static gs_status make_empty(struct ArrowArrayStream *rows, const gs_sync_stream *stream, const gs_names *fields,
                            gs_error *error)
{
    gs_table table = {0};
    struct ArrowArrayStream texts;
    gs_status status = gs_type_nest(&table.type, GS_KIND_STRUCT, fields->count, error);
    for (size_t i = 0; status == GS_OK && i < fields->count; i++)
        status = gs_type_copy(&table.type.children[i], &GS_TYPE_TEXT(GS_LAYOUT_VIEWS), fields->items[i].data, error);
    if (status == GS_OK)
        status = gs_table_stream(&texts, &table, error);
    gs_table_free(&table);
    GS_TRY(status);
    gs_read_options reading = gs_sync_read_options(stream->run->options, &stream->steps);
    return gs_cast(rows, &texts, stream->run->reader, stream->tally->stream, &reading, false, error);
}

static gs_status read_rows(gs_outgoing *out, bool *is_guess, gs_names *fields, gs_sync_stream *stream,
                           const gs_section *section, gs_error *error)
{
    if (section->path_count == 0 || section->schema_message)
        GS_TRY(gs_sync_list_fields(fields, out->schema, error));
    if (section->path_count == 0)
        return make_empty(&out->rows, stream, fields, error);
    /* Only a section that is all of its files can be read again. */
    bool is_whole = section->starts_files && section->row_count == INT64_MAX;
    if (section->starts_files)
        GS_TRY(open_files(is_whole ? is_guess : NULL, stream, section, out->schema != NULL, error));
    if (is_whole && (!section->schema_message || fields->count == stream->files.type.child_count))
        return gs_input_to_stream(&out->rows, &stream->files, error);
    return gs_rows_select(&out->rows, &stream->files, section->row_count, fields, error);
}

gs_status gs_section_read(gs_outgoing *out, bool *is_guess, gs_sync_stream *stream, const gs_section *section,
                          gs_error *error)
{
    GS_TRY(gs_section_describe(out, stream, section, error));
    gs_names fields = {0};
    gs_status status = read_rows(out, is_guess, &fields, stream, section, error);
    gs_names_free(&fields);
    GS_TRY(status);
    return gs_rows_count_into(&out->rows, &stream->tally->read_count, error);
}
