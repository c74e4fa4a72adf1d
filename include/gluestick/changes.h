/* Change detection. docs/changes.md has the format and the promises.
 *
 * Fingerprints are kept in the snapshot {name}.hash. New ones are pending: this process sees them at once, and others
 * only once they are committed, here or with a job. A failed export withdraws those of its name, and of every name
 * that has not been exported since, so that their rows come again. A name has been exported once the exports under it
 * have had as many rows as were passed. */
#ifndef GLUESTICK_CHANGES_H
#define GLUESTICK_CHANGES_H

#include "snapshot.h"

/* The rows of `batch` that are new or changed, the last of each key. With `updated_flag` and keys, a last column
 * `_updated` says whether the key was known. */
GS_API gs_status gs_drop_redundant(struct ArrowArrayStream *changed, const char *folder, const char *name,
                                   struct ArrowArrayStream *batch, bool updated_flag,
                                   const gs_snapshot_options *options, gs_error *error);

typedef enum gs_change { GS_ROW_REDUNDANT, GS_ROW_NEW, GS_ROW_UPDATED } gs_change;

/* The same for hosts that filter their own frame: a gs_change in a byte for each row, for gs_free. */
GS_API gs_status gs_find_changes(uint8_t **changes, int64_t *row_count, const char *folder, const char *name,
                                 struct ArrowArrayStream *batch, const gs_snapshot_options *options, gs_error *error);

/* Makes rows new again, at once or with this thread's job. They need only the key's columns; without a key, all. */
GS_API gs_status gs_forget_rows(const char *folder, const char *name, struct ArrowArrayStream *rows,
                                const gs_snapshot_options *options, gs_error *error);

/* Makes pending fingerprints final, together: this thread's, and those of others that were exported under their name.
 * Inside a job it does nothing, since the job's end decides. */
GS_API gs_status gs_fingerprints_commit(const gs_host *host, gs_error *error);

/* For a host that is shutting down and does not know its exit status. Writes the fingerprints of all threads now, and
 * publishes them if the process exits with 0, or at once where the C library does not show the status. Those of jobs
 * that have not ended are left out. */
GS_API gs_status gs_fingerprints_commit_at_exit(const gs_host *host, gs_error *error);

typedef enum gs_withdrawal {
    GS_WITHDRAW_UNEXPORTED, /* Those of every name that has not since been exported under that name. */
    GS_WITHDRAW_ALL,
} gs_withdrawal;

/* For trouble that only the host can see. Withdraws pending fingerprints, and all of `name` unless that is NULL, with a
 * warning that starts with `cause`. Inside a job it leaves those of other jobs alone. */
GS_API void gs_fingerprints_withdraw(gs_withdrawal which, const char *name, const char *cause, const gs_host *host);

#endif
