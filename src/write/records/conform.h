/* Writing a JSON value as a schema wants it, and adding what was written to the stats of its column. */
#ifndef GS_WRITE_RECORDS_CONFORM_H
#define GS_WRITE_RECORDS_CONFORM_H

#include "catalog/schema/limits.h"

/* One thread's settings and working memory. Zeroed is ready. */
typedef struct gs_conformer {
    bool trim_nulls;
    bool null_booleans_as_false;
    bool omit_point_zero;
    gs_buffer scratch;
    gs_json_parser checker;
    gs_json_parser text_parser; /* For a cell of text that turns out to hold a container. */
} gs_conformer;

/* What one place in a record is held to. Any of these may be NULL. */
typedef struct gs_place {
    const gs_shape *wanted;   /* A value that does not fit this is converted, or refused. */
    const gs_shape *declared; /* What the SCHEMA says. The stats follow its parts, and tell where it must give way. */
    gs_stats *stats;
} gs_place;

/* Appends the value. A failure names the cause and any place within the value. It is GS_ERROR_ARGUMENT for a date that
 * is valid but needs an order of day and month, so that no row is skipped for it. */
gs_status gs_conform(gs_buffer *out, const gs_json *value, gs_place place, gs_notation notation,
                     gs_conformer *conformer, gs_error *error);

void gs_conformer_free(gs_conformer *conformer);

#endif
