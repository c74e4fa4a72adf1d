/* Running a plan over a stream, a batch at a time. */
#include <inttypes.h>

#include "arrow/json_column.h"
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
        while (part < step->part_count && gs_cell_is_missing(part_cell(step, array, part, row)))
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
    if (!gs_text_starts_with(gs_text_trim(gs_cell_text(cell)), GS_TEXT("[")))
        return gs_items_append(items, cell, error);
    const gs_json *list;
    GS_TRY(gs_json_parse(&list, parser, gs_cell_text(cell), GS_JSON_STRICT, error));
    GS_JSON_EACH_ITEM (item, list)
        GS_TRY(gs_builder_append_json(items, item, error));
    return GS_OK;
}

static gs_status append_list(gs_step *step, const struct ArrowArray *parts, int64_t row, gs_json_parser *parser,
                             gs_error *error)
{
    gs_builder *items = step->builder.children;
    int64_t start = gs_builder_length(items);
    for (size_t i = 0; i < step->part_count; i++) {
        gs_cell cell = part_cell(step, parts, i, row);
        if (gs_cell_is_missing(cell))
            continue;
        if (step->kind == GS_STEP_LIST) {
            GS_TRY(step->parts[i].is_spliced ? splice(items, cell, parser, error)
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

static gs_status build(struct ArrowArray *array, gs_step *step, gs_mapping_plan *plan, int64_t length, gs_error *error)
{
    struct ArrowArray parts;
    gs_status status = run_parts(&parts, NULL, step, plan, length, error);
    for (int64_t row = 0; row < length && status == GS_OK; row++) {
        status =
            step->pick ? gs_pick_append(step, plan, row, error) : append_list(step, &parts, row, &plan->parser, error);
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
    for (size_t i = 0; i < plan->step_count; i++) {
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
        GS_TRY(share_column(mapped->children[i], &plan->columns[plan->outputs[i]], error));
    return GS_OK;
}

static gs_status next_batch(struct ArrowArray *mapped, void *state, gs_error *error)
{
    gs_mapping_plan *plan = state;
    struct ArrowArray batch;
    GS_TRY(gs_host_check(plan->host, error));
    GS_TRY(gs_input_take(&batch, &plan->input, BATCH_ROWS, error));
    if (!batch.release)
        return GS_OK;
    gs_status status = map_batch(mapped, &batch, plan, error);
    for (size_t i = 0; i < plan->input.type.child_count + plan->step_count; i++) {
        gs_shared_release(plan->columns[i].array);
        plan->columns[i].array = NULL;
    }
    plan->first_row += batch.length;
    gs_array_release(&batch);
    if (status != GS_OK)
        gs_array_release(mapped);
    return status;
}

static void free_plan(void *plan)
{
    if (plan)
        gs_mapping_plan_free(plan);
    free(plan);
}

static gs_status open_plan(gs_mapping_plan *plan, struct ArrowArrayStream *rows, const char *mapping,
                           const gs_map_options *options, gs_error *error)
{
    plan->host = options->host;
    GS_TRY(gs_mapping_compile(&plan->mapping, gs_text_of(mapping), GS_JSON_STRICT, error));
    GS_TRY(gs_input_open_table(&plan->input, rows, error));
    GS_TRY(gs_allocate(plan->tables, options->table_count, error));
    for (size_t i = 0; i < options->table_count; i++) {
        gs_plan_table *table = &plan->tables[plan->table_count++];
        GS_TRY(gs_string_copy(&table->name, options->tables[i].name, error));
        gs_status status = gs_table_collect(&table->rows, options->tables[i].rows, error);
        GS_TRY(gs_error_locate(error, status, "table %s", GS_QUOTE_STRING(table->name)));
    }
    return gs_mapping_plan_bind(plan, options, error);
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
