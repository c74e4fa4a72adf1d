/* JSON text to and from Python's values. */
#include "objects/values.h"

#include "catalog/document.h"

static PyObject *to_json(PyObject *module, PyObject *value)
{
    gs_buffer json = {0};
    gs_error error;
    PyObject *text = gs_py_write_json(&json, value, &error) == GS_OK ? gs_py_from_text(gs_buffer_text(&json), NULL)
                                                                     : gs_py_raise(&error);
    gs_buffer_free(&json);
    return text;
}

static PyObject *read_json(PyObject *module, PyObject *argument)
{
    char *path;
    if (!gs_py_to_path(argument, (void *)&path))
        return NULL;
    gs_document document = {0};
    gs_error error;
    gs_status status = GS_PY_CALL(gs_document_read(&document, path ? path : "", &error));
    PyObject *value = status != GS_OK ? gs_py_raise(&error)
                      : document.root ? gs_py_from_json(document.root, NULL)
                                      : Py_NewRef(Py_None);
    gs_document_free(&document);
    free(path);
    return value;
}

static PyObject *catalog_schema(PyObject *module, PyObject *arguments)
{
    char *root, *json = NULL;
    const char *stream;
    if (!PyArg_ParseTuple(arguments, "O&s", gs_py_to_path, &root, &stream))
        return NULL;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_catalog_schema(&json, root, stream, &error));
    free(root);
    return gs_py_string_result(status, json, &error);
}

PyMethodDef gs_py_json_functions[] = {
    {"to_json", to_json, METH_O, NULL},
    {"read_json", read_json, METH_O, NULL},
    {"catalog_schema", catalog_schema, METH_VARARGS, NULL},
    {NULL},
};
