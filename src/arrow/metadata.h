/* Field metadata as the Arrow C interface encodes it: a count, then keys and values, each after its size. */
#ifndef GS_ARROW_METADATA_H
#define GS_ARROW_METADATA_H

#include "base/error.h"

/* Marks a text field as arrow.json. */
extern const char gs_json_metadata[];
/* Marks a struct whose null fields are absent ones. */
extern const char gs_omit_nulls_metadata[];

/* `metadata` may be NULL in all of these. */
bool gs_metadata_says_json(const char *metadata);
bool gs_metadata_omits_nulls(const char *metadata);
gs_status gs_metadata_copy(char **copy, const char *metadata, gs_error *error);

#endif
