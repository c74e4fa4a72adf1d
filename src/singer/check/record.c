/* The faults of a parsed record, each with its field. */
#include <stdio.h>

#include "base/memory.h"
#include "base/utf8.h"
#include "singer/check/check.h"

typedef struct walk {
    gs_singer_reader *reader;
    gs_checked_stream *stream;
    gs_error *error;
} walk;

#define report(w, gravity, path, ...)                                                                                  \
    gs_problem((w)->reader, gravity, &(w)->stream->stream, GS_FIELD(path), __VA_ARGS__)

static gs_status check_value(const walk *w, const gs_json *value, gs_schema_rule *rule, const gs_field_path *path);

static size_t format_path(gs_field_name *name, const gs_field_path *path)
{
    size_t size = path->outer ? format_path(name, path->outer) : 0, room = sizeof name->text - size;
    char *out = name->text + size;
    if (path->name.data)
        snprintf(out, room, "%s%.*s", path->outer ? "." : "", (int)path->name.size, path->name.data);
    else if (path->item == GS_NO_INDEX)
        snprintf(out, room, "[]");
    else
        snprintf(out, room, "[%zu]", path->item);
    return size + strlen(out);
}

gs_field_name gs_field_path_format(const gs_field_path *path)
{
    gs_field_name name;
    name.text[gs_utf8_valid_size((gs_text){name.text, format_path(&name, path)})] = '\0';
    return name;
}

static gs_quoted describe(const gs_json *value)
{
    if (value->kind == GS_JSON_STRING)
        return gs_quote(gs_json_text(value));
    static const char *const words[] = {
        [GS_JSON_NULL] = "null", [GS_JSON_ARRAY] = "an array", [GS_JSON_OBJECT] = "an object"};
    gs_text text = GS_HAS(value->kind) & GS_HAS_NUMBERS ? gs_json_text(value)
                   : value->kind == GS_JSON_BOOLEAN     ? gs_text_of(value->flags & GS_JSON_TRUE ? "true" : "false")
                                                        : gs_text_of(words[value->kind]);
    gs_quoted described;
    snprintf(described.text, sizeof described.text, "%.*s", (int)text.size, text.data);
    return described;
}

static void report_type(const walk *w, const gs_json *value, const gs_shape *shape, const gs_field_path *path)
{
    char types[sizeof "null or boolean or integer or number or string or array or object"] = "";
    for (size_t i = 0, size = 0; i < shape->kind_count; i++, size = strlen(types))
        snprintf(types + size, sizeof types - size, "%s%s", i ? " or " : "", gs_json_kind_names[shape->kind_order[i]]);
    report(w, GS_PROBLEM_ERROR, path, "%s is not of the schema's type, %s", describe(value).text, types);
}

/* Exports send such rows on purpose, and their SCHEMA then lets the key be null. */
static void warn_of_empty_key(const walk *w, gs_schema_rule *key, const gs_field_path *path)
{
    report(w, GS_PROBLEM_WARNING, path,
           "this is the first record with no value for the key; hotglue's targets take those, but others stop");
    gs_singer_reader_pause(w->reader);
    key->must_have_value = false;
    gs_schema_rule_expect(&w->stream->rule, key, key->is_required);
}

static void report_absent(const walk *w, gs_schema_rule *field, const gs_field_path *path)
{
    if (field->is_required)
        report(w, GS_PROBLEM_ERROR, path, "the field is required, but missing");
    else if (field->kinds & GS_HAS(GS_JSON_NULL))
        warn_of_empty_key(w, field, path);
    else if (field->is_key)
        report(w, GS_PROBLEM_ERROR, path, "the key is missing");
    else
        report(w, GS_PROBLEM_ERROR, path, "the field is missing, and its type does not allow null");
}

static gs_status check_absent(const walk *w, const gs_json *object, gs_schema_rule *rule, const gs_field_path *path)
{
    gs_names present = {0};
    gs_status status = GS_OK;
    GS_JSON_EACH_MEMBER (key, object)
        if (status == GS_OK)
            status = gs_names_add(NULL, &present, gs_json_text(key), w->error);

    const gs_names *declared = &rule->shape->names;
    for (size_t i = 0; status == GS_OK && i < declared->count; i++)
        if (rule->fields[i].is_expected && gs_names_find(&present, declared->items[i]) == GS_NO_INDEX)
            report_absent(w, &rule->fields[i], &(gs_field_path){path, declared->items[i], 0});
    GS_JSON_EACH_ITEM (name, rule->required)
        if (status == GS_OK && name->kind == GS_JSON_STRING &&
            gs_names_find(declared, gs_json_text(name)) == GS_NO_INDEX &&
            gs_names_find(&present, gs_json_text(name)) == GS_NO_INDEX)
            report_absent(w, &(gs_schema_rule){.is_required = true}, &(gs_field_path){path, gs_json_text(name), 0});
    gs_names_free(&present);
    return status;
}

static void check_layout(const walk *w, uint64_t layout)
{
    gs_checked_stream *stream = w->stream;
    if (stream->is_layout_free || stream->layout == layout)
        return;
    gs_singer_reader_pause(w->reader);
    stream->is_layout_free = stream->layout != 0;
    stream->layout = layout;
    if (stream->is_layout_free)
        report(w, GS_PROBLEM_WARNING, NULL,
               "the fields or their order differ from the first record's, so target-csv needs \"fixed_headers\"");
}

static gs_status check_object(const walk *w, const gs_json *object, gs_schema_rule *rule, const gs_field_path *path)
{
    size_t expected = 0, wanted = rule->expected_count, guess = 0;
    uint64_t layout = GS_EMPTY_LAYOUT;
    GS_JSON_EACH_MEMBER (key, object) {
        const gs_field_path *inner = &(gs_field_path){path, gs_json_text(key), 0};
        size_t index = gs_names_find_near(&rule->shape->names, inner->name, guess);
        if (index != GS_NO_INDEX) {
            guess = index + 1;
            layout = gs_layout_add(layout, index);
            expected += rule->fields[index].is_expected;
            GS_TRY(check_value(w, key + 1, &rule->fields[index], inner));
        } else if (rule->is_closed) {
            report(w, GS_PROBLEM_ERROR, inner, "the schema does not declare the field");
        } else {
            GS_TRY(check_value(w, key + 1, rule->others, inner));
        }
    }
    if (expected < wanted || rule->requires_undeclared)
        GS_TRY(check_absent(w, object, rule, path));
    if (!path)
        check_layout(w, layout);
    return GS_OK;
}

static gs_status check_value(const walk *w, const gs_json *value, gs_schema_rule *rule, const gs_field_path *path)
{
    if (!rule)
        return GS_OK;
    if (!(rule->kinds & GS_HAS(value->kind))) {
        report_type(w, value, rule->shape, path);
        return GS_OK;
    }
    if (value->kind == GS_JSON_NULL && rule->must_have_value)
        warn_of_empty_key(w, rule, path);
    if (value->kind == GS_JSON_STRING && rule->format && !gs_format_accepts(rule->format, gs_json_text(value)))
        report(w, GS_PROBLEM_ERROR, path, "%s is not a %s in ISO 8601", describe(value).text,
               gs_format_names[rule->format]);
    gs_limit broken = rule->has_limits ? gs_find_broken_limit(value, rule->shape) : GS_LIMIT_COUNT;
    if (broken != GS_LIMIT_COUNT)
        report(w, GS_PROBLEM_ERROR, path, "%s does not meet the schema's %s", describe(value).text,
               gs_limit_names[broken]);

    size_t index = 0;
    GS_JSON_EACH_ITEM (item, value)
        GS_TRY(check_value(w, item, rule->items, &(gs_field_path){path, .item = index++}));
    return value->kind == GS_JSON_OBJECT ? check_object(w, value, rule, path) : GS_OK;
}

gs_status gs_check_record(gs_singer_reader *reader, gs_checked_stream *stream, const gs_json *record, gs_error *error)
{
    const walk *w = &(walk){reader, stream, error};
    if (stream->rule.shape)
        return check_value(w, record, &stream->rule, NULL);
    if (!stream->was_told_of_schema) {
        if (stream->schema_text.size == 0)
            report(w, GS_PROBLEM_ERROR, NULL, "the stream's first RECORD has no SCHEMA before it");
        gs_singer_reader_pause(reader);
        stream->was_told_of_schema = true;
    }
    return GS_OK;
}
