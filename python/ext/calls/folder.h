/* The Folder object and the arguments of its reads, which scans and Dask take too. */
#ifndef GS_PY_FOLDER_H
#define GS_PY_FOLDER_H

#include "binding.h"

typedef struct gs_py_folder {
    PyObject_HEAD
    gs_reader *reader;
} gs_py_folder;

/* The arguments of a call that reads a stream. */
typedef struct gs_py_request {
    const char *stream;
    PyObject *table;
    gs_strings paths, columns;
    int infer_text;
    gs_read_options options;
} gs_py_request;

/* End the request also after a failure. Ending it passes `result` on. */
bool gs_py_request_parse(gs_py_request *request, PyObject *arguments, PyObject *keywords);
PyObject *gs_py_request_end(gs_py_request *request, PyObject *result);

#endif
