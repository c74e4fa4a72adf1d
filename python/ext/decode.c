/* The host's `decode`, on gluestick._reading.decoding. */
#include "binding.h"

typedef struct pieces {
    PyObject *iterator, *last;
} pieces;

static gs_status next_piece(const char **bytes, size_t *size, void *state, gs_error *error)
{
    pieces *p = state;
    PyGILState_STATE gil = PyGILState_Ensure();
    Py_XSETREF(p->last, PyIter_Next(p->iterator));
    *bytes = p->last ? PyBytes_AS_STRING(p->last) : NULL;
    *size = p->last ? (size_t)PyBytes_GET_SIZE(p->last) : 0;
    gs_status status = PyErr_Occurred() ? gs_py_blame_data(error) : GS_OK;
    PyGILState_Release(gil);
    return status;
}

static void close_pieces(void *state)
{
    pieces *p = state;
    gs_py_release_anywhere(p->iterator);
    gs_py_release_anywhere(p->last);
    free(p);
}

gs_status gs_py_decode(gs_byte_source *source, void *context, int descriptor, bool is_gzip, const char *encoding,
                       gs_error *error)
{
    pieces *p = calloc(1, sizeof *p);
    if (!p)
        return gs_fail_memory(error);
    PyGILState_STATE gil = PyGILState_Ensure();
    p->iterator =
        gs_py_call("gluestick._reading.decoding", "pieces", Py_BuildValue("iiz", descriptor, is_gzip, encoding));
    gs_status status = GS_OK;
    if (p->iterator) {
        *source = (gs_byte_source){p, next_piece, close_pieces};
    } else {
        bool is_unknown = PyErr_ExceptionMatches(PyExc_LookupError);
        status = gs_py_blame_data(error);
        if (is_unknown)
            status = error->status = GS_ERROR_ARGUMENT;
        free(p);
    }
    PyGILState_Release(gil);
    return status;
}
