/* Writing JSON Schemas that drafts 4 and 2020-12 both accept. */
#ifndef GS_CATALOG_SCHEMA_WRITE_H
#define GS_CATALOG_SCHEMA_WRITE_H

#include "catalog/schema/shape.h"

/* The shape, as close to its source as that allows. */
void gs_schema_write_plain(gs_buffer *out, const gs_shape *shape);

/* The same without the titles, which models give to every field, and with positional items in their own draft. */
void gs_schema_write_unwrapped(gs_buffer *out, const gs_shape *shape);

/* The schema of values like those in the stats. */
void gs_schema_write_inferred(gs_buffer *out, const gs_stats *stats);

typedef struct gs_stream_schema {
    const gs_shape *shape; /* May be NULL. */
    /* The shape gives only types and formats, and only where the values fit them. Other places are inferred. */
    bool is_hint;
    const gs_strings *keys; /* Are declared also if no record has them. May be NULL. */
    bool declares_only_columns;
    bool loose_arrays;
} gs_stream_schema;

/* The schema of a stream's records: the shape, widened until all of them fit it.
 * Keywords that the records were not checked against are left out. */
void gs_schema_write_stream(gs_buffer *out, gs_stream_schema schema, const gs_stats *records);

#endif
