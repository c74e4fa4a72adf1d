/* The faults of a SCHEMA message. It must suit JSON Schema's drafts 4, 7 and 2020-12 at once. */
#include "singer/check/check.h"
#include "text/json/write.h"

#define KIND(kind) GS_HAS(GS_JSON_##kind)
#define SCHEMA_KINDS (KIND(OBJECT) | KIND(BOOLEAN))

typedef enum holding { HOLDS_DATA, HOLDS_SCHEMAS, HOLDS_FIELDS, HOLDS_NAMED_SCHEMAS, HOLDS_ITEMS } holding;

static const struct {
    const char *name;
    unsigned kinds;
    const char *description;
    holding holds;
} keywords[] = {
    {"type", KIND(STRING) | KIND(ARRAY), "a name or a list of names", HOLDS_DATA},
    {"format", KIND(STRING), "a name", HOLDS_DATA},
    {"properties", KIND(OBJECT), "an object", HOLDS_FIELDS},
    {"patternProperties", KIND(OBJECT), "an object", HOLDS_NAMED_SCHEMAS},
    {"definitions", KIND(OBJECT), "an object", HOLDS_NAMED_SCHEMAS},
    {"$defs", KIND(OBJECT), "an object", HOLDS_NAMED_SCHEMAS},
    {"additionalProperties", SCHEMA_KINDS, "a schema", HOLDS_SCHEMAS},
    {"not", SCHEMA_KINDS, "a schema", HOLDS_SCHEMAS},
    {"items", SCHEMA_KINDS, "one schema", HOLDS_ITEMS},
    {"anyOf", KIND(ARRAY), "a list", HOLDS_SCHEMAS},
    {"oneOf", KIND(ARRAY), "a list", HOLDS_SCHEMAS},
    {"allOf", KIND(ARRAY), "a list", HOLDS_SCHEMAS},
    {"required", KIND(ARRAY), "a list of names", HOLDS_DATA},
    {"enum", KIND(ARRAY), "a list", HOLDS_DATA},
    {"minimum", GS_HAS_NUMBERS, "a number", HOLDS_DATA},
    {"maximum", GS_HAS_NUMBERS, "a number", HOLDS_DATA},
    {"minLength", KIND(INTEGER), "an integer", HOLDS_DATA},
    {"maxLength", KIND(INTEGER), "an integer", HOLDS_DATA},
    {"minItems", KIND(INTEGER), "an integer", HOLDS_DATA},
    {"maxItems", KIND(INTEGER), "an integer", HOLDS_DATA},
};

typedef struct walk {
    gs_singer_reader *reader;
    gs_tap_stream *stream;
} walk;

#define report(w, gravity, path, ...) gs_problem((w)->reader, gravity, (w)->stream, GS_FIELD(path), __VA_ARGS__)

static void check_keywords(const walk *w, const gs_json *schema, const gs_field_path *path);

/* `listed` collects the kinds of a list. */
static void check_type_name(const walk *w, const gs_json *name, unsigned *listed, const gs_field_path *path)
{
    unsigned kind = 0;
    while (kind <= GS_JSON_OBJECT && !gs_json_is_string(name, gs_json_kind_names[kind]))
        kind++;
    if (name->kind != GS_JSON_STRING)
        report(w, GS_PROBLEM_ERROR, path, "the list of types holds something other than a name");
    else if (kind > GS_JSON_OBJECT)
        report(w, GS_PROBLEM_ERROR, path, "%s is not a type in JSON Schema", GS_QUOTE(gs_json_text(name)));
    else if (*listed & GS_HAS(kind))
        report(w, GS_PROBLEM_ERROR, path, "the type %s is listed twice", GS_QUOTE(gs_json_text(name)));
    *listed |= GS_HAS(kind);
}

static void check_type(const walk *w, const gs_json *type, const gs_field_path *path)
{
    unsigned listed = 0;
    if (gs_json_is(type, GS_JSON_STRING))
        check_type_name(w, type, &listed, path);
    GS_JSON_EACH_ITEM (name, type)
        check_type_name(w, name, &listed, path);
    if (gs_json_is(type, GS_JSON_ARRAY) && type->size == 0)
        report(w, GS_PROBLEM_ERROR, path, "the list of types is empty");
}

static void check_contents(const walk *w, const gs_json *value, holding holds, const gs_field_path *path)
{
    if (holds == HOLDS_ITEMS) {
        check_keywords(w, value, &(gs_field_path){path, .item = GS_NO_INDEX});
    } else if (holds == HOLDS_SCHEMAS) {
        if (value->kind != GS_JSON_ARRAY)
            check_keywords(w, value, path);
        GS_JSON_EACH_ITEM (branch, value)
            check_keywords(w, branch, path);
    } else if (holds != HOLDS_DATA) {
        GS_JSON_EACH_MEMBER (name, value)
            check_keywords(w, name + 1, holds == HOLDS_FIELDS ? &(gs_field_path){path, gs_json_text(name), 0} : path);
    }
}

static void check_keyword(const walk *w, gs_text name, const gs_json *value, const gs_field_path *path)
{
    if (gs_text_is(name, "exclusiveMinimum") || gs_text_is(name, "exclusiveMaximum"))
        report(w, GS_PROBLEM_ERROR, path, "%s is a boolean in draft 4 and a number later, so some target refuses it",
               GS_QUOTE(name));
    else if (gs_text_is(name, "multipleOf"))
        report(w, GS_PROBLEM_WARNING, path,
               "hotglue's targets test \"multipleOf\" in floats, and refuse valid numbers");
    else if (gs_text_is(name, "x-hotglue") && !path)
        report(w, GS_PROBLEM_WARNING, path, "\"x-hotglue\" is read beside the schema, not inside it");
    else if (gs_text_is(name, "type"))
        check_type(w, value, path);

    for (size_t i = 0; i < GS_COUNT(keywords); i++) {
        if (!gs_text_is(name, keywords[i].name))
            continue;
        if (keywords[i].kinds & GS_HAS(value->kind))
            check_contents(w, value, keywords[i].holds, path);
        else
            report(w, GS_PROBLEM_ERROR, path, "%s is not %s", GS_QUOTE(name), keywords[i].description);
        break;
    }
}

static void check_keywords(const walk *w, const gs_json *schema, const gs_field_path *path)
{
    if (!(GS_HAS(schema->kind) & SCHEMA_KINDS))
        report(w, GS_PROBLEM_ERROR, path, "the schema is not an object");
    GS_JSON_EACH_MEMBER (key, schema)
        check_keyword(w, gs_json_text(key), key + 1, path);
}

/* Targets that make a column of each field read no further than its first type. */
static void check_column(const walk *w, const gs_json *schema, const gs_field_path *path)
{
    const gs_json *type = gs_json_get(schema, "type");
    if (!type)
        report(w, GS_PROBLEM_ERROR, path, "the field has no \"type\", so some targets %s",
               gs_json_get(schema, "anyOf") ? "go by the first branch of its \"anyOf\"" : "drop it");
    bool follows_other = false;
    GS_JSON_EACH_ITEM (name, type) {
        if (gs_json_is_string(name, "string") && follows_other)
            report(w, GS_PROBLEM_ERROR, path, "\"string\" is not the first type, which target-parquet converts by");
        follows_other |= !gs_json_is_string(name, "null");
    }
}

static void check_keys(const walk *w, gs_schema_rule *record, const gs_json *keys)
{
    if (!gs_json_is(keys, GS_JSON_ARRAY))
        report(w, GS_PROBLEM_ERROR, NULL, "the SCHEMA needs a list of fields under \"key_properties\"");
    else if (keys->size == 0)
        report(w, GS_PROBLEM_WARNING, NULL, "\"key_properties\" is empty, which PipelineWise's targets refuse");
    GS_JSON_EACH_ITEM (key, keys) {
        if (key->kind != GS_JSON_STRING) {
            report(w, GS_PROBLEM_ERROR, NULL, "\"key_properties\" holds something other than a name");
            continue;
        }
        size_t index = gs_names_find(&record->shape->names, gs_json_text(key));
        const gs_field_path *path = &(gs_field_path){.name = gs_json_text(key)};
        if (index == GS_NO_INDEX) {
            report(w, GS_PROBLEM_ERROR, path, "the key is not a top-level field of the schema");
        } else {
            record->fields[index].is_key = record->fields[index].must_have_value = true;
            gs_schema_rule_expect(record, &record->fields[index], true);
        }
    }
}

/* A schema past the limits leaves the stream without a rule. */
static gs_status adopt(const walk *w, gs_checked_stream *stream, gs_text schema, gs_error *error)
{
    gs_singer_reader_pause(w->reader);
    stream->stream.generation++;
    stream->mark_count = 0;
    stream->is_layout_free |= stream->layout != 0;
    gs_schema_rule_free(&stream->rule);
    gs_shape_free(&stream->shape);
    gs_document_free(&stream->schema);
    GS_TRY(gs_document_parse(&stream->schema, schema, "the schema", error));
    gs_status status = gs_shape_compile(&stream->shape, stream->schema.root, error);
    if (status == GS_ERROR_LIMIT) {
        report(w, GS_PROBLEM_ERROR, NULL, "%s", error->message);
        return GS_OK;
    }
    GS_TRY(status);

    gs_schema_rule *record = &stream->rule;
    GS_TRY(gs_schema_rule_compile(record, &stream->shape, &stream->mark_count, error));
    record->is_closed = stream->shape.has_properties;
    for (size_t i = 0; i < stream->shape.names.count; i++)
        if (!(record->fields[i].kinds & KIND(NULL)))
            gs_schema_rule_expect(record, &record->fields[i], true);
    return GS_OK;
}

gs_status gs_check_schema(gs_singer_reader *reader, gs_checked_stream *stream, const gs_json *message, gs_error *error)
{
    const walk *w = &(walk){reader, &stream->stream};
    const gs_json *schema = gs_json_get(message, "schema"), *keys = gs_json_get(message, "key_properties");
    gs_buffer before = stream->schema_text, *text = &stream->schema_text;
    *text = (gs_buffer){0};
    gs_json_write(text, schema);
    size_t schema_size = text->size;
    if (keys)
        gs_json_write(text, keys);
    bool is_first = before.size == 0, is_same = gs_text_equal(gs_buffer_text(&before), gs_buffer_text(text));
    gs_buffer_free(&before);
    GS_TRY(gs_buffer_check(text, error));
    if (is_same)
        return GS_OK;
    if (!is_first)
        report(w, GS_PROBLEM_WARNING, NULL,
               "the SCHEMA differs from the one before, and target-parquet keeps the first");

    GS_TRY(adopt(w, stream, (gs_text){text->data, schema_size}, error));
    const gs_json *fields = gs_json_get(schema, "properties");
    if (!fields)
        report(w, GS_PROBLEM_ERROR, NULL, "the schema has no \"properties\"");
    check_keywords(w, schema, NULL);
    GS_JSON_EACH_MEMBER (name, fields)
        check_column(w, name + 1, &(gs_field_path){.name = gs_json_text(name)});
    if (stream->rule.shape)
        check_keys(w, &stream->rule, keys);
    return GS_OK;
}
