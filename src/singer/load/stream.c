/* What a stream learns from its SCHEMA messages and from the records that could not be skimmed. */
#include <inttypes.h>

#include "base/files/path.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "catalog/schema/write.h"
#include "singer/load/load.h"
#include "text/json/write.h"
#include "text/number/number.h"

/* Lets the stream's records be skimmed, with the columns that it has by now. */
static gs_status reshape(gs_load *load, gs_loaded_stream *stream, gs_error *error)
{
    gs_singer_reader_pause(&load->reader);
    stream->stream.generation++;
    return gs_key_index_update(&stream->key_index, &stream->names, error);
}

static gs_status find_column(gs_loaded_column **column, gs_load *load, gs_loaded_stream *stream, gs_text name,
                             gs_error *error)
{
    size_t index = gs_names_find(&stream->names, name);
    if (index == GS_NO_INDEX) {
        if (stream->names.count == GS_MAX_COLUMNS)
            return gs_fail(error, GS_ERROR_LIMIT, "the stream has more than the limit of %d fields", GS_MAX_COLUMNS);
        if (memchr(name.data, 0, name.size) || gs_utf8_valid_size(name) < name.size)
            return gs_fail(error, GS_ERROR_DATA, "%s cannot be the name of a column", GS_QUOTE(name));
        gs_singer_reader_pause(&load->reader);
        if (!gs_buffer_append_zeros(&stream->columns, sizeof(gs_loaded_column)))
            return gs_fail_memory(error);
        GS_TRY(gs_names_add(&index, &stream->names, name, error));
        GS_TRY(reshape(load, stream, error));
    }
    *column = gs_loaded_column_at(stream, index);
    return GS_OK;
}

static bool has_reference(const gs_json *schema)
{
    for (const gs_json *inner = schema; inner < schema + schema->span; inner++)
        if (gs_json_is_string(inner, "$ref"))
            return true;
    return false;
}

/* A definition stands alone, since the next SCHEMA may lack what it refers to. `written` may be NULL. */
static gs_status define_column(gs_loaded_column *column, const gs_json *written, const gs_shape *shape,
                               gs_buffer *scratch, gs_error *error)
{
    scratch->size = 0;
    if (gs_json_is(written, GS_JSON_OBJECT) && !has_reference(written))
        gs_json_write(scratch, written);
    else
        gs_schema_write_plain(scratch, shape);
    gs_buffer *definition = &column->definition;
    column->was_redefined |= column->shown && !gs_text_equal(gs_buffer_text(definition), gs_buffer_text(scratch));
    /* Text that came as any text is not to be rewritten as a date-time. */
    if (column->shown & GS_HAS(GS_JSON_STRING) && column->format != GS_FORMAT_DATE_TIME) {
        column->shown |= GS_FACT_BITS(GS_FACT_NOT_DATETIME);
        column->first_lines[__builtin_ctz(GS_FACT_BITS(GS_FACT_NOT_DATETIME))] = column->first_lines[GS_JSON_STRING];
    }
    column->format = shape->format;
    column->is_typed = !gs_shape_is_open(shape);
    column->is_in_section = true;
    definition->size = 0;
    gs_buffer_append_text(definition, gs_buffer_text(scratch));
    GS_TRY(gs_buffer_check(scratch, error));
    return gs_buffer_check(definition, error);
}

static gs_status define_columns(gs_load *load, gs_loaded_stream *stream, const gs_json *schema, gs_shape *shape,
                                gs_error *error)
{
    GS_TRY(gs_shape_compile(shape, schema, error));
    /* The shape lists the schema's own fields first, and then those of its branches. */
    const gs_json *fields = gs_json_get(schema, "properties");
    size_t own_count = gs_json_is(fields, GS_JSON_OBJECT) ? fields->size : 0;
    const gs_json *key = own_count ? fields + 1 : NULL;
    for (size_t i = 0; i < shape->names.count; i++) {
        gs_loaded_column *column;
        const gs_json *written = i < own_count ? key + 1 : NULL;
        GS_TRY(find_column(&column, load, stream, shape->names.items[i], error));
        GS_TRY(define_column(column, written, gs_shape_property_at(shape, i), &load->scratch, error));
        if (written)
            key = written + written->span;
    }
    return GS_OK;
}

static void keep_keywords(gs_buffer *out, const gs_json *schema)
{
    static const char *const about_fields[] = {"type", "properties", "$ref", "anyOf", "oneOf", "allOf"};
    out->size = 0;
    gs_buffer_append_text(out, GS_TEXT("{\"type\":\"object\""));
    GS_JSON_EACH_MEMBER (key, schema) {
        bool is_kept = true;
        for (size_t i = 0; i < GS_COUNT(about_fields); i++)
            is_kept &= !gs_json_is_string(key, about_fields[i]);
        if (is_kept) {
            gs_json_write_key(out, gs_json_text(key));
            gs_json_write(out, key + 1);
        }
    }
}

gs_status gs_load_schema(gs_load *load, gs_loaded_stream *stream, const gs_message *message, gs_error *error)
{
    if (gs_text_equal(message->line, gs_buffer_text(&stream->schema_line)))
        return GS_OK;
    GS_TRY(gs_load_end_section(load, stream, NULL, false, error));
    GS_TRY(reshape(load, stream, error));
    for (size_t i = 0; i < stream->names.count; i++) {
        gs_loaded_column *column = gs_loaded_column_at(stream, i);
        column->known = 0;
        column->is_typed = column->is_in_section = false;
    }
    stream->has_new_schema = true;
    stream->schema_line.size = 0;
    gs_buffer_append_text(&stream->schema_line, message->line);
    keep_keywords(&stream->keywords, message->body);
    GS_TRY(gs_buffer_check(&stream->schema_line, error));
    GS_TRY(gs_buffer_check(&stream->keywords, error));

    const gs_json *keys = gs_json_get(message->root, "key_properties");
    if (keys && keys->kind != GS_JSON_NULL) {
        gs_strings_free(&stream->keys);
        stream->has_keys = true;
        GS_TRY(gs_keys_from_json(&stream->keys, keys, error));
        for (size_t i = 0; i < stream->keys.count; i++)
            if (gs_utf8_valid_size(gs_text_of(stream->keys.items[i])) < strlen(stream->keys.items[i]))
                return gs_fail(error, GS_ERROR_DATA, "%s cannot be a key", GS_QUOTE_STRING(stream->keys.items[i]));
    }
    gs_shape shape = {0};
    gs_status status = define_columns(load, stream, message->body, &shape, error);
    gs_shape_free(&shape);
    return status;
}

/* In CSV the text "42" looks like the number, so a column that has both text and other values holds JSON. */
static gs_status write_text_as_json(gs_load *load, gs_loaded_stream *stream, gs_loaded_column *column, gs_error *error)
{
    if (column->shown & GS_HAS(GS_JSON_STRING))
        GS_TRY(gs_spool_quote_text(&stream->spool, (size_t)(column - gs_loaded_column_at(stream, 0)),
                                   stream->stream.tally.record_count, error));
    column->shown |= GS_TEXT_AS_JSON;
    return reshape(load, stream, error);
}

static gs_status learn_value(gs_load *load, gs_loaded_stream *stream, gs_text name, const gs_json *value,
                             gs_error *error)
{
    gs_loaded_column *column;
    GS_TRY(find_column(&column, load, stream, name, error));
    if (value->kind == GS_JSON_NULL)
        return GS_OK;
    if (value->flags & GS_JSON_SURROGATE)
        return gs_fail(error, GS_ERROR_DATA, "field %s: the text has half of a surrogate pair, which UTF-8 cannot hold",
                       GS_QUOTE(name));
    /* Facts that count as known are not looked for. CSV can hold any value, so these matter to Parquet alone. */
    const unsigned of_storage = GS_FACT_PAST_DOUBLE | GS_FACT_PAST_2_53 | GS_FACT_PAST_INT64 | GS_FACT_PAST_MICROS |
                                GS_FACT_PAST_NANOS | GS_FACT_FAR_TIME;
    unsigned ignored = load->is_parquet ? 0 : GS_FACT_BITS(of_storage), known = column->shown | ignored;
    unsigned bits = value->kind == GS_JSON_STRING          ? gs_string_bits(gs_json_text(value), known)
                    : GS_HAS(value->kind) & GS_HAS_NUMBERS ? gs_number_bits(gs_json_text(value), value->kind, known)
                                                           : GS_HAS(value->kind);
    if (!(bits & ~column->known))
        return GS_OK;
    gs_singer_reader_pause(&load->reader);
    unsigned kinds = (column->shown | bits) & GS_KIND_BITS;
    if (kinds & GS_HAS(GS_JSON_STRING) && kinds != GS_HAS(GS_JSON_STRING) && !(column->shown & GS_TEXT_AS_JSON))
        GS_TRY(write_text_as_json(load, stream, column, error));
    for (unsigned learnt = bits & ~column->shown; learnt; learnt &= learnt - 1)
        column->first_lines[__builtin_ctz(learnt)] = load->reader.line;
    column->shown |= bits;
    column->known = column->shown | ignored;
    column->is_in_section = true;
    return GS_OK;
}

static gs_status take_version(gs_load *load, gs_loaded_stream *stream, const gs_json *version, gs_error *error)
{
    gs_buffer *text = &load->skimmer.output;
    text->size = 0;
    int64_t number;
    if (gs_json_is(version, GS_JSON_INTEGER))
        gs_json_write(text, version);
    else if (gs_json_is(version, GS_JSON_STRING) && gs_int64_parse(&number, gs_json_text(version)) == GS_NUMBER_OK)
        gs_buffer_printf(text, "%" PRId64, number);
    else if (version && version->kind != GS_JSON_NULL)
        return gs_fail(error, GS_ERROR_DATA, "the RECORD needs an integer under \"version\"");
    GS_TRY(gs_buffer_check(text, error));
    if (gs_text_equal(gs_buffer_text(text), gs_buffer_text(&stream->version)))
        return GS_OK;
    GS_TRY(gs_load_end_section(load, stream, NULL, false, error));
    GS_TRY(reshape(load, stream, error));
    stream->version.size = 0;
    gs_buffer_append_text(&stream->version, gs_buffer_text(text));
    return gs_buffer_check(&stream->version, error);
}

gs_status gs_load_record(gs_load *load, gs_loaded_stream *stream, const gs_message *message, gs_error *error)
{
    const gs_json *record = message->body;
    if (!stream->key_index.names)
        GS_TRY(reshape(load, stream, error));
    GS_TRY(take_version(load, stream, gs_json_get(message->root, "version"), error));
    GS_JSON_EACH_MEMBER (key, record)
        GS_TRY(learn_value(load, stream, gs_json_text(key), key + 1, error));

    /* Written out again, it has no key twice, and only the size of a cell is left to be in doubt. */
    gs_buffer *text = &load->scratch, *row = &load->skimmer.output;
    text->size = row->size = 0;
    gs_json_write(text, record);
    gs_buffer_append_char(text, '\n');
    gs_buffer_append_zeros(text, GS_SLACK);
    GS_TRY(gs_buffer_check(text, error));
    if (gs_load_skim(&stream->stream, text->data, text->data + text->size, &load->skimmer))
        return gs_load_rows(load, stream, gs_buffer_text(row), error);
    if (text->size < GS_MAX_CELL_BYTES / 2)
        return gs_fail_memory(error);
    return gs_fail(error, GS_ERROR_LIMIT, "a value is longer than the limit of %zu MiB", GS_MAX_CELL_BYTES >> 20);
}

static gs_status open_spool(const gs_load *load, gs_loaded_stream *stream, gs_error *error)
{
    const char *name = stream->stream.tally.name;
    if (*name == '.' || gs_text_starts_with(gs_text_of(name), GS_TEXT("~$")))
        return gs_fail(error, GS_ERROR_DATA, "readers would take a file of this name for a hidden one");
    char *path;
    gs_status status = gs_path_inside(&path, load->folder, name, load->is_parquet ? ".parquet" : ".csv", error);
    if (status != GS_OK)
        return error->status = status == GS_ERROR_ARGUMENT ? GS_ERROR_DATA : status;
    status = gs_spool_open(&stream->spool, path, &stream->names, error);
    free(path);
    return status;
}

gs_status gs_load_rows(gs_load *load, gs_loaded_stream *stream, gs_text rows, gs_error *error)
{
    if (!stream->spool.path)
        GS_TRY(open_spool(load, stream, error));
    return gs_spool_write(&stream->spool, rows, error);
}

void gs_loaded_stream_free(gs_tap_stream *stream)
{
    gs_loaded_stream *loaded = (gs_loaded_stream *)stream;
    for (size_t i = 0; i < loaded->names.count; i++)
        gs_buffer_free(&gs_loaded_column_at(loaded, i)->definition);
    gs_buffer *buffers[] = {&loaded->columns,   &loaded->schema_line,   &loaded->keywords, &loaded->version,
                            &loaded->activated, &loaded->active_before, &loaded->sections};
    for (size_t i = 0; i < GS_COUNT(buffers); i++)
        gs_buffer_free(buffers[i]);
    gs_names_free(&loaded->names);
    gs_names_free(&loaded->section_texts);
    gs_key_index_free(&loaded->key_index);
    gs_spool_close(&loaded->spool);
    gs_strings_free(&loaded->keys);
}
