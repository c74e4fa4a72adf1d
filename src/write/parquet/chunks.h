/* Chunks as one table with one type, which Parquet needs before its first row. */
#ifndef GS_WRITE_PARQUET_CHUNKS_H
#define GS_WRITE_PARQUET_CHUNKS_H

#include "write/rows.h"

/* Zeroed is empty. Free it also after a failure, and only after the table that was opened on it. */
typedef struct gs_parquet_chunks {
    gs_buffer drafts; /* A gs_draft for each chunk. */
    gs_type first_types;
    gs_buffer has_values; /* A bool for each column. */
} gs_parquet_chunks;

/* Writes each chunk to a temporary file beside `path`, and reads those as the files of a stream are read: with their
 * columns united, and their types widened until no value changes. */
gs_status gs_parquet_chunks_unite(gs_input *united, gs_parquet_chunks *chunks, gs_export_rows *rows, const char *path,
                                  gs_error *error);

void gs_parquet_chunks_free(gs_parquet_chunks *chunks);

#endif
