/* A Parquet port on Apache Arrow's libparquet. It is a library of its own, gluestick-parquet, which is built where
 * libparquet is found; gluestick.h does not include this header. */
#ifndef GLUESTICK_PARQUET_H
#define GLUESTICK_PARQUET_H

#include "base.h"

/* For the `parquet` of a gs_host. It decodes on Arrow's own threads, a batch ahead of its reader. */
GS_API gs_parquet_port gs_arrow_parquet(void);

#endif
