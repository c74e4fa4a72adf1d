/* Small steps over a table. Each replaces `rows` with its result, and leaves it released on failure. */
#ifndef GS_COMMANDS_STEPS_H
#define GS_COMMANDS_STEPS_H

#include "arrow/stream.h"

/* Gives each row the same text in the named columns, which replace others of their names or follow the rest. */
gs_status gs_rows_set_constants(struct ArrowArrayStream *rows, const gs_pair *constants, size_t count, gs_error *error);

/* Adds to `count` the rows that pass. */
gs_status gs_rows_count_into(struct ArrowArrayStream *rows, int64_t *count, gs_error *error);

#endif
