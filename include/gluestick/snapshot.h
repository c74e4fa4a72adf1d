/* Snapshots. docs/snapshots.md has the formats and the promises.
 *
 * The snapshot `name` in `folder` is the file {name}.snapshot.parquet or {name}.snapshot.csv. */
#ifndef GLUESTICK_SNAPSHOT_H
#define GLUESTICK_SNAPSHOT_H

#include "base.h"

typedef struct gs_snapshot_options {
    const gs_host *host;
    gs_dialect dialect;
    const char *const *keys; /* Columns that identify a row. With none, a merge only adds rows. */
    size_t key_count;
    bool use_csv;         /* The format to write, as it always is if the host has no Parquet port. Either is read. */
    const char *encoding; /* Of a CSV file that another program stored. The library's own are UTF-8. */

    /* For gs_snapshot_read: give the date-times and nested values of a CSV file as a merge does, and not as text. */
    bool as_merged;

    /* For gs_snapshot_merge. */
    const char *const *replace_by; /* Stored rows that agree with a row of the batch in these columns are removed. */
    size_t replace_by_count;
    const char *deleted;      /* A column that flags the rows whose keys are to be removed. */
    bool overwrite;           /* Store the batch alone, whatever its keys. */
    bool coerce_types;        /* Convert stored columns to the batch's types instead of widening, or fail. */
    bool localize_datetimes;  /* Stored date-times without a zone become UTC. */
    gs_date_order date_order; /* Of stored text that becomes date-times. */
    /* Store new arrow.json columns as structs and lists where their values unite, as hotglue's package needs them. An
     * integer beside floats then becomes one, and a member that is null in one row and absent in another is null. */
    bool store_nested;
    /* Columns that pandas is to read back with its nullable dtypes. */
    const char *const *nullable_columns;
    size_t nullable_count;
    int64_t row_group_size; /* The rows in a group of a Parquet file. 0 leaves it to the library. */

    /* For change detection: a snapshot in the same folder, in which a target lists the keys that it took as InputId.
     * Rows whose key it lacks count as new. */
    const char *acknowledged;
    /* hotglue's fingerprints hold each value as Python writes it, which the library can do for
     * plain values alone. If it meets such fingerprints, this is asked for the batch again, with other values as text.
     */
    gs_status (*legacy_rows)(struct ArrowArrayStream *rows, void *context, gs_error *error);
    void *legacy_rows_context;
} gs_snapshot_options;

/* A snapshot's rows, in memory. */
typedef struct gs_snapshot {
    struct ArrowArrayStream rows; /* Its `release` is NULL if there is no snapshot. May be moved out. */
    bool is_csv;
    bool is_batch; /* After a merge: the rows are just those that were given. */
    char *pandas;  /* What pandas notes of dtypes in a Parquet file, or NULL. */
} gs_snapshot;

/* Frees what the struct holds. */
GS_API void gs_snapshot_free(gs_snapshot *snapshot);

/* Reads a snapshot as this thread sees it: with what its job has written, and with the pending fingerprints.
 * Only pandas' dialect gives arrow.json columns; others get structs, lists or text in their place. */
GS_API gs_status gs_snapshot_read(gs_snapshot *snapshot, const char *folder, const char *name,
                                  const gs_snapshot_options *options, gs_error *error);

/* For hosts that read the file themselves: its path, or NULL if there is none or it takes gs_snapshot_read to make
 * sense of it. */
GS_API gs_status gs_snapshot_path(char **path, const char *folder, const char *name, const gs_host *host,
                                  gs_error *error);

/* For the same hosts: a copy of the options' `encoding` if it applies to that file, or else NULL. */
GS_API gs_status gs_snapshot_encoding(char **encoding, const char *folder, const char *name,
                                      const gs_snapshot_options *options, gs_error *error);

/* Merges `batch` into the snapshot: the stored rows that it does not replace, then its last row of each key.
 *
 * Waits for other writers. A failure leaves the snapshot as it was. If `merged` is NULL, memory follows the batch, and
 * of a Parquet file only the keys and the row groups that change are decoded. */
GS_API gs_status gs_snapshot_merge(gs_snapshot *merged, const char *folder, const char *name,
                                   struct ArrowArrayStream *batch, const gs_snapshot_options *options, gs_error *error);

/* For each row of `wanted`, a table of one column, the `value` of the snapshot's last row that has it as its `key`,
 * or null. `found` is a table of that one column, or has no rows to release if the snapshot is missing or empty.
 * A CSV file beside a Parquet one is searched first, as hotglue's targets do. */
GS_API gs_status gs_snapshot_look_up(gs_snapshot *found, const char *folder, const char *name, const char *key,
                                     const char *value, struct ArrowArrayStream *wanted,
                                     const gs_snapshot_options *options, gs_error *error);

/* For a file that the caller writes: `draft` is a hidden copy of `path` to change or replace, and finishing puts it
 * in that file's place in one step. */
GS_API gs_status gs_snapshot_prepare_write(char **draft, const char *path, const gs_host *host, gs_error *error);
GS_API gs_status gs_snapshot_finish_write(const char *draft, const char *path, const gs_host *host, gs_error *error);

#endif
