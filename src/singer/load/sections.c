/* What the ledger keeps of a stream's messages, so that an export can say them again in their order. */
#include <inttypes.h>

#include "base/files/path.h"
#include "singer/load/load.h"
#include "text/json/write.h"

/* The texts lie in the stream's `section_texts`. */
typedef struct section {
    int64_t row_count;
    gs_text head;   /* The keys and the schema's keywords, in objects that are not closed. */
    gs_text fields; /* An object of their definitions, with null for those that the values are still to decide. */
    gs_text version, activated;
} section;

/* Empties the buffer. */
static gs_status keep(gs_text *kept, gs_loaded_stream *stream, gs_buffer *text, gs_error *error)
{
    size_t index;
    GS_TRY(gs_buffer_check(text, error));
    GS_TRY(gs_names_add(&index, &stream->section_texts, gs_buffer_text(text), error));
    *kept = stream->section_texts.items[index];
    text->size = 0;
    return GS_OK;
}

static void write_head(gs_buffer *out, const gs_loaded_stream *stream)
{
    gs_buffer_append_text(out, GS_TEXT("{\"key_properties\":"));
    gs_json_write_strings(out, &stream->keys);
    gs_json_write_key(out, GS_TEXT("schema"));
    gs_buffer_append_text(out,
                          stream->keywords.size ? gs_buffer_text(&stream->keywords) : GS_TEXT("{\"type\":\"object\""));
}

static void write_fields(gs_buffer *out, const gs_loaded_stream *stream)
{
    gs_buffer_append_char(out, '{');
    for (size_t i = 0; i < stream->names.count; i++) {
        const gs_loaded_column *column = gs_loaded_column_at(stream, i);
        if (column->is_in_section) {
            gs_json_write_key(out, stream->names.items[i]);
            gs_buffer_append_text(out, column->is_typed ? gs_buffer_text(&column->definition) : GS_TEXT("null"));
        }
    }
    gs_buffer_append_char(out, '}');
}

gs_status gs_load_end_section(gs_load *load, gs_loaded_stream *stream, const gs_json *activated, bool is_last,
                              gs_error *error)
{
    section ended = {.row_count = stream->stream.tally.record_count - stream->section_start};
    if (ended.row_count == 0 && !activated && !(is_last && stream->has_new_schema))
        return GS_OK;
    stream->section_start += ended.row_count;
    stream->has_new_schema = false;

    gs_buffer *text = &load->scratch;
    text->size = 0;
    write_head(text, stream);
    GS_TRY(keep(&ended.head, stream, text, error));
    write_fields(text, stream);
    GS_TRY(keep(&ended.fields, stream, text, error));
    if (ended.row_count > 0)
        gs_buffer_append_text(text, gs_buffer_text(&stream->version));
    GS_TRY(keep(&ended.version, stream, text, error));
    if (activated) {
        stream->activated.size = 0;
        gs_json_write(&stream->activated, activated);
        gs_json_write(text, activated);
    }
    GS_TRY(keep(&ended.activated, stream, text, error));
    gs_buffer_append(&stream->sections, &ended, sizeof ended);
    GS_TRY(gs_buffer_check(&stream->activated, error));
    return gs_buffer_check(&stream->sections, error);
}

static gs_status write_schema(gs_ledger_writer *ledger, gs_load *load, const gs_loaded_stream *stream, const section *s,
                              gs_error *error)
{
    const gs_json *fields;
    GS_TRY(gs_json_parse(&fields, &load->skimmer.parser, s->fields, GS_JSON_STRICT, error));
    if (fields->size == 0 && s->row_count == 0)
        return GS_OK; /* An ACTIVATE_VERSION with no SCHEMA before it. */
    gs_buffer *out = &load->scratch;
    out->size = 0;
    gs_buffer_append_text(out, s->head);
    gs_buffer_append_text(out, GS_TEXT(",\"properties\":{"));
    GS_JSON_EACH_MEMBER (name, fields) {
        const gs_loaded_column *column = gs_loaded_column_at(stream, gs_names_find(&stream->names, gs_json_text(name)));
        gs_json_write_key(out, gs_json_text(name));
        if (name[1].kind == GS_JSON_NULL)
            gs_buffer_append_text(out, gs_buffer_text(&column->definition));
        else
            gs_json_write(out, name + 1);
    }
    gs_buffer_append_text(out, GS_TEXT("}}}"));
    gs_ledger_write_shared(ledger, "schema", gs_buffer_text(out));
    return gs_buffer_check(out, error);
}

static void list_columns(gs_buffer *out, const char *key, const gs_loaded_stream *stream, bool are_json)
{
    gs_json_write_key(out, gs_text_of(key));
    gs_buffer_append_char(out, '[');
    for (size_t i = 0; i < stream->names.count; i++) {
        unsigned shown = gs_loaded_column_at(stream, i)->shown;
        if (shown & GS_HAS(GS_JSON_STRING) && are_json == !!(shown & GS_TEXT_AS_JSON)) {
            gs_json_write_comma(out);
            gs_json_write_string(out, stream->names.items[i]);
        }
    }
    gs_buffer_append_char(out, ']');
}

static void write_member(gs_buffer *out, const char *key, gs_text json)
{
    if (json.size > 0) {
        gs_json_write_key(out, gs_text_of(key));
        gs_buffer_append_text(out, json);
    }
}

gs_status gs_load_write_entry(gs_ledger_writer *ledger, gs_load *load, const gs_loaded_stream *stream, gs_error *error)
{
    gs_buffer *out = &ledger->entries, *columns = &load->scratch;
    const gs_singer_tally *tally = &stream->stream.tally;
    gs_json_write_key(out, GS_TEXT("stream"));
    gs_json_write_string(out, gs_text_of(tally->name));
    if (tally->path) {
        gs_json_write_key(out, GS_TEXT("file"));
        gs_json_write_string(out, gs_text_of(gs_path_name(tally->path)));
        columns->size = 0;
        gs_buffer_append_char(columns, '{');
        list_columns(columns, "text", stream, false);
        list_columns(columns, "json", stream, true);
        gs_buffer_append_char(columns, '}');
        gs_ledger_write_shared(ledger, "columns", gs_buffer_text(columns));
    }
    gs_buffer_append_text(out, GS_TEXT(",\"sections\":["));
    gs_text active = gs_buffer_text(&stream->active_before);
    const section *sections = (const section *)(const void *)stream->sections.data;
    for (size_t i = 0; i < stream->sections.size / sizeof *sections; i++) {
        const section *s = &sections[i];
        gs_json_write_comma(out);
        gs_buffer_printf(out, "{\"rows\":%" PRId64, tally->path ? s->row_count : 0);
        GS_TRY(write_schema(ledger, load, stream, s, error));
        write_member(out, "version", s->version);
        write_member(out, "activate", s->activated);
        if (s->activated.size > 0 && gs_text_equal(s->activated, active))
            write_member(out, "again", GS_TEXT("true"));
        active = s->activated.size > 0 ? s->activated : active;
        gs_buffer_append_char(out, '}');
    }
    gs_buffer_append_char(out, ']');
    return gs_buffer_check(columns, error);
}

gs_status gs_load_write_last_schema(gs_ledger_writer *ledger, gs_load *load, const gs_loaded_stream *stream,
                                    gs_error *error)
{
    if (stream->names.count == 0 || stream->sections.size == 0)
        return GS_OK;
    const section *end = (const section *)(const void *)(stream->sections.data + stream->sections.size);
    gs_ledger_open_entry(ledger);
    gs_json_write_key(&ledger->entries, GS_TEXT("last_of"));
    gs_json_write_string(&ledger->entries, gs_text_of(stream->stream.tally.name));
    GS_TRY(write_schema(ledger, load, stream, end - 1, error));
    gs_buffer_append_char(&ledger->entries, '}');
    return GS_OK;
}
