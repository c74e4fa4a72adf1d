/* Statuses, errors, limits and the host: what every part of the API shares. */
#ifndef GLUESTICK_BASE_H
#define GLUESTICK_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arrow.h"

#ifdef __cplusplus
#define GS_API extern "C" __attribute__((visibility("default")))
#else
#define GS_API __attribute__((visibility("default")))
#endif

#define GS_VERSION "0.2.0"

/* Input past a limit is refused with GS_ERROR_LIMIT. */
#define GS_MAX_CELL_BYTES ((size_t)256 << 20)
#define GS_MAX_ROW_BYTES ((size_t)1 << 30)
#define GS_MAX_COLUMNS 20000
#define GS_MAX_DEPTH 256

typedef enum gs_status {
    GS_OK = 0,
    GS_ERROR_DATA,      /* A file or a value is malformed, or does not fit its type. */
    GS_ERROR_LIMIT,     /* Input is past a GS_MAX_ limit. */
    GS_ERROR_ARGUMENT,  /* The call itself is wrong: an unknown format, a key that is no column. */
    GS_ERROR_NOT_FOUND, /* A stream or a catalog that the call names does not exist. */
    GS_ERROR_IO,        /* The system refused; `system_code` has its errno. */
    GS_ERROR_MEMORY,
    GS_ERROR_HOST,      /* One of the caller's own callbacks or streams failed. */
    GS_ERROR_CANCELLED, /* The host's `interrupted` returned true. */
} gs_status;

/* Filled by a call that fails, and meaningless otherwise. Never NULL. */
typedef struct gs_error {
    gs_status status;
    int system_code;
    char message[1024]; /* UTF-8, but for the bytes of a path. Names the place and the cause. */
} gs_error;

/* A list of strings that a call returned. Zeroed is empty. */
typedef struct gs_strings {
    char **items;
    size_t count;
} gs_strings;

GS_API void gs_strings_free(gs_strings *strings);

typedef struct gs_pair {
    const char *key;
    const char *value;
} gs_pair;

/* Whose conventions to follow where frame libraries differ. docs/behaviour.md lists the differences. */
typedef enum gs_dialect { GS_DIALECT_ARROW, GS_DIALECT_PANDAS, GS_DIALECT_POLARS } gs_dialect;

/* How to read 03/04/2024. Unknown takes GLUESTICK_DAYFIRST, else the order that the column's other dates show. */
typedef enum gs_date_order { GS_ORDER_UNKNOWN = 0, GS_DAY_FIRST = 1, GS_MONTH_FIRST = 2 } gs_date_order;

/* A row group of a Parquet file, as the footer describes it. */
typedef struct gs_row_group {
    size_t index;
    int64_t first_row, row_count;
    int64_t size; /* In bytes, uncompressed. */
} gs_row_group;

/* What not every Parquet library reads well. */
typedef enum gs_parquet_rare_type {
    GS_PARQUET_INT96 = 1,        /* To be read as microseconds. */
    GS_PARQUET_WIDE_DECIMAL = 2, /* Of more than 38 digits. */
    GS_PARQUET_INTERVAL = 4,     /* This and the next two may be given as their bytes. */
    GS_PARQUET_UUID = 8,
    GS_PARQUET_JSON = 16,
    GS_PARQUET_EXTENSION = 32, /* An extension type of Arrow, which the pair ARROW:schema names. */
} gs_parquet_rare_type;

/* Lent for the call of `read` alone. */
typedef struct gs_parquet_read_options {
    const char *const *columns; /* At least these are wanted. NULL means all. */
    size_t column_count;
    const gs_row_group *groups; /* The ones to read, in the file's order. */
    size_t group_count;
    int64_t batch_rows, batch_bytes; /* About how much to decode at once, by either measure. */
    unsigned rare_types;             /* Each gs_parquet_rare_type that the file holds. */
} gs_parquet_read_options;

typedef struct gs_parquet_write_options {
    const gs_pair *metadata;
    size_t metadata_count;
    int64_t group_rows;   /* The rows in a group. */
    int64_t group_bytes;  /* If that is 0, about a group's size in memory. If this is too, the port chooses. */
    bool omit_statistics; /* Nobody will use them. */
} gs_parquet_write_options;

/* The library reads a Parquet file's footer itself. For the pages, the host lends it a reader and a writer.
 *
 * A function that fails fills `error` with the cause. The library adds the file's name. */
typedef struct gs_parquet_port {
    void *context;
    /* Opens the file's rows. Often only the schema is then asked for, so decode nothing before the first batch. */
    gs_status (*read)(struct ArrowArrayStream *rows, void *context, const char *path,
                      const gs_parquet_read_options *options, gs_error *error);
    /* Writes `rows` to `path`, with zstd. Releases `rows`, also on failure. */
    gs_status (*write)(void *context, const char *path, struct ArrowArrayStream *rows,
                       const gs_parquet_write_options *options, gs_error *error);
    bool writes_views; /* If not, `write` is given no text or bytes in Arrow's view layout. */
} gs_parquet_port;

/* A file's bytes, decoded. */
typedef struct gs_byte_source {
    void *state;
    /* Lends the next bytes until it is called again. There are none only at the end. */
    gs_status (*next)(const char **bytes, size_t *size, void *state, gs_error *error);
    void (*close)(void *state);
} gs_byte_source;

/* Opens a source that reads `descriptor` from its start, inflates that if `is_gzip`, and converts the result from
 * `encoding`, unless that is NULL, to UTF-8. Both stay valid until the source is closed, and the source does not close
 * the descriptor. A failure gives the cause; the library adds the file's name. */
typedef gs_status gs_decode_fn(gs_byte_source *source, void *context, int descriptor, bool is_gzip,
                               const char *encoding, gs_error *error);

/* With the system's zlib, if the library was built with it, and its iconv. */
GS_API gs_decode_fn gs_system_decode;

/* What the program around the library provides. NULL, like a zeroed struct, gives the defaults.
 *
 * Callbacks run on the thread that called the library. Worker threads live for one call and never run them. */
typedef struct gs_host {
    void *context;
    /* Asked a few times a second during long work. True ends the call with GS_ERROR_CANCELLED. */
    bool (*interrupted)(void *context);
    void (*warn)(void *context, const char *message);
    /* Told, as often, how many more bytes of input files have been read for their rows. */
    void (*progress)(void *context, int64_t bytes);
    gs_parquet_port parquet;
    /* 0 means GLUESTICK_THREADS, else the cores that affinity and the container's quota allow.
     * Output is the same for any count. */
    unsigned threads;
    /* Told what a call did, in one line: the stream, counts of rows and the time. A line holds no cell's value. */
    void (*info)(void *context, const char *message);
    /* For files that are gzipped or not in UTF-8. The default is gs_system_decode. */
    gs_decode_fn *decode;
} gs_host;

/* The version of the library that is linked, which may be newer than GS_VERSION. */
GS_API const char *gs_version(void);

/* Frees text that a call returned through a `char **`. */
GS_API void gs_free(void *text);

#endif
