/* The footer of a Parquet file: its row groups and its key-value pairs. Reading it needs no port. */
#ifndef GS_PARQUET_FOOTER_H
#define GS_PARQUET_FOOTER_H

#include "parquet/format.h"
#include "parquet/thrift.h"

/* Zeroed is safe to free. */
typedef struct gs_footer {
    gs_row_group *groups;
    size_t group_count;
    int64_t row_count;

    gs_buffer bytes;
    int64_t start;                    /* Of those in the file. */
    gs_thrift fields[GS_FILE_FIELDS]; /* These and `encoded_groups` point into the bytes. */
    gs_thrift *encoded_groups;
} gs_footer;

/* These fill a footer, which must be freed also after a failure. Errors name `path`. */
gs_status gs_footer_read(gs_footer *footer, const char *path, gs_error *error);
gs_status gs_footer_read_open(gs_footer *footer, int fd, const char *path, gs_error *error);

void gs_footer_free(gs_footer *footer);

/* Goes through the pairs, from a cursor that gs_footer_pairs gave. Keys and values may be any bytes. */
gs_thrift_cursor gs_footer_pairs(const gs_footer *footer);
bool gs_footer_next_pair(gs_text *key, gs_text *value, gs_thrift_cursor *pairs);

/* The value of the last pair with this key. Empty if there is none. */
gs_text gs_footer_value(const gs_footer *footer, const char *key);

/* Appends exactly `size` bytes from `offset` of an open file. */
gs_status gs_parquet_read_bytes(gs_buffer *into, int fd, int64_t offset, size_t size, const char *path,
                                gs_error *error);

#define gs_fail_footer(error, path) gs_fail(error, GS_ERROR_DATA, "%s: the Parquet footer is malformed", path)

#endif
