/* Converting the columns of a host's frame. */
#ifndef GS_TRANSFORM_CONVERT_H
#define GS_TRANSFORM_CONVERT_H

#include "gluestick/read.h"

/* As gs_cast to the options' schema, but outside any job folder, and with every column of date-times in UTC. */
gs_status gs_convert_columns(struct ArrowArrayStream *converted, struct ArrowArrayStream *rows, const gs_host *host,
                             const gs_read_options *options, gs_error *error);

#endif
