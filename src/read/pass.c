#include "read/pass.h"

#include "base/host.h"
#include "base/memory.h"
#include "base/pipeline.h"

/* A chunk becomes a batch, and hosts pay for each column of each batch, so wide files get larger chunks. */
#define CHUNK_BYTES ((size_t)1 << 20)
#define CHUNK_BYTES_A_COLUMN ((size_t)8 << 10)
#define MOST_CHUNK_BYTES ((size_t)4 << 20)
/* A lean pass shares this among its threads, so its memory hardly grows with their number. */
#define LEAN_BYTES ((size_t)512 << 10)
#define LEAST_LEAN_BYTES ((size_t)64 << 10)
#define LEAN_BYTES_A_COLUMN ((size_t)256)
#define ARROW_TASK_ROWS 16384

static bool only_passes_through(const gs_pass *pass)
{
    for (size_t i = 0; i < pass->column_count; i++)
        if (!pass->plan->columns[pass->columns[i]].is_stored)
            return false;
    return pass->column_count > 0;
}

static unsigned thread_count(const gs_pass *pass)
{
    const gs_scan *plan = pass->plan;
    /* A limit is met exactly, with no fault past it reported, only if each chunk knows how many rows came before. */
    if (plan->row_limit < INT64_MAX || only_passes_through(pass))
        return 1;
    /* The chunks of a wide file cannot shrink to their share of a lean pass, so there are fewer of them. */
    size_t most = plan->is_lean ? 2 + LEAN_BYTES / (LEAN_BYTES_A_COLUMN * (plan->names.count + 1)) : SIZE_MAX;
    return plan->threads < most ? plan->threads : (unsigned)most;
}

gs_status gs_pass_open(gs_pass *pass, const gs_scan *plan, size_t *columns, size_t column_count, gs_error *error)
{
    *pass = (gs_pass){.plan = plan, .columns = columns, .column_count = column_count, .rows_left = plan->row_limit};
    for (size_t i = 0; i < plan->part_count; i++)
        pass->calls_host |= plan->parts[i].kind != GS_PART_CSV || plan->parts[i].csv.is_decoded;
    pass->threads = thread_count(pass);
    GS_TRY(gs_allocate(pass->tasks, gs_pipeline_slot_count(pass->threads), error));
    for (size_t i = 0; i < gs_pipeline_slot_count(pass->threads); i++) {
        gs_read_task *task = &pass->tasks[i];
        task->caster = (gs_caster){.on_bad_cell = gs_task_add_bad_cell, .context = task};
        GS_TRY(gs_allocate(task->places, column_count, error));
    }
    return GS_OK;
}

static size_t chunk_size(const gs_pass *pass)
{
    /* For tests, which need chunk edges everywhere. */
    long forced = strtol(gs_setting("GLUESTICK_CHUNK_BYTES", "0"), NULL, 10);
    bool is_lean = pass->plan->is_lean;
    size_t share = LEAN_BYTES / pass->threads;
    size_t usual = pass->plan->is_whole ? CHUNK_BYTES / 2 : CHUNK_BYTES;
    size_t least = !is_lean ? usual : share > LEAST_LEAN_BYTES ? share : LEAST_LEAN_BYTES;
    size_t by_width = pass->part->csv.names.count * (is_lean ? LEAN_BYTES_A_COLUMN : CHUNK_BYTES_A_COLUMN);
    size_t size = forced > 0 ? (size_t)forced : by_width > least ? by_width : least;
    return size > MOST_CHUNK_BYTES ? MOST_CHUNK_BYTES : size;
}

static gs_status open_stored_part(gs_pass *pass, const gs_part *part, gs_error *error)
{
    const char **names;
    size_t count = 0;
    GS_TRY(gs_allocate(names, pass->column_count + 1, error));
    for (size_t i = 0; i < pass->column_count; i++)
        if (gs_part_place(part, pass->columns[i]) != GS_NO_INDEX)
            names[count++] = pass->plan->names.items[pass->columns[i]].data;
    if (count == 0 && part->stored.type.child_count > 0) /* The rows must still be counted. */
        names[count++] = gs_type_name(part->stored.type.children);
    bool wants_all = count == part->stored.type.child_count;
    gs_status status = gs_part_open_rows(&pass->input, pass->plan, part, wants_all ? NULL : names, count, error);
    free((void *)names);
    return status;
}

static void close_part(gs_pass *pass)
{
    gs_csv_splitter_close(&pass->splitter);
    gs_input_close(&pass->input);
    pass->part = NULL;
}

static void finish_part(gs_pass *pass)
{
    if (pass->part->kind != GS_PART_CSV || pass->part->csv.is_decoded)
        pass->bytes_read += pass->part->pin.size;
    close_part(pass);
}

static gs_status open_next_part(gs_pass *pass, gs_error *error)
{
    const gs_part *part = &pass->plan->parts[pass->next_part++];
    if (part->path)
        GS_TRY(gs_pin_check(&part->pin, -1, error));
    if (part->kind == GS_PART_CSV && part->csv.names.count == 0)
        return GS_OK;
    pass->part = part;
    pass->part_rows = part->first_row;
    if (part->kind != GS_PART_CSV)
        return open_stored_part(pass, part, error);
    return gs_csv_splitter_open(&pass->splitter, &part->csv, &pass->plan->host, error);
}

static bool is_named(const gs_type *table, size_t place, const char *name)
{
    return place < table->child_count && strcmp(gs_type_name(&table->children[place]), name) == 0;
}

/* Finds the pass's columns in the batches of a part that the task has not seen yet. */
static gs_status find_places(gs_read_task *task, const gs_pass *pass, gs_error *error)
{
    const gs_part *part = pass->part;
    gs_type_free(&task->batch_type);
    GS_TRY(gs_type_copy(&task->batch_type, &pass->input.type, NULL, error));
    for (size_t i = 0, asked = 0; i < pass->column_count; i++) {
        size_t place = task->places[i] = gs_part_place(part, pass->columns[i]);
        if (place == GS_NO_INDEX || part->kind == GS_PART_CSV)
            continue;
        const gs_type *planned = &part->stored.type.children[place], *read = &task->batch_type;
        /* A port gives all columns, or those that it was asked for, usually in that order. */
        if (!is_named(read, place, gs_type_name(planned)))
            place = task->places[i] =
                is_named(read, asked, gs_type_name(planned)) ? asked : gs_type_find(read, gs_type_name(planned));
        asked++;
        if (place == GS_NO_INDEX || !gs_type_equal(&read->children[place], planned))
            return gs_fail(error, GS_ERROR_DATA, "%s: column %s changed after the file was opened", part->path,
                           GS_QUOTE_STRING(gs_type_name(planned)));
    }
    task->part = part;
    return GS_OK;
}

/* Leaves the task without a batch at the end of the part. */
static gs_status take_stored_rows(gs_read_task *task, gs_pass *pass, gs_error *error)
{
    int64_t ready;
    gs_status status = gs_input_peek(&ready, &pass->input, error);
    /* A port may open the file by its path again for each batch. */
    if (pass->part->path && (status == GS_OK || status == GS_ERROR_DATA))
        GS_TRY(gs_pin_check(&pass->part->pin, -1, error));
    /* A port's plain Arrow stream cannot say whose fault it is, and it is nearly always the file's. */
    if (status == GS_ERROR_HOST && !gs_stream_is_own(&pass->input.stream))
        status = error->status = GS_ERROR_DATA;
    if (status != GS_OK)
        return pass->part->path ? gs_error_locate(error, status, "%s", pass->part->path) : status;
    if (ready == 0)
        return GS_OK;
    if (ready > ARROW_TASK_ROWS + ARROW_TASK_ROWS / 2 && !only_passes_through(pass))
        ready = ARROW_TASK_ROWS;
    if (ready > pass->rows_left)
        ready = pass->rows_left;
    task->batch = gs_shared_retain(pass->input.batch);
    task->start = pass->input.taken;
    task->first_row = pass->part_rows;
    task->row_count = (size_t)ready;
    pass->input.taken += ready;
    pass->part_rows += ready;
    return GS_OK;
}

/* On the calling thread, as what a host made must be released. */
static void let_go_of_rows(gs_read_task *task)
{
    gs_array_release(&task->result);
    gs_shared_release(task->batch);
    task->batch = NULL;
}

static gs_status produce(void *context, void *slot, bool *finished, gs_error *error)
{
    gs_pass *pass = context;
    gs_read_task *task = slot;
    let_go_of_rows(task);
    if (pass->threads == 1)
        pass->rows_left -= (int64_t)task->row_count;
    task->row_count = 0;
    for (;;) {
        pass->is_done = pass->rows_left == 0 || (!pass->part && pass->next_part == pass->plan->part_count);
        *finished = pass->is_done || pass->tasks_left == 0;
        if (*finished)
            return GS_OK;
        if (!pass->part) {
            GS_TRY(open_next_part(pass, error));
            continue;
        }
        if (task->part != pass->part)
            GS_TRY(find_places(task, pass, error));
        if (pass->part->kind == GS_PART_CSV) {
            GS_TRY(gs_csv_split(&task->chunk, &pass->splitter, chunk_size(pass), error));
            if (!pass->part->csv.is_decoded)
                pass->bytes_read += (int64_t)task->chunk.whole_size;
            if (pass->splitter.is_done)
                finish_part(pass);
            break;
        }
        GS_TRY(take_stored_rows(task, pass, error));
        if (task->batch)
            break;
        finish_part(pass);
    }
    task->most_rows = pass->rows_left;
    pass->tasks_left--;
    return GS_OK;
}

gs_status gs_task_find_rows(gs_read_task *task, bool checks_text, gs_error *error)
{
    if (task->batch)
        return GS_OK;
    GS_TRY(gs_csv_check_rows(&task->chunk, &task->part->csv, task->most_rows, error));
    task->row_count = gs_csv_row_count(&task->chunk);
    return checks_text ? gs_csv_check_text(&task->chunk, &task->part->csv, error) : GS_OK;
}

gs_status gs_pass_run(gs_pass *pass, size_t task_count, gs_error *error)
{
    gs_pipeline pipeline = {
        .host = &pass->plan->host,
        .threads = pass->threads,
        .context = pass,
        .slots = pass->tasks,
        .slot_size = sizeof *pass->tasks,
        .produce = produce,
        .work = pass->work,
        .consume = pass->consume,
        .produce_calls_host = pass->calls_host,
    };
    pass->tasks_left = task_count;
    GS_TRY(gs_host_check(pipeline.host, error));
    return gs_pipeline_run(&pipeline, error);
}

static void free_task(gs_read_task *task, size_t column_count)
{
    let_go_of_rows(task);
    for (size_t i = 0; task->stats && i < column_count; i++)
        gs_stats_free(&task->stats[i]);
    free(task->stats);
    free(task->places);
    gs_csv_chunk_free(&task->chunk);
    gs_type_free(&task->batch_type);
    gs_json_parser_free(&task->caster.parser);
    gs_builder_free(&task->builder);
    gs_buffer *buffers[] = {&task->filled,    &task->cells,      &task->texts,  &task->recoded,
                            &task->bad_cells, &task->bad_values, &task->rejects};
    for (size_t i = 0; i < GS_COUNT(buffers); i++)
        gs_buffer_free(buffers[i]);
}

void gs_pass_close(gs_pass *pass)
{
    for (size_t i = 0; pass->tasks && i < gs_pipeline_slot_count(pass->threads); i++)
        free_task(&pass->tasks[i], pass->column_count);
    close_part(pass);
    free(pass->tasks);
    free(pass->columns);
    *pass = (gs_pass){0};
}
