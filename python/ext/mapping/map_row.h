/* Running a mapping's rules over a row of Python values, which reach the result as the same objects. */
#ifndef GS_PY_MAP_ROW_H
#define GS_PY_MAP_ROW_H

#include "mapping/compiled.h"
#include "objects/values.h"

/* A pick's table, with its index. */
typedef struct gs_py_indexed {
    PyObject *table;
    gs_lookup index;
} gs_py_indexed;

typedef struct gs_py_row_mapper {
    const gs_py_compiled *compiled;
    /* Either a dict, and the tables by name or None, */
    PyObject *row, *tables;
    /* or a row of a frame. */
    const gs_bound_mapping *bound;
    PyObject *names;        /* Of the frame's columns, as a tuple. */
    gs_py_objects *columns; /* As `bound` numbers them. */
    gs_py_indexed *picks;   /* At the index of each pick's rule. */
    Py_ssize_t at;
} gs_py_row_mapper;

/* Stores a new reference, or NULL where the row gives the rule no value. */
bool gs_py_map_row(PyObject **value, const gs_py_row_mapper *mapper, const gs_map_rule *rule);

/* The gluestick._transform.lookups.Table for a pick, or None if it is absent or empty. */
PyObject *gs_py_find_table(const gs_py_row_mapper *mapper, const gs_map_rule *pick);

/* A dict itself, or the dict of a pandas row or any other mapping. */
PyObject *gs_py_row_as_dict(PyObject *row);

/* The items of a dict whose keys `match` takes. */
PyObject *gs_py_matching_fields(PyObject *row, PyObject *match, bool as_custom_fields);

#endif
