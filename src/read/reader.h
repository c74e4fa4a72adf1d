#ifndef GS_READ_READER_H
#define GS_READ_READER_H

#include "gluestick/read.h"

#include "base/buffer.h"

struct gs_reader {
    gs_host host;
    char *root;
    char *input;
    gs_strings streams;
    gs_strings *files; /* Of each stream. */
};

/* Fills the streams and files of a reader whose folders are set. */
gs_status gs_discover_streams(gs_reader *reader, gs_error *error);

/* Appends a Parquet file's key-value pairs as a JSON object. */
gs_status gs_parquet_metadata(gs_buffer *json, const gs_host *host, const char *path, gs_error *error);

#endif
