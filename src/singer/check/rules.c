#include "singer/check/rules.h"

#include "base/memory.h"

void gs_schema_rule_expect(gs_schema_rule *object, gs_schema_rule *field, bool is_expected)
{
    object->expected_count = object->expected_count - field->is_expected + is_expected;
    field->is_expected = is_expected;
}

static gs_status compile_part(gs_schema_rule **part, const gs_shape *shape, size_t *mark_count, gs_error *error)
{
    if (!shape)
        return GS_OK;
    GS_TRY(gs_allocate(*part, 1, error));
    return gs_schema_rule_compile(*part, shape, mark_count, error);
}

static void find_required(gs_schema_rule *rule)
{
    rule->required = gs_shape_keyword(rule->shape, GS_TEXT("required"));
    GS_JSON_EACH_ITEM (name, rule->required) {
        if (name->kind != GS_JSON_STRING)
            continue;
        size_t index = gs_names_find(&rule->shape->names, gs_json_text(name));
        if (index == GS_NO_INDEX) {
            rule->requires_undeclared = true;
        } else {
            rule->fields[index].is_required = true;
            gs_schema_rule_expect(rule, &rule->fields[index], true);
        }
    }
}

static gs_status compile_fields(gs_schema_rule *rule, size_t *mark_count, gs_error *error)
{
    const gs_shape *shape = rule->shape;
    GS_TRY(gs_key_index_update(&rule->key_index, &shape->names, error));
    GS_TRY(gs_allocate(rule->fields, shape->names.count, error));
    for (size_t i = 0; i < shape->names.count; i++)
        GS_TRY(gs_schema_rule_compile(&rule->fields[i], gs_shape_property_at(shape, i), mark_count, error));
    find_required(rule);
    return GS_OK;
}

gs_status gs_schema_rule_compile(gs_schema_rule *rule, const gs_shape *shape, size_t *mark_count, gs_error *error)
{
    /* Patterns are not matched, so a field that one may cover gets the benefit of the doubt. */
    bool has_patterns = gs_shape_keyword(shape, GS_TEXT("patternProperties")) != NULL;
    *rule = (gs_schema_rule){
        .shape = shape,
        .kinds = shape->has_open_branch || shape->kinds == 0 ? ~0u : shape->kinds,
        .format = shape->format == GS_FORMAT_DECIMAL ? GS_FORMAT_NONE : shape->format,
        .has_limits = shape->has_limits,
        .mark = (*mark_count)++,
        .is_closed = shape->is_closed && shape->branch_count <= 1 && !has_patterns,
    };
    if (rule->kinds & GS_HAS(GS_JSON_NUMBER))
        rule->kinds |= GS_HAS(GS_JSON_INTEGER);
    if (rule->kinds & GS_HAS(GS_JSON_OBJECT) || shape->names.count > 0)
        GS_TRY(compile_fields(rule, mark_count, error));
    GS_TRY(compile_part(&rule->others, has_patterns ? NULL : shape->others, mark_count, error));
    return compile_part(&rule->items, shape->items, mark_count, error);
}

static void free_part(gs_schema_rule *part)
{
    if (part)
        gs_schema_rule_free(part);
    free(part);
}

void gs_schema_rule_free(gs_schema_rule *rule)
{
    for (size_t i = 0; rule->fields && i < rule->key_index.count; i++)
        gs_schema_rule_free(&rule->fields[i]);
    free(rule->fields);
    gs_key_index_free(&rule->key_index);
    free_part(rule->others);
    free_part(rule->items);
    *rule = (gs_schema_rule){0};
}
