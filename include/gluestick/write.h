/* Exporting rows as Singer messages, CSV, JSON, JSON Lines or Parquet. */
#ifndef GLUESTICK_WRITE_H
#define GLUESTICK_WRITE_H

#include "base.h"

typedef enum gs_nulls {
    /* Kept in Polars' dialect and under USE_CATALOG_SCHEMA, else omitted. */
    GS_NULLS_BY_DIALECT,
    GS_NULLS_KEEP,
    GS_NULLS_OMIT,
} gs_nulls;

/* What becomes of a row with a value that cannot be written, or cannot be converted to the schema. */
typedef enum gs_bad_row {
    GS_BAD_ROW_BY_SETTING, /* GLUESTICK_ON_BAD_ROW, else an error. */
    GS_BAD_ROW_ERROR,
    /* It goes, with the reason, to etl-rejects/{name}.jsonl under the root, and does not count as sent. */
    GS_BAD_ROW_SKIP,
} gs_bad_row;

/* From "error" or "skip". NULL takes GLUESTICK_ON_BAD_ROW, else "error". */
GS_API gs_status gs_bad_row_parse(gs_bad_row *on_bad_row, const char *name, gs_error *error);

/* Further tables, which are exported as one with the first. Their columns are united by name, and may differ in type.
 */
typedef struct gs_chunks {
    void *context;
    /* Fills the zeroed stream, or leaves it so at the end. */
    gs_status (*next)(struct ArrowArrayStream *rows, void *context, gs_error *error);
} gs_chunks;

typedef struct gs_export_options {
    const gs_host *host;
    const char *root; /* The job folder, for its catalog and default keys. Defaults to ROOT_DIR, else ".". */
    gs_dialect dialect;
    const char *const *keys; /* Columns that identify a row. */
    size_t key_count;
    gs_chunks chunks;
    gs_bad_row on_bad_row;
    bool omit_point_zero; /* A whole float is 7, not 7.0, as in JavaScript. */

    /* For Singer. */
    const char *schema;           /* A JSON Schema to convert the values to. */
    bool schema_is_model;         /* It comes from a unified model, so INCLUDE_ALL_UNIFIED_FIELDS keeps nulls. */
    const char *catalog_stream;   /* Take the schema from this stream's catalog entry instead. */
    gs_date_order date_order;     /* Of text that the schema makes a date. */
    bool widen_schema;            /* Convert and refuse nothing: the schema gives way to the values instead. */
    bool declare_only_columns;    /* Leave out the schema's fields that the rows lack, which SQL targets would erase. */
    const char *version;          /* A JSON integer to put in every RECORD. */
    const char *activate_version; /* A JSON integer for an ACTIVATE_VERSION after the records. */
    gs_nulls nulls;               /* At the top level of a record. */
    bool objects_as_text;         /* Nested values that no schema describes become JSON text. */
    bool trim_nested_nulls;       /* Where top-level nulls are omitted, omit nested ones too. */
    bool null_booleans_as_false;  /* In the boolean fields of a given schema. */
    bool loose_arrays;            /* Do not describe the fields of objects in arrays. */
    const char *x_hotglue;        /* JSON to put beside the schema under "x-hotglue". */
    const char *state;            /* The JSON value of the closing STATE. Defaults to {}. */
    bool omit_state; /* For all but the last stream between a tap and a target, or all if the tap wrote none. */

    /* For gs_export alone. */
    const char *format;     /* singer, csv, json, jsonl or parquet. Defaults to DEFAULT_EXPORT_FORMAT, else singer. */
    const char *prefix;     /* Put before the name, with its {variables} filled. Defaults to OUTPUT_FILE_PREFIX. */
    const char *variables;  /* A JSON object of further variables. */
    bool is_keyless;        /* Take no keys from the input stream of that name, as it does if none are given. */
    bool stringify_objects; /* Parquet: nested values become JSON text. */
    bool escape_formulas;   /* CSV: text that a spreadsheet would run gets a leading apostrophe. */
    int64_t row_group_size; /* Parquet: the rows in a group. 0 leaves it to the port. */
    /* Parquet: columns that pandas is to read back with its nullable dtypes. */
    const char *const *nullable_columns;
    size_t nullable_count;
} gs_export_options;

/* Appends one SCHEMA, a RECORD for each row and one STATE to `filename` in `folder`, which is created.
 *
 * Without a schema, a column is declared as its own metadata or the catalog's entry of that name says, as long as its
 * values fit that, and otherwise by its type and values.
 *
 * Waits for other writers of the file. A failure leaves the file as it was, and what a killed call leaves is
 * removed by the next one. */
GS_API gs_status gs_singer_append(const char *folder, const char *filename, const char *stream,
                                  struct ArrowArrayStream *rows, const gs_export_options *options, gs_error *error);

/* Exports under `name`, or what HG_UNIFIED_OUTPUT_{NAME} holds, after the prefix. Singer is appended to
 * data.singer; other formats replace {name}.{format} in one step. Keys default to those of the input stream of
 * that name. */
GS_API gs_status gs_export(const char *folder, const char *name, struct ArrowArrayStream *rows,
                           const gs_export_options *options, gs_error *error);

/* The variables that a prefix can use, as a JSON object: the tenant's metadata unless `skip_tenant_metadata`,
 * overridden by the object `given` (or NULL), then the tenant, flow and job that the environment names.
 * The tenant id is split at `delimiter`, which defaults to "_". */
GS_API gs_status gs_prefix_variables(char **json, const char *given, bool skip_tenant_metadata, const char *delimiter,
                                     gs_error *error);

/* Replaces each {name} whose variable in the JSON object is set and not empty. Values are inserted literally. */
GS_API gs_status gs_fill_variables(char **text, const char *pattern, const char *variables, gs_error *error);

#endif
