/* Mapping whole frames. _core/mapping.pyi describes these. */
#ifndef GS_PY_MAP_FRAME_H
#define GS_PY_MAP_FRAME_H

#include "binding.h"

/* map_objects.c */
PyObject *gs_py_with_nulls_as_none(PyObject *module, PyObject *array);
PyObject *gs_py_map_objects(PyObject *module, PyObject *arguments);

/* map_table.c */
PyObject *gs_py_map_table(PyObject *module, PyObject *arguments);
PyObject *gs_py_columns_with_json(PyObject *module, PyObject *table);

#endif
