/* Scan: a stream that can be read in flat memory, any number of times. */
#include "binding.h"

typedef struct scan_object {
    PyObject_HEAD
    gs_scan *scan;
} scan_object;

PyObject *gs_py_scan_new(gs_scan *scan)
{
    scan_object *self = PyObject_New(scan_object, &gs_py_scan_type);
    if (self)
        self->scan = scan;
    else
        gs_scan_free(scan);
    return (PyObject *)self;
}

static void scan_dealloc(PyObject *self)
{
    gs_scan_free(((scan_object *)self)->scan);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *scan_rows(scan_object *self, PyObject *arguments, PyObject *keywords)
{
    gs_strings columns = {0};
    if (!PyArg_ParseTuple(arguments, "|O&", gs_py_to_strings, &columns))
        return NULL;
    struct ArrowArrayStream rows;
    gs_error error;
    gs_status status = gs_scan_rows(&rows, self->scan, (const char *const *)columns.items, columns.count, &error);
    gs_strings_free(&columns);
    return gs_py_rows_result(status, &rows, &error);
}

static PyObject *scan_to_capsule(scan_object *self, PyObject *arguments, PyObject *keywords)
{
    struct ArrowArrayStream rows;
    gs_error error;
    return gs_scan_rows(&rows, self->scan, NULL, 0, &error) == GS_OK ? gs_py_stream_capsule(&rows)
                                                                     : gs_py_raise(&error);
}

static PyObject *scan_is_verbatim(scan_object *self, PyObject *arguments, PyObject *keywords)
{
    return PyBool_FromLong(gs_scan_is_verbatim(self->scan));
}

static PyMethodDef methods[] = {
    GS_PY_METHOD("__arrow_c_stream__", scan_to_capsule),
    GS_PY_METHOD("rows", scan_rows),
    GS_PY_METHOD("is_verbatim", scan_is_verbatim),
    {NULL},
};

PyTypeObject gs_py_scan_type = {
    .ob_base = GS_PY_TYPE_HEAD,
    .tp_name = "gluestick._core.Scan",
    .tp_basicsize = sizeof(scan_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_dealloc = scan_dealloc,
    .tp_methods = methods,
};
