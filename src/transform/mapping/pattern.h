/* The patterns of "pickregex". */
#ifndef GS_TRANSFORM_MAPPING_PATTERN_H
#define GS_TRANSFORM_MAPPING_PATTERN_H

#include "gluestick/mapping.h"

#include "base/buffer.h"
#include "base/names.h"

/* Appends, as a size_t, the index of each name that starts with a match: by the options' `match`, or else by POSIX. */
gs_status gs_pattern_match(gs_buffer *matches, const char *pattern, const gs_names *names,
                           const gs_map_options *options, gs_error *error);

#endif
