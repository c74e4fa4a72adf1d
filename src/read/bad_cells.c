/* Cells that do not fit their type: the error for the first, or a line of the rejects file for each. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/files/file.h"
#include "base/files/path.h"
#include "base/host.h"
#include "base/utf8.h"
#include "publish/publish.h"
#include "read/task.h"
#include "text/json/write.h"

gs_status gs_bad_cell_parse(gs_bad_cell *on_bad_cell, const char *name, gs_error *error)
{
    const char *setting = "GLUESTICK_ON_BAD_CELL";
    gs_text choice = gs_text_of(name ? name : gs_setting(setting, "error"));
    *on_bad_cell = gs_text_equal_any_case(choice, GS_TEXT("null")) ? GS_BAD_CELL_NULL : GS_BAD_CELL_ERROR;
    if (*on_bad_cell == GS_BAD_CELL_NULL || gs_text_equal_any_case(choice, GS_TEXT("error")))
        return GS_OK;
    return gs_fail(error, GS_ERROR_ARGUMENT, "%s is \"error\" or \"null\", not %s", name ? "on_bad_cell" : setting,
                   GS_QUOTE(choice));
}

void gs_task_add_bad_cell(void *context, gs_text_cell cell, const char *problem, bool may_be_null)
{
    gs_read_task *task = context;
    gs_misfit misfit = {(uint32_t)task->tile_start + cell.row,
                        task->column_at_hand,
                        task->bad_values.size,
                        cell.size,
                        problem,
                        may_be_null};
    gs_buffer_append(&task->bad_cells, &misfit, sizeof misfit);
    gs_buffer_append_text(&task->bad_values, gs_text_of_cell(cell));
}

static int compare_misfits(const void *left, const void *right)
{
    const gs_misfit *a = left, *b = right;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

/* Counts lines forwards from one bad cell to the next. */
typedef struct position {
    const char *unit;
    int64_t number;
    const char *counted_to;
} position;

static void move_to(position *at, const gs_read_task *task, uint32_t row)
{
    if (task->batch) {
        at->number = task->first_row + row;
        return;
    }
    const char *start = gs_csv_raw_cell(&task->chunk, gs_csv_rows(&task->chunk)[row], 0).data;
    at->number += gs_csv_count_lines(gs_text_between(at->counted_to, start));
    at->counted_to = start;
}

static void write_reject(gs_buffer *out, const char *path, position at, gs_text column, gs_text value,
                         const char *problem)
{
    gs_text file = gs_text_of(path ? gs_path_name(path) : "");
    gs_buffer_append_text(out, GS_TEXT("{\"file\":"));
    gs_json_write_string(out, (gs_text){file.data, gs_utf8_valid_size(file)});
    gs_buffer_printf(out, ",\"%s\":%" PRId64 ",\"column\":", at.unit, at.number);
    gs_json_write_string(out, column);
    gs_json_write_key(out, GS_TEXT("value"));
    gs_json_write_string(out, value);
    gs_buffer_printf(out, ",\"problem\":\"the value %s\"}\n", problem);
}

gs_status gs_task_report_bad_cells(gs_read_task *task, const gs_scan *plan, bool set_aside, gs_error *error)
{
    GS_TRY(gs_buffer_check(&task->bad_cells, error));
    GS_TRY(gs_buffer_check(&task->bad_values, error));
    gs_misfit *misfits = (gs_misfit *)(void *)task->bad_cells.data;
    size_t count = task->bad_cells.size / sizeof *misfits;
    if (count > 1)
        qsort(misfits, count, sizeof *misfits, compare_misfits);

    const char *path = task->part->path;
    position at = {task->batch ? "row" : "line", task->chunk.first_line, task->chunk.bytes.data};
    for (size_t i = 0; i < count; i++) {
        gs_text column = plan->names.items[misfits[i].column];
        gs_text value = {task->bad_values.data + misfits[i].value_start, misfits[i].value_size};
        if (plan->hides_bad_cells)
            value = GS_TEXT("*");
        move_to(&at, task, misfits[i].row);
        if (!set_aside || !misfits[i].may_be_null)
            return gs_fail(error, GS_ERROR_DATA, "%s%s%s %" PRId64 ", column %s: %s %s", path ? path : "",
                           path ? ": " : "", at.unit, at.number, GS_QUOTE(column), GS_QUOTE(value), misfits[i].problem);
        write_reject(&task->rejects, path, at, column, value, misfits[i].problem);
    }
    return gs_buffer_check(&task->rejects, error);
}

static gs_status load_recorded(gs_names *recorded, const char *path, gs_error *error)
{
    gs_buffer file = {0};
    gs_status status = gs_file_read_whole(&file, path, error);
    for (gs_text lines = gs_buffer_text(&file); lines.size > 0 && status == GS_OK;)
        status = gs_names_add(NULL, recorded, gs_take_line(&lines), error);
    gs_buffer_free(&file);
    return status;
}

gs_status gs_rejects_append(const gs_scan *plan, gs_text lines, gs_names *recorded, bool is_first, gs_error *error)
{
    gs_append append;
    gs_buffer fresh = {0};
    gs_status status = gs_append_open_directly(&append, plan->rejects_path, GS_TEXT("{\"file\":"), &plan->host, error);
    if (status == GS_OK && is_first)
        status = load_recorded(recorded, plan->rejects_path, error);
    while (status == GS_OK && lines.size > 0) {
        gs_text line = gs_take_line(&lines);
        if (gs_names_find(recorded, line) == GS_NO_INDEX)
            gs_buffer_append_text(&fresh, line);
        status = gs_buffer_check(&fresh, error);
    }
    if (status == GS_OK)
        status = gs_append_write(&append, gs_buffer_text(&fresh), error);
    if (status == GS_OK)
        status = gs_append_commit(&append, error);
    gs_append_close(&append);
    gs_buffer_free(&fresh);
    return status;
}
