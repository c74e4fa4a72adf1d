#include "catalog/schema.h"

#include "text/json/write.h"

/* One schema within the whole. At least one of `shape` and `seen` is usually there. */
typedef struct place {
    const gs_shape *shape;
    const gs_json_stats *seen;
    int depth;
    bool needs_null;
    bool is_loose; /* An item of a loose array. */
} place;

typedef struct writer {
    gs_buffer *out;
    bool is_stream;
    bool loose_arrays;
    bool drops_titles;
} writer;

static void write_place(const writer *w, place at);

static bool is_among(gs_text keyword, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (gs_text_is(keyword, list[i]))
            return true;
    return false;
}

/* Whether a keyword is passed on as it stands. */
static bool is_passed_on(const writer *w, gs_text keyword)
{
    static const char *const rewritten[] = {
        "type",
        "format",
        "properties",
        "items",
        "additionalProperties",
        "required",
        "anyOf",
        "oneOf",
        "allOf",
        "$ref",
        "definitions",
        "$defs",
        "$schema",
        "$id",
        "id",
        "prefixItems",
        "additionalItems",
        /* The drafts spell these differently, and targets test multipleOf in binary floats. */
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
    };
    static const char *const unchecked[] = {
        "pattern",
        "uniqueItems",
        "contains",
        "minContains",
        "maxContains",
        "minProperties",
        "maxProperties",
        "patternProperties",
        "propertyNames",
        "dependencies",
        "dependentRequired",
        "dependentSchemas",
        "unevaluatedItems",
        "unevaluatedProperties",
        "not",
        "if",
        "then",
        "else",
        "discriminator",
    };
    return !is_among(keyword, rewritten, GS_COUNT(rewritten)) && !is_among(keyword, gs_limit_names, GS_LIMIT_COUNT) &&
           !(w->is_stream && is_among(keyword, unchecked, GS_COUNT(unchecked))) &&
           !(w->drops_titles && gs_text_is(keyword, "title"));
}

/* Validators refuse a whole schema for an annotation of the wrong type. */
static bool is_well_formed(gs_text keyword, const gs_json *value)
{
    static const char *const texts[] = {"title", "description", "$comment", "contentEncoding", "contentMediaType"};
    static const char *const flags[] = {"readOnly", "writeOnly", "deprecated"};
    if (is_among(keyword, texts, GS_COUNT(texts)))
        return value->kind == GS_JSON_STRING;
    if (is_among(keyword, flags, GS_COUNT(flags)))
        return value->kind == GS_JSON_BOOLEAN;
    return gs_text_is(keyword, "examples") ? value->kind == GS_JSON_ARRAY : value->kind != GS_JSON_NULL;
}

/* Writes an item of a list that the drafts allow no repeats in, unless `written` has it. */
static void write_once(const writer *w, gs_names *written, const gs_json *item)
{
    size_t before = w->out->size, count = written->count;
    gs_json_write_comma(w->out);
    size_t start = w->out->size;
    gs_json_write(w->out, item);
    gs_error error;
    if (w->out->failed || gs_names_add(NULL, written, gs_text_from(gs_buffer_text(w->out), start), &error) != GS_OK)
        w->out->failed = true;
    else if (written->count == count)
        w->out->size = before;
}

static void write_key(const writer *w, const char *key)
{
    gs_json_write_key(w->out, gs_text_of(key));
}

static void write_member(const writer *w, gs_text key, const gs_json *value)
{
    size_t start = w->out->size;
    gs_json_write_key(w->out, key);
    if (!gs_json_write(w->out, value))
        w->out->size = start;
}

static void write_kind(const writer *w, unsigned kind)
{
    gs_json_write_comma(w->out);
    gs_json_write_string(w->out, gs_text_of(gs_json_kind_names[kind]));
}

/* Some targets convert by the first type that is not null, so that one is "string" where there are several. */
static unsigned write_given_kinds(const writer *w, place at)
{
    const gs_shape *shape = at.shape;
    bool adds_null = at.needs_null && !(shape->kinds & GS_HAS(GS_JSON_NULL));
    write_key(w, "type");
    if (!shape->kinds_are_a_list && shape->kind_count == 1 && !adds_null) {
        gs_json_write_string(w->out, gs_text_of(gs_json_kind_names[shape->kind_order[0]]));
        return shape->kinds;
    }
    gs_buffer_append_char(w->out, '[');
    bool string_is_due = shape->kinds & GS_HAS(GS_JSON_STRING);
    for (size_t i = 0; i < shape->kind_count; i++) {
        unsigned kind = shape->kind_order[i];
        if (kind != GS_JSON_NULL && string_is_due) {
            write_kind(w, GS_JSON_STRING);
            string_is_due = false;
        }
        if (kind != GS_JSON_STRING)
            write_kind(w, kind);
    }
    if (adds_null)
        write_kind(w, GS_JSON_NULL);
    gs_buffer_append_char(w->out, ']');
    return shape->kinds;
}

static unsigned write_seen_kinds(const writer *w, place at)
{
    static const unsigned order[] = {GS_JSON_STRING, GS_JSON_NUMBER, GS_JSON_INTEGER, GS_JSON_BOOLEAN,
                                     GS_JSON_OBJECT, GS_JSON_ARRAY,  GS_JSON_NULL};
    unsigned kinds = (at.seen ? at.seen->kinds : 0) | GS_HAS(GS_JSON_NULL);
    if (at.is_loose)
        kinds |= GS_HAS(GS_JSON_STRING) | GS_HAS(GS_JSON_OBJECT);
    if (kinds == GS_HAS(GS_JSON_NULL))
        kinds |= GS_HAS(GS_JSON_STRING);
    if (kinds & GS_HAS(GS_JSON_NUMBER))
        kinds &= ~GS_HAS(GS_JSON_INTEGER);
    write_key(w, "type");
    gs_buffer_append_char(w->out, '[');
    for (size_t i = 0; i < GS_COUNT(order); i++)
        if (kinds & GS_HAS(order[i]))
            write_kind(w, order[i]);
    gs_buffer_append_char(w->out, ']');
    return kinds;
}

static const gs_json_stats *seen_field(const gs_json_stats *seen, gs_text name)
{
    size_t index = seen ? gs_names_find(&seen->names, name) : GS_NO_INDEX;
    return index == GS_NO_INDEX ? NULL : gs_json_stats_field_at(seen, index);
}

static bool was_ever_absent(const gs_json_stats *object, gs_text name)
{
    const gs_json_stats *field = seen_field(object, name);
    return object && (field ? field->count : 0) < object->object_count;
}

static void write_property(const writer *w, place object, gs_text name)
{
    place field = {gs_shape_property(object.shape, name), seen_field(object.seen, name), object.depth + 1, false,
                   false};
    /* Parquet targets fill an absent field with null. */
    field.needs_null = object.depth == 0 && was_ever_absent(object.seen, name);
    gs_json_write_key(w->out, name);
    write_place(w, field);
}

/* A record's fields keep the order of the columns. Below that, the given order comes first. */
static void write_properties(const writer *w, place at)
{
    static const gs_names none;
    const gs_names *given = at.shape ? &at.shape->names : &none, *seen = at.seen ? &at.seen->names : &none;
    const gs_names *first = at.depth == 0 ? seen : given, *second = at.depth == 0 ? given : seen;
    write_key(w, "properties");
    gs_buffer_append_char(w->out, '{');
    for (size_t i = 0; i < first->count; i++)
        write_property(w, at, first->items[i]);
    for (size_t i = 0; i < second->count; i++)
        if (gs_names_find(first, second->items[i]) == GS_NO_INDEX)
            write_property(w, at, second->items[i]);
    gs_buffer_append_char(w->out, '}');
}

static void write_required(const writer *w, place at)
{
    const gs_json *names = gs_shape_keyword(at.shape, GS_TEXT("required"));
    gs_names written = {0};
    GS_JSON_EACH_ITEM (name, names) {
        if (name->kind != GS_JSON_STRING || was_ever_absent(at.seen, gs_json_text(name)))
            continue;
        if (written.count == 0) { /* Draft 4 refuses an empty list. */
            write_key(w, "required");
            gs_buffer_append_char(w->out, '[');
        }
        write_once(w, &written, name);
    }
    if (written.count > 0)
        gs_buffer_append_char(w->out, ']');
    gs_names_free(&written);
}

static void write_object_parts(const writer *w, place at, unsigned kinds)
{
    const gs_shape *shape = at.shape;
    bool is_inferred = !shape && kinds & GS_HAS(GS_JSON_OBJECT) && at.seen && !at.seen->is_map && !at.is_loose;
    if (is_inferred || (shape && shape->has_properties) || (w->is_stream && at.depth == 0))
        write_properties(w, at);
    if (!shape)
        return;
    if (shape->others) {
        write_key(w, "additionalProperties");
        write_place(w, (place){shape->others, at.seen ? at.seen->others : NULL, at.depth + 1, false, false});
    } else if (shape->is_closed && shape->has_properties) {
        write_key(w, "additionalProperties");
        gs_buffer_append_text(w->out, GS_TEXT("false"));
    } else {
        const gs_json *others = gs_shape_keyword(shape, GS_TEXT("additionalProperties"));
        if (others && others->flags & GS_JSON_TRUE)
            write_member(w, GS_TEXT("additionalProperties"), others);
    }
    if (!w->is_stream || shape->has_properties)
        write_required(w, at);
}

static void write_items(const writer *w, place at)
{
    write_key(w, "items");
    if (at.shape && !at.shape->items)
        gs_buffer_append_text(w->out, GS_TEXT("{}"));
    else
        write_place(w, (place){at.shape ? at.shape->items : NULL, at.seen ? at.seen->items : NULL, at.depth + 1, false,
                               !at.shape && w->loose_arrays});
}

/* A list of choices must have null as well as the type does. */
static void write_choices(const writer *w, const gs_json *list, const gs_json *only, bool allows_null)
{
    write_key(w, "enum");
    gs_buffer_append_char(w->out, '[');
    const gs_json *first = only ? only : list + 1, *end = only ? only + only->span : list + list->span;
    gs_names written = {0};
    for (const gs_json *choice = first; choice < end; choice += choice->span) {
        write_once(w, &written, choice);
        allows_null &= choice->kind != GS_JSON_NULL;
    }
    gs_names_free(&written);
    gs_buffer_append_string(w->out, allows_null ? ",null]" : "]");
}

static void write_keywords(const writer *w, place at)
{
    const gs_shape *shape = at.shape;
    const gs_json *const *limits = shape->limits;
    if ((at.depth > 0 || !w->is_stream) && (limits[GS_LIMIT_ENUM] || limits[GS_LIMIT_CONST]))
        write_choices(w, limits[GS_LIMIT_ENUM], limits[GS_LIMIT_CONST],
                      at.needs_null || shape->kinds & GS_HAS(GS_JSON_NULL));
    for (gs_limit limit = GS_LIMIT_MINIMUM; limit < GS_LIMIT_COUNT; limit++)
        if (limits[limit])
            write_member(w, gs_text_of(gs_limit_names[limit]), limits[limit]);

    const gs_json *sources[] = {shape->outer, shape->sole == shape->outer ? NULL : shape->sole};
    for (size_t i = 0; i < GS_COUNT(sources); i++)
        GS_JSON_EACH_MEMBER (key, sources[i])
            if (is_passed_on(w, gs_json_text(key)) && is_well_formed(gs_json_text(key), key + 1) &&
                gs_shape_keyword(shape, gs_json_text(key)) == key + 1)
                write_member(w, gs_json_text(key), key + 1);
}

static void write_format(const writer *w, place at)
{
    gs_format format = at.shape ? at.shape->format : GS_FORMAT_NONE;
    const gs_json *other = at.shape ? gs_shape_keyword(at.shape, GS_TEXT("format")) : NULL;
    if (!format && !other && at.seen && gs_shape_is_open(at.shape))
        format = at.seen->format;
    if (format) {
        write_key(w, "format");
        gs_json_write_string(w->out, gs_text_of(gs_format_names[format]));
    } else if (gs_json_is(other, GS_JSON_STRING)) {
        write_member(w, GS_TEXT("format"), other);
    }
}

static void write_place(const writer *w, place at)
{
    at.needs_null |= at.seen && at.seen->kinds & GS_HAS(GS_JSON_NULL);
    gs_buffer_append_char(w->out, '{');
    unsigned kinds = 0;
    bool is_record = w->is_stream && at.depth == 0;
    if (!gs_shape_is_open(at.shape) && (!is_record || at.shape->kinds & GS_HAS(GS_JSON_OBJECT)))
        kinds = write_given_kinds(w, at);
    else if (!at.shape || (w->is_stream && at.depth <= 1))
        kinds = write_seen_kinds(w, at);
    write_format(w, at);
    write_object_parts(w, at, kinds);
    if (kinds & GS_HAS(GS_JSON_ARRAY) || (at.shape && at.shape->items))
        write_items(w, at);
    if (at.shape)
        write_keywords(w, at);
    gs_buffer_append_char(w->out, '}');
}

void gs_schema_write_plain(gs_buffer *out, const gs_shape *shape)
{
    write_place(&(writer){.out = out}, (place){.shape = shape});
}

void gs_schema_write_untitled(gs_buffer *out, const gs_shape *shape)
{
    write_place(&(writer){.out = out, .drops_titles = true}, (place){.shape = shape});
}

void gs_schema_write_inferred(gs_buffer *out, const gs_json_stats *seen)
{
    write_place(&(writer){.out = out}, (place){.seen = seen});
}

void gs_schema_write_stream(gs_buffer *out, const gs_shape *shape, const gs_json_stats *records, bool loose_arrays)
{
    write_place(&(writer){out, true, loose_arrays, false}, (place){.shape = shape, .seen = records});
}
