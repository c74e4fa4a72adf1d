/* Columns that hold one text in every row. */
#include "arrow/cell.h"
#include "base/memory.h"
#include "singer/map/table.h"

/* A constant column is made once with this many rows, and each batch gets a slice of it. */
#define CONSTANT_ROWS 16384

/* The buffers of a constant column: every view points at the one copy of the text. */
typedef struct constant_text {
    gs_view views[CONSTANT_ROWS];
    int64_t size;
    char bytes[];
} constant_text;

typedef struct setter {
    gs_input input;
    gs_type type;
    gs_shared **constants; /* For each column of the result, or NULL where it is the input's. */
} setter;

static gs_status make_constant(gs_shared **column, gs_text text, gs_error *error)
{
    constant_text *held = malloc(sizeof *held + text.size);
    if (!held)
        return gs_fail_memory(error);
    held->size = (int64_t)text.size;
    memcpy(held->bytes, text.data, text.size);
    gs_view view = {.size = (uint32_t)text.size};
    memcpy((char *)&view + sizeof view.size, text.data,
           text.size <= GS_VIEW_INLINE_BYTES ? text.size : sizeof view.prefix);
    for (size_t i = 0; i < CONSTANT_ROWS; i++)
        held->views[i] = view;

    struct ArrowArray array;
    GS_TRY(gs_array_init(&array, CONSTANT_ROWS, 4, 0, free, held, error));
    array.buffers[1] = held->views;
    array.buffers[2] = held->bytes;
    array.buffers[3] = &held->size;
    return gs_shared_new(column, &array, error);
}

static gs_status next_with_constants(struct ArrowArray *batch, void *state, gs_error *error)
{
    setter *s = state;
    int64_t length;
    GS_TRY(gs_input_peek(&length, &s->input, error));
    if (length == 0)
        return GS_OK;
    length /= (length + CONSTANT_ROWS - 1) / CONSTANT_ROWS;
    const struct ArrowArray *whole = gs_shared_array(s->input.batch);
    GS_TRY(gs_batch_init(batch, length, s->type.child_count, error));
    for (size_t i = 0; i < s->type.child_count; i++) {
        gs_shared *constant = s->constants[i];
        GS_TRY(constant ? gs_shared_slice(batch->children[i], constant, gs_shared_array(constant), 0, length, error)
                        : gs_shared_slice(batch->children[i], s->input.batch, whole->children[i],
                                          whole->offset + s->input.taken, length, error));
    }
    s->input.taken += length;
    return GS_OK;
}

static void free_setter(void *state)
{
    setter *s = state;
    for (size_t i = 0; i < s->type.child_count; i++)
        gs_shared_release(s->constants[i]);
    free((void *)s->constants);
    gs_type_free(&s->type);
    gs_input_close(&s->input);
    free(s);
}

static gs_status set_constant(setter *s, gs_pair constant, gs_error *error)
{
    size_t place = gs_type_find(&s->type, constant.key);
    if (place == SIZE_MAX)
        place = s->type.child_count++;
    gs_type_free(&s->type.children[place]);
    gs_shared_release(s->constants[place]);
    s->constants[place] = NULL;
    s->type.children[place] = GS_TYPE_TEXT(GS_LAYOUT_VIEWS);
    GS_TRY(gs_string_copy(&s->type.children[place].name, constant.key, error));
    return make_constant(&s->constants[place], gs_text_of(constant.value), error);
}

static gs_status open_setter(setter *s, struct ArrowArrayStream *rows, const gs_pair *constants, size_t count,
                             gs_error *error)
{
    GS_TRY(gs_input_open_table(&s->input, rows, error));
    size_t own_count = s->input.type.child_count;
    GS_TRY(gs_allocate(s->constants, own_count + count, error));
    GS_TRY(gs_type_nest(&s->type, GS_KIND_STRUCT, own_count + count, error));
    s->type.child_count = own_count; /* The rest is room for new columns. */
    for (size_t i = 0; i < own_count; i++)
        GS_TRY(gs_type_copy(&s->type.children[i], &s->input.type.children[i], NULL, error));
    for (size_t i = 0; i < count; i++)
        GS_TRY(set_constant(s, constants[i], error));
    return GS_OK;
}

gs_status gs_rows_set_constants(struct ArrowArrayStream *rows, const gs_pair *constants, size_t count, gs_error *error)
{
    setter *s;
    if (gs_allocate(s, 1, error) != GS_OK) {
        gs_stream_release(rows);
        return GS_ERROR_MEMORY;
    }
    gs_status status = open_setter(s, rows, constants, count, error);
    if (status != GS_OK) {
        free_setter(s);
        return status;
    }
    return gs_stream_new(rows, &s->type, (gs_source){s, next_with_constants, free_setter}, error);
}
