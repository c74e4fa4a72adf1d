#ifndef GS_PY_OBJECTS_H
#define GS_PY_OBJECTS_H

#include "binding.h"

/* A column of Python objects as a stream of arrays: of their common type, or of arrow.json if they have none.
 * `objects` is a list, or a contiguous buffer such as a NumPy array of dtype object. `name` is for errors. */
gs_status gs_py_object_column(struct ArrowArrayStream *column, PyObject *objects, const char *name, gs_error *error);

#endif
