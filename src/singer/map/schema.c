/* The schema and the keys of a plan's output. What no step changes is written as the tap wrote it. */
#include "base/memory.h"
#include "catalog/schema/of_type.h"
#include "catalog/schema/write.h"
#include "singer/map/plan.h"
#include "text/json/write.h"

#define TEXT_OR_NULL "{\"type\":[\"string\",\"null\"]}"
#define ANY_VALUE "{\"type\":[\"string\",\"number\",\"boolean\",\"object\",\"array\",\"null\"]}"

static void write_field(gs_buffer *out, const gs_field *field, const gs_shape *shape, bool is_flattened);

static bool keeps(const gs_field *object, gs_text name)
{
    gs_field_action action = gs_field_action_on(object, name);
    return action != GS_FIELD_DROP && action != GS_FIELD_FLATTEN;
}

/* The mapped field that is a plain copy of the source, or NULL. */
static const gs_json *find_copy(const gs_json *mapping, const char *source)
{
    GS_JSON_EACH_MEMBER (field, mapping)
        if (gs_json_is_string(field + 1, source))
            return field;
    return NULL;
}

gs_status gs_stream_steps_follow_keys(gs_strings *keys, const gs_stream_steps *stream, gs_error *error)
{
    gs_strings followed = {0};
    gs_status status = GS_OK;
    for (size_t i = 0; i < keys->count && status == GS_OK; i++) {
        gs_text key = gs_text_of(keys->items[i]);
        const gs_json *copy = find_copy(stream->given_mapping.root, key.data);
        if (stream->mapping && !(copy && keeps(&stream->before_mapping.record, key)))
            continue;
        key = copy ? gs_json_text(copy) : key;
        if (keeps(&stream->last.record, key))
            status = gs_strings_add(&followed, key, error);
    }
    if (followed.count < keys->count)
        gs_strings_free(&followed);
    gs_strings_free(keys);
    *keys = followed;
    return status;
}

static void write_required(gs_buffer *out, const gs_field *object, const gs_json *names)
{
    size_t start = out->size;
    bool has_names = false;
    gs_json_write_key(out, GS_TEXT("required"));
    gs_buffer_append_char(out, '[');
    GS_JSON_EACH_ITEM (name, names) {
        if (name->kind != GS_JSON_STRING || !keeps(object, gs_json_text(name)))
            continue;
        has_names = true;
        gs_json_write_comma(out);
        gs_json_write(out, name);
    }
    gs_buffer_append_char(out, ']');
    if (!has_names) /* Draft 4 refuses an empty list. */
        out->size = start;
}

/* Other keywords describe the value as it was, and some, such as `default` and `examples`, could give a secret away. */
static void write_lasting_keywords(gs_buffer *out, const gs_field *object, const gs_shape *shape)
{
    static const char *const lasting[] = {"$schema", "definitions", "$defs", "title", "description"};
    for (size_t i = 0; i < GS_COUNT(lasting); i++) {
        const gs_json *value = gs_json_get(shape->outer, lasting[i]);
        if (value) {
            gs_json_write_key(out, gs_text_of(lasting[i]));
            gs_json_write(out, value);
        }
    }
    const gs_json *others = gs_shape_keyword(shape, GS_TEXT("additionalProperties"));
    if (gs_json_is(others, GS_JSON_BOOLEAN)) {
        gs_json_write_key(out, GS_TEXT("additionalProperties"));
        gs_json_write(out, others);
    }
    write_required(out, object, gs_shape_keyword(shape, GS_TEXT("required")));
}

/* In the tap's order, since some targets go by the first. */
static void write_kinds(gs_buffer *out, const gs_shape *shape)
{
    gs_json_write_key(out, GS_TEXT("type"));
    gs_buffer_append_char(out, '[');
    for (size_t i = 0; i < shape->kind_count; i++) {
        gs_json_write_comma(out);
        gs_json_write_string(out, gs_text_of(gs_json_kind_names[shape->kind_order[i]]));
    }
    gs_buffer_append_char(out, ']');
}

/* `shape` is the field's own, or that of its items. */
static void write_entered(gs_buffer *out, const gs_field *field, const gs_shape *shape)
{
    gs_buffer_append_char(out, '{');
    if (!gs_shape_is_open(shape))
        write_kinds(out, shape);
    write_lasting_keywords(out, field, shape);
    if (shape->items) {
        gs_json_write_key(out, GS_TEXT("items"));
        write_field(out, field, shape->items, false);
    }
    if (shape->has_properties) {
        gs_json_write_key(out, GS_TEXT("properties"));
        gs_buffer_append_char(out, '{');
        for (size_t i = 0; i < shape->names.count; i++) {
            size_t index = gs_names_find(&field->names, shape->names.items[i]);
            const gs_field *member = index == GS_NO_INDEX ? &(gs_field){0} : gs_field_member(field, index);
            if (member->action == GS_FIELD_DROP)
                continue;
            gs_json_write_key(out, shape->names.items[i]);
            write_field(out, member, gs_shape_property_at(shape, i), false);
        }
        gs_buffer_append_char(out, '}');
    }
    gs_buffer_append_char(out, '}');
}

static gs_shape with_null(gs_shape shape)
{
    if (!(shape.kinds & GS_HAS(GS_JSON_NULL)))
        shape.kind_order[shape.kind_count++] = GS_JSON_NULL;
    shape.kinds |= GS_HAS(GS_JSON_NULL);
    return shape;
}

/* A member of a flattened object is null wherever the object was. */
static void write_field(gs_buffer *out, const gs_field *field, const gs_shape *shape, bool is_flattened)
{
    gs_shape own = !shape ? (gs_shape){0} : is_flattened ? with_null(*shape) : *shape;
    if (field->constant || field->action == GS_FIELD_HASH)
        gs_buffer_append_text(out, GS_TEXT(TEXT_OR_NULL));
    else if (!shape || field->action == GS_FIELD_FLATTEN || (is_flattened && gs_shape_is_open(shape)))
        gs_buffer_append_text(out, GS_TEXT(ANY_VALUE));
    else if (field->action == GS_FIELD_ENTER && (own.has_properties || own.items || own.kinds & GS_HAS(GS_JSON_OBJECT)))
        write_entered(out, field, &own);
    else if (is_flattened)
        gs_schema_write_plain(out, &own);
    else if (shape->outer)
        gs_json_write(out, shape->outer);
    else
        gs_buffer_append_text(out, GS_TEXT("{}"));
}

gs_status gs_step_plan_write_schema(gs_buffer *out, const gs_step_plan *plan, gs_error *error)
{
    if (!gs_step_plan_changes_schema(plan)) {
        gs_json_write(out, plan->schema.document.root);
        return gs_buffer_check(out, error);
    }
    gs_buffer_append_text(out, GS_TEXT("{\"type\":\"object\""));
    write_lasting_keywords(out, &plan->record, &plan->schema.shape);
    gs_json_write_key(out, GS_TEXT("properties"));
    gs_buffer_append_char(out, '{');
    for (size_t i = 0; i < plan->outputs.count; i++) {
        const gs_field *field = gs_step_plan_output(plan, i);
        gs_json_write_key(out, plan->outputs.items[i]);
        write_field(out, field, field->shape, !gs_shape_property(&plan->schema.shape, plan->outputs.items[i]));
    }
    gs_buffer_append_text(out, GS_TEXT("}}"));
    return gs_buffer_check(out, error);
}

gs_status gs_step_plan_declare(gs_type *column, const gs_step_plan *plan, size_t output, gs_error *error)
{
    const gs_field *field = gs_step_plan_output(plan, output);
    gs_buffer schema = {0};
    write_field(&schema, field, field->shape, true);
    gs_status status = gs_buffer_check(&schema, error);
    if (status == GS_OK)
        status = gs_type_declare(column, gs_buffer_text(&schema), error);
    gs_buffer_free(&schema);
    return status;
}

static gs_status write_columns(gs_buffer *out, const gs_type *table, const gs_shape *given, gs_error *error)
{
    gs_buffer_append_char(out, '{');
    write_lasting_keywords(out, &(gs_field){0}, given);
    gs_json_write_key(out, GS_TEXT("properties"));
    gs_buffer_append_char(out, '{');
    for (const gs_type *column = table->children; column < table->children + table->child_count; column++) {
        const gs_shape *shape = gs_shape_property(given, gs_text_of(gs_type_name(column)));
        gs_json_write_key(out, gs_text_of(gs_type_name(column)));
        if (shape)
            write_field(out, &(gs_field){0}, shape, false);
        else
            GS_TRY(gs_type_write_schema(out, column, error));
    }
    gs_buffer_append_text(out, GS_TEXT("}}"));
    return gs_buffer_check(out, error);
}

gs_status gs_columns_write_schema(gs_buffer *out, const gs_type *table, const gs_json *given, gs_error *error)
{
    gs_shape shape = {0};
    gs_status status = given ? gs_shape_compile(&shape, given, error) : GS_OK;
    if (status == GS_OK)
        status = write_columns(out, table, &shape, error);
    gs_shape_free(&shape);
    return status;
}
