/* From a field's schema to what the rules of src/value need of it. */
#ifndef GS_CATALOG_DECLARATION_H
#define GS_CATALOG_DECLARATION_H

#include "arrow/types/type.h"
#include "catalog/schema/shape.h"

/* `shape` may be NULL. One that allows any value declares no kinds. */
gs_declaration gs_shape_declaration(const gs_shape *shape);

/* In a type that was made from these stats, gives each part that has had no value the type that the schema declares,
 * so that an empty sync has the structs and lists of a full one. */
gs_status gs_type_fill_from_schema(gs_type *type, const gs_stats *stats, gs_text schema, gs_error *error);

#endif
