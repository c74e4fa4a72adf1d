/* Python as the core's host: signals, logging and the Parquet ports. */
#include "binding.h"

static bool interrupted(void *context)
{
    PyGILState_STATE gil = PyGILState_Ensure();
    bool has_signal = PyErr_CheckSignals() < 0;
    if (has_signal)
        gs_py_keep_exception(&(gs_error){0});
    PyGILState_Release(gil);
    return has_signal;
}

static void log_at(const char *level, const char *message)
{
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *logger = gs_py_call("logging", "getLogger", Py_BuildValue("(s)", "gluestick"));
    PyObject *text = logger ? PyUnicode_DecodeUTF8(message, (Py_ssize_t)strlen(message), "replace") : NULL;
    PyObject *result = text ? PyObject_CallMethod(logger, level, "O", text) : NULL;
    if (!result)
        PyErr_WriteUnraisable(logger);
    Py_XDECREF(result);
    Py_XDECREF(text);
    Py_XDECREF(logger);
    PyGILState_Release(gil);
}

static void warn(void *context, const char *message)
{
    log_at("warning", message);
}

static void info(void *context, const char *message)
{
    log_at("info", message);
}

/* A port's context is the name of its module, which is imported when a Parquet file is first met. */

static PyObject *from_groups(const gs_row_group *groups, size_t count)
{
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (const gs_row_group *g = groups; list && g < groups + count; g++) {
        PyObject *item = Py_BuildValue("nLLL", (Py_ssize_t)g->index, (long long)g->first_row, (long long)g->row_count,
                                       (long long)g->size);
        list = gs_py_with_item(list, g - groups, item);
    }
    return list;
}

static gs_status read_parquet(struct ArrowArrayStream *rows, void *port, const char *path,
                              const gs_parquet_read_options *o, gs_error *error)
{
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *names =
        o->columns ? gs_py_from_strings(&(gs_strings){(char **)o->columns, o->column_count}) : Py_NewRef(Py_None);
    PyObject *arguments =
        Py_BuildValue("O&NNLLI", PyUnicode_DecodeFSDefault, path, names, from_groups(o->groups, o->group_count),
                      (long long)o->batch_rows, (long long)o->batch_bytes, o->rare_types);
    PyObject *tables = gs_py_call(port, "read", arguments);
    gs_status status = tables ? gs_py_chain(rows, tables, true, error) : gs_py_blame_data(error);
    Py_XDECREF(tables);
    PyGILState_Release(gil);
    return status;
}

static PyObject *from_pairs(const gs_pair *pairs, size_t count)
{
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && i < count; i++) {
        PyObject *value = PyUnicode_FromString(pairs[i].value);
        if (!value || PyDict_SetItemString(dict, pairs[i].key, value) < 0)
            Py_CLEAR(dict);
        Py_XDECREF(value);
    }
    return dict;
}

static gs_status write_parquet(void *port, const char *path, struct ArrowArrayStream *rows,
                               const gs_parquet_write_options *o, gs_error *error)
{
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *arguments = Py_BuildValue("O&NNLLN", PyUnicode_DecodeFSDefault, path, gs_py_rows_new(rows),
                                        from_pairs(o->metadata, o->metadata_count), (long long)o->group_rows,
                                        (long long)o->group_bytes, PyBool_FromLong(o->omit_statistics));
    PyObject *result = gs_py_call(port, "write", arguments);
    gs_status status = result ? GS_OK : gs_py_blame_writer(error);
    Py_XDECREF(result);
    PyGILState_Release(gil);
    return status;
}

const gs_host *gs_py_host(gs_dialect dialect)
{
    static const gs_host hosts[] = {
        {.interrupted = interrupted,
         .warn = warn,
         .info = info,
         .decode = gs_py_decode,
         .parquet = {"gluestick._parquet.pyarrow_port", read_parquet, write_parquet, .writes_views = false}},
        {.interrupted = interrupted,
         .warn = warn,
         .info = info,
         .decode = gs_py_decode,
         .parquet = {"gluestick._parquet.polars_port", read_parquet, write_parquet, .writes_views = true}},
    };
    return &hosts[dialect == GS_DIALECT_POLARS];
}
