/* Making and simplifying JSON Schemas. Schemas and values are JSON text, and results are for gs_free. */
#ifndef GLUESTICK_SCHEMA_H
#define GLUESTICK_SCHEMA_H

#include "base.h"

/* The schema of values like this one. Every type allows null, and an array's items describe all of its items. */
GS_API gs_status gs_schema_of_value(char **schema, const char *value, gs_error *error);

typedef struct gs_schema_options {
    const gs_host *host;
    bool objects_as_text; /* Nested values count as JSON text. */
    bool loose_arrays;    /* Do not describe the fields of objects in arrays. */
} gs_schema_options;

/* The schema that a Singer export of the rows would infer. They are read only if a column holds arrow.json. */
GS_API gs_status gs_schema_of_rows(char **schema, struct ArrowArrayStream *rows, const gs_schema_options *options,
                                   gs_error *error);

/* The schema with local references inlined, the branches of anyOf, oneOf and allOf merged, and no titles.
 * A recursive reference becomes {}. */
GS_API gs_status gs_schema_unwrap(char **plain, const char *schema, gs_error *error);

/* The names under `type` in a JSON array of schemas, sorted, each once. */
GS_API gs_status gs_schema_combine_types(gs_strings *types, const char *branches, gs_error *error);

#endif
