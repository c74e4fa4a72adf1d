/* A stream's rows as CSV in a hidden draft. Columns may be added on the way, which leaves earlier rows short.
 *
 * It holds no descriptor between writes, since a tap may have more streams than a process has descriptors. */
#ifndef GS_SINGER_LOAD_SPOOL_H
#define GS_SINGER_LOAD_SPOOL_H

#include "publish/publish.h"
#include "read/csv/file.h"

/* Zeroed is closed. */
typedef struct gs_spool {
    gs_draft draft;
    char *path; /* Names it in errors, and its drafts after it. */
    size_t header_width, header_size;
    gs_buffer text_rows; /* For the first columns, an int64_t: how many rows have text that is still to become JSON. */
    gs_buffer held;
    int64_t size, flushed;
    bool is_ending;
} gs_spool;

/* Starts with a header of the names so far. Close it also after a failure. */
gs_status gs_spool_open(gs_spool *spool, const char *path, const gs_names *names, gs_error *error);

gs_status gs_spool_write(gs_spool *spool, gs_text rows, gs_error *error);

/* Has the finish turn a column's cells in the first `row_count` rows into JSON strings. */
gs_status gs_spool_quote_text(gs_spool *spool, size_t column, int64_t row_count, gs_error *error);

/* Makes the draft a whole CSV file. If names were added or text is to be quoted, that takes a second pass. */
gs_status gs_spool_finish(gs_spool *spool, const gs_names *names, const gs_host *host, gs_error *error);

void gs_spool_close(gs_spool *spool);

/* A pass over the rows. Zeroed is closed, and it must not be moved. */
typedef struct gs_spool_pass {
    gs_csv_file file;
    gs_csv_splitter splitter;
    gs_csv_chunk chunk;
} gs_spool_pass;

gs_status gs_spool_pass_open(gs_spool_pass *pass, gs_spool *spool, gs_error *error);

/* Fills and indexes `chunk`, which has no rows only at the end. */
gs_status gs_spool_pass_next(gs_spool_pass *pass, const gs_host *host, gs_error *error);

void gs_spool_pass_close(gs_spool_pass *pass);

#endif
