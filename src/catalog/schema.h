/* Writing JSON Schemas that drafts 4 and 2020-12 both accept. */
#ifndef GS_CATALOG_SCHEMA_H
#define GS_CATALOG_SCHEMA_H

#include "catalog/shape.h"

/* The shape, as close to its source as that allows. */
void gs_schema_write_plain(gs_buffer *out, const gs_shape *shape);

/* The same without the titles, which models give to every field. */
void gs_schema_write_untitled(gs_buffer *out, const gs_shape *shape);

/* The schema of values like those seen. */
void gs_schema_write_inferred(gs_buffer *out, const gs_json_stats *seen);

/* The schema of a stream's records: the given shape, which may be NULL, widened until all that was seen fits it.
 * Keywords that the records were not checked against are left out. */
void gs_schema_write_stream(gs_buffer *out, const gs_shape *shape, const gs_json_stats *records, bool loose_arrays);

#endif
