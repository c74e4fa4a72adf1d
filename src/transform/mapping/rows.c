/* Running a plan over a stream, a batch at a time. */
#include <inttypes.h>

#include "base/host.h"
#include "base/memory.h"
#include "transform/mapping/plan.h"

#define BATCH_ROWS 65536

static gs_status run_step(struct ArrowArray *array, gs_step *step, gs_mapping_plan *plan, int64_t length,
                          gs_error *error);

static gs_status share_column(struct ArrowArray *array, const gs_plan_column *column, gs_error *error)
{
    const struct ArrowArray *whole = gs_shared_array(column->array);
    return gs_shared_slice(array, column->array, whole, 0, whole->length, error);
}

/* Makes a struct of the step's parts, with `validity` for free(), or NULL, as its first buffer. */
static gs_status run_parts(struct ArrowArray *parts, uint8_t *validity, gs_step *step, gs_mapping_plan *plan,
                           int64_t length, gs_error *error)
{
    GS_TRY(gs_array_init(parts, length, 1, step->part_count, free, validity, error));
    parts->buffers[0] = validity;
    for (size_t i = 0; i < step->part_count; i++)
        GS_TRY(run_step(parts->children[i], &step->parts[i], plan, length, error));
    return GS_OK;
}

static gs_cell part_cell(const gs_step *step, const struct ArrowArray *parts, size_t part, int64_t row)
{
    return gs_cell_at(&step->parts[part].type, parts->children[part], row);
}

static gs_status run_object(struct ArrowArray *array, gs_step *step, gs_mapping_plan *plan, int64_t length,
                            gs_error *error)
{
    uint8_t *validity;
    GS_TRY(gs_allocate(validity, length / 8 + 1, error));
    GS_TRY(run_parts(array, validity, step, plan, length, error));
    for (int64_t row = 0; row < length; row++) {
        size_t part = 0;
        while (part < step->part_count && gs_cell_is_nothing(part_cell(step, array, part, row)))
            part++;
        if (part < step->part_count)
            validity[row / 8] |= (uint8_t)(1 << row % 8);
        else
            array->null_count++;
    }
    return GS_OK;
}

static gs_status splice(gs_builder *items, gs_cell cell, gs_json_parser *parser, gs_error *error)
{
    if (cell.type->kind == GS_KIND_LIST) {
        for (gs_span span = gs_cell_span(cell); span.start < span.end; span.start++)
            GS_TRY(gs_items_append(items, gs_cell_item(cell, span.start), error));
        return GS_OK;
    }
    if (cell.type->kind != GS_KIND_JSON || !gs_text_starts_with(gs_text_trim(gs_cell_text(cell)), GS_TEXT("[")))
        return gs_items_append(items, cell, error);
    const gs_json *list;
    GS_TRY(gs_json_parse(&list, parser, gs_cell_text(cell), GS_JSON_STRICT, error));
    GS_JSON_EACH_ITEM (item, list)
        GS_TRY(gs_builder_append_json(items, item, error));
    return GS_OK;
}

static gs_status append_list(gs_step *step, const struct ArrowArray *parts, int64_t row, gs_error *error)
{
    gs_builder *items = step->builder.children;
    int64_t start = gs_builder_length(items);
    for (size_t i = 0; i < step->part_count; i++) {
        gs_cell cell = part_cell(step, parts, i, row);
        if (gs_cell_is_nothing(cell))
            continue;
        if (step->kind == GS_STEP_LIST) {
            GS_TRY(gs_map_rule_is_spliced(step->parts[i].rule) ? splice(items, cell, &step->parser.outer, error)
                                                               : gs_items_append(items, cell, error));
            continue;
        }
        gs_builder_append_text(&items->children[0], gs_text_of(gs_type_name(&step->parts[i].type)));
        GS_TRY(gs_items_append(&items->children[1], cell, error));
        gs_builder_end_nested(items, 1);
    }
    if (step->kind == GS_STEP_LIST && gs_builder_length(items) == start)
        gs_builder_append_nulls(&step->builder, 1);
    else
        gs_builder_end_nested(&step->builder, 1);
    return GS_OK;
}

static gs_status append_row(gs_step *step, const struct ArrowArray *parts, int64_t row, gs_error *error)
{
    if (step->kind == GS_STEP_LIST || step->kind == GS_STEP_CUSTOM_FIELDS)
        return append_list(step, parts, row, error);
    if (step->kind == GS_STEP_CONST)
        return gs_builder_append_json(&step->builder, step->rule->value, error);
    gs_cell cells[] = {part_cell(step, parts, 0, row), part_cell(step, parts, step->part_count - 1, row)};
    return step->kind == GS_STEP_PATH   ? gs_path_append(step, cells, error)
           : step->kind == GS_STEP_PICK ? gs_pick_append(step, cells, error)
                                        : gs_constant_append_entry(step, cells, error);
}

static gs_status build(struct ArrowArray *array, gs_step *step, gs_mapping_plan *plan, int64_t length, gs_error *error)
{
    struct ArrowArray parts;
    gs_status status = run_parts(&parts, NULL, step, plan, length, error);
    for (int64_t row = 0; row < length && status == GS_OK; row++) {
        status = append_row(step, &parts, row, error);
        if (status != GS_OK) {
            gs_error_locate(error, status, "row %" PRId64, plan->first_row + row);
            gs_mapping_locate(error, status, &plan->mapping, step->rule);
        }
    }
    gs_array_release(&parts);
    GS_TRY(status);
    return gs_builder_finish(array, &step->builder, error);
}

/* Fills a zeroed array, which must be released also after a failure. */
static gs_status run_step(struct ArrowArray *array, gs_step *step, gs_mapping_plan *plan, int64_t length,
                          gs_error *error)
{
    switch (step->kind) {
    case GS_STEP_COLUMN:
        return share_column(array, &plan->columns[step->column], error);
    case GS_STEP_OBJECT:
        return run_object(array, step, plan, length, error);
    case GS_STEP_MATCHES:
        return run_parts(array, NULL, step, plan, length, error);
    default:
        return build(array, step, plan, length, error);
    }
}

static gs_status map_batch(struct ArrowArray *mapped, struct ArrowArray *batch, gs_mapping_plan *plan, gs_error *error)
{
    gs_plan_column *column = plan->columns;
    for (int64_t i = 0; i < batch->n_children; i++)
        GS_TRY(gs_shared_new(&column++->array, batch->children[i], error));
    for (size_t i = 0; i < plan->bound.field_count; i++) {
        struct ArrowArray array = {0};
        gs_status status = run_step(&array, &plan->steps[i], plan, batch->length, error);
        if (status != GS_OK) {
            gs_array_release(&array);
            return status;
        }
        GS_TRY(gs_shared_new(&column++->array, &array, error));
    }
    GS_TRY(gs_batch_init(mapped, batch->length, plan->type.child_count, error));
    for (size_t i = 0; i < plan->type.child_count; i++)
        GS_TRY(share_column(mapped->children[i], &plan->columns[plan->bound.outputs[i]], error));
    return GS_OK;
}

/* Leaves `mapped` as it is at the end. */
static gs_status map_next(struct ArrowArray *mapped, gs_mapping_plan *plan, gs_error *error)
{
    struct ArrowArray batch;
    GS_TRY(gs_host_check(plan->host, error));
    GS_TRY(gs_input_take(&batch, &plan->input, BATCH_ROWS, error));
    if (!batch.release)
        return GS_OK;
    gs_status status = map_batch(mapped, &batch, plan, error);
    for (size_t i = 0; i < plan->input.type.child_count + plan->bound.field_count; i++) {
        gs_shared_release(plan->columns[i].array);
        plan->columns[i].array = NULL;
    }
    plan->first_row += batch.length;
    gs_array_release(&batch);
    if (status != GS_OK)
        gs_array_release(mapped);
    return status;
}

static gs_status next_batch(struct ArrowArray *mapped, void *state, gs_error *error)
{
    gs_mapping_plan *plan = state;
    GS_TRY(map_next(mapped, plan, error));
    if (!mapped->release)
        gs_bound_mapping_report(&plan->bound, plan->first_row, plan->host);
    return GS_OK;
}

static void free_plan(void *plan)
{
    if (plan)
        gs_mapping_plan_free(plan);
    free(plan);
}

static gs_status start_run(gs_mapping_plan *plan, const gs_table *rows, gs_error *error)
{
    plan->first_row = 0;
    gs_input_close(&plan->input);
    GS_TRY(gs_table_open(&plan->input, rows, error));
    return gs_mapping_plan_make_steps(plan, error);
}

/* Maps all rows once to learn what the open steps give, and starts again with steps of those types. */
static gs_status infer_types(gs_mapping_plan *plan, gs_table *rows, gs_error *error)
{
    GS_TRY(gs_allocate(plan->stats, plan->mapping.rule_count, error));
    GS_TRY(gs_table_take(rows, &plan->input, INT64_MAX, error));
    GS_TRY(start_run(plan, rows, error));
    while (!plan->input.ended) {
        struct ArrowArray mapped = {0};
        GS_TRY(map_next(&mapped, plan, error));
        gs_array_release(&mapped);
    }
    plan->knows_values = true;
    return start_run(plan, rows, error);
}

static gs_status refuse_json(const gs_mapping_plan *plan, gs_error *error)
{
    for (const gs_step *step = plan->steps; step < plan->steps + plan->bound.field_count; step++) {
        if (step->kind == GS_STEP_COLUMN || !gs_type_holds(&step->type, GS_KIND_JSON))
            continue;
        gs_error_set(error, GS_ERROR_DATA, "values of different types do not fit one column of this frame library%s",
                     step->kind == GS_STEP_PICK ? "; a pick inside a list gives a list for every row" : "");
        return gs_mapping_locate(error, GS_ERROR_DATA, &plan->mapping, step->rule);
    }
    return GS_OK;
}

static gs_status add_table(gs_mapping_plan *plan, const gs_lookup_table *given, gs_error *error)
{
    size_t count = plan->table_names.count;
    gs_table table = {0};
    gs_status status = gs_table_collect(&table, given->rows, error);
    if (status == GS_OK && table.row_count > 0)
        status = gs_names_add(NULL, &plan->table_names, gs_text_of(given->name), error);
    if (plan->table_names.count > count)
        plan->tables[count] = table;
    else
        gs_table_free(&table);
    return gs_error_locate(error, status, "table %s", GS_QUOTE_STRING(given->name));
}

static gs_status open_plan(gs_mapping_plan *plan, struct ArrowArrayStream *rows, const char *mapping,
                           const gs_map_options *options, gs_error *error)
{
    plan->host = options->host;
    plan->infers_types = options->infer_types;
    GS_TRY(gs_mapping_compile(&plan->mapping, gs_text_of(mapping), GS_JSON_STRICT, GS_MAPPING_OF_TABLE, error));
    GS_TRY(gs_input_open_table(&plan->input, rows, error));
    GS_TRY(gs_allocate(plan->tables, options->table_count, error));
    for (size_t i = 0; i < options->table_count; i++)
        GS_TRY(add_table(plan, &options->tables[i], error));

    gs_names columns = {0};
    gs_table all = {0};
    gs_status status = gs_type_list_names(&columns, &plan->input.type, error);
    if (status == GS_OK)
        status = gs_mapping_bind(&plan->bound, &plan->mapping, &columns, &plan->table_names, options, error);
    if (status == GS_OK)
        status = gs_mapping_plan_make_steps(plan, error);
    if (status == GS_OK && plan->has_open_steps && options->infer_types)
        status = infer_types(plan, &all, error);
    gs_table_free(&all);
    gs_names_free(&columns);
    return status == GS_OK && options->refuse_json ? refuse_json(plan, error) : status;
}

gs_status gs_map_rows(struct ArrowArrayStream *mapped, struct ArrowArrayStream *rows, const char *mapping,
                      const gs_map_options *options, gs_error *error)
{
    static const gs_map_options defaults;
    if (!options)
        options = &defaults;
    gs_mapping_plan *plan;
    gs_status status = gs_allocate(plan, 1, error);
    if (status == GS_OK)
        status = open_plan(plan, rows, mapping, options, error);
    if (status == GS_OK)
        return gs_stream_new(mapped, &plan->type, (gs_source){plan, next_batch, free_plan}, error);

    gs_stream_release(rows);
    for (size_t i = 0; i < options->table_count; i++)
        gs_stream_release(options->tables[i].rows);
    free_plan(plan);
    return status;
}
