#include "containers.h"

/* A loop may tie the results into cycles and make no container of its own, so the collector is let in now and then:
 * for more containers than Python keeps spare, since those do not start it. */
#define CONTAINERS_BETWEEN_TURNS (1u << 21)
#define CONTAINERS_IN_A_TURN 256

/* No Python code may run before resume_collector, so that none can see the pause. */
static bool pause_collector(void)
{
    static unsigned made;
    return made++ % CONTAINERS_BETWEEN_TURNS >= CONTAINERS_IN_A_TURN && PyGC_Disable();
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
