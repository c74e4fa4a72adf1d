/* From a field's schema to what the rules of src/value need of it. */
#ifndef GS_CATALOG_DECLARATION_H
#define GS_CATALOG_DECLARATION_H

#include "catalog/shape.h"

/* `shape` may be NULL. One that allows any value declares no kinds. */
gs_declaration gs_shape_declaration(const gs_shape *shape);

#endif
