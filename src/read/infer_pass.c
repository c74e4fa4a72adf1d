/* The pass that collects the stats of a plan's columns. */
#include "base/memory.h"
#include "read/pass.h"

static gs_status infer_task(void *context, void *slot, gs_error *error)
{
    const gs_pass *pass = context;
    gs_read_task *task = slot;
    /* Only the parser of nested text needs it to be UTF-8. */
    bool parses_nested = false;
    for (size_t i = 0; i < pass->column_count; i++)
        parses_nested |= gs_value_is_parsed(gs_declared_kind(&pass->plan->columns[pass->columns[i]].declared));
    GS_TRY(gs_task_find_rows(task, parses_nested, error));
    if (!task->stats)
        GS_TRY(gs_allocate(task->stats, pass->column_count, error));
    for (size_t first = 0; first < task->row_count; first += GS_TILE_ROWS) {
        GS_TRY(gs_task_start_tile(task, first, error));
        for (size_t i = 0; i < pass->column_count; i++) {
            if (gs_column_is_surely_text(&task->stats[i]))
                continue;
            const gs_column *column = &pass->plan->columns[pass->columns[i]];
            gs_text_cells cells;
            GS_TRY(gs_task_gather(&cells, task, task->places[i], column, error));
            GS_TRY(gs_column_infer(&task->stats[i], column, &cells, &task->caster, error));
        }
    }
    return GS_OK;
}

static gs_status merge_task(void *context, void *slot, gs_error *error)
{
    gs_inference *inference = context;
    gs_read_task *task = slot;
    for (size_t i = 0; i < inference->count; i++) {
        GS_TRY(gs_stats_merge(&inference->stats[i], &task->stats[i], error));
        /* Merging the stats of scalars again does no harm, and keeping them spares later rows of text a look. */
        if (task->stats[i].kinds & GS_HAS_CONTAINERS)
            gs_stats_free(&task->stats[i]);
    }
    return GS_OK;
}

gs_status gs_inference_open(gs_inference *inference, const gs_scan *plan, gs_error *error)
{
    *inference = (gs_inference){0};
    size_t *columns;
    GS_TRY(gs_allocate(columns, plan->names.count, error));
    for (size_t i = 0; i < plan->names.count; i++)
        if (plan->columns[i].needs_stats)
            columns[inference->count++] = i;
    GS_TRY(gs_pass_open(&inference->pass, plan, columns, inference->count, error));
    inference->pass.work = infer_task;
    inference->pass.consume = merge_task;
    return gs_allocate(inference->stats, inference->count, error);
}

gs_status gs_inference_run(gs_inference *inference, size_t task_count, gs_error *error)
{
    gs_status status = inference->count > 0 ? gs_pass_run(&inference->pass, task_count, error) : GS_OK;
    /* Reading will stop at the same broken row, or at a bad cell before it, which is then the better error. */
    return status == GS_ERROR_DATA || status == GS_ERROR_LIMIT ? GS_OK : status;
}

gs_status gs_inference_settle(gs_inference *inference, gs_scan *plan, gs_error *error)
{
    for (size_t i = 0; i < inference->count; i++) {
        gs_column *column = &plan->columns[inference->pass.columns[i]];
        gs_stats_free(&column->stats);
        column->stats = inference->stats[i];
        column->needs_stats = false;
        inference->stats[i] = (gs_stats){0};
    }
    return gs_plan_choose_types(plan, error);
}

void gs_inference_close(gs_inference *inference)
{
    for (size_t i = 0; inference->stats && i < inference->count; i++)
        gs_stats_free(&inference->stats[i]);
    free(inference->stats);
    gs_pass_close(&inference->pass);
}

gs_status gs_plan_infer(gs_scan *plan, gs_error *error)
{
    gs_inference inference;
    gs_status status = gs_inference_open(&inference, plan, error);
    if (status == GS_OK)
        status = gs_inference_run(&inference, SIZE_MAX, error);
    if (status == GS_OK)
        status = gs_inference_settle(&inference, plan, error);
    gs_inference_close(&inference);
    return status;
}

static gs_status guess_from_first_rows(gs_scan *plan, gs_error *error)
{
    gs_inference inference;
    gs_status status = gs_inference_open(&inference, plan, error);
    if (status == GS_OK)
        status = gs_inference_run(&inference, 1, error);
    for (size_t i = 0; status == GS_OK && i < inference.count; i++) {
        gs_column *column = &plan->columns[inference.pass.columns[i]];
        if (!gs_declaration_is_open(&column->declared))
            continue;
        column->stats = inference.stats[i]; /* Of scalars, so it owns nothing. */
        column->needs_stats = !gs_column_is_surely_text(&column->stats);
    }
    gs_inference_close(&inference);
    return status;
}

gs_status gs_plan_guess(bool *guessed, gs_scan *plan, gs_error *error)
{
    bool has_unsettled = false, has_undeclared = false;
    *guessed = false;
    for (const gs_column *column = plan->columns; column < plan->columns + plan->names.count; column++) {
        if (column->needs_stats && gs_value_is_parsed(gs_declared_kind(&column->declared)))
            return GS_OK;
        has_unsettled |= column->needs_stats;
        has_undeclared |= column->needs_stats && gs_declaration_is_open(&column->declared);
    }
    *guessed = has_unsettled;
    if (has_undeclared)
        GS_TRY(guess_from_first_rows(plan, error));
    return has_unsettled ? gs_plan_choose_types(plan, error) : GS_OK;
}
