/* What each side declares of a stream's fields, as far as a target's columns depend on it. */
#include "base/memory.h"
#include "diff/comparison.h"
#include "text/json/write.h"

static const char *const type_names[] = {"string", "integer", "number", "boolean", "object", "array", "any", "null"};

typedef struct declarer {
    const gs_comparison *comparison;
    gs_diff_stream *stream;
    gs_buffer path, type;
} declarer;

/* What a schema and its alternatives allow. */
typedef struct allowed {
    unsigned types; /* A bit for each of the names above. */
    const gs_json *format;
} allowed;

gs_status gs_diff_declare(gs_diff_stream *stream, gs_side side, gs_text path, const char *type, gs_error *error)
{
    gs_declared *declared = gs_names_item(&stream->paths, &stream->declared, sizeof *declared, path);
    if (!declared)
        return gs_fail_memory(error);
    free(declared->as[side]);
    return gs_string_copy(&declared->as[side], type, error);
}

static unsigned type_bit(const gs_json *name)
{
    for (unsigned i = 0; i < GS_COUNT(type_names); i++)
        if (gs_json_is_string(name, type_names[i]))
            return 1u << i;
    return 0;
}

static gs_status declare_path(declarer *d, const gs_json *schema, gs_text joint, gs_text name, gs_error *error);

/* Declares all that lies within the value at the path. */
static gs_status walk(allowed *found, declarer *d, const gs_json *schema, gs_error *error)
{
    const gs_json *type = gs_json_get(schema, "type"), *format = gs_json_get(schema, "format");
    const gs_json *properties = gs_json_get(schema, "properties"), *items = gs_json_get(schema, "items");
    const gs_json *any = gs_json_get(schema, "anyOf"), *alternatives = any ? any : gs_json_get(schema, "oneOf");
    found->types |= type_bit(type);
    GS_JSON_EACH_ITEM (name, type)
        found->types |= type_bit(name);
    if (gs_json_is(format, GS_JSON_STRING))
        found->format = format;
    GS_JSON_EACH_ITEM (alternative, alternatives)
        GS_TRY(walk(found, d, alternative, error));
    GS_JSON_EACH_MEMBER (key, properties)
        GS_TRY(declare_path(d, key + 1, GS_TEXT("."), gs_json_text(key), error));
    return gs_json_is(items, GS_JSON_OBJECT) ? declare_path(d, items, GS_TEXT("[]"), GS_TEXT(""), error) : GS_OK;
}

static gs_status declare_path(declarer *d, const gs_json *schema, gs_text joint, gs_text name, gs_error *error)
{
    size_t outer_size = d->path.size;
    allowed found = {0};
    gs_buffer_append_text(&d->path, joint);
    gs_buffer_append_text(&d->path, name);
    GS_TRY(walk(&found, d, schema, error));
    d->type.size = 0;
    for (unsigned i = 0; i < GS_COUNT(type_names); i++)
        if (found.types >> i & 1)
            gs_buffer_printf(&d->type, "%s%s", d->type.size > 0 ? " or " : "", type_names[i]);
    gs_buffer_append_string(&d->type, found.types ? "" : "any");
    if (found.format)
        gs_buffer_printf(&d->type, " (%.*s)", (int)found.format->size, found.format->text);
    gs_buffer_append_char(&d->type, '\0');
    GS_TRY(gs_buffer_check(&d->type, error));
    GS_TRY(gs_buffer_check(&d->path, error));
    GS_TRY(gs_diff_declare(d->stream, gs_side_of(d->comparison), gs_buffer_text(&d->path), d->type.data, error));
    d->path.size = outer_size;
    return GS_OK;
}

gs_status gs_diff_declare_properties(const gs_comparison *c, gs_diff_stream *stream, const gs_json *schema,
                                     gs_error *error)
{
    declarer d = {.comparison = c, .stream = stream};
    const gs_json *properties = gs_json_get(schema, "properties");
    gs_status status = GS_OK;
    GS_JSON_EACH_MEMBER (key, properties)
        if (status == GS_OK && !gs_diff_ignores(c, stream, gs_json_text(key)))
            status = declare_path(&d, key + 1, GS_TEXT(""), gs_json_text(key), error);
    gs_buffer_free(&d.path);
    gs_buffer_free(&d.type);
    return status;
}

static bool are_equal(const gs_strings *one, const gs_strings *other)
{
    size_t shared = 0;
    for (size_t i = 0; i < one->count; i++)
        for (size_t j = 0; j < other->count; j++)
            shared += strcmp(one->items[i], other->items[j]) == 0;
    return one->count == other->count && shared >= one->count;
}

static void write_key_change(gs_buffer *out, const gs_diff_stream *stream)
{
    gs_json_write_comma(out);
    gs_buffer_append_string(out, "{\"field\":null");
    for (gs_side side = GS_OLD; side <= GS_NEW; side++) {
        gs_json_write_key(out, gs_text_of(side == GS_OLD ? "old" : "new"));
        gs_json_write_strings(out, &stream->declared_keys[side]);
    }
    gs_buffer_append_char(out, '}');
}

void gs_diff_write_schema_changes(gs_buffer *out, const gs_diff_stream *stream)
{
    const gs_diff_format *formats = stream->formats;
    bool is_singer = formats[GS_OLD] == GS_DIFF_SINGER, are_alike = formats[GS_OLD] == formats[GS_NEW];
    /* The columns of CSV and Parquet can be compared, but not their types, nor either with a SCHEMA. */
    bool are_tables = formats[GS_OLD] >= GS_DIFF_CSV && formats[GS_NEW] >= GS_DIFF_CSV;
    if (!stream->is_on[GS_OLD] || !stream->is_on[GS_NEW] || !(are_alike || are_tables))
        return;
    if (is_singer && !are_equal(&stream->declared_keys[GS_OLD], &stream->declared_keys[GS_NEW]))
        write_key_change(out, stream);
    for (size_t i = 0; i < stream->paths.count; i++) {
        char *const *as = ((const gs_declared *)(const void *)stream->declared.data)[i].as;
        if (as[GS_OLD] && as[GS_NEW] && (!*as[GS_OLD] || !*as[GS_NEW] || strcmp(as[GS_OLD], as[GS_NEW]) == 0))
            continue;
        gs_json_write_comma(out);
        gs_buffer_append_string(out, "{\"field\":");
        gs_json_write_loose_string(out, stream->paths.items[i]);
        for (gs_side side = GS_OLD; side <= GS_NEW; side++) {
            gs_json_write_key(out, gs_text_of(side == GS_OLD ? "old" : "new"));
            if (as[side])
                gs_json_write_loose_string(out, gs_text_of(*as[side] ? as[side] : "any"));
            else
                gs_buffer_append_string(out, "null");
        }
        gs_buffer_append_char(out, '}');
    }
}
