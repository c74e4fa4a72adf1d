/* The functions that map single rows. */
#include "mapping/map_row.h"
#include "mapping/pluck.h"
#include "objects/per_row.h"

static PyObject *map_fields(PyObject *module, PyObject *const *arguments, Py_ssize_t count, PyObject *keywords)
{
    static const gs_py_signature signature = {"map_fields", 2, {"row", "mapping", "other_data"}};
    PyObject *given[3] = {NULL}, *mapped = NULL;
    if (!gs_py_unpack(given, &signature, arguments, count, keywords))
        return NULL;
    gs_py_compiled *compiled = gs_py_compile_for_row(given[1]);
    gs_py_row_mapper mapper = {compiled, compiled ? gs_py_row_as_dict(given[0]) : NULL, given[2] ? given[2] : Py_None};
    if (mapper.row && gs_py_map_row(&mapped, &mapper, compiled->mapping.rules) && !mapped)
        mapped = PyDict_New();
    Py_XDECREF(mapper.row);
    gs_py_compiled_release(compiled);
    return mapped;
}

static PyObject *pluck_fields_by_regex(PyObject *module, PyObject *const *arguments, Py_ssize_t count,
                                       PyObject *keywords)
{
    static const gs_py_signature signature = {"pluck_fields_by_regex", 2, {"row", "regex_field", "return_as_cf"}};
    PyObject *given[3] = {NULL};
    if (!gs_py_unpack(given, &signature, arguments, count, keywords))
        return NULL;
    int as_custom_fields = given[2] ? PyObject_IsTrue(given[2]) : 0;
    PyObject *match = as_custom_fields < 0 ? NULL : gs_py_call_lookups("matcher", PyTuple_Pack(1, given[1]));
    PyObject *row = match ? gs_py_row_as_dict(given[0]) : NULL;
    PyObject *fields = row ? gs_py_matching_fields(row, match, as_custom_fields) : NULL;
    Py_XDECREF(row);
    Py_XDECREF(match);
    return fields;
}

static PyObject *pluck(PyObject *module, PyObject *arguments)
{
    PyObject *table, *ids, *partition = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O|O", &PyTuple_Type, &table, &ids, &partition))
        return NULL;
    return gs_py_pluck(table, NULL, ids, partition, true);
}

PyMethodDef gs_py_mapping_functions[] = {
    GS_PY_PER_ROW(
        map_fields, "row, mapping, other_data=None",
        "Build a dict from a row, which is a dict or a pandas row. Fields with a null source are left out.\n\n"
        "`mapping` has a source for each new name: a field, a dict or list of sources, a `const`, a `lookup`,\n"
        "a `pick` from a table in `other_data`, or a `pickregex`. Raises `GluestickError` if it is malformed.\n\n"
        ">>> map_fields({'name': 'Ada', 'age': None}, {'user': {'fullName': 'name', 'age': 'age'}})\n"
        "{'user': {'fullName': 'Ada'}}"),
    GS_PY_PER_ROW(pluck_fields_by_regex, "row, regex_field, return_as_cf=False",
                  "Return the fields of a row whose names start with a match of the pattern.\n\n"
                  "With `return_as_cf`, they are listed as `process_custom_fields` lists them.\n\n"
                  ">>> pluck_fields_by_regex({'id': 7, 'cf_tier': 2}, 'cf_')\n{'cf_tier': 2}"),
    {"pluck", pluck, METH_VARARGS, NULL},
    {NULL},
};
