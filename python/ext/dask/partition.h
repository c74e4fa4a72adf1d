#ifndef GS_PY_PARTITION_H
#define GS_PY_PARTITION_H

#include "binding.h"

/* A PartitionedStream object. */
PyObject *gs_py_partitioned_stream_new(const gs_reader *reader, const char *stream, const gs_read_options *options,
                                       const char *findings);

/* A PartitionedExport object. Takes the sample. */
PyObject *gs_py_partitioned_export_new(const char *folder, const char *filename, const char *name,
                                       struct ArrowArrayStream *sample, const gs_export_options *options);

/* The host of a worker's calls. The scheduler keeps the cores busy with other partitions, so it has one thread. */
static inline gs_host gs_py_worker_host(void)
{
    gs_host host = *gs_py_host(GS_HABITS_PANDAS);
    host.threads = 1;
    return host;
}

extern PyTypeObject gs_py_partitioned_stream_type, gs_py_partitioned_export_type;
extern PyMethodDef gs_py_partition_functions[];

#endif
