/* What a snapshot's file says of itself beyond its types. Parquet has it in the footer, and CSV in a hidden file. */
#ifndef GS_STATE_SNAPSHOT_METADATA_H
#define GS_STATE_SNAPSHOT_METADATA_H

#include "arrow/types/type.h"
#include "base/names.h"

#define GS_SNAPSHOT_METADATA_KEY "gluestick.snapshot"

/* Zeroed says nothing, as for a file that another program wrote. */
typedef struct gs_snapshot_metadata {
    int version;
    int64_t size; /* The rows of a Parquet file or the bytes of CSV, which show if another program has changed it. */
    gs_names nullable; /* Columns with one of pandas' nullable dtypes. These are kept in pandas' own metadata. */
    gs_names unique;   /* Columns that no two rows share. */

    /* hotglue's package reads the key 0100 as 100. These key columns held integers when the library took the file
     * over, and merged rows move to the end, so the rows that may have lost their padding are the first ones. */
    gs_names unpadded;
    int64_t inherited_rows;

    /* These are only read, since the type says the same to a writer. */
    gs_names json;      /* Text columns that hold JSON. */
    gs_names datetimes; /* Text columns that hold date-times, if not only those. */
    gs_names decimals;  /* The same for decimals. */
    gs_names text;      /* Columns of CSV that are text whatever they look like. */
    gs_names optional;  /* The paths of the fields whose null is an absent member. */
} gs_snapshot_metadata;

void gs_snapshot_metadata_free(gs_snapshot_metadata *metadata);

/* Adds what the text says, which may be empty. */
gs_status gs_snapshot_metadata_read(gs_snapshot_metadata *metadata, gs_text json, gs_error *error);

/* For a file of rows of this type. */
gs_status gs_snapshot_metadata_write(char **json, const gs_snapshot_metadata *metadata, const gs_type *type,
                                     bool is_csv, gs_error *error);

/* Gives a type that was read from the file what the file's format cannot say. */
gs_status gs_snapshot_metadata_apply(const gs_snapshot_metadata *metadata, gs_type *type, gs_error *error);

static inline bool gs_names_have_column(const gs_names *names, const gs_type *column)
{
    return gs_names_find(names, gs_text_of(gs_type_name(column))) != GS_NO_INDEX;
}

#endif
