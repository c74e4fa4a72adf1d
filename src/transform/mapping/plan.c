#include "transform/mapping/plan.h"

#include "base/memory.h"

typedef struct binder {
    gs_mapping_plan *plan;
    const gs_map_options *options;
    gs_error *error;
} binder;

static gs_status bind_rule(gs_step *step, const gs_rule *rule, const binder *b);

size_t gs_mapping_plan_source(const gs_mapping_plan *plan, size_t word)
{
    size_t at = word == GS_NO_INDEX ? word : gs_names_find(&plan->source_names, gs_mapping_word(&plan->mapping, word));
    return at == GS_NO_INDEX ? at : plan->sources[at];
}

static void free_step(gs_step *step)
{
    for (size_t i = 0; i < step->part_count; i++)
        free_step(&step->parts[i]);
    free(step->parts);
    gs_pick_free(step->pick);
    gs_builder_free(&step->builder);
    gs_type_free(&step->type);
    *step = (gs_step){0};
}

/* Binds a rule as the next of `steps`, and counts it unless it has no source. */
static gs_status add_step(gs_step *steps, size_t *count, const gs_rule *rule, const binder *b)
{
    gs_step *step = &steps[(*count)++];
    GS_TRY(bind_rule(step, rule, b));
    if (step->kind == GS_STEP_NONE)
        free_step(&steps[--*count]);
    return GS_OK;
}

static gs_status bind_column(gs_step *step, size_t column, const binder *b)
{
    if (column == GS_NO_INDEX)
        return GS_OK;
    step->kind = GS_STEP_COLUMN;
    step->column = column;
    return gs_type_copy(&step->type, b->plan->columns[column].type, NULL, b->error);
}

static gs_status type_as_struct(gs_step *step, gs_error *error)
{
    if (step->part_count > GS_MAX_COLUMNS)
        return gs_fail(error, GS_ERROR_LIMIT, "an object has more than %d fields", GS_MAX_COLUMNS);
    GS_TRY(gs_type_nest(&step->type, GS_KIND_STRUCT, step->part_count, error));
    step->type.omits_nulls = step->kind == GS_STEP_OBJECT;
    for (size_t i = 0; i < step->part_count; i++)
        GS_TRY(gs_type_copy(&step->type.children[i], &step->parts[i].type, NULL, error));
    return GS_OK;
}

static gs_status type_as_list(gs_step *step, gs_error *error)
{
    GS_TRY(gs_items_start_list(&step->type, error));
    gs_type *item = step->type.children;
    if (step->kind == GS_STEP_CUSTOM_FIELDS) {
        GS_TRY(gs_type_nest(item, GS_KIND_STRUCT, 2, error));
        GS_TRY(gs_type_copy(&item->children[0], &GS_TYPE_TEXT(GS_LAYOUT_OFFSETS_64), "name", error));
        item = &item->children[1];
        GS_TRY(gs_string_copy(&item->name, "value", error));
    }
    for (gs_step *part = step->parts; part < step->parts + step->part_count; part++) {
        const gs_type *type = gs_type_values(&part->type);
        part->is_spliced = step->kind == GS_STEP_LIST && part->kind != GS_STEP_LIST &&
                           (type->kind == GS_KIND_LIST || type->kind == GS_KIND_JSON);
        GS_TRY(gs_items_widen(item, part->is_spliced && type->kind == GS_KIND_LIST ? type->children : type, error));
    }
    return GS_OK;
}

/* Gives the step its kind and type, if it has any parts. */
static gs_status join_parts(gs_step *step, gs_step_kind kind, gs_error *error)
{
    if (step->part_count == 0)
        return GS_OK;
    step->kind = kind;
    return kind == GS_STEP_OBJECT || kind == GS_STEP_MATCHES ? type_as_struct(step, error) : type_as_list(step, error);
}

static gs_status bind_matches(gs_step *step, const binder *b)
{
    const gs_type *table = &b->plan->input.type;
    const char *pattern = gs_mapping_word(&b->plan->mapping, step->rule->source).data;
    bool *matches;
    GS_TRY(gs_allocate(matches, table->child_count, b->error));
    gs_status status = gs_pattern_match_columns(matches, pattern, table, b->options, b->error);
    size_t count = 0;
    for (size_t i = 0; i < table->child_count; i++)
        count += matches[i];
    if (status == GS_OK)
        status = gs_allocate(step->parts, count, b->error);
    for (size_t i = 0; i < table->child_count && status == GS_OK; i++)
        if (matches[i])
            status = bind_column(&step->parts[step->part_count++], i, b);
    free(matches);
    GS_TRY(status);
    return join_parts(step, step->rule->as_custom_fields ? GS_STEP_CUSTOM_FIELDS : GS_STEP_MATCHES, b->error);
}

/* What a rule does itself, once the rules of an object or a list are bound. */
static gs_status bind_own(gs_step *step, const binder *b)
{
    const gs_rule *rule = step->rule;
    if (rule->kind == GS_RULE_FIELD)
        GS_TRY(bind_column(step, gs_mapping_plan_source(b->plan, rule->source), b));
    else if (rule->kind == GS_RULE_PICK)
        GS_TRY(gs_pick_bind(step, b->plan, b->options->keep_columns, b->error));
    else if (rule->kind == GS_RULE_PICK_REGEX)
        GS_TRY(bind_matches(step, b));
    else
        GS_TRY(join_parts(step, rule->kind == GS_RULE_LIST ? GS_STEP_LIST : GS_STEP_OBJECT, b->error));

    if (rule->target != GS_NO_INDEX) {
        free(step->type.name);
        step->type.name = NULL;
        GS_TRY(gs_text_copy(&step->type.name, gs_mapping_word(&b->plan->mapping, rule->target), b->error));
    }
    bool builds = step->kind == GS_STEP_LIST || step->kind == GS_STEP_CUSTOM_FIELDS || step->kind == GS_STEP_PICK;
    return builds ? gs_builder_init(&step->builder, &step->type, b->error) : GS_OK;
}

static gs_status bind_rule(gs_step *step, const gs_rule *rule, const binder *b)
{
    step->rule = rule;
    if (rule->kind == GS_RULE_OBJECT || rule->kind == GS_RULE_LIST) {
        GS_TRY(gs_allocate(step->parts, rule->size, b->error));
        GS_EACH_RULE (part, rule)
            GS_TRY(add_step(step->parts, &step->part_count, part, b));
    }
    return gs_mapping_locate(b->error, bind_own(step, b), &b->plan->mapping, rule);
}

/* Lets rules read a column, unless an earlier one has its name, and gives it that name's place in the result. */
static gs_status add_source(gs_mapping_plan *plan, size_t column, gs_error *error)
{
    size_t count = plan->source_names.count, at;
    GS_TRY(gs_names_add(&at, &plan->source_names, gs_text_of(gs_type_name(plan->columns[column].type)), error));
    if (at == count)
        plan->sources[at] = column;
    plan->outputs[at] = column;
    return GS_OK;
}

static gs_status bind_field(const gs_rule *rule, const binder *b)
{
    gs_mapping_plan *plan = b->plan;
    size_t at = plan->step_count, column = plan->input.type.child_count + at;
    GS_TRY(add_step(plan->steps, &plan->step_count, rule, b));
    if (plan->step_count == at)
        return GS_OK;
    plan->columns[column].type = &plan->steps[at].type;
    if (b->options->keep_columns)
        return add_source(plan, column, b->error);
    plan->outputs[at] = column;
    return GS_OK;
}

gs_status gs_mapping_plan_bind(gs_mapping_plan *plan, const gs_map_options *options, gs_error *error)
{
    const binder b = {plan, options, error};
    const gs_rule *root = plan->mapping.rules;
    const gs_type *input = &plan->input.type;
    GS_TRY(gs_allocate(plan->steps, root->size, error));
    GS_TRY(gs_allocate(plan->columns, input->child_count + root->size, error));
    GS_TRY(gs_allocate(plan->sources, input->child_count + root->size, error));
    GS_TRY(gs_allocate(plan->outputs, input->child_count + root->size, error));
    for (size_t i = 0; i < input->child_count; i++) {
        plan->columns[i].type = &input->children[i];
        GS_TRY(add_source(plan, i, error));
    }

    /* As hotglue's frames have them, added columns start with those that are plain copies. */
    GS_EACH_RULE (rule, root)
        if (!options->keep_columns || rule->kind == GS_RULE_FIELD)
            GS_TRY(bind_field(rule, &b));
    GS_EACH_RULE (rule, root)
        if (options->keep_columns && rule->kind != GS_RULE_FIELD)
            GS_TRY(bind_field(rule, &b));

    size_t count = options->keep_columns ? plan->source_names.count : plan->step_count;
    if (count > GS_MAX_COLUMNS)
        return gs_fail(error, GS_ERROR_LIMIT, "mapping: %zu columns are more than the limit of %d", count,
                       GS_MAX_COLUMNS);
    GS_TRY(gs_type_nest(&plan->type, GS_KIND_STRUCT, count, error));
    for (size_t i = 0; i < count; i++)
        GS_TRY(gs_type_copy(&plan->type.children[i], plan->columns[plan->outputs[i]].type, NULL, error));
    return GS_OK;
}

void gs_mapping_plan_free(gs_mapping_plan *plan)
{
    for (size_t i = 0; i < plan->step_count; i++)
        free_step(&plan->steps[i]);
    for (size_t i = 0; i < plan->table_count; i++) {
        free(plan->tables[i].name);
        gs_table_free(&plan->tables[i].rows);
    }
    free(plan->steps);
    free(plan->tables);
    free(plan->columns);
    free(plan->sources);
    free(plan->outputs);
    gs_names_free(&plan->source_names);
    gs_type_free(&plan->type);
    gs_json_parser_free(&plan->parser);
    gs_input_close(&plan->input);
    gs_mapping_free(&plan->mapping);
}
