/* Reshaping tables: nested values to rows and columns, and back.
 *
 * These calls return only what is new, so a host passes just the columns concerned and joins the result to its frame.
 *
 * A nested column holds Arrow lists, structs and maps, whose values keep their types, or text in JSON or as Python
 * literals. Blank text and the words for null are null; other text that does not parse is GS_ERROR_DATA with its
 * row. A column made from text gets the type that holds all of its values exactly. Where there is none, and for nested
 * values, it is arrow.json or, in Polars' dialect, structs and lists where the values agree and text otherwise.
 */
#ifndef GLUESTICK_TRANSFORM_H
#define GLUESTICK_TRANSFORM_H

#include "read.h"

typedef struct gs_transform_options {
    const gs_host *host;
    gs_dialect dialect;
    /* Also return the parsed values, ahead of the new columns and under the column's own name. */
    bool keep_values;
    /* The first rows suggest the new columns, and if a later one does not fit them all are read again. So `rows` is
     * kept in memory, unless this is a second stream of the same rows, which the call then takes. Not for
     * gs_compress_rows. */
    struct ArrowArrayStream *same_rows;

    /* For gs_explode_to_rows: how many levels of objects inside an item are flattened. The default is 1. */
    bool has_max_level;
    int max_level;

    /* For gs_explode_to_columns: keys that get a column even if no cell has them. If this is NULL and no cell has any
     * key, they are "value" and "name". */
    const char *const *expected_keys;
    size_t expected_key_count;
    /* Lets cells be arrays of objects. Each gives the key under its `key_field` the value under its `value_field` or,
     * if either is NULL, gives all of its members. The last value of a key wins. */
    bool reduce_arrays;
    const char *key_field, *value_field;
} gs_transform_options;

/* A row for each item of the arrays in `column`. Any other value is one item, and a null or an empty array gives a row
 * of nulls.
 *
 * The first column of the result, {column}:row, has the int64 index of the row that the item came from. If any item is
 * no object, the next is {column}, with those items. Then comes {column}.{path} for each member. */
GS_API gs_status gs_explode_to_rows(struct ArrowArrayStream *exploded, struct ArrowArrayStream *rows,
                                    const char *column, const gs_transform_options *options, gs_error *error);

/* A column {column}.{key} for each key of the objects in `column`, in the order that keys first occur, row for row. */
GS_API gs_status gs_explode_to_columns(struct ArrowArrayStream *exploded, struct ArrowArrayStream *rows,
                                       const char *column, const gs_transform_options *options, gs_error *error);

/* For each of `picks`, a column named by its `value` with the member that its `key` names, row for row. An array stands
 * for its first item. */
GS_API gs_status gs_pick_to_columns(struct ArrowArrayStream *picked, struct ArrowArrayStream *rows, const char *column,
                                    const gs_pair *picks, size_t pick_count, const gs_transform_options *options,
                                    gs_error *error);

/* The one column, parsed. */
GS_API gs_status gs_parse_column(struct ArrowArrayStream *parsed, struct ArrowArrayStream *rows, const char *column,
                                 const gs_transform_options *options, gs_error *error);

/* Undoes gs_explode_to_rows: a row for each value of the `keys` columns, in the order they first occur. Rows with a
 * null key stay apart.
 *
 * The result has {prefix}:row, the int64 index of the group's first row, and {prefix}, a list of structs made of the
 * columns {prefix}.{path}, or without those a list of the values of {prefix}. A row of nulls adds no item, and
 * exports leave an item's null fields out. */
GS_API gs_status gs_compress_rows(struct ArrowArrayStream *compressed, struct ArrowArrayStream *rows,
                                  const char *prefix, const char *const *keys, size_t key_count,
                                  const gs_transform_options *options, gs_error *error);

/* As gs_cast to the options' schema, but outside any job folder, and with every column of date-times in UTC. Takes and
 * reads all of `rows`. `host` may be NULL. */
GS_API gs_status gs_convert_columns(struct ArrowArrayStream *converted, struct ArrowArrayStream *rows,
                                    const gs_host *host, const gs_read_options *options, gs_error *error);

/* The properties of a JSON Schema that allow an object or an array. Those that also allow a string go to `or_text`. */
GS_API gs_status gs_nested_fields(gs_strings *nested, gs_strings *or_text, const char *schema, gs_error *error);

/* A JSON Schema for gs_cast, whose properties are the columns {column}.{path} that the root's catalog declares to be
 * integers or booleans. It has none if the catalog lacks the stream or the column. */
GS_API gs_status gs_exploded_schema(char **json, const char *root, const char *stream, const char *column,
                                    gs_error *error);

#endif
