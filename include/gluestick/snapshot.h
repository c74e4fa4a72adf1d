/* Snapshots, change detection and all-or-nothing jobs. docs/snapshots.md has the formats and the promises.
 *
 * The snapshot `name` in `folder` is the file {name}.snapshot.parquet or {name}.snapshot.csv. */
#ifndef GLUESTICK_SNAPSHOT_H
#define GLUESTICK_SNAPSHOT_H

#include "base.h"

typedef struct gs_snapshot_options {
    const gs_host *host;
    gs_habits habits;
    const char *const *keys; /* Columns that identify a row. With none, a merge only adds rows. */
    size_t key_count;
    bool use_csv;         /* The format to write. Either is read. */
    const char *encoding; /* Of a stored CSV file that is not UTF-8. */

    /* For gs_snapshot_merge. */
    const char *const *replace_by; /* Stored rows that agree with a row of the batch in these columns are removed. */
    size_t replace_by_count;
    const char *deleted;     /* A column that flags the rows whose keys are to be removed. */
    bool overwrite;          /* Store the batch alone, whatever its keys. */
    bool coerce_types;       /* Convert stored columns to the batch's types instead of widening, or fail. */
    bool localize_datetimes; /* Stored date-times without a zone become UTC. */
    /* Columns that pandas is to read back with its nullable dtypes. */
    const char *const *nullable_columns;
    size_t nullable_count;
    int64_t row_group_size; /* The rows in a group of a Parquet file. 0 leaves it to the library. */

    /* For change detection. hotglue's fingerprints hold each value as Python spells it, which the library can do for
     * plain values alone. If it meets such fingerprints, this is asked for the batch again, with other values as text.
     */
    gs_status (*respell)(struct ArrowArrayStream *rows, void *context, gs_error *error);
    void *respell_context;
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

/* Reads a snapshot as this process sees it: with what its job has written, and with its pending fingerprints.
 * Only the habits of pandas give arrow.json columns; others get structs, lists or text in their place. */
GS_API gs_status gs_snapshot_read(gs_snapshot *snapshot, const char *folder, const char *name,
                                  const gs_snapshot_options *options, gs_error *error);

/* For hosts that read the file themselves: its path, or NULL if there is none or it takes gs_snapshot_read to make
 * sense of it. */
GS_API gs_status gs_snapshot_path(char **path, const char *folder, const char *name, const gs_host *host,
                                  gs_error *error);

/* Merges `batch` into the snapshot: the stored rows that it does not replace, then its last row of each key.
 *
 * Waits for other writers. A failure leaves the snapshot as it was. If `merged` is NULL, the stored rows stream
 * through, and memory follows the batch alone. */
GS_API gs_status gs_snapshot_merge(gs_snapshot *merged, const char *folder, const char *name,
                                   struct ArrowArrayStream *batch, const gs_snapshot_options *options, gs_error *error);

/* For each row of `wanted`, a table of one column, the `value` of the snapshot's last row that has it as its `key`,
 * or null. `found` is a table of that one column, or has no rows to release if the snapshot is missing or empty. */
GS_API gs_status gs_snapshot_look_up(gs_snapshot *found, const char *folder, const char *name, const char *key,
                                     const char *value, struct ArrowArrayStream *wanted,
                                     const gs_snapshot_options *options, gs_error *error);

/* For a file that the caller writes: `draft` is a hidden copy of `path` to change or replace, and finishing puts it
 * in that file's place in one step. */
GS_API gs_status gs_snapshot_prepare_write(char **draft, const char *path, const gs_host *host, gs_error *error);
GS_API gs_status gs_snapshot_finish_write(const char *draft, const char *path, const gs_host *host, gs_error *error);

/* Change detection. Fingerprints are kept in the snapshot {name}.hash. New ones are pending: this process sees them
 * at once, and others only after gs_fingerprints_commit or gs_job_commit. */

/* The rows of `batch` that are new or changed, the last of each key. With `updated_flag` and keys, a last column
 * `_updated` says whether the key was known. */
GS_API gs_status gs_drop_redundant(struct ArrowArrayStream *changed, const char *folder, const char *name,
                                   struct ArrowArrayStream *batch, bool updated_flag,
                                   const gs_snapshot_options *options, gs_error *error);

typedef enum gs_change { GS_ROW_REDUNDANT, GS_ROW_NEW, GS_ROW_UPDATED } gs_change;

/* The same for hosts that filter their own frame: a gs_change in a byte for each row, for gs_free. */
GS_API gs_status gs_find_changes(uint8_t **changes, int64_t *row_count, const char *folder, const char *name,
                                 struct ArrowArrayStream *batch, const gs_snapshot_options *options, gs_error *error);

/* Makes all pending fingerprints final, together. Inside a job it does nothing, since the job's end decides. */
GS_API gs_status gs_fingerprints_commit(const gs_host *host, gs_error *error);

/* For a host that is shutting down and does not know its exit status. Writes the files now, and publishes them if the
 * process exits with 0. Where the C library does not show the status, they are published at once. */
GS_API gs_status gs_fingerprints_commit_at_exit(const gs_host *host, gs_error *error);

/* Jobs. From the beginning to the end of one, every file that the library replaces or appends to, on any thread of
 * the process, is held back; pipes and etl-rejects are not. The process sees its own snapshots meanwhile.
 *
 * Each successful gs_job_begin needs one gs_job_commit or gs_job_abort. A job begun inside another, on the same
 * thread, is part of it: if the inner one is aborted, the outer one cannot commit. */

/* First settles what killed jobs left in the folders of `root`, which defaults to ROOT_DIR, else ".". */
GS_API gs_status gs_job_begin(const char *root, const gs_host *host, gs_error *error);

/* Publishes the job's files and all pending fingerprints. The job is over also after a failure. After that or a kill,
 * the next call that uses one of its folders finds all of the files or none. */
GS_API gs_status gs_job_commit(const gs_host *host, gs_error *error);

/* Drops the job's files, and the fingerprints made since it began. */
GS_API void gs_job_abort(void);

/* Where this process can read what it wrote to `path`: the file that its job holds back, else `path` itself.
 * For a file that the job appends to, that holds the job's lines alone. */
GS_API gs_status gs_job_path(char **current, const char *path, gs_error *error);

#endif
