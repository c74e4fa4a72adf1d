/* A frame's columns as one table, without the copy that its library would make. */
#include "binding.h"

#include "base/memory.h"
#include "objects/objects.h"

typedef struct single {
    gs_type type;
    struct ArrowArray array;
} single;

static gs_status next_array(struct ArrowArray *array, void *state, gs_error *error)
{
    *array = gs_array_move(&((single *)state)->array);
    return GS_OK;
}

static void free_single(void *state)
{
    single *s = state;
    gs_array_release(&s->array);
    gs_type_free(&s->type);
    free(s);
}

static gs_status wrap_buffers(single *s, PyObject *description, int64_t length, gs_error *error)
{
    const char *format;
    PyObject *values, *validity;
    if (!PyArg_ParseTuple(description, "sO!O", &format, &PyMemoryView_Type, &values, &validity))
        return gs_py_keep_exception(error);
    GS_TRY(gs_type_import(&s->type, &(struct ArrowSchema){.format = format}, error));
    const Py_buffer *data = PyMemoryView_GET_BUFFER(values);
    const Py_buffer *bits = PyMemoryView_Check(validity) ? PyMemoryView_GET_BUFFER(validity) : NULL;
    int64_t bits_size = (length + 7) / 8, size = s->type.kind == GS_KIND_BOOLEAN ? bits_size : length * s->type.width;
    if (data->len != size || !PyBuffer_IsContiguous(data, 'C') || (bits && bits->len != bits_size))
        return gs_fail(error, GS_ERROR_ARGUMENT, "a column's buffers do not fit its length");

    GS_TRY(gs_array_init(&s->array, length, 2, 0, gs_py_release_anywhere, Py_NewRef(description), error));
    s->array.null_count = bits ? -1 : 0;
    s->array.buffers[0] = bits ? bits->buf : NULL;
    s->array.buffers[1] = data->buf;
    return GS_OK;
}

static gs_status open_column(struct ArrowArrayStream *stream, PyObject *column, const char *name, int64_t length,
                             gs_error *error)
{
    const char *declaration = NULL;
    if (PyTuple_Check(column) && PyTuple_GET_SIZE(column) == 2 &&
        !PyArg_ParseTuple(column, "Os", &column, &declaration))
        return gs_py_keep_exception(error);
    if (PyList_Check(column) || PyObject_CheckBuffer(column))
        return gs_py_object_column(stream, column, name, declaration, error);
    if (!PyTuple_Check(column))
        return gs_py_take_stream(stream, column) ? GS_OK : gs_py_keep_exception(error);
    single *s;
    GS_TRY(gs_allocate(s, 1, error));
    gs_status status = wrap_buffers(s, column, length, error);
    if (status != GS_OK) {
        free_single(s);
        return status;
    }
    return gs_stream_new(stream, &s->type, (gs_source){s, next_array, free_single}, error);
}

static gs_status zip(struct ArrowArrayStream *rows, const gs_strings *names, PyObject *columns, int64_t length,
                     gs_error *error)
{
    if ((size_t)PyTuple_GET_SIZE(columns) != names->count)
        return gs_fail(error, GS_ERROR_ARGUMENT, "each column needs one name");
    struct ArrowArrayStream *streams;
    GS_TRY(gs_allocate(streams, names->count, error));
    gs_status status = GS_OK;
    for (size_t i = 0; i < names->count && status == GS_OK; i++)
        status = open_column(&streams[i], PyTuple_GET_ITEM(columns, i), names->items[i], length, error);
    if (status == GS_OK)
        status = gs_zip_columns(rows, streams, (const char *const *)names->items, names->count, length, error);
    for (size_t i = 0; i < names->count; i++)
        gs_stream_release(&streams[i]);
    free(streams);
    return status;
}

static PyObject *rows_from_columns(PyObject *module, PyObject *arguments)
{
    gs_strings names;
    PyObject *columns;
    long long length;
    if (!PyArg_ParseTuple(arguments, "O&O!L", gs_py_to_strings, &names, &PyTuple_Type, &columns, &length))
        return NULL;
    struct ArrowArrayStream rows;
    gs_error error;
    gs_status status = zip(&rows, &names, columns, length, &error);
    gs_strings_free(&names);
    return gs_py_rows_result(status, &rows, &error);
}

PyMethodDef gs_py_column_functions[] = {{"rows_from_columns", rows_from_columns, METH_VARARGS, NULL}, {NULL}};
