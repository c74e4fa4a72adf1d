/* The rest of errors.c is declared in binding.h. */
#ifndef GS_PY_ERRORS_H
#define GS_PY_ERRORS_H

#include "binding.h"

/* As gs_py_blame_data, for a Parquet port that was writing. The exception may be that of its rows, raised again in the
 * port. The core then reports their failure, not the port's. */
gs_status gs_py_blame_writer(gs_error *error);

#endif
