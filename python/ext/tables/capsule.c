/* Streams to and from other libraries, by the Arrow PyCapsule interface. */
#include "tables/table.h"

#define CAPSULE_NAME "arrow_array_stream"

void gs_py_close_quietly(gs_input *input, struct ArrowArrayStream *stream)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (input)
        gs_input_close(input);
    if (stream)
        gs_stream_release(stream);
    PyErr_Restore(type, value, traceback);
}

static void free_capsule(PyObject *capsule)
{
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    gs_py_close_quietly(NULL, stream);
    free(stream);
}

PyObject *gs_py_stream_capsule(struct ArrowArrayStream *stream)
{
    struct ArrowArrayStream *moved = malloc(sizeof *moved);
    PyObject *capsule = moved ? PyCapsule_New(moved, CAPSULE_NAME, free_capsule) : PyErr_NoMemory();
    if (!moved || !capsule) {
        free(moved);
        gs_py_close_quietly(NULL, stream);
        return NULL;
    }
    *moved = *stream;
    stream->release = NULL;
    return capsule;
}

bool gs_py_take_stream(struct ArrowArrayStream *stream, PyObject *object)
{
    PyObject *capsule = PyObject_CallMethod(object, "__arrow_c_stream__", NULL);
    struct ArrowArrayStream *held = capsule ? PyCapsule_GetPointer(capsule, CAPSULE_NAME) : NULL;
    if (held) {
        *stream = *held;
        held->release = NULL;
    }
    Py_XDECREF(capsule);
    return held != NULL;
}
