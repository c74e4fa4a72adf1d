/* The metadata of a Parquet snapshot. */
#ifndef GS_STATE_SNAPSHOT_METADATA_H
#define GS_STATE_SNAPSHOT_METADATA_H

#include "arrow/type.h"
#include "base/names.h"

#define GS_SNAPSHOT_METADATA_KEY "gluestick.snapshot"

/* What it says beyond the types. Zeroed says nothing. */
typedef struct gs_snapshot_metadata {
    gs_names nullable; /* Columns with one of pandas' nullable dtypes. */
    gs_names json;     /* Text columns of the file that hold JSON. Only read, since the type says it to a writer. */
    gs_strings unique; /* Columns that no two rows share. */
} gs_snapshot_metadata;

void gs_snapshot_metadata_free(gs_snapshot_metadata *notes);

/* The library's own metadata. */
gs_status gs_snapshot_metadata_for_snapshots(char **json, const gs_snapshot_metadata *notes, const gs_type *type,
                                             gs_error *error);

gs_status gs_snapshot_metadata_read(gs_snapshot_metadata *notes, const char *path, gs_error *error);

/* Gives the file's JSON columns their kind in a type that was read from it. */
void gs_snapshot_metadata_mark_json(const gs_snapshot_metadata *notes, gs_type *type);

#endif
