/* Each context keeps its job in the variable `current_job`, and every call into the core enters that. */
#include "binding.h"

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
    bool is_job = PyCapsule_IsValid(scope.job, GS_PY_JOB_CAPSULE);
    scope.previous = gs_job_enter(is_job ? PyCapsule_GetPointer(scope.job, GS_PY_JOB_CAPSULE) : NULL);
    scope.thread = PyEval_SaveThread();
    return scope;
}

void gs_py_leave_core(gs_py_scope scope)
{
    gs_job_enter(scope.previous);
    PyEval_RestoreThread(scope.thread);
    Py_XDECREF(scope.job);
}

PyObject *gs_py_call(const char *module_name, const char *function, PyObject *arguments)
{
    PyObject *module = arguments ? PyImport_ImportModule(module_name) : NULL;
    PyObject *callable = module ? PyObject_GetAttrString(module, function) : NULL;
    PyObject *result = callable ? PyObject_CallObject(callable, arguments) : NULL;
    Py_XDECREF(callable);
    Py_XDECREF(module);
    Py_XDECREF(arguments);
    return result;
}
