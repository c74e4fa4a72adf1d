/* Choosing the types that a CSV snapshot is read with. */
#ifndef GS_STATE_SNAPSHOT_STORED_CSV_H
#define GS_STATE_SNAPSHOT_STORED_CSV_H

#include "state/snapshot/stored.h"

/* gs_stored_open, for a CSV file. */
gs_status gs_stored_open_csv(gs_stored *stored, const gs_table *batch, const gs_snapshot_options *options,
                             gs_error *error);

gs_status gs_stored_read_csv_metadata(gs_stored *stored, gs_error *error);

/* A merge writes UTF-8, and a script goes on naming the encoding that the file once had. Needs the metadata. */
static inline const char *gs_stored_encoding(const gs_stored *stored, const gs_snapshot_options *options)
{
    return stored->metadata.version ? NULL : options->encoding;
}

/* The hidden file with the metadata of the CSV snapshot at `target`. */
gs_status gs_csv_metadata_path(char **path, const char *target, gs_error *error);

#endif
