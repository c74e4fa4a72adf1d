#include "commands/select.h"

#include "base/memory.h"

typedef struct selection {
    gs_input *input;
    int64_t rows_left;
    gs_type type;
    size_t *places; /* Of each column, in the input. */
} selection;

static gs_status next_selected(struct ArrowArray *batch, void *state, gs_error *error)
{
    selection *s = state;
    gs_input *input = s->input;
    int64_t length = 0;
    if (s->rows_left > 0)
        GS_TRY(gs_input_peek(&length, input, error));
    length = length < s->rows_left ? length : s->rows_left;
    if (length == 0)
        return GS_OK;
    const struct ArrowArray *whole = gs_shared_array(input->batch);
    GS_TRY(gs_batch_init(batch, length, s->type.child_count, error));
    for (size_t i = 0; i < s->type.child_count; i++)
        GS_TRY(gs_shared_slice(batch->children[i], input->batch, whole->children[s->places[i]],
                               whole->offset + input->taken, length, error));
    input->taken += length;
    s->rows_left -= length;
    return GS_OK;
}

static void free_selection(void *state)
{
    selection *s = state;
    gs_type_free(&s->type);
    free(s->places);
    free(s);
}

static gs_status choose_columns(selection *s, const gs_names *names, gs_error *error)
{
    const gs_type *table = &s->input->type;
    size_t count = 0;
    GS_TRY(gs_allocate(s->places, table->child_count, error));
    for (size_t i = 0; i < table->child_count; i++)
        if (gs_names_find(names, gs_text_of(gs_type_name(&table->children[i]))) != GS_NO_INDEX)
            s->places[count++] = i;
    GS_TRY(gs_type_nest(&s->type, GS_KIND_STRUCT, count, error));
    for (size_t i = 0; i < count; i++)
        GS_TRY(gs_type_copy(&s->type.children[i], &table->children[s->places[i]], NULL, error));
    return GS_OK;
}

gs_status gs_rows_select(struct ArrowArrayStream *rows, gs_input *input, int64_t count, const gs_names *names,
                         gs_error *error)
{
    selection *s;
    GS_TRY(gs_allocate(s, 1, error));
    *s = (selection){.input = input, .rows_left = count};
    gs_status status = choose_columns(s, names, error);
    if (status != GS_OK) {
        free_selection(s);
        return status;
    }
    return gs_stream_new(rows, &s->type, (gs_source){s, next_selected, free_selection}, error);
}

gs_status gs_rows_select_named(struct ArrowArrayStream *rows, gs_input *input, const gs_strings *names, gs_error *error)
{
    gs_names set = {0};
    gs_status status = gs_names_add_all(&set, (const char *const *)names->items, names->count, error);
    if (status == GS_OK)
        status = gs_rows_select(rows, input, INT64_MAX, &set, error);
    gs_names_free(&set);
    return status;
}

typedef struct counter {
    gs_input input;
    int64_t *count;
} counter;

/* Hands batches on untouched, since slicing them costs an allocation a column. */
static gs_status next_counted(struct ArrowArray *batch, void *state, gs_error *error)
{
    counter *c = state;
    struct ArrowArrayStream *rows = &c->input.stream;
    int code = rows->get_next(rows, batch);
    if (code != 0)
        return gs_stream_error(rows, code, error);
    *c->count += batch->release ? batch->length : 0;
    return GS_OK;
}

static void free_counter(void *state)
{
    counter *c = state;
    gs_input_close(&c->input);
    free(c);
}

gs_status gs_rows_count_into(struct ArrowArrayStream *rows, int64_t *count, gs_error *error)
{
    counter *c;
    if (gs_allocate(c, 1, error) != GS_OK) {
        gs_stream_release(rows);
        return GS_ERROR_MEMORY;
    }
    c->count = count;
    gs_status status = gs_input_open(&c->input, rows, error);
    if (status != GS_OK) {
        free_counter(c);
        return status;
    }
    return gs_stream_new(rows, &c->input.type, (gs_source){c, next_counted, free_counter}, error);
}
