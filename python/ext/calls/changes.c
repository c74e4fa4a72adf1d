/* Change detection. */
#include "binding.h"

typedef struct request {
    struct ArrowArrayStream rows;
    char *folder;
    const char *name;
    gs_strings keys;
    gs_snapshot_options options;
} request;

static gs_status call_legacy_rows(struct ArrowArrayStream *rows, void *function, gs_error *error)
{
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *table = PyObject_CallNoArgs(function);
    gs_status status = table && gs_py_take_stream(rows, table) ? GS_OK : gs_py_keep_exception(error);
    Py_XDECREF(table);
    PyGILState_Release(gil);
    return status;
}

static void free_request(request *r)
{
    gs_strings_free(&r->keys);
    free(r->folder);
}

static bool parse_request(request *r, PyObject *arguments)
{
    PyObject *table, *legacy_rows;
    gs_snapshot_options *o = &r->options;
    int use_csv = 0;
    *r = (request){0};
    if (!PyArg_ParseTuple(arguments, "OO&O&O&O&O|pO&", &table, gs_py_to_required_path, &r->folder, gs_py_to_name,
                          &r->name, gs_py_to_dialect, &o->dialect, gs_py_to_strings, &r->keys, &legacy_rows, &use_csv,
                          gs_py_to_optional_name, &o->acknowledged))
        return false;
    o->host = gs_py_host(o->dialect);
    o->keys = (const char *const *)r->keys.items;
    o->key_count = r->keys.count;
    o->use_csv = use_csv;
    o->legacy_rows = legacy_rows == Py_None ? NULL : call_legacy_rows;
    o->legacy_rows_context = legacy_rows;
    if (gs_py_take_stream(&r->rows, table))
        return true;
    free_request(r);
    return false;
}

static PyObject *find_changes(PyObject *module, PyObject *arguments)
{
    request r;
    uint8_t *changes = NULL;
    int64_t count;
    gs_error error;
    if (!parse_request(&r, arguments))
        return NULL;
    gs_status status = GS_PY_CALL(gs_find_changes(&changes, &count, r.folder, r.name, &r.rows, &r.options, &error));
    PyObject *result = status == GS_OK ? PyBytes_FromStringAndSize((const char *)changes, count) : gs_py_raise(&error);
    gs_free(changes);
    free_request(&r);
    return result;
}

static PyObject *forget_rows(PyObject *module, PyObject *arguments)
{
    request r;
    gs_error error;
    if (!parse_request(&r, arguments))
        return NULL;
    gs_status status = GS_PY_CALL(gs_forget_rows(r.folder, r.name, &r.rows, &r.options, &error));
    free_request(&r);
    return gs_py_none_result(status, &error);
}

static PyObject *commit_fingerprints(PyObject *module, PyObject *arguments)
{
    gs_dialect dialect;
    int at_exit;
    gs_error error;
    if (!PyArg_ParseTuple(arguments, "O&p", gs_py_to_dialect, &dialect, &at_exit))
        return NULL;
    const gs_host *host = gs_py_host(dialect);
    gs_status status = GS_PY_CALL((at_exit ? gs_fingerprints_commit_at_exit : gs_fingerprints_commit)(host, &error));
    return gs_py_none_result(status, &error);
}

static PyObject *withdraw_fingerprints(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"", "name", "everything", NULL};
    const char *cause, *name = NULL;
    int everything = 0;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "s|$zp", names, &cause, &name, &everything))
        return NULL;
    const gs_host *host = gs_py_host(GS_DIALECT_ARROW);
    gs_py_scope scope = gs_py_enter_core();
    gs_fingerprints_withdraw(everything ? GS_WITHDRAW_ALL : GS_WITHDRAW_UNEXPORTED, name, cause, host);
    gs_py_leave_core(scope);
    Py_RETURN_NONE;
}

PyMethodDef gs_py_change_functions[] = {
    {"find_changes", find_changes, METH_VARARGS, NULL},
    {"forget_rows", forget_rows, METH_VARARGS, NULL},
    {"commit_fingerprints", commit_fingerprints, METH_VARARGS, NULL},
    GS_PY_METHOD("withdraw_fingerprints", withdraw_fingerprints),
    {NULL},
};
