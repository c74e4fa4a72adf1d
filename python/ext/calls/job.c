/* Jobs. */
#include "binding.h"

static int to_job(PyObject *capsule, void *job)
{
    return (*(gs_job **)job = PyCapsule_GetPointer(capsule, GS_PY_JOB_CAPSULE)) != NULL;
}

static void free_job(PyObject *capsule)
{
    gs_job *job = PyCapsule_GetPointer(capsule, GS_PY_JOB_CAPSULE);
    PyThreadState *thread = PyEval_SaveThread();
    gs_job_free(job);
    PyEval_RestoreThread(thread);
}

static PyObject *begin_job(PyObject *module, PyObject *unused)
{
    gs_job *job;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_job_begin(&job, NULL, gs_py_host(GS_DIALECT_ARROW), &error));
    if (status != GS_OK)
        return gs_py_raise(&error);
    PyObject *capsule = PyCapsule_New(job, GS_PY_JOB_CAPSULE, free_job);
    if (!capsule) {
        gs_py_scope scope = gs_py_enter_core();
        gs_job_free(job);
        gs_py_leave_core(scope);
    }
    return capsule;
}

static PyObject *commit_job(PyObject *module, PyObject *arguments)
{
    gs_job *job;
    gs_dialect dialect;
    gs_error error;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_job, &job, gs_py_to_dialect, &dialect))
        return NULL;
    gs_status status = GS_PY_CALL(gs_job_commit(job, gs_py_host(dialect), &error));
    return gs_py_none_result(status, &error);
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
    char *path, *current = NULL;
    if (!gs_py_to_required_path(given, (void *)&path))
        return NULL;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_job_path(&current, path, &error));
    free(path);
    return gs_py_path_result(status, current, &error);
}

PyMethodDef gs_py_job_functions[] = {
    {"begin_job", begin_job, METH_NOARGS, NULL}, {"commit_job", commit_job, METH_VARARGS, NULL},
    {"abort_job", abort_job, METH_O, NULL},      {"finish_job_share", finish_share, METH_O, NULL},
    {"job_path", job_path, METH_O, NULL},        {NULL},
};
