#include "arrow/stream.h"

#include <errno.h>

#include "arrow/types/adapt.h"
#include "base/memory.h"
#include "base/names.h"

typedef struct own_stream {
    const gs_type *type;
    gs_source source;
    bool ended;
    gs_status status;
    gs_error error;
} own_stream;

static int to_code(gs_status status)
{
    return status == GS_OK ? 0 : status == GS_ERROR_MEMORY ? ENOMEM : status == GS_ERROR_IO ? EIO : EINVAL;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema)
{
    own_stream *own = stream->private_data;
    return to_code(gs_type_export(schema, own->type, &own->error));
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *array)
{
    own_stream *own = stream->private_data;
    *array = (struct ArrowArray){0};
    if (!own->ended) {
        own->status = own->source.next(array, own->source.state, &own->error);
        if (own->status != GS_OK)
            gs_array_release(array);
        own->ended = !array->release;
    }
    return to_code(own->status);
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    return ((own_stream *)stream->private_data)->error.message;
}

static void release(struct ArrowArrayStream *stream)
{
    own_stream *own = stream->private_data;
    own->source.free(own->source.state);
    free(own);
    stream->release = NULL;
}

gs_status gs_stream_new(struct ArrowArrayStream *stream, const gs_type *type, gs_source source, gs_error *error)
{
    own_stream *own;
    if (gs_allocate(own, 1, error) != GS_OK) {
        source.free(source.state);
        return GS_ERROR_MEMORY;
    }
    own->type = type;
    own->source = source;
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, own};
    return GS_OK;
}

bool gs_stream_is_own(const struct ArrowArrayStream *stream)
{
    return stream->get_next == get_next;
}

gs_status gs_stream_error(struct ArrowArrayStream *rows, int code, gs_error *error)
{
    if (gs_stream_is_own(rows)) {
        *error = ((own_stream *)rows->private_data)->error;
        return error->status;
    }
    const char *message = rows->get_last_error(rows);
    return gs_fail(error, GS_ERROR_HOST, "%s", message ? message : strerror(code));
}

gs_status gs_input_open(gs_input *input, struct ArrowArrayStream *stream, gs_error *error)
{
    *input = (gs_input){.stream = *stream};
    if (!stream->release)
        return gs_fail(error, GS_ERROR_ARGUMENT, "the Arrow stream was already used up");
    stream->release = NULL;
    struct ArrowSchema schema;
    int code = input->stream.get_schema(&input->stream, &schema);
    if (code != 0)
        return gs_stream_error(&input->stream, code, error);
    gs_status status = gs_type_import_foreign(&input->type, &schema, error);
    schema.release(&schema);
    return status == GS_OK ? gs_input_adapt(input, error) : status;
}

/* A run or a view can stand for far more values than it takes room for, so they are made a part at a time. */
#define ADAPTED_ROWS 65536

typedef struct adapter {
    gs_input given;
    gs_type type;
} adapter;

static gs_status next_adapted(struct ArrowArray *array, void *state, gs_error *error)
{
    adapter *a = state;
    int64_t ready = 0, start;
    GS_TRY(gs_input_peek(&ready, &a->given, error));
    if (ready == 0)
        return GS_OK;
    start = a->given.taken;
    a->given.taken += ready < ADAPTED_ROWS ? ready : ADAPTED_ROWS;
    return gs_array_adapt(array, &a->type, a->given.batch, &a->given.type, start, a->given.taken - start, error);
}

static void free_adapter(void *state)
{
    adapter *a = state;
    gs_input_close(&a->given);
    gs_type_free(&a->type);
    free(a);
}

gs_status gs_input_adapt(gs_input *input, gs_error *error)
{
    if (!gs_type_is_foreign(&input->type))
        return GS_OK;
    adapter *a;
    GS_TRY(gs_allocate(a, 1, error));
    a->given = *input;
    *input = (gs_input){.is_adapted = true};
    GS_TRY(gs_stream_new(&input->stream, &a->type, (gs_source){a, next_adapted, free_adapter}, error));
    GS_TRY(gs_type_adapt(&a->type, &a->given.type, error));
    return gs_type_copy(&input->type, &a->type, NULL, error);
}

static void mark_for_frame(gs_type *type, bool keeps_extensions)
{
    if ((type->kind == GS_KIND_DECIMAL && type->width > 16) || (type->kind == GS_KIND_EXTENSION && !keeps_extensions))
        type->foreign = GS_FOREIGN_AS_TEXT;
    /* Polars knows no offset such as +05:30. The values are in UTC whatever the zone. */
    const char *minutes = type->zone ? strchr(type->zone, ':') : NULL;
    if (minutes && strlen(minutes) == strlen(":00") && strcmp(minutes, ":00") != 0)
        memcpy(type->zone, "UTC", sizeof "UTC");
    for (size_t i = 0; i < type->child_count && !type->foreign; i++)
        mark_for_frame(&type->children[i], keeps_extensions);
}

gs_status gs_input_adapt_to_frame(gs_input *input, bool keeps_extensions, gs_error *error)
{
    mark_for_frame(&input->type, keeps_extensions);
    return gs_input_adapt(input, error);
}

gs_status gs_input_open_table(gs_input *input, struct ArrowArrayStream *rows, gs_error *error)
{
    GS_TRY(gs_input_open(input, rows, error));
    const gs_type *type = &input->type;
    if (type->kind != GS_KIND_STRUCT)
        return gs_fail(error, GS_ERROR_ARGUMENT, "the Arrow stream holds one column, not a table");
    if (type->child_count > GS_MAX_COLUMNS)
        return gs_fail(error, GS_ERROR_LIMIT, "%zu columns are more than the limit of %d", type->child_count,
                       GS_MAX_COLUMNS);
    gs_names names = {0};
    gs_status status = GS_OK;
    for (size_t i = 0; i < type->child_count && status == GS_OK; i++) {
        gs_text name = gs_text_of(gs_type_name(&type->children[i]));
        status = gs_names_add(NULL, &names, name, error);
        if (status == GS_OK && names.count <= i)
            status = gs_fail(error, GS_ERROR_DATA, "two columns are named %s", GS_QUOTE(name));
    }
    gs_names_free(&names);
    return status;
}

gs_status gs_input_peek(int64_t *ready, gs_input *input, gs_error *error)
{
    while (!input->ended && (!input->batch || input->taken == gs_shared_array(input->batch)->length)) {
        gs_shared_release(input->batch);
        input->batch = NULL;
        input->taken = 0;
        struct ArrowArray array;
        int code = input->stream.get_next(&input->stream, &array);
        if (code != 0)
            return gs_stream_error(&input->stream, code, error);
        input->ended = !array.release;
        if (!input->ended)
            GS_TRY(gs_shared_new(&input->batch, &array, error));
    }
    *ready = input->ended ? 0 : gs_shared_array(input->batch)->length - input->taken;
    return GS_OK;
}

gs_status gs_input_take(struct ArrowArray *batch, gs_input *input, int64_t most, gs_error *error)
{
    int64_t ready = 0;
    *batch = (struct ArrowArray){0};
    GS_TRY(gs_input_peek(&ready, input, error));
    if (ready == 0)
        return GS_OK;
    int64_t length = ready < most ? ready : most;
    input->taken += length;
    return gs_shared_slice_batch(batch, input->batch, input->taken - length, length, error);
}

void gs_input_close(gs_input *input)
{
    gs_shared_release(input->batch);
    gs_stream_release(&input->stream);
    gs_type_free(&input->type);
    *input = (gs_input){0};
}

static gs_status next_of_input(struct ArrowArray *batch, void *input, gs_error *error)
{
    return gs_input_take(batch, input, INT64_MAX, error);
}

static void free_input(void *input)
{
    gs_input_close(input);
    free(input);
}

gs_status gs_input_to_stream(struct ArrowArrayStream *rows, gs_input *input, gs_error *error)
{
    gs_input *moved;
    if (gs_allocate(moved, 1, error) != GS_OK) {
        gs_input_close(input);
        return GS_ERROR_MEMORY;
    }
    *moved = *input;
    *input = (gs_input){0};
    return gs_stream_new(rows, &moved->type, (gs_source){moved, next_of_input, free_input}, error);
}
