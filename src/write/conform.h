/* Writing a JSON value as a schema wants it, and noting what was written. */
#ifndef GS_WRITE_CONFORM_H
#define GS_WRITE_CONFORM_H

#include "catalog/shape.h"

/* One thread's settings and working memory. Zeroed is ready. */
typedef struct gs_conformer {
    bool trim_nulls;
    bool null_booleans_as_false;
    gs_buffer scratch;
    gs_json_parser checker;
} gs_conformer;

/* Appends the value, converted to `shape`, and notes it in `seen`. Either may be NULL. A failure names the cause and
 * any place within the value. `parser` is for text that turns out to hold a container, and may be NULL. */
gs_status gs_conform(gs_buffer *out, const gs_json *value, const gs_shape *shape, gs_json_stats *seen,
                     gs_conformer *conformer, gs_json_parser *parser, gs_error *error);

/* The first of the shape's enum, bounds and lengths that a value does not meet, or GS_LIMIT_COUNT. Null meets all. */
gs_limit gs_find_broken_limit(const gs_json *value, const gs_shape *shape);

/* Checks JSON that was just written against those. */
gs_status gs_check_limits(gs_text written, const gs_shape *shape, gs_conformer *conformer, gs_error *error);

void gs_conformer_free(gs_conformer *conformer);

#endif
