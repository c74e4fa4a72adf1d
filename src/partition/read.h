#ifndef GS_PARTITION_READ_H
#define GS_PARTITION_READ_H

#include "gluestick/partition.h"

#include "read/plan.h"

struct gs_partitioned_stream {
    gs_scan *plan; /* Has its types once no column needs stats. */
};

/* Fails if the stream has no such file. */
gs_status gs_partitioned_file_size(int64_t *size, const gs_partitioned_stream *stream, size_t file, gs_error *error);

#endif
