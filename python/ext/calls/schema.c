/* Schemas and prefix variables. Both go in and out as JSON text. */
#include "binding.h"

static PyObject *convert_json(gs_status (*convert)(char **, const char *, gs_error *), PyObject *arguments)
{
    const char *json = NULL;
    if (!PyArg_ParseTuple(arguments, "s", &json))
        return NULL;
    char *result = NULL;
    gs_error error;
    gs_status status = GS_PY_CALL(convert(&result, json, &error));
    return gs_py_string_result(status, result, &error);
}

static PyObject *schema_of_value(PyObject *module, PyObject *arguments)
{
    return convert_json(gs_schema_of_value, arguments);
}

static PyObject *unwrap_schema(PyObject *module, PyObject *arguments)
{
    return convert_json(gs_schema_unwrap, arguments);
}

static PyObject *schema_of_rows(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"table", "objects_as_text", "loose_arrays", NULL};
    PyObject *table;
    int as_text = 0, loose = 0;
    struct ArrowArrayStream rows;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O|$pp", names, &table, &as_text, &loose) ||
        !gs_py_take_stream(&rows, table))
        return NULL;
    gs_schema_options options = {gs_py_host(GS_DIALECT_ARROW), as_text, loose};
    char *schema = NULL;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_schema_of_rows(&schema, &rows, &options, &error));
    return gs_py_string_result(status, schema, &error);
}

static PyObject *combine_types(PyObject *module, PyObject *arguments)
{
    const char *branches;
    if (!PyArg_ParseTuple(arguments, "s", &branches))
        return NULL;
    gs_strings types = {0};
    gs_error error;
    gs_status status = GS_PY_CALL(gs_schema_combine_types(&types, branches, &error));
    PyObject *list = status == GS_OK ? gs_py_from_strings(&types) : gs_py_raise(&error);
    gs_strings_free(&types);
    return list;
}

static PyObject *prefix_variables(PyObject *module, PyObject *arguments)
{
    const char *given, *delimiter;
    int skip_tenant_metadata;
    if (!PyArg_ParseTuple(arguments, "zpz", &given, &skip_tenant_metadata, &delimiter))
        return NULL;
    char *json = NULL;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_prefix_variables(&json, given, skip_tenant_metadata, delimiter, &error));
    return gs_py_string_result(status, json, &error);
}

static PyObject *fill_variables(PyObject *module, PyObject *arguments)
{
    const char *pattern, *variables;
    if (!PyArg_ParseTuple(arguments, "ss", &pattern, &variables))
        return NULL;
    char *text = NULL;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_fill_variables(&text, pattern, variables, &error));
    return gs_py_string_result(status, text, &error);
}

PyMethodDef gs_py_schema_functions[] = {
    {"schema_of_value", schema_of_value, METH_VARARGS, NULL},
    GS_PY_METHOD("schema_of_rows", schema_of_rows),
    {"unwrap_schema", unwrap_schema, METH_VARARGS, NULL},
    {"combine_types", combine_types, METH_VARARGS, NULL},
    {"prefix_variables", prefix_variables, METH_VARARGS, NULL},
    {"fill_variables", fill_variables, METH_VARARGS, NULL},
    {NULL},
};
