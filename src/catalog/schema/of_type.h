/* The JSON Schema that an Arrow type implies before any of its values is known. */
#ifndef GS_CATALOG_SCHEMA_OF_TYPE_H
#define GS_CATALOG_SCHEMA_OF_TYPE_H

#include "arrow/types/type.h"
#include "base/buffer.h"

/* Any part of the type that has a declaration is written as that, and JSON without one allows every type. */
gs_status gs_type_write_schema(gs_buffer *out, const gs_type *type, gs_error *error);

/* The same for a table, whose rows are never null. */
gs_status gs_table_write_schema(gs_buffer *out, const gs_type *table, gs_error *error);

#endif
