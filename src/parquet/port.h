/* Reading and writing Parquet's pages, through the host's port. Errors name `path`. */
#ifndef GS_PARQUET_PORT_H
#define GS_PARQUET_PORT_H

#include "arrow/stream.h"
#include "parquet/footer.h"

/* A `batch_bytes` for rows that only pass through the core. Such batches stay in the cache. */
#define GS_PARQUET_PASSING_BYTES ((int64_t)1 << 20)

/* Fails, and says how to get one, if the host has no port. */
gs_status gs_parquet_require_port(const gs_host *host, const char *path, gs_error *error);

/* Opens the rows of a file. The options may leave out `groups` for all of them and `batch_bytes` for a size that suits
 * a frame; `batch_rows` and `rare_types` are found here. Close the input also after a failure.
 *
 * `footer` is the file's, or NULL to have it read. Neither it nor the options need outlive the call. */
gs_status gs_parquet_read(gs_input *input, const char *path, const gs_footer *footer, gs_parquet_read_options options,
                          const gs_host *host, gs_error *error);

/* Writes the file at `draft`, which is to become `path`. Takes the rows, which hold no JSON column. If they fail, that
 * is the error, whatever the port makes of it. */
gs_status gs_parquet_write(const char *draft, const char *path, struct ArrowArrayStream *rows,
                           const gs_parquet_write_options *options, const gs_host *host, gs_error *error);

#endif
