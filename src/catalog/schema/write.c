#include "catalog/schema/write.h"

#include "catalog/schema/keywords.h"
#include "text/json/write.h"

/* One schema within the whole. At least one of `shape` and `stats` is usually there. */
typedef struct place {
    const gs_shape *shape;
    const gs_stats *stats;
    int depth;
    bool needs_null;
    bool is_loose; /* An item of a loose array. */
} place;

typedef struct writer {
    gs_buffer *out;
    bool is_stream;
    gs_stream_schema stream;
    bool unwraps;
} writer;

static void write_place(const writer *w, place at);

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
    gs_json_write_item(w->out, gs_text_of(gs_json_kind_names[kind]));
}

static void write_kinds(const writer *w, unsigned kinds)
{
    static const unsigned order[] = {GS_JSON_STRING, GS_JSON_NUMBER, GS_JSON_INTEGER, GS_JSON_BOOLEAN,
                                     GS_JSON_OBJECT, GS_JSON_ARRAY,  GS_JSON_NULL};
    for (size_t i = 0; i < GS_COUNT(order); i++)
        if (kinds & GS_HAS(order[i]))
            write_kind(w, order[i]);
}

/* Some targets convert by the first type that is not null, so that one is "string" where there are several. */
static unsigned write_given_kinds(const writer *w, place at)
{
    const gs_shape *shape = at.shape;
    unsigned added =
        ((at.stats ? at.stats->kinds : 0) | (at.needs_null ? GS_HAS(GS_JSON_NULL) : 0)) & ~gs_shape_kinds(shape);
    write_key(w, "type");
    if (!shape->kinds_are_a_list && shape->kind_count == 1 && !added) {
        gs_json_write_string(w->out, gs_text_of(gs_json_kind_names[shape->kind_order[0]]));
        return shape->kinds;
    }
    gs_buffer_append_char(w->out, '[');
    bool string_is_due = (shape->kinds | added) & GS_HAS(GS_JSON_STRING);
    for (size_t i = 0; i < shape->kind_count; i++) {
        unsigned kind = shape->kind_order[i];
        if (kind != GS_JSON_NULL && string_is_due) {
            write_kind(w, GS_JSON_STRING);
            string_is_due = false;
        }
        if (kind != GS_JSON_STRING)
            write_kind(w, kind);
    }
    write_kinds(w, added & ~GS_HAS(GS_JSON_STRING));
    gs_buffer_append_char(w->out, ']');
    return shape->kinds | added;
}

static unsigned write_inferred_kinds(const writer *w, unsigned kinds)
{
    kinds |= GS_HAS(GS_JSON_NULL);
    if (kinds == GS_HAS(GS_JSON_NULL))
        kinds |= GS_HAS(GS_JSON_STRING);
    if (kinds & GS_HAS(GS_JSON_NUMBER))
        kinds &= ~GS_HAS(GS_JSON_INTEGER);
    write_key(w, "type");
    gs_buffer_append_char(w->out, '[');
    write_kinds(w, kinds);
    gs_buffer_append_char(w->out, ']');
    return kinds;
}

static const gs_stats *field_stats(const gs_stats *stats, gs_text name)
{
    size_t index = stats ? gs_names_find(&stats->names, name) : GS_NO_INDEX;
    return index == GS_NO_INDEX ? NULL : gs_stats_field_at(stats, index);
}

static bool was_ever_absent(const gs_stats *object, gs_text name)
{
    const gs_stats *field = field_stats(object, name);
    return object && (field ? field->count : 0) < object->object_count;
}

static void write_property(const writer *w, place object, gs_text name)
{
    place field = {gs_shape_property(object.shape, name), field_stats(object.stats, name), object.depth + 1, false,
                   false};
    /* Parquet targets fill an absent field with null. */
    field.needs_null = object.depth == 0 && was_ever_absent(object.stats, name);
    gs_json_write_key(w->out, name);
    write_place(w, field);
}

static bool has_only_columns(const writer *w, place at)
{
    return at.depth == 0 && (w->stream.is_hint || w->stream.declares_only_columns);
}

/* A record's fields keep the order of the columns. Below that, the given order comes first. */
static void write_properties(const writer *w, place at)
{
    static const gs_names none;
    const gs_names *met = at.stats ? &at.stats->names : &none;
    const gs_names *given = at.shape && !has_only_columns(w, at) ? &at.shape->names : &none;
    const gs_names *first = at.depth == 0 ? met : given, *second = at.depth == 0 ? given : met;
    write_key(w, "properties");
    gs_buffer_append_char(w->out, '{');
    for (size_t i = 0; i < first->count; i++)
        write_property(w, at, first->items[i]);
    for (size_t i = 0; i < second->count; i++)
        if (gs_names_find(first, second->items[i]) == GS_NO_INDEX)
            write_property(w, at, second->items[i]);
    for (size_t i = 0; at.depth == 0 && w->stream.keys && i < w->stream.keys->count; i++) {
        gs_text key = gs_text_of(w->stream.keys->items[i]);
        if (gs_names_find(met, key) == GS_NO_INDEX && gs_names_find(given, key) == GS_NO_INDEX)
            write_property(w, at, key);
    }
    gs_buffer_append_char(w->out, '}');
}

static void write_required(const writer *w, place at)
{
    const gs_json *names = gs_shape_keyword(at.shape, GS_TEXT("required"));
    gs_names written = {0};
    GS_JSON_EACH_ITEM (name, names) {
        if (name->kind != GS_JSON_STRING || was_ever_absent(at.stats, gs_json_text(name)) ||
            (has_only_columns(w, at) && !field_stats(at.stats, gs_json_text(name))))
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
    bool is_inferred = !shape && kinds & GS_HAS(GS_JSON_OBJECT) && at.stats && !at.stats->is_map && !at.is_loose;
    if (is_inferred || (shape && shape->has_properties) || (w->is_stream && at.depth == 0))
        write_properties(w, at);
    if (!shape || w->stream.is_hint)
        return;
    if (w->is_stream && shape->patterns) {
        /* The patterns are left out, and which members are "additional" depends on them. */
    } else if (shape->others) {
        write_key(w, "additionalProperties");
        write_place(w, (place){shape->others, at.stats ? at.stats->others : NULL, at.depth + 1, false, false});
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

static void write_list(const writer *w, const char *keyword, gs_shapes shapes, int depth)
{
    write_key(w, keyword);
    gs_buffer_append_char(w->out, '[');
    for (size_t i = 0; i < shapes.count; i++) {
        gs_json_write_comma(w->out);
        write_place(w, (place){.shape = &shapes.items[i], .depth = depth});
    }
    gs_buffer_append_char(w->out, ']');
}

static void write_items(const writer *w, place at)
{
    const gs_shape *shape = at.shape, *items = shape ? shape->items : NULL;
    bool has_positions = shape && shape->first_items.count > 0;
    if (has_positions && w->unwraps) {
        write_list(w, shape->lists_items ? "items" : "prefixItems", shape->first_items, at.depth + 1);
        if (!items)
            return;
    }
    write_key(w, has_positions && w->unwraps && shape->lists_items ? "additionalItems" : "items");
    bool is_loose = w->stream.loose_arrays && (!shape || w->stream.is_hint);
    if (shape && !is_loose && (!items || (has_positions && !w->unwraps))) /* The drafts share no word for positions. */
        gs_buffer_append_text(w->out, GS_TEXT("{}"));
    else
        write_place(w,
                    (place){is_loose ? NULL : items, at.stats ? at.stats->items : NULL, at.depth + 1, false, is_loose});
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

static bool has_fact(place at, unsigned fact)
{
    return at.stats && at.stats->facts & fact;
}

static void write_keywords(const writer *w, place at)
{
    const gs_shape *shape = at.shape;
    static const gs_json *const none[GS_LIMIT_COUNT];
    const gs_json *const *limits = has_fact(at, GS_FACT_BREAKS_LIMIT) ? none : shape->limits;
    if ((at.depth > 0 || !w->is_stream) && (limits[GS_LIMIT_ENUM] || limits[GS_LIMIT_CONST]))
        write_choices(w, limits[GS_LIMIT_ENUM], limits[GS_LIMIT_CONST],
                      at.needs_null || shape->kinds & GS_HAS(GS_JSON_NULL));
    for (gs_limit limit = GS_LIMIT_MINIMUM; limit < GS_LIMIT_COUNT; limit++)
        if (limits[limit])
            write_member(w, gs_text_of(gs_limit_names[limit]), limits[limit]);

    const gs_json *sources[] = {shape->outer, shape->sole == shape->outer ? NULL : shape->sole};
    for (size_t i = 0; i < GS_COUNT(sources); i++)
        GS_JSON_EACH_MEMBER (key, sources[i])
            if (gs_keyword_is_passed_on(gs_json_text(key), key + 1, w->is_stream) &&
                !(w->unwraps && gs_json_is_string(key, "title")) &&
                gs_shape_keyword(shape, gs_json_text(key)) == key + 1)
                write_member(w, gs_json_text(key), key + 1);
}

static void write_format(const writer *w, place at)
{
    gs_format of_type = at.stats ? at.stats->format : GS_FORMAT_NONE;
    gs_format format = at.shape ? at.shape->format : GS_FORMAT_NONE;
    const gs_json *other = at.shape && !format ? gs_shape_keyword(at.shape, GS_TEXT("format")) : NULL;
    /* The text inside a column is not checked against a hint. */
    if (has_fact(at, GS_FACT_BREAKS_FORMAT) || (w->stream.is_hint && at.depth > 1 && gs_format_is_temporal(format)))
        format = GS_FORMAT_NONE;
    if (of_type && (w->stream.is_hint || (!format && !other && gs_shape_is_open(at.shape))))
        format = of_type;
    if (format) {
        write_key(w, "format");
        gs_json_write_string(w->out, gs_text_of(gs_format_names[format]));
    } else if (gs_json_is(other, GS_JSON_STRING)) {
        write_member(w, GS_TEXT("format"), other);
    }
}

static bool fits_hint(place at)
{
    if (gs_shape_is_open(at.shape))
        return false;
    unsigned kinds = at.stats ? at.stats->kinds & ~GS_HAS(GS_JSON_NULL) : 0, allowed = gs_shape_kinds(at.shape);
    if (at.depth > 1 || has_fact(at, GS_FACT_HAS_VALUES))
        return !(kinds & ~allowed);
    /* Text without values is what an empty column is taken for. It is also what objects, arrays and fields of several
     * types or with the format singer.decimal are read as, and those stay strings. */
    allowed &= ~GS_HAS(GS_JSON_NULL);
    return !(kinds & GS_HAS(GS_JSON_STRING)) || allowed & GS_HAS(GS_JSON_STRING) ||
           (!(allowed & ~GS_HAS_NUMBERS) && at.shape->format != GS_FORMAT_DECIMAL) ||
           allowed == GS_HAS(GS_JSON_BOOLEAN);
}

/* Whether several alternatives describe the insides of one kind of container, so that merging them allows less. */
static bool has_rival_contents(const gs_shape *shape)
{
    unsigned taken = 0;
    for (size_t i = 0; i < shape->alternatives.count; i++) {
        const gs_shape *alternative = &shape->alternatives.items[i];
        unsigned containers = gs_shape_kinds(alternative) & GS_HAS_CONTAINERS;
        if (taken & containers || has_rival_contents(alternative))
            return true;
        taken |= containers;
    }
    return false;
}

static void write_place(const writer *w, place at)
{
    bool is_record = w->is_stream && at.depth == 0, is_hint = w->stream.is_hint;
    /* Only a record's own fields need a type. One that was inferred here would change with the batch. */
    if (is_hint && at.depth > 1 && at.shape && gs_shape_is_open(at.shape)) {
        gs_buffer_append_text(w->out, GS_TEXT("{}"));
        return;
    }
    if (is_hint && !is_record && !fits_hint(at))
        at.shape = NULL;
    at.needs_null |= at.stats && at.stats->kinds & GS_HAS(GS_JSON_NULL);
    gs_buffer_append_char(w->out, '{');
    unsigned kinds = at.stats ? at.stats->kinds : 0;
    if (is_hint && at.shape && !is_record)
        kinds = write_inferred_kinds(w, at.shape->kinds);
    else if (!is_hint && !gs_shape_is_open(at.shape) && (!is_record || at.shape->kinds & GS_HAS(GS_JSON_OBJECT)))
        kinds = write_given_kinds(w, at);
    else if (!at.shape || (w->is_stream && at.depth <= 1))
        kinds = write_inferred_kinds(w, kinds | (at.is_loose ? GS_HAS(GS_JSON_STRING) | GS_HAS(GS_JSON_OBJECT) : 0));
    else
        kinds = 0;
    write_format(w, at);

    /* Without records to widen it by, the merged form could refuse a valid value. */
    bool is_plain = at.shape && !w->is_stream, has_rivals = is_plain && at.depth > 0 && has_rival_contents(at.shape);
    if (has_rivals || (is_plain && at.shape->allows_any_text))
        write_list(w, "anyOf", at.shape->alternatives, at.depth + 1);
    if (!has_rivals)
        write_object_parts(w, at, kinds);
    if (!has_rivals &&
        (kinds & GS_HAS(GS_JSON_ARRAY) || (at.shape && (at.shape->items || at.shape->first_items.count))))
        write_items(w, at);
    if (at.shape && !is_hint)
        write_keywords(w, at);
    gs_buffer_append_char(w->out, '}');
}

void gs_schema_write_plain(gs_buffer *out, const gs_shape *shape)
{
    write_place(&(writer){.out = out}, (place){.shape = shape});
}

void gs_schema_write_unwrapped(gs_buffer *out, const gs_shape *shape)
{
    write_place(&(writer){.out = out, .unwraps = true}, (place){.shape = shape});
}

void gs_schema_write_inferred(gs_buffer *out, const gs_stats *stats)
{
    write_place(&(writer){.out = out}, (place){.stats = stats});
}

void gs_schema_write_stream(gs_buffer *out, gs_stream_schema schema, const gs_stats *records)
{
    write_place(&(writer){out, true, schema, false}, (place){.shape = schema.shape, .stats = records});
}
