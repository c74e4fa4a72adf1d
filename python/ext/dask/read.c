/* PartitionedStream: a stream that is split, inferred and read a partition at a time. */
#include "dask/partition.h"

#include "calls/folder.h"

typedef struct stream_object {
    PyObject_HEAD
    gs_partitioned_stream *stream;
} stream_object;

static PyObject *stream_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    gs_py_folder *folder;
    const char *stats = NULL;
    if (!PyArg_ParseTuple(arguments, "O!z", &gs_py_folder_type, &folder, &stats))
        return NULL;
    gs_py_request r = {0};
    PyObject *none = PyTuple_New(0);
    bool is_parsed = none && gs_py_request_parse(&r, none, keywords);
    Py_XDECREF(none);
    if (!is_parsed)
        return gs_py_request_end(&r, NULL);
    gs_host host = gs_py_worker_host();
    r.options.host = &host;
    gs_partitioned_stream *opened;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_partitioned_open(&opened, folder->reader, r.stream, &r.options, stats, &error));
    gs_py_request_end(&r, NULL);
    if (status != GS_OK)
        return gs_py_raise(&error);
    stream_object *self = PyObject_New(stream_object, &gs_py_partitioned_stream_type);
    if (self)
        self->stream = opened;
    else
        gs_partitioned_free(opened);
    return (PyObject *)self;
}

static void stream_dealloc(PyObject *self)
{
    gs_partitioned_free(((stream_object *)self)->stream);
    Py_TYPE(self)->tp_free(self);
}

static int to_partition(PyObject *object, void *partition)
{
    Py_ssize_t file;
    long long file_size, start, end, first, changed;
    if (!PyArg_Parse(object, "(nLLLLL)", &file, &file_size, &start, &end, &first, &changed))
        return 0;
    *(gs_partition *)partition = (gs_partition){(size_t)file, file_size, start, end, first, changed};
    return 1;
}

static PyObject *from_partitions(const gs_partition *partitions, size_t count)
{
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (const gs_partition *p = partitions; list && p < partitions + count; p++) {
        PyObject *item = Py_BuildValue("nLLLLL", (Py_ssize_t)p->file, (long long)p->file_size, (long long)p->start,
                                       (long long)p->end, (long long)p->first, (long long)p->file_changed);
        list = gs_py_with_item(list, p - partitions, item);
    }
    return list;
}

static PyObject *stream_split(stream_object *self, PyObject *arguments, PyObject *keywords)
{
    Py_ssize_t file;
    long long size;
    if (!PyArg_ParseTuple(arguments, "nL", &file, &size))
        return NULL;
    gs_partition *partitions;
    size_t count;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_partitioned_split(&partitions, &count, self->stream, (size_t)file, size, &error));
    if (status != GS_OK)
        return gs_py_raise(&error);
    PyObject *list = from_partitions(partitions, count);
    gs_free(partitions);
    return list;
}

static PyObject *stream_is_settled(stream_object *self, PyObject *arguments, PyObject *keywords)
{
    return PyBool_FromLong(gs_partitioned_is_settled(self->stream));
}

static PyObject *stream_infer(stream_object *self, PyObject *arguments, PyObject *keywords)
{
    gs_partition partition;
    if (!PyArg_ParseTuple(arguments, "O&", to_partition, &partition))
        return NULL;
    char *stats = NULL;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_partitioned_infer(&stats, self->stream, partition, &error));
    return gs_py_string_result(status, stats, &error);
}

static PyObject *stream_merge(stream_object *self, PyObject *arguments, PyObject *keywords)
{
    gs_strings parts = {0};
    if (!PyArg_ParseTuple(arguments, "O&", gs_py_to_strings, &parts))
        return NULL;
    char *stats = NULL;
    gs_error error;
    gs_status status =
        GS_PY_CALL(gs_partitioned_merge(&stats, self->stream, (const char *const *)parts.items, parts.count, &error));
    gs_strings_free(&parts);
    return gs_py_string_result(status, stats, &error);
}

static PyObject *stream_scan(stream_object *self, PyObject *arguments, PyObject *keywords)
{
    PyObject *given;
    gs_partition partition;
    if (!PyArg_ParseTuple(arguments, "O", &given) || (given != Py_None && !to_partition(given, &partition)))
        return NULL;
    gs_scan *scan;
    gs_error error;
    gs_status status =
        GS_PY_CALL(gs_partitioned_scan(&scan, self->stream, given == Py_None ? NULL : &partition, &error));
    return status == GS_OK ? gs_py_scan_new(scan) : gs_py_raise(&error);
}

static PyMethodDef methods[] = {
    GS_PY_METHOD("split", stream_split), GS_PY_METHOD("is_settled", stream_is_settled),
    GS_PY_METHOD("infer", stream_infer), GS_PY_METHOD("merge", stream_merge),
    GS_PY_METHOD("scan", stream_scan),   {NULL},
};

PyTypeObject gs_py_partitioned_stream_type = {
    .ob_base = GS_PY_TYPE_HEAD,
    .tp_name = "gluestick._core.PartitionedStream",
    .tp_basicsize = sizeof(stream_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = stream_new,
    .tp_dealloc = stream_dealloc,
    .tp_methods = methods,
};
