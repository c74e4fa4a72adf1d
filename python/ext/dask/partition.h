/* What the partitioned read and export share. */
#ifndef GS_PY_PARTITION_H
#define GS_PY_PARTITION_H

#include "binding.h"

/* The host of a worker's calls. The scheduler keeps the cores busy with other partitions, so it has one thread. */
static inline gs_host gs_py_worker_host(void)
{
    gs_host host = *gs_py_host(GS_DIALECT_PANDAS);
    host.threads = 1;
    return host;
}

extern PyTypeObject gs_py_partitioned_stream_type, gs_py_partitioned_export_type;
extern PyMethodDef gs_py_partition_functions[];

#endif
