/* Both ends of an ArrowArrayStream, with a gs_error instead of an errno. */
#ifndef GS_ARROW_STREAM_H
#define GS_ARROW_STREAM_H

#include "gluestick/read.h"

#include "arrow/array.h"
#include "arrow/types/type.h"

/* What a stream of ours draws from. */
typedef struct gs_source {
    void *state;
    /* Fills the zeroed array, or leaves it so at the end. Not called again after the end or a failure. */
    gs_status (*next)(struct ArrowArray *array, void *state, gs_error *error);
    void (*free)(void *state);
} gs_source;

/* Takes the source, also on failure. `type` must last until the source is freed. */
gs_status gs_stream_new(struct ArrowArrayStream *stream, const gs_type *type, gs_source source, gs_error *error);

/* Whether gs_stream_new made it, so that its failures come with a status of their own. */
bool gs_stream_is_own(const struct ArrowArrayStream *stream);

/* Does nothing to a stream that is zeroed or already released. */
static inline void gs_stream_release(struct ArrowArrayStream *stream)
{
    if (stream->release)
        stream->release(stream);
}

/* Anyone's stream, being read. Zeroed is closed. */
typedef struct gs_input {
    struct ArrowArrayStream stream;
    gs_type type;
    gs_shared *batch; /* The one being read, and how far. */
    int64_t taken;
    bool ended;
    bool is_adapted; /* The stream that was given had foreign types. */
} gs_input;

/* Takes the stream. Close the input also after a failure. */
gs_status gs_input_open(gs_input *input, struct ArrowArrayStream *stream, gs_error *error);

/* The same for a table: a struct of at most GS_MAX_COLUMNS columns, each with a name of its own. */
gs_status gs_input_open_table(gs_input *input, struct ArrowArrayStream *rows, gs_error *error);

/* How many rows are ready, in `batch` from `taken` on: 0 only at the end. The caller adds what it uses to `taken`. */
gs_status gs_input_peek(int64_t *ready, gs_input *input, gs_error *error);

/* Takes up to `most` rows of a table as a batch of their own, or leaves `batch` released at the end. */
gs_status gs_input_take(struct ArrowArray *batch, gs_input *input, int64_t most, gs_error *error);

/* From here on, gives ordinary values for the parts of `input->type` that the caller has marked as foreign. */
gs_status gs_input_adapt(gs_input *input, gs_error *error);

/* The same for what some frame libraries have no type for: decimals of 256 bits, and perhaps extensions, become text,
 * and a zone such as +05:30 becomes UTC. */
gs_status gs_input_adapt_to_frame(gs_input *input, bool keeps_extensions, gs_error *error);

void gs_input_close(gs_input *input);

/* Makes a table of what is left of an input. Takes the input, also on failure. */
gs_status gs_input_to_stream(struct ArrowArrayStream *rows, gs_input *input, gs_error *error);

/* Makes a table of separate columns, each of `row_count` rows and cut into arrays in its own way, without a copy.
 * Takes the columns, also on failure. */
gs_status gs_zip_columns(struct ArrowArrayStream *rows, struct ArrowArrayStream *columns, const char *const *names,
                         size_t column_count, int64_t row_count, gs_error *error);

#endif
