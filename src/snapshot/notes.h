/* The metadata of a Parquet snapshot. */
#ifndef GS_SNAPSHOT_NOTES_H
#define GS_SNAPSHOT_NOTES_H

#include "arrow/type.h"
#include "base/names.h"

#define GS_NOTES_KEY "gluestick.snapshot"

/* What it says beyond the types. Zeroed says nothing. */
typedef struct gs_notes {
    gs_names nullable; /* Columns with one of pandas' nullable dtypes. */
    gs_names json;     /* Text columns of the file that hold JSON. Only read, since the type says it to a writer. */
    gs_strings unique; /* Columns that no two rows share. */
} gs_notes;

void gs_notes_free(gs_notes *notes);

/* The metadata from which pandas restores those dtypes, or NULL if there are none. */
gs_status gs_notes_for_pandas(char **json, const gs_notes *notes, const gs_type *type, gs_error *error);

/* The library's own metadata. */
gs_status gs_notes_for_snapshots(char **json, const gs_notes *notes, const gs_type *type, gs_error *error);

gs_status gs_notes_read(gs_notes *notes, const char *path, const gs_host *host, gs_error *error);

/* Gives the file's JSON columns their kind in a type that was read from it. */
void gs_notes_mark_json(const gs_notes *notes, gs_type *type);

#endif
