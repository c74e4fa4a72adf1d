/* Python as the core's host: exceptions, signals, logging and the Parquet ports. */
#include "binding.h"

static _Thread_local PyObject *kept_exception;

static PyObject *take_exception(void)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback)
        PyException_SetTraceback(value, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return value;
}

static gs_status fail_with_text(gs_error *error, gs_status status, PyObject *exception)
{
    PyObject *text = PyObject_Str(exception);
    const char *message = text ? PyUnicode_AsUTF8(text) : NULL;
    PyErr_Clear();
    gs_error_set(error, status, "%s", message && *message ? message : Py_TYPE(exception)->tp_name);
    Py_XDECREF(text);
    return status;
}

void gs_py_forget_exception(void)
{
    Py_CLEAR(kept_exception);
}

gs_status gs_py_keep_exception(gs_error *error)
{
    PyObject *exception = take_exception();
    fail_with_text(error, GS_ERROR_HOST, exception);
    Py_XSETREF(kept_exception, exception);
    return GS_ERROR_HOST;
}

gs_status gs_py_blame_data(gs_error *error)
{
    if (PyErr_ExceptionMatches(PyExc_KeyboardInterrupt) || PyErr_ExceptionMatches(PyExc_SystemExit) ||
        PyErr_ExceptionMatches(PyExc_MemoryError) || PyErr_ExceptionMatches(PyExc_ImportError))
        return gs_py_keep_exception(error);
    PyObject *exception = take_exception();
    /* pyarrow reports corrupt files as an OSError too, but without a number. */
    PyObject *number = PyObject_GetAttrString(exception, "errno");
    int code = number && PyLong_Check(number) ? (int)PyLong_AsLong(number) : 0;
    PyErr_Clear();
    gs_status status = fail_with_text(error, code ? GS_ERROR_IO : GS_ERROR_DATA, exception);
    error->system_code = code;
    Py_XDECREF(number);
    Py_DECREF(exception);
    return status;
}

PyObject *gs_py_raise(const gs_error *error)
{
    static const char *const kinds[] = {
        [GS_ERROR_DATA] = "data",           [GS_ERROR_LIMIT] = "limit", [GS_ERROR_ARGUMENT] = "argument",
        [GS_ERROR_NOT_FOUND] = "not found", [GS_ERROR_IO] = "io",       [GS_ERROR_HOST] = "host",
        [GS_ERROR_CANCELLED] = "host",
    };
    if (error->status == GS_ERROR_MEMORY)
        return PyErr_NoMemory();
    PyObject *exception = NULL;
    if (kept_exception && (error->status == GS_ERROR_HOST || error->status == GS_ERROR_CANCELLED)) {
        exception = kept_exception;
        kept_exception = NULL;
    } else {
        PyObject *errors = PyImport_ImportModule("gluestick.errors");
        PyObject *message = PyUnicode_DecodeUTF8(error->message, (Py_ssize_t)strlen(error->message), "replace");
        if (errors && message)
            exception =
                PyObject_CallMethod(errors, "from_core", "sOi", kinds[error->status], message, error->system_code);
        Py_XDECREF(message);
        Py_XDECREF(errors);
    }
    gs_py_forget_exception();
    if (exception)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    return NULL;
}

void gs_py_release_anywhere(void *object)
{
    /* A library may let go of a batch after Python has shut down. */
    if (!object || !Py_IsInitialized())
        return;
    PyGILState_STATE gil = PyGILState_Ensure();
    Py_DECREF((PyObject *)object);
    PyGILState_Release(gil);
}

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
    PyObject *logging = PyImport_ImportModule("logging");
    PyObject *logger = logging ? PyObject_CallMethod(logging, "getLogger", "s", "gluestick") : NULL;
    PyObject *text = logger ? PyUnicode_DecodeUTF8(message, (Py_ssize_t)strlen(message), "replace") : NULL;
    PyObject *result = text ? PyObject_CallMethod(logger, level, "O", text) : NULL;
    if (!result)
        PyErr_WriteUnraisable(logger);
    Py_XDECREF(result);
    Py_XDECREF(text);
    Py_XDECREF(logger);
    Py_XDECREF(logging);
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

/* A port's context is the name of its module, which is imported when a Parquet file is first met.
 * Takes `arguments`, which is NULL after a failure to make it. */
static PyObject *call_port(const char *port, const char *function, PyObject *arguments)
{
    PyObject *module = arguments ? PyImport_ImportModule(port) : NULL;
    PyObject *callable = module ? PyObject_GetAttrString(module, function) : NULL;
    PyObject *result = callable ? PyObject_CallObject(callable, arguments) : NULL;
    Py_XDECREF(callable);
    Py_XDECREF(module);
    Py_XDECREF(arguments);
    return result;
}

static PyObject *from_groups(const gs_row_group *groups, size_t count)
{
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (const gs_row_group *g = groups; list && g < groups + count; g++) {
        PyObject *item = Py_BuildValue("nLLL", (Py_ssize_t)g->index, (long long)g->first_row, (long long)g->row_count,
                                       (long long)g->size);
        if (item)
            PyList_SET_ITEM(list, g - groups, item);
        else
            Py_CLEAR(list);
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
    PyObject *tables = call_port(port, "read", arguments);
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

/* The exception may be that of the rows, raised again in the port. The core then reports their failure, not the port's.
 */
static gs_status blame_writer(gs_error *error)
{
    PyObject *exception = take_exception();
    PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    if (kept_exception)
        Py_DECREF(exception);
    else
        kept_exception = exception;
    return gs_py_blame_data(error);
}

static gs_status write_parquet(void *port, const char *path, struct ArrowArrayStream *rows,
                               const gs_parquet_write_options *o, gs_error *error)
{
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *arguments = Py_BuildValue("O&NNLLN", PyUnicode_DecodeFSDefault, path, gs_py_rows_new(rows),
                                        from_pairs(o->metadata, o->metadata_count), (long long)o->group_rows,
                                        (long long)o->group_bytes, PyBool_FromLong(o->omit_statistics));
    PyObject *result = call_port(port, "write", arguments);
    gs_status status = result ? GS_OK : blame_writer(error);
    Py_XDECREF(result);
    PyGILState_Release(gil);
    return status;
}

const gs_host *gs_py_host(gs_habits habits)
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
    return &hosts[habits == GS_HABITS_POLARS];
}
