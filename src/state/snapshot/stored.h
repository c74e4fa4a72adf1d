/* A snapshot's files: which one counts, and reading it. */
#ifndef GS_STATE_SNAPSHOT_STORED_H
#define GS_STATE_SNAPSHOT_STORED_H

#include <sys/stat.h>

#include "gluestick/snapshot.h"

#include "base/files/stamp.h"
#include "parquet/footer.h"
#include "publish/publish.h"
#include "state/key.h"
#include "state/snapshot/metadata.h"

#define GS_STRANDED_SUFFIX ".hg.partial_written.lock"

/* Zeroed is no snapshot. Close it also after a failure. */
typedef struct gs_stored {
    const gs_host *host;
    char *path;   /* Where the file is now, or NULL if there is no snapshot. */
    char *target; /* Its name in the folder, which differs while a job holds it back. */
    bool is_csv, is_stranded;
    bool hides_csv; /* It is Parquet, and a CSV file, which a target may own, lies beside it. */
    struct stat found;

    gs_snapshot_metadata metadata;
    gs_table table; /* The type, and the rows too once `is_loaded`. */
    bool is_loaded;
    gs_notation notation; /* Of text that a merge converts to date-times. */
    gs_footer footer;
    gs_scan *scan;
    bool has_padded_keys; /* The CSV file has a key such as 0100, so what wrote it did not drop all padding. */
} gs_stored;

/* The path that the snapshot is written to. */
gs_status gs_stored_target(char **path, const char *folder, const char *name, bool is_csv, gs_error *error);

/* Takes the turn to write the snapshot, in either format. */
gs_status gs_stored_lock(gs_lock *lock, const char *folder, const char *name, const gs_host *host, gs_error *error);

/* Fills the first group of fields. */
gs_status gs_stored_find(gs_stored *stored, const char *folder, const char *name, const gs_host *host, gs_error *error);

/* The same for the CSV file that a Parquet one hides. */
gs_status gs_stored_find_csv(gs_stored *stored, const char *folder, const char *name, const gs_host *host,
                             gs_error *error);

/* Fills the rest, if there is a file. CSV has no types, so those of `batch`, unless NULL, help to choose them. */
gs_status gs_stored_open(gs_stored *stored, const gs_table *batch, const gs_snapshot_options *options, gs_error *error);

/* Finds, opens and loads the rows, without a lock: if a writer replaces the file meanwhile, it starts again. */
gs_status gs_stored_load(gs_stored *stored, const char *folder, const char *name, const gs_table *batch,
                         const gs_snapshot_options *options, gs_error *error);
gs_status gs_stored_load_csv(gs_stored *stored, const char *folder, const char *name, const gs_table *batch,
                             const gs_snapshot_options *options, gs_error *error);

/* Starts a pass over the rows, with at least `columns` unless that has none. They have the file's types, which for CSV
 * may all be text: a walk gives them those of the table. Close the input also after a failure. */
gs_status gs_stored_rows(gs_input *input, const gs_stored *stored, gs_key columns, gs_error *error);

/* The same for some row groups of a Parquet file. */
gs_status gs_stored_groups(gs_input *input, const gs_stored *stored, gs_span groups, gs_key columns, gs_error *error);

/* What a search for a batch's keys has shown, so that a merge need not look there again: while the file is as it was,
 * so many of its first row groups hold none of them. Zeroed is nothing. */
typedef struct gs_unmatched {
    gs_stamp stamp;
    int64_t group_count;
} gs_unmatched;

/* A walk that lacks only its open input and its steps. */
static inline gs_walk gs_stored_walk(const gs_stored *stored, const gs_type *type)
{
    return (gs_walk){.host = stored->host, .type = type, .source = stored->path, .notation = stored->notation};
}

/* Whether a merge with these options matches rows by the column. */
static inline bool gs_is_key_column(const gs_type *column, const gs_snapshot_options *options)
{
    return gs_key_has((gs_key){options->keys, options->key_count}, gs_type_name(column)) ||
           gs_key_has((gs_key){options->replace_by, options->replace_by_count}, gs_type_name(column));
}

/* Sets the table's type to that of a pass. */
gs_status gs_stored_take_type(gs_stored *stored, gs_error *error);
/* Returns the failure that `error` holds, unless the snapshot has no rows: an empty batch may have left any columns. */
gs_status gs_stored_fail_unless_empty(const gs_stored *stored, gs_error *error);

void gs_stored_close(gs_stored *stored);

#endif
