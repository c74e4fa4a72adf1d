/* The catalog after a load. Of a loaded stream's entry only the fields and the keys change; the rest is kept. */
#include "base/memory.h"
#include "singer/load/load.h"
#include "text/json/write.h"

#define KEYS "table-key-properties"
#define VERSION "activate-version"

typedef struct writer {
    gs_buffer *out;
    bool is_finite; /* A catalog is read leniently, so it may hold what JSON cannot. */
} writer;

static void write_value(writer *w, const gs_json *value)
{
    w->is_finite &= gs_json_write(w->out, value);
}

static void write_member(writer *w, const gs_json *key)
{
    gs_json_write_key(w->out, gs_json_text(key));
    write_value(w, key + 1);
}

/* Opens an object, with the members of `old` but those that a list ending in NULL names. */
static void open_object(writer *w, const gs_json *old, const char *const *replaced)
{
    gs_buffer_append_char(w->out, '{');
    GS_JSON_EACH_MEMBER (key, old) {
        const char *const *name = replaced;
        while (*name && !gs_json_is_string(key, *name))
            name++;
        if (!*name)
            write_member(w, key);
    }
}

#define EXCEPT(...) ((const char *const[]){__VA_ARGS__, NULL})

static void write_schema(writer *w, const gs_loaded_stream *stream, const gs_json *old)
{
    if (stream->keywords.size > 0)
        gs_buffer_append_text(w->out, gs_buffer_text(&stream->keywords));
    else if (gs_json_is(old, GS_JSON_OBJECT))
        open_object(w, old, EXCEPT("properties"));
    else
        gs_buffer_append_text(w->out, GS_TEXT("{\"type\":\"object\""));
    gs_json_write_key(w->out, GS_TEXT("properties"));
    gs_buffer_append_char(w->out, '{');
    for (size_t i = 0; i < stream->names.count; i++) {
        gs_json_write_key(w->out, stream->names.items[i]);
        gs_buffer_append_text(w->out, gs_buffer_text(&gs_loaded_column_at(stream, i)->definition));
    }
    /* Earlier files may have these, and a tap may read its selection from here. */
    const gs_json *old_fields = gs_json_get(old, "properties");
    GS_JSON_EACH_MEMBER (key, old_fields)
        if (gs_names_find(&stream->names, gs_json_text(key)) == GS_NO_INDEX)
            write_member(w, key);
    gs_buffer_append_text(w->out, GS_TEXT("}}"));
}

static void write_stream_metadata(writer *w, const gs_loaded_stream *stream, const gs_json *old)
{
    gs_buffer_append_text(w->out, GS_TEXT("{\"breadcrumb\":[],\"metadata\":"));
    open_object(w, old, stream->has_keys ? EXCEPT(VERSION, KEYS, "view-key-properties") : EXCEPT(VERSION));
    gs_text version = gs_buffer_text(stream->activated.size > 0 ? &stream->activated : &stream->active_before);
    if (!old)
        gs_buffer_append_text(w->out, GS_TEXT("\"selected\":true"));
    if (stream->has_keys) {
        gs_json_write_key(w->out, GS_TEXT(KEYS));
        gs_json_write_strings(w->out, &stream->keys);
    }
    if (version.size > 0) {
        gs_json_write_key(w->out, GS_TEXT(VERSION));
        gs_buffer_append_text(w->out, version);
    }
    gs_buffer_append_text(w->out, GS_TEXT("}}"));
}

static const gs_json *find_stream_item(const gs_json *metadata)
{
    GS_JSON_EACH_ITEM (item, metadata) {
        const gs_json *breadcrumb = gs_json_get(item, "breadcrumb");
        if (!gs_json_is(breadcrumb, GS_JSON_ARRAY) || breadcrumb->size == 0)
            return item;
    }
    return NULL;
}

const gs_json *gs_load_active_version(const gs_json *entry)
{
    const gs_json *version =
        gs_json_get(gs_json_get(find_stream_item(gs_json_get(entry, "metadata")), "metadata"), VERSION);
    return gs_json_is(version, GS_JSON_INTEGER) ? version : NULL;
}

static void write_metadata(writer *w, const gs_loaded_stream *stream, const gs_json *old)
{
    const gs_json *of_stream = find_stream_item(old);
    gs_buffer_append_char(w->out, '[');
    write_stream_metadata(w, stream, gs_json_get(of_stream, "metadata"));
    GS_JSON_EACH_ITEM (item, old) {
        if (item != of_stream) {
            gs_json_write_comma(w->out);
            write_value(w, item);
        }
    }
    gs_buffer_append_char(w->out, ']');
}

static void write_entry(writer *w, const gs_loaded_stream *stream, const gs_json *old)
{
    gs_text name = gs_text_of(stream->stream.tally.name);
    open_object(w, old,
                stream->has_keys ? EXCEPT("schema", "metadata", "key_properties") : EXCEPT("schema", "metadata"));
    if (!old) {
        gs_json_write_key(w->out, GS_TEXT("stream"));
        gs_json_write_string(w->out, name);
        gs_json_write_key(w->out, GS_TEXT("tap_stream_id"));
        gs_json_write_string(w->out, name);
    }
    if (stream->has_keys) {
        gs_json_write_key(w->out, GS_TEXT("key_properties"));
        gs_json_write_strings(w->out, &stream->keys);
    }
    gs_json_write_key(w->out, GS_TEXT("schema"));
    write_schema(w, stream, gs_json_get(old, "schema"));
    gs_json_write_key(w->out, GS_TEXT("metadata"));
    write_metadata(w, stream, gs_json_get(old, "metadata"));
    gs_buffer_append_char(w->out, '}');
}

static size_t find_loaded(const gs_load *load, const gs_json *entry, const char *key)
{
    const gs_json *name = gs_json_get(entry, key);
    return gs_json_is(name, GS_JSON_STRING) ? gs_names_find(&load->reader.names, gs_json_text(name)) : GS_NO_INDEX;
}

/* Finds, as a reader would, the entry of each loaded stream. No entry serves two. */
static void match_entries(const gs_json **entries, const gs_load *load, const gs_json *old)
{
    enum { BY_BOTH, BY_NAME, BY_ID, ROUND_COUNT };
    for (int round = 0; round < ROUND_COUNT; round++) {
        GS_JSON_EACH_ITEM (entry, old) {
            size_t named = find_loaded(load, entry, "stream"), identified = find_loaded(load, entry, "tap_stream_id");
            size_t index = round == BY_ID ? identified : named;
            bool is_taken = named != GS_NO_INDEX && entries[named] == entry;
            if (index != GS_NO_INDEX && !entries[index] && !is_taken && (round != BY_BOTH || named == identified))
                entries[index] = entry;
        }
    }
}

static void start_entry(writer *w)
{
    gs_json_write_comma(w->out);
    gs_buffer_append_char(w->out, '\n');
}

gs_status gs_load_write_catalog(gs_buffer *out, const gs_load *load, const gs_json *old, gs_error *error)
{
    const gs_json **entries, *old_entries = gs_json_get(old, "streams");
    GS_TRY(gs_allocate(entries, load->reader.names.count, error));
    match_entries(entries, load, old_entries);

    writer *w = &(writer){out, true};
    open_object(w, old, EXCEPT("streams"));
    gs_json_write_key(out, GS_TEXT("streams"));
    gs_buffer_append_char(out, '[');
    GS_JSON_EACH_ITEM (entry, old_entries) {
        size_t index = find_loaded(load, entry, "stream");
        if (index == GS_NO_INDEX || entries[index] != entry)
            index = find_loaded(load, entry, "tap_stream_id");
        start_entry(w);
        if (index != GS_NO_INDEX && entries[index] == entry)
            write_entry(w, gs_load_stream(load, index), entry);
        else
            write_value(w, entry);
    }
    for (size_t i = 0; i < load->reader.names.count; i++) {
        if (!entries[i]) {
            start_entry(w);
            write_entry(w, gs_load_stream(load, i), NULL);
        }
    }
    gs_buffer_append_text(out, GS_TEXT("\n]}\n"));
    free((void *)entries);
    if (!w->is_finite)
        return gs_fail(error, GS_ERROR_DATA, "it holds an infinity, which JSON cannot");
    return gs_buffer_check(out, error);
}
