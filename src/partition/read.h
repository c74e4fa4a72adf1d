/* What splitting a stream and reading its partitions share. */
#ifndef GS_PARTITION_READ_H
#define GS_PARTITION_READ_H

#include "gluestick/partition.h"

#include "read/plan.h"

struct gs_partitioned_stream {
    gs_scan *plan; /* Has its types once no column needs stats. */
};

/* A file as it now is, as one partition. Fails if the stream has no such file. */
gs_status gs_partitioned_whole_file(gs_partition *whole, const gs_partitioned_stream *stream, size_t file,
                                    gs_error *error);

#endif
