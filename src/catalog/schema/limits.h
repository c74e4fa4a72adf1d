/* The keywords of a schema, besides its types, that a value can break. */
#ifndef GS_CATALOG_SCHEMA_LIMITS_H
#define GS_CATALOG_SCHEMA_LIMITS_H

#include "catalog/schema/shape.h"

/* The first of the shape's enum, bounds and lengths that a value does not meet, or GS_LIMIT_COUNT. Null meets all. */
gs_limit gs_find_broken_limit(const gs_json *value, const gs_shape *shape);

/* Whether targets can parse the text in a field of this format. They take a date for a date-time, and the reverse. */
bool gs_format_accepts(gs_format format, gs_text text);

/* The same, but a date has no time and a date-time has one. */
bool gs_format_describes(gs_format format, gs_text text);

#endif
