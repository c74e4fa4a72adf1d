/* A Parquet port for tests of the core alone. Its files have real footers, but each row group's one "page" is CSV. */
#ifndef GS_TESTS_CSV_PORT_H
#define GS_TESTS_CSV_PORT_H

#include "gluestick.h"

/* `parse` gives the rows of CSV text, as rows_of_csv does. */
typedef struct csv_port {
    struct ArrowArrayStream (*parse)(const char *csv);
} csv_port;

gs_status csv_port_read(struct ArrowArrayStream *rows, void *port, const char *path,
                        const gs_parquet_read_options *options, gs_error *error);
gs_status csv_port_write(void *port, const char *path, struct ArrowArrayStream *rows,
                         const gs_parquet_write_options *options, gs_error *error);

#endif
