#include "transform/explode/replay.h"

static gs_status next_batch(struct ArrowArray *batch, void *state, gs_error *error)
{
    gs_replay *replay = state;
    if (replay->next_batch == gs_table_batch_count(&replay->kept)) {
        struct ArrowArray more;
        if (replay->fault.status != GS_OK || gs_input_take(&more, &replay->input, INT64_MAX, &replay->fault) != GS_OK) {
            *error = replay->fault;
            return error->status;
        }
        if (!more.release)
            return GS_OK;
        replay->row_count += more.length;
        if (replay->is_last_pass) {
            *batch = more;
            return GS_OK;
        }
        GS_TRY(gs_table_add(&replay->kept, &more, error));
    }
    return gs_shared_whole_batch(batch, gs_table_batch(&replay->kept, replay->next_batch++), error);
}

static void rewind_replay(void *state)
{
    ((gs_replay *)state)->next_batch = 0;
}

gs_status gs_replay_drive(gs_replay *replay, gs_driver driver, gs_error *error)
{
    /* The columns' types are lent, so that what a pass learns may point into them. */
    gs_input input = {.type = replay->input.type};
    GS_TRY(gs_stream_new(&input.stream, &input.type, (gs_source){replay, next_batch, rewind_replay}, error));
    driver.input = &input;
    gs_status status = gs_drive(driver, error);
    input.type = (gs_type){0};
    gs_input_close(&input);
    return status;
}

void gs_replay_free(gs_replay *replay)
{
    gs_table_free(&replay->kept);
    gs_input_close(&replay->input);
    *replay = (gs_replay){0};
}
