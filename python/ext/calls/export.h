/* An export's arguments, which Dask's exports take too. */
#ifndef GS_PY_EXPORT_H
#define GS_PY_EXPORT_H

#include "binding.h"

/* Takes the rows. `filename` is NULL unless they are to be appended to that Singer file. */
typedef PyObject *gs_py_exporter(const char *folder, const char *filename, const char *name,
                                 struct ArrowArrayStream *rows, const gs_export_options *options);

/* Parses the arguments of an export, and returns what the exporter makes of them. */
PyObject *gs_py_export_with(gs_py_exporter *exporter, PyObject *arguments, PyObject *keywords);

#endif
