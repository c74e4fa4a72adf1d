/* Mapping fields from one layout to another. docs/mapping.md describes the mappings. */
#ifndef GLUESTICK_MAPPING_H
#define GLUESTICK_MAPPING_H

#include "base.h"

/* A table that a mapping's "pick" names in its "objects". */
typedef struct gs_lookup_table {
    const char *name;
    struct ArrowArrayStream *rows;
} gs_lookup_table;

/* A zeroed struct, like NULL, gives the defaults. */
typedef struct gs_map_options {
    const gs_host *host; /* Must last until the mapped rows are released. */
    const gs_lookup_table *tables;
    size_t table_count;
    /* Keeps the columns of `rows`. A mapped field takes the place of the column of its name, or else follows them.
     * By default the result holds the mapped fields alone, in the mapping's order. */
    bool keep_columns;
    /* Says whether a name starts with a match of the pattern of a "pickregex". Not called once gs_map_rows returns.
     * By default, patterns are POSIX extended regular expressions with \d, \w and \s. */
    gs_status (*match)(bool *matches, void *context, const char *pattern, const char *name, gs_error *error);
    void *match_context;
    /* A field is arrow.json where the types of its sources do not tell one type that holds its values exactly, as for a
     * path into JSON or nested text. With `infer_types`, this call then reads all rows, and only values that differ in
     * type stay JSON. With `refuse_json`, a field that would be JSON is GS_ERROR_DATA, unless it is a plain copy. */
    bool infer_types, refuse_json;
} gs_map_options;

/* Maps each row by `mapping`, a JSON object of target names and their sources. A field that has no source among the
 * columns and tables is left out, with a warning. A malformed mapping is GS_ERROR_ARGUMENT, and the message has the
 * path in it.
 *
 * Takes `rows` and the rows of each table, also on failure. Tables are read whole by this call; `rows` is read a
 * batch at a time as `mapped` is, and columns that only change their name are not copied. */
GS_API gs_status gs_map_rows(struct ArrowArrayStream *mapped, struct ArrowArrayStream *rows, const char *mapping,
                             const gs_map_options *options, gs_error *error);

/* Checks a mapping, and lists the tables that it picks from, each once. */
GS_API gs_status gs_mapping_tables(gs_strings *names, const char *mapping, gs_error *error);

#endif
