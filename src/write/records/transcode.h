/* The short cut for nested text: from JSON or a Python literal to compact JSON in one pass, with no tree between. */
#ifndef GS_WRITE_RECORDS_TRANSCODE_H
#define GS_WRITE_RECORDS_TRANSCODE_H

#include "catalog/schema/shape.h"

/* Appends the object or array that `text` holds, and returns true, if it fits the shape so plainly that gs_conform
 * would change neither it nor the SCHEMA. In any doubt it appends nothing. */
bool gs_transcode(gs_buffer *out, gs_text text, const gs_shape *shape, gs_buffer *scratch);

#endif
