/* Looking Python's values up in the core's index of a table. */
#ifndef GS_PY_PLUCK_H
#define GS_PY_PLUCK_H

#include "binding.h"

/* What one id gives, unless it is found nowhere. A collection of ids always gives a list. */
typedef enum gs_py_matches {
    GS_PY_ALL_MATCHES, /* Its value, or a list if several rows have it. */
    GS_PY_LAST_MATCH,
} gs_py_matches;

/* The index of a list of ids and a list of partitions, or None, as a capsule. */
PyObject *gs_py_index_table(PyObject *ids, PyObject *partitions);

/* `lookup` is a gluestick._lookups.Lookup. `partition` is NULL if it has no partitions. None if nothing is found. */
PyObject *gs_py_pluck(PyObject *lookup, PyObject *ids, PyObject *partition, gs_py_matches matches);

/* Whether the value is a list, a tuple, a set or a NumPy array. */
bool gs_py_is_collection(PyObject *value);

#endif
