/* Following a schema's $ref. */
#ifndef GS_CATALOG_SCHEMA_REFERENCE_H
#define GS_CATALOG_SCHEMA_REFERENCE_H

#include "text/json/json.h"

/* NULL for a reference that is not local or leads nowhere. */
const gs_json *gs_reference_resolve(const gs_json *root, gs_text reference);

#endif
