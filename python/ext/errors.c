/* Between Python's exceptions and the core's errors. */
#include "binding.h"

#include <stdarg.h>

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

gs_status gs_py_blame_writer(gs_error *error)
{
    PyObject *exception = take_exception();
    PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    if (kept_exception)
        Py_DECREF(exception);
    else
        kept_exception = exception;
    return gs_py_blame_data(error);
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

PyObject *gs_py_fail(gs_status status, const char *format, ...)
{
    gs_error error = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    return gs_py_raise(&error);
}

PyObject *gs_py_none_result(gs_status status, const gs_error *error)
{
    return status == GS_OK ? Py_NewRef(Py_None) : gs_py_raise(error);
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
