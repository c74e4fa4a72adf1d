/* Jobs. Each context keeps its own in the variable `current_job`, and every call into the core enters that. */
#include "binding.h"

#define CAPSULE "gluestick.job"

static PyObject *current_job;

bool gs_py_add_job_variable(PyObject *module)
{
    current_job = PyContextVar_New("gluestick.job", Py_None);
    return current_job && PyModule_AddObjectRef(module, "current_job", current_job) == 0;
}

gs_py_scope gs_py_enter_core(void)
{
    gs_py_scope scope = {0};
    PyContextVar_Get(current_job, NULL, &scope.job);
    bool is_job = PyCapsule_IsValid(scope.job, CAPSULE);
    scope.previous = gs_job_enter(is_job ? PyCapsule_GetPointer(scope.job, CAPSULE) : NULL);
    scope.thread = PyEval_SaveThread();
    return scope;
}

void gs_py_leave_core(gs_py_scope scope)
{
    gs_job_enter(scope.previous);
    PyEval_RestoreThread(scope.thread);
    Py_XDECREF(scope.job);
}

static int to_job(PyObject *capsule, void *job)
{
    return (*(gs_job **)job = PyCapsule_GetPointer(capsule, CAPSULE)) != NULL;
}

static void free_job(PyObject *capsule)
{
    gs_job *job = PyCapsule_GetPointer(capsule, CAPSULE);
    PyThreadState *thread = PyEval_SaveThread();
    gs_job_free(job);
    PyEval_RestoreThread(thread);
}

static PyObject *begin_job(PyObject *module, PyObject *unused)
{
    gs_job *job;
    gs_error error;
    gs_status status;
    GS_PY_CALL(status, gs_job_begin(&job, NULL, gs_py_host(GS_HABITS_ARROW), &error));
    if (status != GS_OK)
        return gs_py_raise(&error);
    PyObject *capsule = PyCapsule_New(job, CAPSULE, free_job);
    if (!capsule) {
        gs_py_scope scope = gs_py_enter_core();
        gs_job_free(job);
        gs_py_leave_core(scope);
    }
    return capsule;
}

static PyObject *commit_job(PyObject *module, PyObject *capsule)
{
    gs_job *job;
    gs_error error;
    gs_status status;
    if (!to_job(capsule, &job))
        return NULL;
    GS_PY_CALL(status, gs_job_commit(job, gs_py_host(GS_HABITS_ARROW), &error));
    return status == GS_OK ? Py_NewRef(Py_None) : gs_py_raise(&error);
}

static PyObject *call_on_job(void (*function)(gs_job *), PyObject *capsule)
{
    gs_job *job;
    if (!to_job(capsule, &job))
        return NULL;
    gs_py_scope scope = gs_py_enter_core();
    function(job);
    gs_py_leave_core(scope);
    Py_RETURN_NONE;
}

static PyObject *abort_job(PyObject *module, PyObject *capsule)
{
    return call_on_job(gs_job_abort, capsule);
}

static PyObject *finish_share(PyObject *module, PyObject *capsule)
{
    return call_on_job(gs_job_finish_share, capsule);
}

static PyObject *job_path(PyObject *module, PyObject *given)
{
    PyObject *path;
    char *current;
    gs_error error;
    gs_status status;
    if (!PyUnicode_FSConverter(given, &path))
        return NULL;
    const char *text = PyBytes_AS_STRING(path);
    GS_PY_CALL(status, gs_job_path(&current, text, &error));
    Py_DECREF(path);
    if (status != GS_OK)
        return gs_py_raise(&error);
    PyObject *result = PyUnicode_DecodeFSDefault(current);
    gs_free(current);
    return result;
}

PyMethodDef gs_py_job_functions[] = {
    {"begin_job", begin_job, METH_NOARGS, NULL}, {"commit_job", commit_job, METH_O, NULL},
    {"abort_job", abort_job, METH_O, NULL},      {"finish_job_share", finish_share, METH_O, NULL},
    {"job_path", job_path, METH_O, NULL},        {NULL},
};
