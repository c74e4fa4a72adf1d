#include "transform/mapping/plan.h"

#include "base/memory.h"

static gs_status make_step(gs_step *step, const gs_map_rule *rule, gs_mapping_plan *plan, gs_error *error);

static void free_steps(gs_step *steps, size_t count)
{
    for (gs_step *step = steps; steps && step < steps + count; step++) {
        free_steps(step->parts, step->part_count);
        gs_pick_free(step->pick);
        gs_builder_free(&step->builder);
        gs_node_parser_free(&step->parser);
        gs_buffer_free(&step->key);
        gs_type_free(&step->type);
    }
    free(steps);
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
    GS_TRY(gs_type_nest_list(&step->type, error));
    gs_type *item = step->type.children;
    if (step->kind == GS_STEP_CUSTOM_FIELDS) {
        GS_TRY(gs_type_nest(item, GS_KIND_STRUCT, 2, error));
        GS_TRY(gs_type_copy(&item->children[0], &GS_TYPE_TEXT(GS_LAYOUT_OFFSETS_64), "name", error));
        item = &item->children[1];
        GS_TRY(gs_string_copy(&item->name, "value", error));
    }
    for (gs_step *part = step->parts; part < step->parts + step->part_count; part++) {
        const gs_type *type = gs_type_values(&part->type);
        bool is_spliced = step->kind == GS_STEP_LIST && gs_map_rule_is_spliced(part->rule);
        GS_TRY(gs_items_widen(item, is_spliced && type->kind == GS_KIND_LIST ? type->children : type, error));
    }
    return GS_OK;
}

static gs_status read_column(gs_step *step, size_t column, const gs_mapping_plan *plan, gs_error *error)
{
    step->column = column;
    return gs_type_copy(&step->type, plan->columns[column].type, NULL, error);
}

static gs_step_kind kind_of_field(const gs_step *step, const gs_mapping_plan *plan)
{
    if (step->bound->column == GS_NO_INDEX)
        return GS_STEP_CONST;
    /* An object leaves out only Arrow's nulls, so those of JSON have to become such. */
    const gs_map_rule *parent = step->rule->parent;
    bool has_other_nulls = parent->kind == GS_MAP_OBJECT && parent->parent &&
                           gs_type_values(plan->columns[step->bound->column].type)->kind == GS_KIND_JSON;
    return step->bound->path.data || has_other_nulls ? GS_STEP_PATH : GS_STEP_COLUMN;
}

static gs_step_kind kind_of(const gs_step *step, const gs_mapping_plan *plan)
{
    switch (step->rule->kind) {
    case GS_MAP_FIELD:
        return kind_of_field(step, plan);
    case GS_MAP_OBJECT:
        return GS_STEP_OBJECT;
    case GS_MAP_LIST:
        return GS_STEP_LIST;
    case GS_MAP_LOOKUP:
        return GS_STEP_LOOKUP;
    case GS_MAP_PICK:
        return GS_STEP_PICK;
    case GS_MAP_PICK_REGEX:
        return step->rule->as_custom_fields ? GS_STEP_CUSTOM_FIELDS : GS_STEP_MATCHES;
    default:
        return GS_STEP_CONST;
    }
}

/* A step's parts are the columns that it reads, or else the rules that it holds. */
static gs_status make_parts(gs_step *step, gs_mapping_plan *plan, gs_error *error)
{
    const gs_bound_rule *bound = step->bound;
    const size_t *columns = step->kind == GS_STEP_PATH ? &bound->column : (const void *)bound->matches.data;
    size_t count = step->kind == GS_STEP_PATH ? 1 : bound->matches.size / sizeof *columns;
    GS_TRY(gs_allocate(step->parts, count + step->rule->size, error));
    for (size_t i = 0; i < count; i++)
        GS_TRY(read_column(&step->parts[step->part_count++], columns[i], plan, error));
    GS_EACH_RULE (part, step->rule)
        if (gs_bound(&plan->bound, part)->has_source)
            GS_TRY(make_step(&step->parts[step->part_count++], part, plan, error));
    return GS_OK;
}

static gs_status choose_type(gs_step *step, const gs_step_stats *known, const gs_mapping_plan *plan, gs_error *error)
{
    switch (step->kind) {
    case GS_STEP_COLUMN:
        return read_column(step, step->bound->column, plan, error);
    case GS_STEP_OBJECT:
    case GS_STEP_MATCHES:
        return type_as_struct(step, error);
    case GS_STEP_LIST:
    case GS_STEP_CUSTOM_FIELDS:
        return type_as_list(step, error);
    case GS_STEP_PATH:
        return gs_path_choose_type(step, known, error);
    case GS_STEP_PICK:
        break;
    default:
        return gs_constant_choose_type(step, !plan->infers_types, error);
    }
    size_t table = gs_names_find(&plan->table_names, gs_mapping_word(&plan->mapping, step->rule->source));
    GS_TRY(gs_pick_open(step, &plan->tables[table], &plan->mapping, plan->host, error));
    return gs_pick_choose_type(step, known, error);
}

static gs_status make_step(gs_step *step, const gs_map_rule *rule, gs_mapping_plan *plan, gs_error *error)
{
    gs_step_stats *stats = plan->stats ? &plan->stats[rule - plan->mapping.rules] : NULL;
    *step = (gs_step){.rule = rule, .bound = gs_bound(&plan->bound, rule)};
    step->bound->hits = step->bound->misses = 0;
    step->kind = kind_of(step, plan);
    GS_TRY(make_parts(step, plan, error));
    GS_TRY(gs_mapping_locate(error, choose_type(step, plan->knows_values ? stats : NULL, plan, error), &plan->mapping,
                             rule));
    GS_TRY(gs_mapping_locate(error, gs_step_declare(step, error), &plan->mapping, rule));
    if (step->is_open && !plan->knows_values)
        step->stats = stats;
    plan->has_open_steps |= step->is_open;
    if (rule->target != GS_NO_INDEX) {
        free(step->type.name);
        step->type.name = NULL;
        GS_TRY(gs_text_copy(&step->type.name, gs_mapping_word(&plan->mapping, rule->target), error));
    }
    return step->kind >= GS_STEP_LIST ? gs_builder_init(&step->builder, &step->type, error) : GS_OK;
}

static void forget_steps(gs_mapping_plan *plan)
{
    free_steps(plan->steps, plan->bound.field_count);
    free(plan->columns);
    gs_type_free(&plan->type);
    plan->steps = NULL;
    plan->columns = NULL;
}

gs_status gs_mapping_plan_make_steps(gs_mapping_plan *plan, gs_error *error)
{
    const gs_bound_mapping *bound = &plan->bound;
    const gs_type *input = &plan->input.type;
    forget_steps(plan);
    GS_TRY(gs_allocate(plan->steps, bound->field_count, error));
    GS_TRY(gs_allocate(plan->columns, input->child_count + bound->field_count, error));
    for (size_t i = 0; i < input->child_count; i++)
        plan->columns[i].type = &input->children[i];
    for (size_t i = 0; i < bound->field_count; i++) {
        GS_TRY(make_step(&plan->steps[i], bound->fields[i], plan, error));
        plan->columns[input->child_count + i].type = &plan->steps[i].type;
    }
    GS_TRY(gs_type_nest(&plan->type, GS_KIND_STRUCT, bound->output_count, error));
    for (size_t i = 0; i < bound->output_count; i++)
        GS_TRY(gs_type_copy(&plan->type.children[i], plan->columns[bound->outputs[i]].type, NULL, error));
    return GS_OK;
}

void gs_mapping_plan_free(gs_mapping_plan *plan)
{
    forget_steps(plan);
    for (size_t i = 0; plan->stats && i < plan->mapping.rule_count; i++)
        gs_stats_free(&plan->stats[i].values);
    for (size_t i = 0; i < plan->table_names.count; i++)
        gs_table_free(&plan->tables[i]);
    free(plan->stats);
    free(plan->tables);
    gs_names_free(&plan->table_names);
    gs_input_close(&plan->input);
    gs_bound_mapping_free(&plan->bound);
    gs_mapping_free(&plan->mapping);
}
