/* The pass that surveys a plan's columns. */
#include "base/memory.h"
#include "read/pass.h"

static gs_status survey_task(void *context, void *slot, gs_error *error)
{
    const gs_pass *pass = context;
    gs_read_task *task = slot;
    /* Only the parser of nested text needs it to be UTF-8. */
    bool parses_nested = false;
    for (size_t i = 0; i < pass->column_count; i++)
        parses_nested |= pass->plan->columns[pass->columns[i]].target == GS_AS_NESTED;
    GS_TRY(gs_task_find_rows(task, parses_nested, error));
    if (!task->found)
        GS_TRY(gs_allocate(task->found, pass->column_count, error));
    for (size_t first = 0; first < task->row_count; first += GS_TILE_ROWS) {
        GS_TRY(gs_task_start_tile(task, first, error));
        for (size_t i = 0; i < pass->column_count; i++) {
            const gs_column *column = &pass->plan->columns[pass->columns[i]];
            if (column->target == GS_AS_INFERRED && task->found[i].facts & GS_FOUND_TEXT)
                continue;
            gs_text_cells cells;
            GS_TRY(gs_task_gather(&cells, task, task->places[i], error));
            GS_TRY(gs_column_survey(&task->found[i], column, &cells, &task->caster, error));
        }
    }
    return GS_OK;
}

static gs_status collect_findings(void *context, void *slot, gs_error *error)
{
    gs_survey *s = context;
    gs_read_task *task = slot;
    for (size_t i = 0; i < s->pass.column_count; i++) {
        s->found[i].facts |= task->found[i].facts;
        if (task->found[i].seen.kinds) {
            GS_TRY(gs_json_stats_merge(&s->found[i].seen, &task->found[i].seen, error));
            gs_json_stats_free(&task->found[i].seen);
        }
    }
    return GS_OK;
}

static void settle_column(gs_column *column, gs_findings *found)
{
    gs_json_stats_free(&column->found.seen);
    column->found = *found;
    found->seen = (gs_json_stats){0};
    /* A number that a double would round was met, so the other cells now matter: they may all be integers. */
    column->needs_survey =
        column->target == GS_AS_NUMBER && found->facts & GS_FOUND_PAST_DOUBLE && !column->needs_every_number;
    column->needs_every_number |= column->needs_survey;
}

gs_status gs_survey_open(gs_survey *survey, const gs_scan *plan, gs_error *error)
{
    *survey = (gs_survey){0};
    size_t *columns;
    GS_TRY(gs_allocate(columns, plan->names.count, error));
    for (size_t i = 0; i < plan->names.count; i++)
        if (plan->columns[i].needs_survey)
            columns[survey->count++] = i;
    GS_TRY(gs_pass_open(&survey->pass, plan, columns, survey->count, error));
    survey->pass.work = survey_task;
    survey->pass.consume = collect_findings;
    return gs_allocate(survey->found, survey->count, error);
}

static gs_status run_tasks(gs_survey *survey, size_t task_count, gs_error *error)
{
    gs_status status = survey->count > 0 ? gs_pass_run(&survey->pass, task_count, error) : GS_OK;
    /* Reading will stop at the same broken row, or at a bad cell before it, which is then the better error. */
    return status == GS_ERROR_DATA || status == GS_ERROR_LIMIT ? GS_OK : status;
}

gs_status gs_survey_run(gs_survey *survey, gs_error *error)
{
    return run_tasks(survey, SIZE_MAX, error);
}

void gs_survey_settle(gs_survey *survey, gs_scan *plan)
{
    for (size_t i = 0; i < survey->count; i++)
        settle_column(&plan->columns[survey->pass.columns[i]], &survey->found[i]);
}

void gs_survey_close(gs_survey *survey)
{
    for (size_t i = 0; survey->found && i < survey->count; i++)
        gs_json_stats_free(&survey->found[i].seen);
    free(survey->found);
    gs_pass_close(&survey->pass);
}

gs_status gs_plan_survey(gs_scan *plan, gs_error *error)
{
    for (gs_column *column = plan->columns; column < plan->columns + plan->names.count; column++) {
        if (column->is_guessed)
            column->target = GS_AS_INFERRED;
        column->is_guessed = false;
    }
    gs_survey survey;
    do {
        gs_status status = gs_survey_open(&survey, plan, error);
        if (status == GS_OK)
            status = gs_survey_run(&survey, error);
        if (status == GS_OK)
            gs_survey_settle(&survey, plan);
        gs_survey_close(&survey);
        GS_TRY(status);
    } while (survey.count > 0);
    return gs_plan_choose_types(plan, error);
}

static gs_status guess_from_first_rows(gs_scan *plan, gs_error *error)
{
    gs_survey survey;
    gs_status status = gs_survey_open(&survey, plan, error);
    if (status == GS_OK)
        status = run_tasks(&survey, 1, error);
    for (size_t i = 0; status == GS_OK && i < survey.count; i++) {
        gs_column *column = &plan->columns[survey.pass.columns[i]];
        if (column->target != GS_AS_INFERRED)
            continue;
        column->found.facts = survey.found[i].facts;
        column->needs_survey = column->is_guessed = !(column->found.facts & GS_FOUND_TEXT); /* Text stays text. */
    }
    gs_survey_close(&survey);
    return status;
}

gs_status gs_plan_guess(bool *guessed, gs_scan *plan, gs_error *error)
{
    bool has_open = false, has_untyped = false;
    *guessed = false;
    for (const gs_column *column = plan->columns; column < plan->columns + plan->names.count; column++) {
        if (!column->needs_survey)
            continue;
        if (column->target == GS_AS_NESTED || column->needs_every_number)
            return GS_OK;
        has_open = true;
        has_untyped |= column->target == GS_AS_INFERRED;
    }
    *guessed = has_open;
    if (has_untyped)
        GS_TRY(guess_from_first_rows(plan, error));
    return has_open ? gs_plan_choose_types(plan, error) : GS_OK;
}
