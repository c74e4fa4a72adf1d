/* Rows: a table that can be read once, as a whole or a part at a time. */
#include "binding.h"

#include "tables/table.h"

typedef struct rows_object {
    PyObject_HEAD
    gs_input input;
    bool is_busy; /* Another thread is reading it. */
} rows_object;

PyObject *gs_py_rows_new(struct ArrowArrayStream *stream)
{
    rows_object *self = (rows_object *)gs_py_rows_type.tp_alloc(&gs_py_rows_type, 0);
    if (!self) {
        gs_py_close_quietly(NULL, stream);
        return NULL;
    }
    gs_error error;
    gs_status status = GS_PY_CALL(gs_input_open_table(&self->input, stream, &error));
    if (status == GS_OK)
        return (PyObject *)self;
    Py_DECREF(self);
    return gs_py_raise(&error);
}

PyObject *gs_py_rows_result(gs_status status, struct ArrowArrayStream *stream, const gs_error *error)
{
    return status == GS_OK ? gs_py_rows_new(stream) : gs_py_raise(error);
}

static PyObject *rows_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    PyObject *table;
    struct ArrowArrayStream stream;
    if (!PyArg_ParseTuple(arguments, "O", &table) || !gs_py_take_stream(&stream, table))
        return NULL;
    return gs_py_rows_new(&stream);
}

static void rows_dealloc(PyObject *self)
{
    gs_py_close_quietly(&((rows_object *)self)->input, NULL);
    Py_TYPE(self)->tp_free(self);
}

static bool is_available(const rows_object *self)
{
    if (self->input.stream.release && !self->is_busy)
        return true;
    PyErr_SetString(PyExc_RuntimeError, "the rows are used up, or being read by another thread");
    return false;
}

static PyObject *rows_to_capsule(rows_object *self, PyObject *arguments, PyObject *keywords)
{
    struct ArrowArrayStream stream;
    gs_error error;
    if (!is_available(self))
        return NULL;
    if (gs_input_to_stream(&stream, &self->input, &error) != GS_OK)
        return gs_py_raise(&error);
    return gs_py_stream_capsule(&stream);
}

/* A negative count takes one batch. */
static gs_status take_rows(gs_table *table, gs_input *input, int64_t count, gs_error *error)
{
    if (count < 0)
        GS_TRY(gs_input_peek(&count, input, error));
    return gs_table_take(table, input, count, error);
}

static PyObject *take(rows_object *self, int64_t count)
{
    if (!is_available(self))
        return NULL;
    gs_table table = {0};
    gs_error error;
    self->is_busy = true;
    gs_status status = GS_PY_CALL(take_rows(&table, &self->input, count, &error));
    self->is_busy = false;
    if (status == GS_OK)
        return gs_py_table_new(&table);
    gs_table_free(&table);
    return gs_py_raise(&error);
}

static PyObject *rows_take(rows_object *self, PyObject *arguments, PyObject *keywords)
{
    long long count = INT64_MAX;
    return PyArg_ParseTuple(arguments, "|L", &count) ? take(self, count < 0 ? 0 : count) : NULL;
}

static PyObject *rows_take_batch(rows_object *self, PyObject *arguments, PyObject *keywords)
{
    return take(self, -1);
}

static PyMethodDef methods[] = {
    GS_PY_METHOD("__arrow_c_stream__", rows_to_capsule),
    GS_PY_METHOD("take", rows_take),
    GS_PY_METHOD("take_batch", rows_take_batch),
    {NULL},
};

PyTypeObject gs_py_rows_type = {
    .ob_base = GS_PY_TYPE_HEAD,
    .tp_name = "gluestick._core.Rows",
    .tp_basicsize = sizeof(rows_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = rows_new,
    .tp_dealloc = rows_dealloc,
    .tp_methods = methods,
};
