/* Giving columns of any JSON values the types that Parquet and typed frames can store. */
#ifndef GS_WRITE_PARQUET_STORABLE_H
#define GS_WRITE_PARQUET_STORABLE_H

#include "write/rows.h"

/* Each JSON column becomes the type that all of its values fit, or text. `stringify` makes JSON text of all nested
 * columns. Takes what is left of the input, which is to be closed as ever. `host` must outlive the stream. */
gs_status gs_storable_rows(struct ArrowArrayStream *rows, gs_input *input, bool stringify, const gs_host *host,
                           gs_error *error);

/* The same for the chunk at hand of an export, which must outlive the stream, less the rows that it skips. */
gs_status gs_storable_export_rows(struct ArrowArrayStream *stream, gs_export_rows *rows, gs_error *error);

#endif
