/* Whole jobs, as the command line runs them. `load` and `check` are in singer.h; `streams` and `head` show what
 * read.h returns. */
#ifndef GLUESTICK_COMMANDS_H
#define GLUESTICK_COMMANDS_H

#include "read.h"
#include "write.h"

/* Zeroed exports every stream of ROOT_DIR as Singer, with nested cells parsed and nulls omitted. */
typedef struct gs_sync_export_options {
    const gs_host *host;
    const char *root;           /* The job folder. Defaults to ROOT_DIR, else ".". */
    const char *const *streams; /* Those to export, in this order. None means all. */
    size_t stream_count;

    gs_bad_cell on_bad_cell;
    const char *encoding;
    bool nested_as_text; /* Leave the text of object and array cells unparsed. */

    /* The steps between reading and writing, in the order they are taken. */
    bool snapshot; /* Merge the rows into the stream's snapshot, and go on with all of it. */
    /* A JSON object with a mapping (see mapping.h) under the name of each stream that has one. A mapping picks from
     * other streams of the sync. Keys follow the fields that they are renamed to. */
    const char *mappings;
    const gs_pair *constants; /* Text columns, each of which replaces the column of its name or follows the rest. */
    size_t constant_count;
    bool changed_only; /* Keep the rows that earlier jobs have not exported as they now are. */

    const char *format; /* As for gs_export. */
    bool keep_nulls;
    const char *output; /* A folder. Defaults to etl-output under the root. */
    /* Write to this descriptor instead, unless it is 0, and only once every stream has been encoded. Formats other
     * than Singer then take one stream. */
    int descriptor;

    /* Called as each stream starts, or starts again, with the size of the input files before it and of them all.
     * The host's `progress` counts on from there. */
    void (*on_stream)(void *context, const char *stream, int64_t bytes_before, int64_t bytes_in_all);
    void *context;

    /* A program and its arguments, up to a NULL. It is run in place of an output, as for `descriptor`, and gets that on
     * its standard input. Unless it reads all and exits with 0, that is GS_ERROR_HOST and no row counts as sent. */
    const char *const *target;
    gs_date_order date_order;
    gs_bad_row on_bad_row;
    /* Steps as for gs_singer_map, which are taken together with `mappings` and `constants`. */
    const gs_pair *steps;
    size_t step_count;
    /* With `changed_only`, also keep the rows whose key the target has not listed in the snapshot {stream}_{flow}. */
    const char *flow;
} gs_sync_export_options;

typedef struct gs_sync_tally {
    char *stream;
    int64_t read_count, exported_count; /* Of rows. */
    int64_t deleted_count;              /* The stored rows that the tap's deletes removed. */
    int64_t byte_count;                 /* Of its files. */
} gs_sync_tally;

/* Zeroed is empty. */
typedef struct gs_sync_report {
    gs_sync_tally *streams;
    size_t stream_count;
    int64_t byte_count; /* Of the input files. */
} gs_sync_report;

GS_API void gs_sync_report_free(gs_sync_report *report);

/* Reads the streams in sync-output under the root with their catalog types, and exports them with their keys.
 * `report` may be NULL. Memory is flat but for `snapshot`, `changed_only`, the tables that mappings pick from, and
 * parsed nested cells on their way to Parquet.
 *
 * What gs_singer_load wrote goes out as the tap sent it, with its versions and deletes, and the next load retires it.
 * Singer ends with the tap's STATE from state.json under the root, and has no other.
 *
 * It is one job: after a failure the output, the snapshots and the fingerprints are as they were, unless gs_job_commit
 * itself failed too late to turn back. Then all of them are new. */
GS_API gs_status gs_sync_export(gs_sync_report *report, const gs_sync_export_options *options, gs_error *error);

/* Like gs_reader_open, but a root with no sign of a sync is GS_ERROR_NOT_FOUND: it is usually the wrong folder. */
GS_API gs_status gs_sync_open(gs_reader **reader, const char *root, const gs_host *host, gs_error *error);

/* GS_ERROR_NOT_FOUND, with the name that was probably meant, unless the reader has the stream. */
GS_API gs_status gs_reader_require(const gs_reader *reader, const char *stream, gs_error *error);

/* The total size of a stream's files. */
GS_API gs_status gs_reader_size(int64_t *bytes, const gs_reader *reader, const char *stream, gs_error *error);

#endif
