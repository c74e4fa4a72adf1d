/* Finding the streams of a job folder, and reading them. */
#ifndef GLUESTICK_READ_H
#define GLUESTICK_READ_H

#include "base.h"

/* The streams that a folder held when it was opened. */
typedef struct gs_reader gs_reader;

/* `root` holds catalog.json and defaults to ROOT_DIR, else ".". `input` is a folder or one file, and defaults to
 * sync-output under the root; if it does not exist there are no streams. `host` is copied, and what it points to
 * must outlive the reader and everything read from it. */
GS_API gs_status gs_reader_open(gs_reader **reader, const char *input, const char *root, const gs_host *host,
                                gs_error *error);
GS_API void gs_reader_free(gs_reader *reader);

/* These lend their results until the reader is freed. Names are sorted; files are in the order they are read,
 * and NULL for a stream that has none. */
GS_API const char *gs_reader_root(const gs_reader *reader);
GS_API const char *gs_reader_input(const gs_reader *reader);
GS_API const gs_strings *gs_reader_streams(const gs_reader *reader);
GS_API const gs_strings *gs_reader_files(const gs_reader *reader, const char *stream);

/* The stream's key columns, from its Parquet metadata or else the catalog. */
GS_API gs_status gs_reader_keys(gs_strings *keys, const gs_reader *reader, const char *stream, gs_error *error);

/* The key-value pairs of the stream's first file, as a JSON object. CSV has none. */
GS_API gs_status gs_reader_metadata(char **json, const gs_reader *reader, const char *stream, gs_error *error);

/* The same for any file. */
GS_API gs_status gs_file_metadata(char **json, const char *path, gs_error *error);

/* Whether the root's catalog gives the stream a schema. */
GS_API gs_status gs_reader_has_schema(bool *has_schema, const gs_reader *reader, const char *stream, gs_error *error);

/* The `type` and `properties` of a stream's schema in the root's catalog, as JSON with references inlined. */
GS_API gs_status gs_catalog_schema(char **json, const char *root, const char *stream, gs_error *error);

typedef enum gs_bad_cell {
    GS_BAD_CELL_ERROR,
    GS_BAD_CELL_NULL, /* And recorded in etl-rejects/{stream}.jsonl under the root. */
} gs_bad_cell;

/* From "error" or "null". NULL takes GLUESTICK_ON_BAD_CELL, else "error". */
GS_API gs_status gs_bad_cell_parse(gs_bad_cell *on_bad_cell, const char *name, gs_error *error);

typedef struct gs_read_options {
    bool catalog_types;
    /* Object and array fields become arrow.json columns or, in Polars' dialect, structs and lists. */
    bool parse_nested;
    gs_bad_cell on_bad_cell;
    gs_dialect dialect;
    /* A JSON Schema whose `properties` decide their columns' types, before the catalog or inference does.
     * Its `additionalProperties`, if a schema, decides all other columns. */
    const char *schema;
    /* Read these files instead of the stream's own. */
    const char *const *paths;
    size_t path_count;
    bool paths_are_parquet; /* Whatever their extensions. */
    /* Keep only these columns, in the file's order. */
    const char *const *columns;
    size_t column_count;
    /* Stop after this many rows, if `has_row_limit`. */
    bool has_row_limit;
    int64_t row_limit;
    /* CSV only. 0 finds the separator; the encoding is a name that the host's `decode` knows, and defaults to UTF-8. */
    char separator;
    const char *encoding;
    gs_date_order date_order;
    /* Keep every digit of every number: a column that a double would change at all holds arrow.json numbers. Without
     * this, it is decimal if the change is within the scale of its `multipleOf`, or else within six decimals. */
    bool exact_numbers;
    bool hides_bad_cells; /* Errors and rejects have * for their values, which may be secret. */
    /* In place of the reader's, unless it is NULL. It is copied, as that one was. */
    const gs_host *host;
} gs_read_options;

/* Reads a whole stream into memory. Faster than a scan, which must first make sure of its column types. */
GS_API gs_status gs_read(struct ArrowArrayStream *rows, const gs_reader *reader, const char *stream,
                         const gs_read_options *options, gs_error *error);

/* Like gs_read, but leaves `rows` released if they would be just those of the Parquet files as their port reads them,
 * one after another. A host reads those faster by itself. */
GS_API gs_status gs_read_unless_verbatim(struct ArrowArrayStream *rows, const gs_reader *reader, const char *stream,
                                         const gs_read_options *options, gs_error *error);

/* A stream whose column types are settled, ready to be read in flat memory, any number of times.
 *
 * It holds no file open. If one has been replaced or changed when its rows are read, that is GS_ERROR_DATA. */
typedef struct gs_scan gs_scan;

/* Passes over the columns whose type depends on their values. Bad rows are reported when they are read. */
GS_API gs_status gs_scan_open(gs_scan **scan, const gs_reader *reader, const char *stream,
                              const gs_read_options *options, gs_error *error);
GS_API void gs_scan_free(gs_scan *scan);

/* Starts a pass over the rows, with only `columns` unless that is NULL. It may outlive the scan and the reader. */
GS_API gs_status gs_scan_rows(struct ArrowArrayStream *rows, const gs_scan *scan, const char *const *columns,
                              size_t column_count, gs_error *error);

/* Whether the rows are just those of one Parquet file as its port reads them, so a host may read it directly. */
GS_API bool gs_scan_is_verbatim(const gs_scan *scan);

/* Gives `rows` the types that reading them from a Parquet file of `stream` would. With `infer_text`, text columns
 * that no schema decides are inferred as CSV cells are. `reader` and `stream` may be NULL; then bad cells that
 * become null are not recorded. */
GS_API gs_status gs_cast(struct ArrowArrayStream *typed, struct ArrowArrayStream *rows, const gs_reader *reader,
                         const char *stream, const gs_read_options *options, bool infer_text, gs_error *error);

/* Why the last call on any Arrow stream failed with `code`. The library's own streams give their whole error. */
GS_API gs_status gs_stream_error(struct ArrowArrayStream *rows, int code, gs_error *error);

#endif
