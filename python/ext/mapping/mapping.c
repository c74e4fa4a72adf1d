/* Mapping rows, and the table of all the functions that map. */
#include "mapping/map_frame.h"
#include "mapping/map_row.h"
#include "mapping/pluck.h"
#include "objects/per_row.h"

static PyObject *map_fields(PyObject *module, PyObject *const *arguments, Py_ssize_t count, PyObject *keywords)
{
    static const gs_py_signature signature = {"map_fields", 2, {"row", "mapping", "other_data"}};
    PyObject *given[3] = {NULL}, *mapped = NULL;
    if (!gs_py_unpack(given, &signature, arguments, count, keywords))
        return NULL;
    gs_py_compiled *compiled = gs_py_compile(given[1]);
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

static PyObject *index_table(PyObject *module, PyObject *arguments)
{
    PyObject *ids, *partitions;
    return PyArg_ParseTuple(arguments, "OO", &ids, &partitions) ? gs_py_index_table(ids, partitions) : NULL;
}

static PyObject *pluck(PyObject *module, PyObject *arguments)
{
    PyObject *lookup, *ids, *partition = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O|O", &PyTuple_Type, &lookup, &ids, &partition))
        return NULL;
    return gs_py_pluck(lookup, ids, partition, GS_PY_ALL_MATCHES);
}

static bool list_sources(PyObject *fields, PyObject *matchers, PyObject *picks, const gs_py_compiled *compiled)
{
    PyObject **words = compiled->words;
    bool ok = true;
    for (size_t i = 0; ok && i < compiled->mapping.rule_count; i++) {
        const gs_rule *rule = &compiled->mapping.rules[i];
        bool is_pick = rule->kind == GS_RULE_PICK;
        if (rule->kind == GS_RULE_PICK_REGEX)
            ok = PyList_Append(matchers, compiled->extras[i]) == 0;
        else if (is_pick || rule->kind == GS_RULE_FIELD)
            ok = PyList_Append(fields, words[rule->source]) == 0;
        if (!is_pick)
            continue;
        ok = ok && (rule->partition == GS_NO_INDEX || PyList_Append(fields, words[rule->partition]) == 0) &&
             gs_py_append_new(picks, PyTuple_Pack(2, words[rule->table], compiled->extras[i]));
        i += rule->size; /* The fields that it holds are the table's. */
    }
    return ok;
}

static PyObject *mapping_sources(PyObject *module, PyObject *mapping)
{
    gs_py_compiled *compiled = gs_py_compile(mapping);
    PyObject *lists = compiled ? Py_BuildValue("[][][]") : NULL;
    if (lists &&
        !list_sources(PyTuple_GET_ITEM(lists, 0), PyTuple_GET_ITEM(lists, 1), PyTuple_GET_ITEM(lists, 2), compiled))
        Py_CLEAR(lists);
    gs_py_compiled_release(compiled);
    return lists;
}

PyMethodDef gs_py_mapping_functions[] = {
    GS_PY_PER_ROW(
        map_fields, "row, mapping, other_data=None",
        "Build a dict from a row, which is a dict or a pandas row. Fields with a null source are left out.\n\n"
        "`mapping` has a source for each new name: a field, a dict or list of sources, a `pick` from one of\n"
        "the tables in `other_data`, or a `pickregex`. Raises `GluestickError` if it is malformed.\n\n"
        ">>> map_fields({'name': 'Ada', 'age': None}, {'user': {'fullName': 'name', 'age': 'age'}})\n"
        "{'user': {'fullName': 'Ada'}}"),
    GS_PY_PER_ROW(pluck_fields_by_regex, "row, regex_field, return_as_cf=False",
                  "Return the fields of a row whose names start with a match of the pattern.\n\n"
                  "With `return_as_cf`, they are listed as `process_custom_fields` lists them.\n\n"
                  ">>> pluck_fields_by_regex({'id': 7, 'cf_tier': 2}, 'cf_')\n{'cf_tier': 2}"),
    {"index_table", index_table, METH_VARARGS, NULL},
    {"pluck", pluck, METH_VARARGS, NULL},
    {"with_nulls_as_none", gs_py_with_nulls_as_none, METH_O, NULL},
    {"mapping_sources", mapping_sources, METH_O, NULL},
    {"map_objects", gs_py_map_objects, METH_VARARGS, NULL},
    {"map_table", gs_py_map_table, METH_VARARGS, NULL},
    {"columns_with_json", gs_py_columns_with_json, METH_O, NULL},
    {NULL},
};
