#include "write/rows.h"

#include "arrow/arrange.h"
#include "arrow/cell_format.h"
#include "base/memory.h"
#include "base/simd/simd.h"

static void prepare_type(gs_type *type, const gs_export_options *options)
{
    const unsigned char *name = (const unsigned char *)gs_type_name(type), *end = name;
    while (*end < 0x80 && !GS_NEEDS_ESCAPE(*end))
        end++;
    type->plain_name_size = *end ? 0 : (uint32_t)(end - name);
    type->omits_point_zero |= options->omit_point_zero;
    for (size_t i = 0; i < type->child_count; i++)
        prepare_type(&type->children[i], options);
}

gs_export_rows gs_export_rows_of(gs_input *input, const char *name, const gs_strings *keys,
                                 const gs_export_options *options)
{
    return (gs_export_rows){input, name, options, keys, .rejects = {.name = name, .options = options}};
}

/* Fills a zeroed type and `sources`, which is for free(). `names` starts with the earlier columns. */
static gs_status unite_columns(gs_type *united, size_t **sources, gs_names *names, const gs_type *chunk,
                               gs_error *error)
{
    GS_TRY(gs_type_list_names(names, chunk, error));
    if (names->count > GS_MAX_COLUMNS)
        return gs_fail(error, GS_ERROR_LIMIT, "the chunks have more than %d columns between them", GS_MAX_COLUMNS);
    GS_TRY(gs_type_nest(united, GS_KIND_STRUCT, names->count, error));
    GS_TRY(gs_allocate(*sources, names->count, error));
    for (size_t i = 0; i < names->count; i++)
        (*sources)[i] = GS_NO_INDEX;
    for (size_t i = 0; i < chunk->child_count; i++)
        (*sources)[gs_names_find(names, gs_text_of(gs_type_name(&chunk->children[i])))] = i;
    for (size_t i = 0; i < names->count; i++) {
        const gs_type *column = (*sources)[i] == GS_NO_INDEX ? &(gs_type){0} : &chunk->children[(*sources)[i]];
        GS_TRY(gs_type_copy(&united->children[i], column, names->items[i].data, error));
    }
    return GS_OK;
}

gs_status gs_export_rows_advance(bool *has_ended, gs_export_rows *rows, gs_error *error)
{
    const gs_chunks *chunks = &rows->options->chunks;
    *has_ended = true;
    if (!chunks->next)
        return GS_OK;
    gs_names names = {0};
    gs_type united = {0};
    size_t *sources = NULL;
    struct ArrowArrayStream next = {0};
    gs_status status = gs_type_list_names(&names, &rows->input->type, error);
    gs_stream_release(&rows->input->stream); /* So that two chunks are never held at once. */
    if (status == GS_OK)
        status = chunks->next(&next, chunks->context, error);
    if (status == GS_OK && next.release) {
        *has_ended = false;
        gs_input_close(rows->input);
        status = gs_input_open_table(rows->input, &next, error);
        if (status == GS_OK)
            status = unite_columns(&united, &sources, &names, &rows->input->type, error);
        if (status == GS_OK) {
            status = gs_input_arrange(rows->input, &united, sources, error);
            sources = NULL;
        }
    }
    free(sources);
    gs_type_free(&united);
    gs_names_free(&names);
    return status;
}

gs_status gs_export_rows_blame(gs_error *error, gs_status status, const gs_export_rows *rows, gs_cell row)
{
    gs_buffer value = {0};
    for (size_t i = rows->keys ? rows->keys->count : 0; i-- > 0;) {
        size_t column = gs_type_find(row.type, rows->keys->items[i]);
        value.size = 0;
        if (column != SIZE_MAX && !gs_cell_is_missing(gs_cell_field(row, column)) &&
            gs_cell_write_text(&value, gs_cell_field(row, column), &(gs_error){0}) == GS_OK)
            gs_error_locate(error, status, "key %s = %s", GS_QUOTE_STRING(rows->keys->items[i]),
                            GS_QUOTE(gs_buffer_text(&value)));
    }
    gs_buffer_free(&value);
    return status;
}

typedef struct run {
    gs_export_rows *rows;
    const gs_encoder *encoder;
} run;

/* Of one task. */
typedef struct slot {
    const gs_encoder *encoder;
    void *state;        /* The encoder's. */
    gs_buffer bad_rows; /* Of int64_t. */
    gs_buffer problems; /* One for each, with a zero byte after it. */
} slot;

static void free_slot(void *argument)
{
    slot *s = argument;
    if (s->state)
        s->encoder->free_state(s->state);
    free(s->state);
    gs_buffer_free(&s->bad_rows);
    gs_buffer_free(&s->problems);
}

/* Runs a step of the encoder on some of the task's rows. */
static gs_status run_part(gs_task_step step, gs_task *task, int64_t start, int64_t end, gs_error *error)
{
    const slot *s = task->state;
    gs_task part = *task;
    part.state = s->state;
    part.start += start;
    part.first_row += start;
    part.count = end - start;
    gs_status status = end > start ? step(s->encoder->context, &part, error) : GS_OK;
    task->text = part.text;
    return status;
}

/* A task that has failed is gone through again, row by row. Good rows so cost nothing for being checked. */
static gs_status find_bad_rows(const run *r, gs_task *task, gs_error *error)
{
    slot *s = task->state;
    for (int64_t row = 0; row < task->count; row++) {
        task->text.size = 0;
        gs_status status = run_part(r->encoder->encode, task, row, row + 1, error);
        if (status == GS_OK)
            continue;
        if (!gs_export_rows_skip(r->rows, status)) {
            status = error->status = status == GS_ERROR_ARGUMENT ? GS_ERROR_DATA : status; /* See gs_conform. */
            return gs_export_rows_blame(error, status, r->rows, gs_task_row(task, row));
        }
        gs_buffer_append(&s->bad_rows, &row, sizeof row);
        gs_buffer_append(&s->problems, error->message, strlen(error->message) + 1);
    }
    GS_TRY(gs_buffer_check(&s->bad_rows, error));
    return gs_buffer_check(&s->problems, error);
}

static gs_status encode(void *context, gs_task *task, gs_error *error)
{
    const run *r = context;
    const gs_encoder *encoder = r->encoder;
    slot *s = task->state;
    s->encoder = encoder;
    if (!s->state && !(s->state = calloc(1, encoder->state_size)))
        return gs_fail_memory(error);
    s->bad_rows.size = s->problems.size = 0;
    task->first_row += r->rows->count;
    gs_status status = run_part(encoder->encode, task, 0, task->count, error);
    if (status == GS_OK || status == GS_ERROR_MEMORY)
        return status;
    GS_TRY(find_bad_rows(r, task, error));

    /* Nothing of a skipped row may reach the text or the SCHEMA. */
    encoder->free_state(s->state);
    memset(s->state, 0, encoder->state_size);
    task->text.size = 0;
    int64_t start = 0;
    const int64_t *bad = (const int64_t *)(const void *)s->bad_rows.data;
    for (size_t i = 0; i < s->bad_rows.size / sizeof *bad; start = bad[i++] + 1)
        GS_TRY(run_part(encoder->encode, task, start, bad[i], error));
    return run_part(encoder->encode, task, start, task->count, error);
}

static gs_status consume(void *context, gs_task *task, gs_error *error)
{
    const run *r = context;
    const slot *s = task->state;
    const int64_t *bad = (const int64_t *)(const void *)s->bad_rows.data;
    size_t bad_count = s->bad_rows.size / sizeof *bad;
    const char *problem = s->problems.data;
    for (size_t i = 0; i < bad_count; i++, problem += strlen(problem) + 1)
        GS_TRY(gs_rejects_add(&r->rows->rejects, gs_task_row(task, bad[i]), task->first_row + bad[i], problem, error));
    return (int64_t)bad_count < task->count ? run_part(r->encoder->consume, task, 0, task->count, error) : GS_OK;
}

gs_status gs_export_rows_encode(gs_export_rows *rows, const gs_encoder *encoder, gs_error *error)
{
    prepare_type(&rows->input->type, rows->options);
    gs_driver driver = {.host = rows->options->host,
                        .input = rows->input,
                        .context = &(run){rows, encoder},
                        .work = encode,
                        .consume = consume,
                        .free_state = free_slot,
                        .state_size = sizeof(slot)};
    /* Rejects are written by this thread, between steps. */
    bool is_one_step = rows->options->on_bad_row != GS_BAD_ROW_SKIP;
    gs_status status = GS_OK;
    while (status == GS_OK && !driver.has_ended) {
        status = gs_driver_advance(&driver, is_one_step, error);
        if (status == GS_OK && (driver.has_ended || gs_rejects_are_many(&rows->rejects)))
            status = gs_rejects_flush(&rows->rejects, error);
    }
    rows->count += driver.next_row;
    gs_driver_close(&driver);
    return status;
}
