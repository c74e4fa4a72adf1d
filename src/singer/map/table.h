/* A stream's steps over a table, for `export`. */
#ifndef GS_SINGER_MAP_TABLE_H
#define GS_SINGER_MAP_TABLE_H

#include "gluestick/mapping.h"

#include "arrow/stream.h"
#include "singer/map/plan.h"

/* Replaces `rows` with what the steps make of them, and leaves it released on failure. `stream` must last until they
 * are released, and serve no other table meanwhile. Takes the rows of the tables that a mapping picks from.
 *
 * `schema`, which is for free(), describes the rows before and after. If it is NULL, their columns do. */
gs_status gs_rows_take_steps(struct ArrowArrayStream *rows, char **schema, gs_stream_steps *stream,
                             const gs_map_options *mapping, gs_error *error);

/* Only drops and hashes, by the tap's names, for a table that a mapping picks from. `stream` must last as above. */
gs_status gs_rows_hide_secrets(struct ArrowArrayStream *rows, gs_stream_steps *stream, gs_error *error);

/* constants.c */

/* Gives each row the same text in the named columns, which replace others of their names or follow the rest. */
gs_status gs_rows_set_constants(struct ArrowArrayStream *rows, const gs_pair *constants, size_t count, gs_error *error);

#endif
