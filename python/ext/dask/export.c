/* PartitionedExport: the coordinator of an export, and the call that its workers make. */
#include "calls/export.h"
#include "dask/partition.h"

typedef struct export_object {
    PyObject_HEAD
    gs_partitioned_export *begun; /* NULL once it has ended. */
} export_object;

static PyObject *begin(const char *folder, const char *filename, const char *name, struct ArrowArrayStream *sample,
                       const gs_export_options *options)
{
    gs_partitioned_export *begun;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_partitioned_export_begin(&begun, folder, filename, name, sample, options, &error));
    if (status != GS_OK)
        return gs_py_raise(&error);
    export_object *self = PyObject_New(export_object, &gs_py_partitioned_export_type);
    if (self)
        self->begun = begun;
    else
        gs_partitioned_export_free(begun);
    return (PyObject *)self;
}

static PyObject *export_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    return gs_py_export_with(begin, arguments, keywords);
}

static void export_dealloc(PyObject *self)
{
    gs_partitioned_export_free(((export_object *)self)->begun);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *fail_ended(void)
{
    return PyErr_Format(PyExc_ValueError, "the export has ended");
}

static PyObject *export_ticket(export_object *self, PyObject *arguments, PyObject *keywords)
{
    return self->begun ? PyBytes_FromString(gs_partitioned_export_ticket(self->begun)) : fail_ended();
}

static PyObject *export_commit(export_object *self, PyObject *arguments, PyObject *keywords)
{
    gs_strings receipts = {0};
    if (!PyArg_ParseTuple(arguments, "O&", gs_py_to_strings, &receipts))
        return NULL;
    gs_partitioned_export *begun = self->begun;
    self->begun = NULL;
    gs_error error;
    const char *const *texts = (const char *const *)receipts.items;
    PyObject *result =
        begun
            ? gs_py_none_result(GS_PY_CALL(gs_partitioned_export_commit(begun, texts, receipts.count, &error)), &error)
            : fail_ended();
    gs_partitioned_export_free(begun);
    gs_strings_free(&receipts);
    return result;
}

static PyObject *export_close(export_object *self, PyObject *arguments, PyObject *keywords)
{
    gs_partitioned_export_free(self->begun);
    self->begun = NULL;
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    GS_PY_METHOD("ticket", export_ticket),
    GS_PY_METHOD("commit", export_commit),
    GS_PY_METHOD("close", export_close),
    {NULL},
};

PyTypeObject gs_py_partitioned_export_type = {
    .ob_base = GS_PY_TYPE_HEAD,
    .tp_name = "gluestick._core.PartitionedExport",
    .tp_basicsize = sizeof(export_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = export_new,
    .tp_dealloc = export_dealloc,
    .tp_methods = methods,
};

static PyObject *write_partition(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    const char *ticket;
    Py_ssize_t index;
    PyObject *table;
    struct ArrowArrayStream rows;
    if (!PyArg_ParseTuple(arguments, "ynO", &ticket, &index, &table) || !gs_py_take_stream(&rows, table))
        return NULL;
    gs_host host = gs_py_worker_host();
    char *receipt = NULL;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_partitioned_export_write(&receipt, ticket, (size_t)index, &rows, &host, &error));
    return gs_py_string_result(status, receipt, &error);
}

PyMethodDef gs_py_partition_functions[] = {GS_PY_METHOD("write_partition", write_partition), {NULL}};
