#include "singer/map/plan.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "text/json/write.h"

#define SEPARATOR "__"

static void free_field(gs_field *field)
{
    for (size_t i = 0; i < field->members.size / sizeof *field; i++)
        free_field(gs_field_member(field, i));
    gs_buffer_free(&field->members);
    gs_names_free(&field->names);
    free(field->name);
    free(field->key);
    free(field->constant);
}

static void free_plan(gs_step_plan *plan)
{
    free_field(&plan->record);
    gs_buffer_free(&plan->constants);
    gs_buffer_free(&plan->sources);
    gs_names_free(&plan->outputs);
    gs_names_free(&plan->applied);
    gs_schema_free(&plan->schema);
    *plan = (gs_step_plan){0};
}

static gs_status quote(char **json, gs_text text, const char *end, gs_error *error)
{
    gs_buffer quoted = {0};
    gs_json_write_loose_string(&quoted, text);
    gs_buffer_append_string(&quoted, end);
    return gs_buffer_take_string(json, &quoted, error);
}

static gs_field *find_member(const gs_field *object, gs_text name)
{
    size_t index = gs_names_find(&object->names, name);
    return index == GS_NO_INDEX ? NULL : gs_field_member(object, index);
}

/* The shape that names a field's members: its own, or that of its items. */
static const gs_shape *shape_of_members(const gs_field *field)
{
    const gs_shape *shape = field->shape;
    while (shape && shape->names.count == 0 && shape->items)
        shape = shape->items;
    return shape;
}

/* Finds the member, or adds one that is kept as it is. Adding moves the object's other members. */
static gs_status ensure_member(gs_field **member, gs_field *object, gs_text name, gs_error *error)
{
    if ((*member = find_member(object, name)))
        return GS_OK;
    if (object->names.count == GS_MAX_COLUMNS)
        return gs_fail(error, GS_ERROR_LIMIT, "an object has more than the limit of %d fields", GS_MAX_COLUMNS);
    if (!(*member = gs_buffer_append_zeros(&object->members, sizeof **member)))
        return gs_fail_memory(error);
    (*member)->shape = gs_shape_property(shape_of_members(object), name);
    (*member)->is_declared = (*member)->shape != NULL;
    GS_TRY(gs_names_add(NULL, &object->names, name, error));

    gs_buffer output = {0};
    if (object->action == GS_FIELD_FLATTEN)
        gs_buffer_printf(&output, "%s" SEPARATOR, object->name);
    gs_buffer_append_text(&output, name);
    gs_status status = quote(&(*member)->key, gs_buffer_text(&output), ":", error);
    if (status == GS_OK)
        status = gs_buffer_take_string(&(*member)->name, &output, error);
    gs_buffer_free(&output);
    return status;
}

static gs_status add_declared_members(gs_field *object, gs_error *error)
{
    const gs_shape *shape = shape_of_members(object);
    gs_field *member;
    for (size_t i = 0; shape && i < shape->names.count; i++)
        GS_TRY(ensure_member(&member, object, shape->names.items[i], error));
    return GS_OK;
}

static gs_status set_constants(gs_step_plan *plan, gs_error *error)
{
    const gs_assignments *constants = &plan->steps->constants;
    for (size_t i = 0; i < constants->names.count; i++) {
        gs_field *field;
        GS_TRY(ensure_member(&field, &plan->record, constants->names.items[i], error));
        GS_TRY(quote(&field->constant, gs_text_of(constants->values.items[i]), "", error));
        field->is_declared = true;
        field->shape = NULL;
        size_t index = (size_t)(field - gs_field_member(&plan->record, 0));
        gs_buffer_append(&plan->constants, &index, sizeof index);
    }
    return gs_buffer_check(&plan->constants, error);
}

/* An object that names no members has none to make columns of, and a field of several types is not always one. */
static bool can_flatten(const gs_shape *shape)
{
    return shape && shape->names.count > 0 && !shape->has_open_branch &&
           !(shape->kinds & ~(GS_HAS(GS_JSON_OBJECT) | GS_HAS(GS_JSON_NULL)));
}

static gs_status flatten_members(gs_step_plan *plan, gs_field *object, int depth, gs_error *error)
{
    for (size_t i = 0; i < object->names.count && depth > 0; i++) {
        gs_field *member = gs_field_member(object, i);
        if (!can_flatten(member->shape))
            continue;
        member->action = GS_FIELD_FLATTEN;
        plan->flattens = true;
        GS_TRY(add_declared_members(member, error));
        GS_TRY(flatten_members(plan, member, depth - 1, error));
    }
    return GS_OK;
}

/* The member that a path leads into, by a dot or by the separator of a flattened name. Leaves the rest in `path`. */
static gs_field *follow(gs_text *path, const gs_field *object)
{
    for (size_t size = path->size; size-- > 1;) {
        gs_text rest = gs_text_from(*path, size);
        bool is_dot = rest.data[0] == '.';
        if (!is_dot && !gs_text_starts_with(rest, GS_TEXT(SEPARATOR)))
            continue;
        gs_field *member = find_member(object, (gs_text){path->data, size});
        if (member && (is_dot || member->names.count > 0)) {
            *path = gs_text_from(rest, is_dot ? 1 : sizeof SEPARATOR - 1);
            return member;
        }
    }
    return NULL;
}

/* Whether the schema lets the field hold members, and does not say which. */
static bool may_hold_any_member(const gs_field *field)
{
    const gs_shape *shape = shape_of_members(field);
    return field->is_declared && !field->constant &&
           (!shape || (shape->names.count == 0 && (gs_shape_is_open(shape) || shape->kinds & GS_HAS_CONTAINERS)));
}

/* Also acts on a field that the schema lacks, since taps send some that they do not declare. */
static gs_status act_on(bool *is_found, gs_field *object, gs_text path, gs_field_action action, int depth,
                        gs_error *error)
{
    GS_TRY(add_declared_members(object, error));
    if (object->action == GS_FIELD_KEEP)
        object->action = GS_FIELD_ENTER;
    *is_found |= depth > 0 && may_hold_any_member(object);

    gs_text rest = path;
    gs_field *field = find_member(object, path);
    if (field && field->is_declared) {
        *is_found = true;
    } else if (depth < GS_MAX_DEPTH) {
        const char *dot = memchr(path.data, '.', path.size);
        gs_field *parent = follow(&rest, object);
        if (!parent && dot) {
            rest = gs_text_between(dot + 1, path.data + path.size);
            GS_TRY(ensure_member(&parent, object, gs_text_between(path.data, dot), error));
        }
        if (parent)
            GS_TRY(act_on(is_found, parent, rest, action, depth + 1, error));
    }
    GS_TRY(ensure_member(&field, object, path, error));
    field->action = action > field->action ? action : field->action;
    return GS_OK;
}

/* A stream answers to its new name too, unless that is the tap's for another one. */
static gs_text find_path(const gs_field_pattern *pattern, const gs_stream_steps *stream)
{
    gs_text path = gs_field_pattern_path(pattern, stream->name);
    if (path.data || gs_names_find(&stream->steps->renames.names, gs_text_of(stream->output_name)) != GS_NO_INDEX)
        return path;
    return gs_field_pattern_path(pattern, stream->output_name);
}

bool gs_stream_steps_have_secrets(const gs_stream_steps *stream)
{
    for (size_t i = 0; i < gs_steps_pattern_count(stream->steps); i++)
        if (find_path(gs_steps_pattern(stream->steps, i), stream).data)
            return true;
    return false;
}

/* "crm.users.mail" also reads as a path in the stream "crm". It is taken for one only if "users" is a field of that
 * stream, or is close to the name of one that has members. */
static bool names_this_stream(const gs_field_pattern *pattern, gs_text path, const gs_field *record)
{
    const char *dot = memchr(path.data, '.', path.size);
    if (gs_text_starts_with(gs_text_of(pattern->text), GS_TEXT("*.")))
        return false;
    if (!dot)
        return true;
    gs_suggestion parent = {.typed = gs_text_between(path.data, dot)};
    for (size_t i = 0; i < record->names.count; i++) {
        const gs_field *field = gs_field_member(record, i);
        if (field->is_declared && gs_text_equal(record->names.items[i], parent.typed))
            return true;
        if (field->shape && field->shape->kinds & GS_HAS_CONTAINERS)
            gs_suggestion_offer(&parent, record->names.items[i].data);
    }
    return parent.best != NULL;
}

/* Whether the plan before the mapping has dealt with the field. It also acts on one that the schema lacks, which would
 * be hashed twice if the mapping kept its name. */
static bool is_settled(const gs_stream_steps *stream, const gs_field_pattern *pattern, gs_text path)
{
    return gs_names_find(&stream->before_mapping.applied, gs_text_of(pattern->text)) != GS_NO_INDEX ||
           gs_json_is_string(gs_json_find(stream->given_mapping.root, path), path.data);
}

static gs_status apply_pattern(gs_step_plan *plan, gs_field_pattern *pattern, const gs_stream_steps *stream,
                               gs_error *error)
{
    gs_text path = find_path(pattern, stream), name = gs_text_of(stream->name);
    bool is_found = false, is_last = plan == &stream->last;
    if (!path.data)
        return GS_OK;
    if (!(is_last && stream->mapping && is_settled(stream, pattern, path)))
        GS_TRY(act_on(&is_found, &plan->record, path, pattern->hashes ? GS_FIELD_HASH : GS_FIELD_DROP, 0, error));
    if (is_found) {
        GS_TRY(gs_names_add(NULL, &plan->applied, gs_text_of(pattern->text), error));
        return gs_names_add(NULL, &pattern->streams, name, error);
    }
    /* A field that an earlier SCHEMA had is gone, not misspelt. */
    if (is_last && gs_names_find(&pattern->streams, name) == GS_NO_INDEX &&
        (names_this_stream(pattern, path, &plan->record) ||
         (stream->mapping && names_this_stream(pattern, path, &stream->before_mapping.record))))
        return gs_fail(error, GS_ERROR_DATA, "stream %s: there is no field %s to %s", GS_QUOTE(name), GS_QUOTE(path),
                       pattern->hashes ? "hash" : "drop");
    return GS_OK;
}

static void mark_changes(gs_field *object)
{
    for (size_t i = 0; i < object->names.count; i++) {
        gs_field *member = gs_field_member(object, i);
        if (member->action != GS_FIELD_KEEP || member->constant || object->action == GS_FIELD_FLATTEN)
            object->changed_sizes |= UINT64_C(1) << object->names.items[i].size % 64;
        mark_changes(member);
    }
}

static gs_status list_outputs(gs_step_plan *plan, const gs_field *object, gs_error *error)
{
    for (size_t i = 0; i < object->names.count; i++) {
        const gs_field *field = gs_field_member(object, i);
        bool is_flattened = field->action == GS_FIELD_FLATTEN;
        if (is_flattened)
            GS_TRY(list_outputs(plan, field, error));
        if (!field->is_declared || field->action == GS_FIELD_DROP || (is_flattened && !field->holds_others))
            continue;
        size_t count = plan->outputs.count;
        GS_TRY(gs_names_add(NULL, &plan->outputs, gs_text_of(field->name), error));
        if (plan->outputs.count == count)
            return gs_fail(error, GS_ERROR_DATA, "flattening gives two fields the name %s; drop one, or flatten less",
                           GS_QUOTE_STRING(field->name));
        if (count == GS_MAX_COLUMNS)
            return gs_fail(error, GS_ERROR_LIMIT, "flattening gives more than the limit of %d fields", GS_MAX_COLUMNS);
        gs_buffer_append(&plan->sources, (const void *)&field, sizeof(gs_field *));
    }
    return gs_buffer_check(&plan->sources, error);
}

static gs_status settle(gs_step_plan *plan, gs_error *error)
{
    mark_changes(&plan->record);
    gs_names_free(&plan->outputs);
    plan->sources.size = 0;
    return list_outputs(plan, &plan->record, error);
}

static gs_status bind(gs_step_plan *plan, gs_stream_steps *stream, gs_text schema, gs_error *error)
{
    free_plan(plan);
    plan->steps = stream->steps;
    GS_TRY(gs_schema_parse(&plan->schema, schema, "the schema", error));
    plan->record.shape = &plan->schema.shape;
    GS_TRY(add_declared_members(&plan->record, error));
    if (plan == &stream->last) {
        GS_TRY(set_constants(plan, error));
        GS_TRY(flatten_members(plan, &plan->record, stream->steps->flatten_depth, error));
    }
    for (size_t i = 0; i < gs_steps_pattern_count(stream->steps); i++)
        GS_TRY(apply_pattern(plan, gs_steps_pattern(stream->steps, i), stream, error));
    return settle(plan, error);
}

gs_status gs_stream_steps_note_fields(gs_stream_steps *stream, gs_text schema, gs_error *error)
{
    return bind(&stream->before_mapping, stream, schema, error);
}

gs_status gs_stream_steps_bind_before_mapping(gs_stream_steps *stream, gs_text schema, gs_error *error)
{
    GS_TRY(bind(&stream->before_mapping, stream, schema, error));
    /* Without this field, the record of a deleted row would bring it back. */
    if (!stream->mapping || strstr(stream->mapping, "\"" GS_DELETED_COLUMN "\"") ||
        gs_names_find(&stream->before_mapping.outputs, GS_TEXT(GS_DELETED_COLUMN)) == GS_NO_INDEX)
        return GS_OK;
    char *longer;
    int size = (int)strlen(stream->mapping) - 1;
    GS_TRY(gs_string_printf(&longer, error, "%.*s%s\"%s\":\"%s\"}", size, stream->mapping, size > 1 ? "," : "",
                            GS_DELETED_COLUMN, GS_DELETED_COLUMN));
    free(stream->mapping);
    stream->mapping = longer;
    return GS_OK;
}

gs_status gs_stream_steps_bind_last(gs_stream_steps *stream, gs_text schema, gs_error *error)
{
    return bind(&stream->last, stream, schema, error);
}

gs_status gs_stream_steps_open(gs_stream_steps *stream, gs_steps *steps, const char *name, gs_error *error)
{
    *stream = (gs_stream_steps){.steps = steps, .name = name};
    GS_TRY(gs_steps_name_stream(&stream->output_name, steps, name, error));
    const char *mapping;
    GS_TRY(gs_steps_find_mapping(&mapping, steps, name, error));
    GS_TRY(gs_string_copy(&stream->mapping, mapping, error));
    return mapping ? gs_document_parse(&stream->given_mapping, gs_text_of(mapping), "the mapping", error) : GS_OK;
}

void gs_stream_steps_free(gs_stream_steps *stream)
{
    free_plan(&stream->before_mapping);
    free_plan(&stream->last);
    gs_document_free(&stream->given_mapping);
    free(stream->output_name);
    free(stream->mapping);
}

static gs_status widen(bool *has_grown, gs_field *object, const gs_json *value, gs_error *error)
{
    if (value->kind != GS_JSON_OBJECT && value->kind != GS_JSON_NULL && !object->holds_others)
        *has_grown = object->holds_others = true;
    GS_JSON_EACH_MEMBER (key, value) {
        gs_field *member = find_member(object, gs_json_text(key));
        if (object->action == GS_FIELD_FLATTEN && !(member && member->is_declared)) {
            GS_TRY(ensure_member(&member, object, gs_json_text(key), error));
            *has_grown = member->is_declared = true;
        }
        if (member && member->action == GS_FIELD_FLATTEN)
            GS_TRY(widen(has_grown, member, key + 1, error));
    }
    return GS_OK;
}

gs_status gs_step_plan_widen(bool *has_grown, gs_step_plan *plan, const gs_json *record, gs_error *error)
{
    *has_grown = false;
    GS_TRY(widen(has_grown, &plan->record, record, error));
    return *has_grown ? settle(plan, error) : GS_OK;
}
