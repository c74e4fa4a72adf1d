#include "objects/containers.h"

#define CONTAINERS_BETWEEN_LOOKS 16384

static PyObject *gc;

bool gs_py_containers_init(void)
{
    return (gc = PyImport_ImportModule("gc")) != NULL;
}

/* A loop may tie the results into cycles and make no container of its own, so young ones that pile up are collected.
 * Where that frees next to nothing, many more may pile up in the same loop before the next try. */
static void collect_if_piled_up(void)
{
    static long patience, young_before;
    PyObject *counts = PyObject_CallMethod(gc, "get_count", NULL);
    long young = counts ? PyLong_AsLong(PyTuple_GET_ITEM(counts, 0)) : 0;
    if (young <= young_before)
        patience = 0;
    PyObject *freed = young >= patience + CONTAINERS_BETWEEN_LOOKS ? PyObject_CallMethod(gc, "collect", "i", 0) : NULL;
    if (freed)
        patience = PyLong_AsLong(freed) > young / 16 ? 0 : 16 * young;
    young_before = freed ? 0 : young;
    PyErr_Clear(); /* Only memory can be lacking, which making the container will show. */
    Py_XDECREF(freed);
    Py_XDECREF(counts);
}

/* No Python code may run before resume_collector, so that none can see the pause. */
static bool pause_collector(void)
{
    static unsigned made;
    if (++made % CONTAINERS_BETWEEN_LOOKS == 0 && PyGC_IsEnabled())
        collect_if_piled_up();
    return PyGC_Disable();
}

static PyObject *resume_collector(bool is_paused, PyObject *made)
{
    if (is_paused)
        PyGC_Enable();
    return made;
}

PyObject *gs_py_dict_new(void)
{
    bool is_paused = pause_collector();
    return resume_collector(is_paused, PyDict_New());
}

PyObject *gs_py_list_new(Py_ssize_t size)
{
    bool is_paused = pause_collector();
    return resume_collector(is_paused, PyList_New(size));
}

PyObject *gs_py_dict_copy(PyObject *dict)
{
    bool is_paused = PyDict_CheckExact(dict) && pause_collector();
    return resume_collector(is_paused, PyDict_Copy(dict));
}

PyObject *gs_py_list_copy(PyObject *items)
{
    if (!PyList_CheckExact(items))
        return PySequence_List(items);
    bool is_paused = pause_collector();
    return resume_collector(is_paused, PyList_GetSlice(items, 0, PY_SSIZE_T_MAX));
}

bool gs_py_append_new(PyObject *list, PyObject *item)
{
    bool ok = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return ok;
}
