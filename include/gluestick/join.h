/* Making one Parquet file from several, for a port whose library writes only whole files and no metadata.
 *
 * Row groups are copied as bytes, with their statistics but without page indexes or bloom filters. */
#ifndef GLUESTICK_JOIN_H
#define GLUESTICK_JOIN_H

#include "base.h"

typedef struct gs_parquet_join gs_parquet_join;

/* Creates or empties the file at `path`. It is not valid Parquet until it is finished. */
GS_API gs_status gs_parquet_join_open(gs_parquet_join **join, const char *path, gs_error *error);

/* Adds all rows of a file, which may then be removed. One program must have written all files, with one schema. */
GS_API gs_status gs_parquet_join_add(gs_parquet_join *join, const char *path, gs_error *error);

/* Ends the file with the metadata of the last one added, and with further pairs, which replace those of their keys. */
GS_API gs_status gs_parquet_join_finish(gs_parquet_join *join, const gs_pair *metadata, size_t metadata_count,
                                        gs_error *error);

GS_API void gs_parquet_join_free(gs_parquet_join *join);

#endif
