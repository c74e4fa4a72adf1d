/* Columns of Python objects as Arrow arrays. */
#ifndef GS_PY_OBJECTS_H
#define GS_PY_OBJECTS_H

#include "binding.h"

/* A column of Python objects as a stream of arrays: of their common type, or of arrow.json if they have none.
 * `objects` is a list, or a contiguous buffer such as a NumPy array of dtype object. `name` is for errors.
 *
 * `declaration` is NULL, or what _frames/declarations.py knows of the column: a schema, which may be empty, or
 * one of "text", "object" and "array", which count only if it has no values.
 */
gs_status gs_py_object_column(struct ArrowArrayStream *column, PyObject *objects, const char *name,
                              const char *declaration, gs_error *error);

/* Appends a cell of an arrow.json column. */
gs_status gs_py_write_cell(gs_buffer *out, PyObject *value, bool decimals_are_numbers, gs_error *error);

#endif
