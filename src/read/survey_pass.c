/* The pass that surveys a plan's columns. */
#include "base/memory.h"
#include "read/pass.h"

typedef struct survey {
    gs_pass pass;       /* First, since the callbacks get its address. */
    gs_findings *found; /* Apart from the plan, which workers are reading. */
} survey;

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
        size_t count = task->row_count - first < GS_TILE_ROWS ? task->row_count - first : GS_TILE_ROWS;
        for (size_t i = 0; i < pass->column_count; i++) {
            const gs_column *column = &pass->plan->columns[pass->columns[i]];
            if (column->target == GS_AS_INFERRED && task->found[i].facts & GS_FOUND_TEXT)
                continue;
            gs_text_cells cells;
            GS_TRY(gs_task_gather(&cells, task, task->places[i], first, count, error));
            GS_TRY(gs_column_survey(&task->found[i], column, &cells, &task->caster, error));
        }
    }
    return GS_OK;
}

static gs_status collect_findings(void *context, void *slot, gs_error *error)
{
    survey *s = context;
    gs_read_task *task = slot;
    for (size_t i = 0; i < s->pass.column_count; i++) {
        s->found[i].facts |= task->found[i].facts;
        if (task->found[i].seen.kinds) {
            GS_TRY(gs_seen_merge(&s->found[i].seen, &task->found[i].seen, error));
            gs_seen_free(&task->found[i].seen);
        }
    }
    return GS_OK;
}

static void settle_column(gs_column *column, gs_findings *found)
{
    gs_seen_free(&column->found.seen);
    column->found = *found;
    /* A number that a double would round was met, so the other cells now matter: they may all be integers. */
    column->needs_survey =
        column->target == GS_AS_NUMBER && found->facts & GS_FOUND_PAST_DOUBLE && !column->needs_every_number;
    column->needs_every_number |= column->needs_survey;
}

/* Sets `count` to how many columns needed it. */
static gs_status survey_once(size_t *count, gs_scan *plan, gs_error *error)
{
    size_t *columns;
    GS_TRY(gs_allocate(columns, plan->names.count, error));
    *count = 0;
    for (size_t i = 0; i < plan->names.count; i++)
        if (plan->columns[i].needs_survey)
            columns[(*count)++] = i;

    survey s = {0};
    gs_status status = gs_pass_open(&s.pass, plan, columns, *count, error);
    s.pass.work = survey_task;
    s.pass.consume = collect_findings;
    if (status == GS_OK)
        status = gs_allocate(s.found, *count, error);
    if (status == GS_OK && *count > 0)
        status = gs_pass_run(&s.pass, SIZE_MAX, error);
    for (size_t i = 0; s.found && i < *count; i++)
        settle_column(&plan->columns[columns[i]], &s.found[i]);
    free(s.found);
    gs_pass_close(&s.pass);
    /* Reading will stop at the same broken row, or at a bad cell before it, which is then the better error. */
    return status == GS_ERROR_DATA || status == GS_ERROR_LIMIT ? GS_OK : status;
}

gs_status gs_plan_survey(gs_scan *plan, gs_error *error)
{
    for (size_t count = 1; count > 0;)
        GS_TRY(survey_once(&count, plan, error));
    return gs_plan_choose_types(plan, error);
}
