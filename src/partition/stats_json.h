/* A gs_stats as JSON, for another process to merge with its own. */
#ifndef GS_PARTITION_STATS_JSON_H
#define GS_PARTITION_STATS_JSON_H

#include "value/stats.h"

/* Appends one flat array, so that values nested to the limit still make JSON that is within it. */
void gs_stats_write(gs_buffer *out, const gs_stats *stats);

/* Fills a zeroed gs_stats, which must be freed also after a failure. */
gs_status gs_stats_read(gs_stats *stats, const gs_json *written, gs_error *error);

#define gs_fail_foreign(error) gs_fail(error, GS_ERROR_ARGUMENT, "a message about a partition is not this version's")

#endif
