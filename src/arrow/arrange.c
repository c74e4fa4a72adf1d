#include "arrow/arrange.h"

#include "arrow/builder.h"
#include "base/memory.h"

/* Bounds the nulls that are built at once. */
#define BATCH_ROWS 65536

typedef struct arrangement {
    gs_input given;
    gs_type type;
    size_t *sources;
} arrangement;

static gs_status build_nulls(struct ArrowArray *array, const gs_type *type, int64_t length, gs_error *error)
{
    gs_builder builder;
    gs_status status = gs_builder_init(&builder, type, error);
    builder.is_short_lived = true;
    if (status == GS_OK) {
        gs_builder_append_nulls(&builder, (size_t)length);
        status = gs_builder_finish(array, &builder, error);
    }
    gs_builder_free(&builder);
    return status;
}

static gs_status next_batch(struct ArrowArray *batch, void *state, gs_error *error)
{
    arrangement *a = state;
    int64_t length = 0;
    GS_TRY(gs_input_peek(&length, &a->given, error));
    if (length == 0)
        return GS_OK;
    length = length < BATCH_ROWS ? length : BATCH_ROWS;
    const struct ArrowArray *from = gs_shared_array(a->given.batch);
    int64_t start = from->offset + a->given.taken;
    a->given.taken += length;
    GS_TRY(gs_batch_init(batch, length, a->type.child_count, error));
    for (size_t i = 0; i < a->type.child_count; i++)
        GS_TRY(a->sources[i] == GS_NO_INDEX ? build_nulls(batch->children[i], &a->type.children[i], length, error)
                                            : gs_shared_slice(batch->children[i], a->given.batch,
                                                              from->children[a->sources[i]], start, length, error));
    return GS_OK;
}

static void free_arrangement(void *state)
{
    arrangement *a = state;
    gs_input_close(&a->given);
    gs_type_free(&a->type);
    free(a->sources);
    free(a);
}

gs_status gs_input_arrange(gs_input *input, gs_type *type, size_t *sources, gs_error *error)
{
    arrangement *a;
    if (gs_allocate(a, 1, error) != GS_OK) {
        gs_type_free(type);
        free(sources);
        return GS_ERROR_MEMORY;
    }
    *a = (arrangement){*input, *type, sources};
    *input = (gs_input){0};
    *type = (gs_type){0};
    GS_TRY(gs_stream_new(&input->stream, &a->type, (gs_source){a, next_batch, free_arrangement}, error));
    return gs_type_copy(&input->type, &a->type, NULL, error);
}
