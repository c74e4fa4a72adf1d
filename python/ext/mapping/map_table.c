/* Mapping Arrow tables in the core. */
#include "mapping/compiled.h"
#include "mapping/map_frame.h"
#include "objects/values.h"

static gs_status match_with_re(bool *matches, void *context, const char *pattern, const char *name, gs_error *error)
{
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *match = gs_py_call_lookups("matcher", Py_BuildValue("(s)", pattern));
    PyObject *found = match ? PyObject_CallFunction(match, "s", name) : NULL;
    *matches = found != Py_None;
    gs_status status = found ? GS_OK : gs_py_keep_exception(error);
    Py_XDECREF(found);
    Py_XDECREF(match);
    PyGILState_Release(gil);
    return status;
}

/* `streams` has room for the rows and then each table. */
static PyObject *map_streams(struct ArrowArrayStream *streams, gs_lookup_table *named, PyObject *rows, PyObject *tables,
                             const gs_py_compiled *compiled)
{
    gs_map_options options = {gs_py_host(GS_HABITS_ARROW), named, .keep_columns = true, .match = match_with_re};
    bool ok = gs_py_take_stream(streams, rows);
    for (Py_ssize_t i = 0; ok && i < PyTuple_GET_SIZE(tables); i++) {
        PyObject *table;
        named[i].rows = &streams[1 + options.table_count++];
        ok = PyArg_ParseTuple(PyTuple_GET_ITEM(tables, i), "sO", &named[i].name, &table) &&
             gs_py_take_stream(named[i].rows, table);
    }
    gs_error error;
    gs_status status = ok ? GS_OK : gs_py_keep_exception(&error);
    struct ArrowArrayStream mapped;
    if (ok)
        GS_PY_CALL(status, gs_map_rows(&mapped, streams, compiled->json.data, &options, &error));
    for (size_t i = 0; i <= options.table_count; i++)
        gs_stream_release(&streams[i]);
    return gs_py_rows_result(status, &mapped, &error);
}

PyObject *gs_py_map_table(PyObject *module, PyObject *arguments)
{
    PyObject *rows, *mapping, *tables;
    if (!PyArg_ParseTuple(arguments, "OOO!", &rows, &mapping, &PyTuple_Type, &tables))
        return NULL;
    gs_py_compiled *compiled = gs_py_compile(mapping);
    if (!compiled)
        return NULL;
    size_t count = 1 + (size_t)PyTuple_GET_SIZE(tables);
    struct ArrowArrayStream *streams = calloc(count, sizeof *streams);
    gs_lookup_table *named = calloc(count, sizeof *named);
    PyObject *mapped = streams && named ? map_streams(streams, named, rows, tables, compiled) : PyErr_NoMemory();
    free(streams);
    free(named);
    gs_py_compiled_release(compiled);
    return mapped;
}

PyObject *gs_py_columns_with_json(PyObject *module, PyObject *table)
{
    struct ArrowArrayStream stream;
    if (!gs_py_take_stream(&stream, table))
        return NULL;
    gs_input input;
    gs_error error;
    gs_status status = gs_input_open_table(&input, &stream, &error);
    PyObject *names = status == GS_OK ? PyList_New(0) : NULL;
    for (size_t i = 0; names && i < input.type.child_count; i++) {
        const gs_type *column = &input.type.children[i];
        if (gs_type_holds(column, GS_KIND_JSON) && !gs_py_append_new(names, PyUnicode_FromString(gs_type_name(column))))
            Py_CLEAR(names);
    }
    gs_input_close(&input);
    return status == GS_OK ? names : gs_py_raise(&error);
}
