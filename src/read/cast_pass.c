/* The pass that casts a plan's rows into batches. */
#include <inttypes.h>

#include "base/host.h"
#include "base/memory.h"
#include "read/pass.h"

/* Workers live for one call, so a stream reads ahead by this many tasks for each of them. */
#define TASKS_AHEAD 4
/* Batches of this many columns are large, since even their nulls take room. */
#define MANY_COLUMNS 128

typedef struct rows_pass {
    gs_pass pass; /* First, since the callbacks get its address. */
    gs_scan *plan;
    gs_type type;
    bool sets_aside;
    size_t tasks_ahead;
    _Atomic uint64_t *shown; /* The facts and kinds of each guessed column so far. */

    gs_buffer ready; /* Of ArrowArray, handed on from `next_ready`. */
    size_t next_ready;
    gs_status failure; /* Reported once the batches before it are handed on. */
    gs_error error;

    gs_buffer rejects;
    gs_names recorded;
    size_t reject_count;
    int64_t row_count, started;
} rows_pass;

static bool passes_through(const rows_pass *r, const gs_read_task *task, size_t i)
{
    return r->plan->columns[r->pass.columns[i]].is_stored && task->places[i] != GS_NO_INDEX &&
           gs_type_equal(&task->batch_type.children[task->places[i]], &r->type.children[i]);
}

/* For a column that was inferred from its first rows. A decimal is never guessed, since its scale needs them all. */
static gs_status check_guess(_Atomic uint64_t *shown, const gs_column *column, const gs_text_cells *cells,
                             gs_caster *caster, gs_error *error)
{
    gs_stats stats = column->stats;
    GS_TRY(gs_column_infer(&stats, column, cells, caster, error));
    uint64_t bits = (uint64_t)stats.facts << 32 | stats.kinds;
    if (!(bits & ~*shown))
        return GS_OK;
    bits |= atomic_fetch_or(shown, bits);
    stats.facts = (unsigned)(bits >> 32);
    stats.kinds = (unsigned)bits;
    gs_value_kind kind = gs_choose_type(&stats, &column->declared, column->dialect).kind;
    if (kind != column->type.kind || kind == GS_VALUE_DECIMAL)
        return gs_fail(error, GS_ERROR_DATA, "later rows are of another type than the first");
    return GS_OK;
}

static gs_status cast_tile(const rows_pass *r, gs_read_task *task, size_t first, gs_error *error)
{
    GS_TRY(gs_task_start_tile(task, first, error));
    for (size_t i = 0; i < r->pass.column_count; i++) {
        const gs_column *column = &r->plan->columns[r->pass.columns[i]];
        if (column->is_stored)
            continue;
        gs_text_cells cells;
        task->column_at_hand = (uint32_t)r->pass.columns[i];
        GS_TRY(gs_task_gather(&cells, task, task->places[i], column, error));
        gs_status status = column->needs_stats && column->declared.is_hint
                               ? check_guess(&r->shown[i], column, &cells, &task->caster, error)
                               : GS_OK;
        if (status == GS_OK)
            status = gs_column_cast(&task->builder.children[i], column, &cells, &task->caster, error);
        if (status != GS_OK)
            return gs_error_locate(error, status, "column %s", GS_QUOTE_STRING(r->type.children[i].name));
    }
    return GS_OK;
}

/* Stored columns that this part lacks, or holds as another type of the same values. */
static void rebuild_stored(const rows_pass *r, gs_read_task *task)
{
    for (size_t i = 0; i < r->pass.column_count; i++) {
        if (!r->plan->columns[r->pass.columns[i]].is_stored || passes_through(r, task, i))
            continue;
        if (task->places[i] == GS_NO_INDEX)
            gs_builder_append_nulls(&task->builder.children[i], task->row_count);
        for (size_t row = 0; task->places[i] != GS_NO_INDEX && row < task->row_count; row++)
            gs_builder_append_cell(&task->builder.children[i], gs_read_task_cell(task, task->places[i], row));
    }
}

static gs_status share_stored(const rows_pass *r, gs_read_task *task, gs_error *error)
{
    for (size_t i = 0; i < r->pass.column_count; i++) {
        if (!passes_through(r, task, i))
            continue;
        const struct ArrowArray *batch = gs_shared_array(task->batch);
        GS_TRY(gs_task_check_text(task, task->places[i], error));
        gs_array_release(task->result.children[i]);
        GS_TRY(gs_shared_slice(task->result.children[i], task->batch, batch->children[task->places[i]],
                               batch->offset + task->start, (int64_t)task->row_count, error));
    }
    return GS_OK;
}

static gs_status cast_task(void *context, void *slot, gs_error *error)
{
    const rows_pass *r = context;
    gs_read_task *task = slot;
    task->bad_cells.size = task->bad_values.size = task->rejects.size = 0;
    GS_TRY(gs_task_find_rows(task, true, error));
    if (task->row_count == 0)
        return GS_OK;
    if (!task->builder.type)
        GS_TRY(gs_builder_init(&task->builder, &r->type, error));
    task->builder.is_short_lived = r->plan->is_lean;

    for (size_t first = 0; first < task->row_count && (r->sets_aside || task->bad_cells.size == 0);
         first += GS_TILE_ROWS)
        GS_TRY(cast_tile(r, task, first, error));
    GS_TRY(gs_task_report_bad_cells(task, r->plan, r->sets_aside, error));
    rebuild_stored(r, task);
    gs_builder_end_nested(&task->builder, task->row_count);
    GS_TRY(gs_builder_finish(&task->result, &task->builder, error));
    return share_stored(r, task, error);
}

static gs_status queue_batch(void *context, void *slot, gs_error *error)
{
    rows_pass *r = context;
    gs_read_task *task = slot;
    if (!task->result.release)
        return GS_OK;
    gs_buffer_append_text(&r->rejects, gs_buffer_text(&task->rejects));
    r->reject_count += task->bad_cells.size / sizeof(gs_misfit);
    r->row_count += task->result.length;
    struct ArrowArray *place = gs_buffer_extend(&r->ready, sizeof *place);
    if (!place)
        return gs_fail_memory(error);
    *place = gs_array_move(&task->result);
    return gs_buffer_check(&r->rejects, error);
}

static size_t ready_count(const rows_pass *r)
{
    return r->ready.size / sizeof(struct ArrowArray);
}

static struct ArrowArray *ready_at(const rows_pass *r, size_t index)
{
    return (struct ArrowArray *)(void *)r->ready.data + index;
}

/* A look at the header, a cast, a partition and a scan for another call of the library are no reads of the user's. */
static void log_read(const rows_pass *r)
{
    const gs_scan *plan = r->plan;
    const char *path = plan->part_count > 0 ? plan->parts->path : NULL;
    if (!path || plan->row_limit == 0 || plan->whole || plan->is_lean || !(plan->stream || plan->is_whole))
        return;
    gs_host_info(&plan->host, r->started, "%s: %" PRId64 " row%s read from %zu file%s",
                 plan->stream ? plan->stream : path, r->row_count, r->row_count == 1 ? "" : "s", plan->part_count,
                 plan->part_count == 1 ? "" : "s");
}

/* No batch is handed on before its rejects are recorded. */
static gs_status read_ahead(rows_pass *r, gs_error *error)
{
    bool has_recorded = r->reject_count > 0;
    r->ready.size = r->next_ready = r->rejects.size = 0;
    r->failure = gs_pass_run(&r->pass, r->tasks_ahead, &r->error);
    const gs_host *host = &r->plan->host;
    if (host->progress)
        host->progress(host->context, r->pass.bytes_read);
    r->pass.bytes_read = 0;
    const char *path = r->plan->rejects_path;
    if (path && r->rejects.size > 0)
        GS_TRY(gs_rejects_append(r->plan, gs_buffer_text(&r->rejects), &r->recorded, !has_recorded, error));
    if (path && r->pass.is_done && r->reject_count > 0)
        gs_host_warn(host, "%zu bad cell%s became null; see %s", r->reject_count, r->reject_count == 1 ? "" : "s",
                     path);
    if (r->pass.is_done && r->failure == GS_OK)
        log_read(r);
    /* Only bad data can wait its turn: a host's failure must reach it before it is called again. */
    if (r->failure != GS_OK && r->failure != GS_ERROR_DATA) {
        *error = r->error;
        return r->failure;
    }
    return GS_OK;
}

static gs_status next_batch(struct ArrowArray *batch, void *state, gs_error *error)
{
    rows_pass *r = state;
    while (r->next_ready == ready_count(r) && r->failure == GS_OK && !r->pass.is_done)
        GS_TRY(read_ahead(r, error));
    if (r->next_ready < ready_count(r)) {
        *batch = gs_array_move(ready_at(r, r->next_ready++));
        return GS_OK;
    }
    *error = r->error;
    return r->failure;
}

static void free_rows_pass(void *state)
{
    rows_pass *r = state;
    for (size_t i = 0; i < ready_count(r); i++)
        gs_array_release(ready_at(r, i));
    gs_pass_close(&r->pass);
    gs_buffer_free(&r->ready);
    gs_buffer_free(&r->rejects);
    gs_names_free(&r->recorded);
    gs_type_free(&r->type);
    gs_scan_free(r->plan);
    free((void *)r->shown);
    free(r);
}

static gs_status open_rows_pass(rows_pass *r, const char *const *names, size_t name_count, gs_error *error)
{
    const gs_scan *plan = r->plan;
    size_t count = names ? name_count : plan->names.count, *columns;
    GS_TRY(gs_allocate(columns, count, error));
    for (size_t i = 0; i < count; i++) {
        columns[i] = names ? gs_names_find(&plan->names, gs_text_of(names[i])) : i;
        if (columns[i] == GS_NO_INDEX) {
            free(columns);
            return gs_fail(error, GS_ERROR_ARGUMENT, "the stream has no column %s", GS_QUOTE_STRING(names[i]));
        }
    }
    GS_TRY(gs_pass_open(&r->pass, plan, columns, count, error));
    GS_TRY(gs_allocate(r->shown, count, error));
    r->started = plan->is_whole ? plan->opened : gs_clock_now();
    r->pass.work = cast_task;
    r->pass.consume = queue_batch;
    r->sets_aside = plan->on_bad_cell == GS_BAD_CELL_NULL;
    r->tasks_ahead = r->pass.threads == 1 ? 1 : (count < MANY_COLUMNS ? TASKS_AHEAD : 1) * (size_t)r->pass.threads;
    GS_TRY(gs_type_nest(&r->type, GS_KIND_STRUCT, count, error));
    for (size_t i = 0; i < count; i++)
        GS_TRY(gs_type_copy(&r->type.children[i], &plan->type.children[columns[i]], NULL, error));
    return GS_OK;
}

static gs_status new_rows_pass(rows_pass **r, const gs_scan *plan, const char *const *names, size_t name_count,
                               gs_error *error)
{
    GS_TRY(gs_allocate(*r, 1, error));
    (*r)->plan = (gs_scan *)plan; /* Only its count of references changes. */
    atomic_fetch_add(&(*r)->plan->references, 1);
    gs_status status = open_rows_pass(*r, names, name_count, error);
    if (status != GS_OK)
        free_rows_pass(*r);
    return status;
}

gs_status gs_scan_rows(struct ArrowArrayStream *rows, const gs_scan *scan, const char *const *columns,
                       size_t column_count, gs_error *error)
{
    rows_pass *r;
    GS_TRY(new_rows_pass(&r, scan, columns, column_count, error));
    return gs_stream_new(rows, &r->type, (gs_source){r, next_batch, free_rows_pass}, error);
}

gs_status gs_plan_read_whole(struct ArrowArrayStream *rows, const gs_scan *plan, bool is_trial, gs_error *error)
{
    rows_pass *r;
    GS_TRY(new_rows_pass(&r, plan, NULL, 0, error));
    r->tasks_ahead = SIZE_MAX;
    r->sets_aside &= !is_trial;
    gs_status status = read_ahead(r, error);
    if (status == GS_OK && r->failure != GS_OK) {
        *error = r->error;
        status = r->failure;
    }
    if (status != GS_OK) {
        free_rows_pass(r);
        return status;
    }
    gs_pass_close(&r->pass);
    r->pass.is_done = true;
    return gs_stream_new(rows, &r->type, (gs_source){r, next_batch, free_rows_pass}, error);
}
