/* One table from a Python iterator of tables: the batches of a lazy frame or of a Parquet reader. */
#include "binding.h"

#include "base/memory.h"

typedef struct chain {
    PyObject *tables;
    bool blames_data;
    gs_type type;
    gs_input current;
    bool is_over;
} chain;

/* A schema stands for an empty table, and costs less to make. */
static gs_status import_schema(gs_type *type, PyObject *schema, gs_error *error)
{
    PyObject *capsule = PyObject_CallMethod(schema, "__arrow_c_schema__", NULL);
    const struct ArrowSchema *held = capsule ? PyCapsule_GetPointer(capsule, "arrow_schema") : NULL;
    gs_status status = held ? gs_type_import(type, held, error) : gs_py_blame_data(error);
    Py_XDECREF(capsule);
    return status;
}

static gs_status open_next(chain *c, gs_error *error)
{
    struct ArrowArrayStream stream = {0};
    gs_input_close(&c->current);
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *table = PyIter_Next(c->tables);
    gs_status status = GS_OK;
    c->is_over = !table;
    if (table && !PyObject_HasAttrString(table, "__arrow_c_stream__"))
        status = import_schema(&c->current.type, table, error);
    else if (table ? !gs_py_take_stream(&stream, table) : PyErr_Occurred() != NULL)
        status = c->blames_data ? gs_py_blame_data(error) : gs_py_keep_exception(error);
    Py_XDECREF(table);
    PyGILState_Release(gil);
    return stream.release ? gs_input_open(&c->current, &stream, error) : status;
}

static gs_status next_batch(struct ArrowArray *batch, void *state, gs_error *error)
{
    chain *c = state;
    while (!c->is_over) {
        if (!gs_type_equal(&c->current.type, &c->type))
            return gs_fail(error, GS_ERROR_DATA, "the columns changed from one batch to the next");
        if (c->current.stream.release)
            GS_TRY(gs_input_take(batch, &c->current, INT64_MAX, error));
        if (batch->release)
            break;
        GS_TRY(open_next(c, error));
    }
    return GS_OK;
}

static void free_chain(void *state)
{
    chain *c = state;
    gs_input_close(&c->current);
    gs_type_free(&c->type);
    gs_py_release_anywhere(c->tables);
    free(c);
}

gs_status gs_py_chain(struct ArrowArrayStream *rows, PyObject *tables, bool blames_data, gs_error *error)
{
    chain *c;
    GS_TRY(gs_allocate(c, 1, error));
    c->blames_data = blames_data;
    c->tables = PyObject_GetIter(tables);
    gs_status status = c->tables ? open_next(c, error) : gs_py_keep_exception(error);
    if (status == GS_OK)
        status = gs_type_copy(&c->type, &c->current.type, NULL, error);
    if (status != GS_OK) {
        free_chain(c);
        return status;
    }
    return gs_stream_new(rows, &c->type, (gs_source){c, next_batch, free_chain}, error);
}

static PyObject *rows_from_tables(PyObject *module, PyObject *tables)
{
    struct ArrowArrayStream rows;
    gs_error error;
    return gs_py_rows_result(gs_py_chain(&rows, tables, false, &error), &rows, &error);
}

PyMethodDef gs_py_chain_functions[] = {{"rows_from_tables", rows_from_tables, METH_O, NULL}, {NULL}};
