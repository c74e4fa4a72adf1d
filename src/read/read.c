/* The public ways to read, which differ in when they infer the types. */
#include "read/pass.h"
#include "read/reader.h"

/* Takes the plan. Rows in memory can be thrown away, so inference waits until a cell shows that it is needed. */
static gs_status read_plan(struct ArrowArrayStream *rows, gs_scan *plan, gs_error *error)
{
    plan->is_whole = true;
    bool guessed;
    gs_status status = gs_plan_guess(&guessed, plan, error);
    if (status == GS_OK && guessed)
        status = gs_plan_read_whole(rows, plan, true, error);
    if (status == (guessed ? GS_ERROR_DATA : GS_OK)) {
        status = gs_plan_infer(plan, error);
        if (status == GS_OK)
            status = gs_plan_read_whole(rows, plan, false, error);
    }
    gs_scan_free(plan);
    return status;
}

gs_status gs_read(struct ArrowArrayStream *rows, const gs_reader *reader, const char *stream,
                  const gs_read_options *options, gs_error *error)
{
    gs_scan *plan;
    GS_TRY(gs_plan_open(&plan, reader, stream, options, NULL, false, error));
    return read_plan(rows, plan, error);
}

static bool is_verbatim(const gs_scan *plan)
{
    if (plan->whole || plan->is_projected || plan->row_limit < INT64_MAX)
        return false;
    for (size_t i = 0; i < plan->names.count; i++)
        if (!plan->columns[i].is_stored)
            return false;
    for (const gs_part *part = plan->parts; part < plan->parts + plan->part_count; part++) {
        /* The dictionaries of several files are expanded. */
        if (part->kind != GS_PART_PARQUET || part->is_adapted ||
            !gs_type_equal(&part->stored.type, &plan->parts->stored.type) ||
            (plan->part_count > 1 && gs_type_holds(&part->stored.type, GS_KIND_DICTIONARY)))
            return false;
    }
    return plan->part_count > 0;
}

gs_status gs_read_unless_verbatim(struct ArrowArrayStream *rows, const gs_reader *reader, const char *stream,
                                  const gs_read_options *options, gs_error *error)
{
    gs_scan *plan;
    *rows = (struct ArrowArrayStream){0};
    GS_TRY(gs_plan_open(&plan, reader, stream, options, NULL, false, error));
    if (!is_verbatim(plan))
        return read_plan(rows, plan, error);
    gs_scan_free(plan);
    return GS_OK;
}

gs_status gs_cast(struct ArrowArrayStream *typed, struct ArrowArrayStream *rows, const gs_reader *reader,
                  const char *stream, const gs_read_options *options, bool infer_text, gs_error *error)
{
    gs_table table = {0};
    gs_status status = gs_table_collect(&table, rows, error);
    if (status != GS_OK) {
        gs_table_free(&table);
        return status;
    }
    gs_scan *plan;
    GS_TRY(gs_plan_open(&plan, reader, stream, options, &table, infer_text, error));
    return read_plan(typed, plan, error);
}

gs_status gs_scan_open(gs_scan **scan, const gs_reader *reader, const char *stream, const gs_read_options *options,
                       gs_error *error)
{
    GS_TRY(gs_plan_open(scan, reader, stream, options, NULL, false, error));
    for (size_t i = 0; i < (*scan)->part_count; i++)
        gs_pin_await_tick(&(*scan)->parts[i].pin);
    gs_status status = gs_plan_infer(*scan, error);
    if (status != GS_OK) {
        gs_scan_free(*scan);
        *scan = NULL;
    }
    return status;
}

gs_status gs_scan_open_lean(gs_scan **scan, bool *is_guess, const gs_reader *reader, const char *stream,
                            const gs_read_options *options, gs_error *error)
{
    GS_TRY(gs_plan_open(scan, reader, stream, options, NULL, false, error));
    (*scan)->is_lean = true;
    bool guessed = false;
    gs_status status =
        is_guess && (*scan)->on_bad_cell == GS_BAD_CELL_ERROR ? gs_plan_guess(&guessed, *scan, error) : GS_OK;
    if (is_guess)
        *is_guess = guessed;
    if (status == GS_OK && !guessed)
        status = gs_plan_infer(*scan, error);
    if (status != GS_OK) {
        gs_scan_free(*scan);
        *scan = NULL;
    }
    return status;
}

bool gs_scan_is_verbatim(const gs_scan *scan)
{
    return scan->part_count == 1 && is_verbatim(scan);
}
