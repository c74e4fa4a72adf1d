/* Reading and exporting one stream in partitions, for work that is shared out among processes or machines.
 *
 * One process coordinates. What passes between it and the workers is numbers and text, which only the same version
 * of the library can read. All of them must see the files at the same absolute paths. A worker's call may be
 * repeated, or run twice at once: the coordinator uses one result for each partition. */
#ifndef GLUESTICK_PARTITION_H
#define GLUESTICK_PARTITION_H

#include "read.h"
#include "write.h"

/* Reading. The coordinator opens the stream and has each file split. Unless the stream is settled, it has the column
 * stats of each partition collected, merges them, and opens the stream again with the result. So do the workers. */

/* Some whole rows of one file. */
typedef struct gs_partition {
    size_t file;          /* Its place among the stream's files. */
    int64_t file_size;    /* A file that has another size by the time it is read is refused. */
    int64_t start, end;   /* Bytes of CSV or row groups of Parquet. An `end` of 0 means the whole file. */
    int64_t first;        /* The CSV line or the Parquet row at `start`. */
    int64_t file_changed; /* So is one whose status last changed at another time. */
} gs_partition;

typedef struct gs_partitioned_stream gs_partitioned_stream;

/* Reads the files' headers. `stats` is NULL at first. A row limit is refused. */
GS_API gs_status gs_partitioned_open(gs_partitioned_stream **opened, const gs_reader *reader, const char *stream,
                                     const gs_read_options *options, const char *stats, gs_error *error);
GS_API void gs_partitioned_free(gs_partitioned_stream *stream);

/* Cuts a file into one or more partitions of about `size` bytes, for gs_free. A larger CSV file is passed over once,
 * since only that tells a row's end from a line end in quotes; gzipped or in another encoding than UTF-8, it stays
 * whole. */
GS_API gs_status gs_partitioned_split(gs_partition **partitions, size_t *count, const gs_partitioned_stream *stream,
                                      size_t file, int64_t size, gs_error *error);

/* Whether the column types are known. */
GS_API bool gs_partitioned_is_settled(const gs_partitioned_stream *stream);

/* What a partition's cells show of the types. Bad rows are reported when they are read. */
GS_API gs_status gs_partitioned_infer(char **stats, const gs_partitioned_stream *stream, gs_partition partition,
                                      gs_error *error);

/* The stats of the whole stream, from those of each partition, in order. */
GS_API gs_status gs_partitioned_merge(char **stats, const gs_partitioned_stream *stream, const char *const *parts,
                                      size_t count, gs_error *error);

/* One partition of a settled stream, or no rows for NULL, with the types of the whole stream. Errors and rejects name
 * lines and rows as they are in the file. The scan may outlive the stream. */
GS_API gs_status gs_partitioned_scan(gs_scan **scan, const gs_partitioned_stream *stream, const gs_partition *partition,
                                     gs_error *error);

/* Exporting. The coordinator begins, and hands out the ticket. Workers write their partitions to a hidden folder in the
 * output folder, and hand back receipts. The coordinator commits those. Nothing else is written until then. */

typedef struct gs_partitioned_export gs_partitioned_export;

/* With `filename` the export is that of gs_singer_append, else that of gs_export. `sample` has the columns, and the
 * keys are checked against them if it has a row. The host in the options must outlive the export. */
GS_API gs_status gs_partitioned_export_begin(gs_partitioned_export **begun, const char *folder, const char *filename,
                                             const char *name, struct ArrowArrayStream *sample,
                                             const gs_export_options *options, gs_error *error);

/* Removes the hidden folder. That of a killed coordinator is removed by the next one. */
GS_API void gs_partitioned_export_free(gs_partitioned_export *begun);

/* The options and all that the environment decides, so that a worker's own does not matter. It is lent. */
GS_API const char *gs_partitioned_export_ticket(const gs_partitioned_export *begun);

/* `index` counts from 0. Errors name it, and a row within the partition. */
GS_API gs_status gs_partitioned_export_write(char **receipt, const char *ticket, size_t index,
                                             struct ArrowArrayStream *rows, const gs_host *host, gs_error *error);

/* Takes one receipt for each partition, in order. Singer is appended all or nothing, under one SCHEMA that fits all
 * rows. For other formats each partition replaces {name}-{index}.{format}, with five digits or more, and the files
 * that follow those from an earlier, longer export are removed. */
GS_API gs_status gs_partitioned_export_commit(gs_partitioned_export *begun, const char *const *receipts, size_t count,
                                              gs_error *error);

#endif
