/* Walks over a column's cells as a list of Python objects. _core/transform.pyi describes them. */
#ifndef GS_PY_CELLS_H
#define GS_PY_CELLS_H

#include "objects/values.h"

PyObject *gs_py_parse_cells(PyObject *module, PyObject *arguments);
PyObject *gs_py_holds_only_json(PyObject *module, PyObject *arguments);

#endif
