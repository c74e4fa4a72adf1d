/* New dicts and lists that start no run of the cyclic collector.
 *
 * A helper that is called for each row makes no garbage, yet the collector would walk all its results again and again,
 * which costs several times more than making them. These containers are tracked and counted like any other, so the
 * next one that the program makes itself starts the run that is due. */
#ifndef GS_PY_CONTAINERS_H
#define GS_PY_CONTAINERS_H

#include "binding.h"

bool gs_py_containers_init(void);

PyObject *gs_py_dict_new(void);
/* Its items are NULL, as from PyList_New. */
PyObject *gs_py_list_new(Py_ssize_t size);

/* A plain dict, also of a subclass. */
PyObject *gs_py_dict_copy(PyObject *dict);
/* A plain list of the items of any iterable. */
PyObject *gs_py_list_copy(PyObject *items);

/* Takes the item, which is NULL after a failure. */
bool gs_py_append_new(PyObject *list, PyObject *item);

#endif
