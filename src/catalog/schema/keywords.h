/* Which keywords of a given schema are written again as they stand. */
#ifndef GS_CATALOG_SCHEMA_KEYWORDS_H
#define GS_CATALOG_SCHEMA_KEYWORDS_H

#include "text/json/json.h"

/* A schema that `describes_records` also leaves out those that the records were not checked against. */
bool gs_keyword_is_passed_on(gs_text keyword, const gs_json *value, bool describes_records);

#endif
