/* Choosing the types that a CSV snapshot is read with. */
#ifndef GS_STATE_SNAPSHOT_STORED_CSV_H
#define GS_STATE_SNAPSHOT_STORED_CSV_H

#include "state/snapshot/stored.h"

/* gs_stored_open, for a CSV file. */
gs_status gs_stored_open_csv(gs_stored *stored, const gs_table *batch, const gs_snapshot_options *options,
                             gs_error *error);

/* The hidden file with the metadata of the CSV snapshot at `target`. */
gs_status gs_csv_metadata_path(char **path, const char *target, gs_error *error);

#endif
