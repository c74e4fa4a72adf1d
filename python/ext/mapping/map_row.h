/* Running a mapping's rules over a row of Python values, which reach the result as the same objects. */
#ifndef GS_PY_MAP_ROW_H
#define GS_PY_MAP_ROW_H

#include "mapping/compiled.h"

typedef struct gs_py_row_mapper {
    const gs_py_compiled *compiled;
    PyObject *row;    /* A dict. */
    PyObject *tables; /* By name, or None. */
    /* For the rows of a frame: a list with each pick's lookup, or None, at the index of its rule. Otherwise NULL. */
    PyObject *lookups;
} gs_py_row_mapper;

/* Stores a new reference, or NULL where the row gives the rule no value. */
bool gs_py_map_row(PyObject **value, const gs_py_row_mapper *mapper, const gs_rule *rule);

/* The gluestick._lookups.Lookup for a pick, or None if its table is absent or empty. */
PyObject *gs_py_find_lookup(const gs_py_row_mapper *mapper, const gs_rule *pick);

/* A dict itself, or the dict of a pandas row or any other mapping. */
PyObject *gs_py_row_as_dict(PyObject *row);

/* The items of a dict whose keys `match` takes. */
PyObject *gs_py_matching_fields(PyObject *row, PyObject *match, bool as_custom_fields);

#endif
