/* A snapshot's files: which one counts, reading it, and replacing it. */
#ifndef GS_STATE_SNAPSHOT_STORED_H
#define GS_STATE_SNAPSHOT_STORED_H

#include <sys/stat.h>

#include "gluestick/snapshot.h"

#include "arrow/table.h"
#include "base/names.h"
#include "publish/publish.h"
#include "state/key.h"
#include "state/snapshot/metadata.h"

#define GS_STRANDED_SUFFIX ".hg.partial_written.lock"

/* Zeroed is no snapshot. Close it also after a failure. */
typedef struct gs_stored {
    const gs_host *host;
    char *path; /* NULL if there is no snapshot. */
    bool is_csv, is_stranded;
    struct stat found;

    gs_snapshot_metadata notes;
    gs_table table; /* The type, and the rows too once `is_loaded`. */
    bool is_loaded;
    gs_scan *scan;
    gs_names untyped; /* CSV columns that are read as text only so that they are written back as they were. */
} gs_stored;

/* The path that the snapshot is written to. */
gs_status gs_stored_target(char **path, const char *folder, const char *name, bool is_csv, gs_error *error);

/* Takes the turn to write the snapshot, in either format. */
gs_status gs_stored_lock(gs_lock *lock, const char *folder, const char *name, const gs_host *host, gs_error *error);

/* Fills the first group of fields. */
gs_status gs_stored_find(gs_stored *stored, const char *folder, const char *name, const gs_host *host, gs_error *error);

/* Fills the rest, if there is a file. CSV has no types, so those of `batch`, unless NULL, say which columns are text.
 */
gs_status gs_stored_open(gs_stored *stored, const gs_table *batch, const gs_snapshot_options *options, gs_error *error);

/* Finds, opens and loads the rows, without a lock: if a writer replaces the file meanwhile, it starts again. */
gs_status gs_stored_load(gs_stored *stored, const char *folder, const char *name, const gs_table *batch,
                         const gs_snapshot_options *options, gs_error *error);

/* Starts a pass over the rows, with at least `columns` unless that has none. Close the input also after a failure. */
gs_status gs_stored_rows(gs_input *input, const gs_stored *stored, gs_key columns, gs_error *error);

/* Sets the table's type to that of such a pass. */
gs_status gs_stored_take_type(gs_stored *stored, gs_error *error);

void gs_stored_close(gs_stored *stored);

/* Takes `rows` and writes them to a zeroed draft of `target`, which must be closed also after a failure. */
gs_status gs_stored_write(gs_draft *draft, const char *target, struct ArrowArrayStream *rows,
                          const gs_snapshot_metadata *notes, const gs_snapshot_options *options, gs_error *error);

/* Replaces the snapshot with the draft, and leaves no other file of it. The caller holds its lock. */
gs_status gs_stored_publish(gs_draft *draft, const char *target, const gs_snapshot_options *options, gs_error *error);

/* Removes all files of a snapshot but `kept`. That is already published, so no lack of memory may stop this. */
gs_status gs_stored_remove_others(const char *kept, bool is_csv, const gs_host *host, gs_error *error);

#endif
