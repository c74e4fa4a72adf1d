/* The inside of a gs_reader: a job folder's catalog, and the files of each of its streams. */
#ifndef GS_READ_READER_H
#define GS_READ_READER_H

#include "gluestick/read.h"

#include "catalog/ledger.h"

struct gs_reader {
    gs_host host;
    char *base; /* The working directory when it was opened, where the input's and the files' paths start. */
    char *root; /* Absolute. */
    char *given_root;
    char *input;
    gs_strings streams;
    gs_strings *files; /* Of each stream. */
    gs_ledger ledger;
};

/* Fills the streams and files of a reader whose folders are set. */
gs_status gs_discover_streams(gs_reader *reader, gs_error *error);

/* gs_reader_keys, for the input folder under `root`. */
gs_status gs_default_keys(gs_strings *keys, const char *root, const char *stream, const gs_host *host, gs_error *error);

/* Like gs_scan_open, with small batches, for a caller that lets go of each at once.
 *
 * One that can start over may pass `is_guess`, which is set if inference was skipped because the types nearly always
 * turn out right without it. A wrong guess is GS_ERROR_DATA when its row is read. */
gs_status gs_scan_open_lean(gs_scan **scan, bool *is_guess, const gs_reader *reader, const char *stream,
                            const gs_read_options *options, gs_error *error);

#endif
