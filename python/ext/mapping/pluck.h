/* Looking Python's values up in a table. */
#ifndef GS_PY_PLUCK_H
#define GS_PY_PLUCK_H

#include "binding.h"

#include "transform/mapping/mapping.h"

/* `table` is a gluestick._transform.lookups.Table in all of these, and `partition` is NULL if that has none. */

/* Fills a zeroed lookup for any number of searches. */
bool gs_py_index_table(gs_lookup *lookup, PyObject *table);

/* The values of the rows that have the ids, or None. If `index` is NULL, the table is scanned. */
PyObject *gs_py_pluck(PyObject *table, gs_lookup *index, PyObject *ids, PyObject *partition, bool takes_all);

/* Appends a value that is not missing, as gs_key_append_cell would. */
bool gs_py_key_append(gs_buffer *key, PyObject *value);

/* Whether the value is a list, a tuple, a set or a NumPy array. */
bool gs_py_is_collection(PyObject *value);

#endif
