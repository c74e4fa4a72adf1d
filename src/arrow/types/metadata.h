/* Field metadata as the Arrow C interface encodes it: a count, then keys and values, each after its size. */
#ifndef GS_ARROW_TYPES_METADATA_H
#define GS_ARROW_TYPES_METADATA_H

#include "base/error.h"

#define GS_EXTENSION_NAME "ARROW:extension:name"
#define GS_EXTENSION_PARAMETERS "ARROW:extension:metadata"

/* Metadata may be NULL in all of these. */

/* The value under `key`, whose `data` is NULL if there is none. */
gs_text gs_metadata_get(const char *metadata, const char *key);

/* Replaces the metadata with one that has the value, or that lacks the key if the value's `data` is NULL. */
gs_status gs_metadata_set(char **metadata, const char *key, gs_text value, gs_error *error);

gs_status gs_metadata_copy(char **copy, const char *metadata, gs_error *error);

#endif
