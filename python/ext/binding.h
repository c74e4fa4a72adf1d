/* What the files of the extension share. Unless it says otherwise, a function needs the GIL, and on failure sets an
 * exception and returns NULL or false. */
#ifndef GS_PY_BINDING_H
#define GS_PY_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "gluestick.h"

#include "arrow/stream.h"
#include "base/buffer.h"

/* PyVarObject_HEAD_INIT, without the trailing comma that confuses formatters. */
#define GS_PY_TYPE_HEAD {PyObject_HEAD_INIT(NULL) 0}

#define GS_PY_METHOD(name, function) {name, (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS, NULL}

/* scope.c */

#define GS_PY_JOB_CAPSULE "gluestick.job"

typedef struct gs_py_scope {
    PyObject *job;
    gs_job *previous;
    PyThreadState *thread;
} gs_py_scope;

gs_py_scope gs_py_enter_core(void);
void gs_py_leave_core(gs_py_scope scope);

bool gs_py_add_job_variable(PyObject *module);

/* Calls a function of a module with a tuple, which it takes and which is NULL after a failure to make it. */
PyObject *gs_py_call(const char *module_name, const char *function, PyObject *arguments);

/* errors.c, and host.c for the callbacks. */

/* Runs a call into the core, in the context's job and without the GIL, and gives its result. */
#define GS_PY_CALL(call)                                                                                               \
    __extension__({                                                                                                    \
        gs_py_forget_exception();                                                                                      \
        gs_py_scope scope_ = gs_py_enter_core();                                                                       \
        __auto_type result_ = (call);                                                                                  \
        gs_py_leave_core(scope_);                                                                                      \
        result_;                                                                                                       \
    })

/* Raises the GluestickError for a failure, or the exception that a callback met. Returns NULL. */
PyObject *gs_py_raise(const gs_error *error);
/* Raises a failure of the binding's own. Returns NULL. */
PyObject *gs_py_fail(gs_status status, const char *format, ...) GS_PRINTF(2, 3);
/* The result of a call that gives nothing, or its failure. */
PyObject *gs_py_none_result(gs_status status, const gs_error *error);

/* Takes the current exception, so that gs_py_raise can raise it again on this thread once the core has unwound. */
gs_status gs_py_keep_exception(gs_error *error);
void gs_py_forget_exception(void);

/* Takes the current exception as a fault of the data or of the disk, with its text as the cause. */
gs_status gs_py_blame_data(gs_error *error);
/* As gs_py_blame_data, for a Parquet port that was writing. The exception may be that of its rows, raised again in the
 * port. The core then reports their failure, not the port's. */
gs_status gs_py_blame_writer(gs_error *error);

/* Drops a reference, or NULL, from any thread, with or without the GIL. */
void gs_py_release_anywhere(void *object);

/* With the Parquet port that suits the frame library. */
const gs_host *gs_py_host(gs_dialect dialect);

/* decode.c. Runs on any thread, with or without the GIL. */
gs_decode_fn gs_py_decode;

/* arguments.c: converters for "O&". None gives NULL or an empty list. */

/* To a `const char *` that the str lends. The first takes no None. */
int gs_py_to_name(PyObject *object, void *name);
int gs_py_to_optional_name(PyObject *object, void *name);
/* To a `char *` for free(), from a str or a path. The second takes no None. */
int gs_py_to_path(PyObject *object, void *path);
int gs_py_to_required_path(PyObject *object, void *path);
/* To a gs_strings, from an iterable of str, or of paths. */
int gs_py_to_strings(PyObject *object, void *strings);
int gs_py_to_paths(PyObject *object, void *strings);
/* From "arrow", "pandas" or "polars". */
int gs_py_to_dialect(PyObject *object, void *dialect);
/* To a gs_date_order, from a `dayfirst` of True, False or None. */
int gs_py_to_date_order(PyObject *object, void *order);

PyObject *gs_py_from_strings(const gs_strings *strings);
PyObject *gs_py_from_paths(const gs_strings *strings);
/* The result of a call that gave text or a path, which these take, or its failure. A path may be NULL. */
PyObject *gs_py_string_result(gs_status status, char *text, const gs_error *error);
PyObject *gs_py_path_result(gs_status status, char *path, const gs_error *error);

/* Puts an item, which it takes and which is NULL after a failure, into a new list. Returns the list, or drops it. */
static inline PyObject *gs_py_with_item(PyObject *list, Py_ssize_t index, PyObject *item)
{
    if (item)
        PyList_SET_ITEM(list, index, item);
    else
        Py_CLEAR(list);
    return list;
}

/* rows.c: tables between Python and the core. */

extern PyTypeObject gs_py_rows_type;

/* A Rows object, which takes the stream, also on failure. */
PyObject *gs_py_rows_new(struct ArrowArrayStream *stream);
/* The same for the result of a call, or its failure. */
PyObject *gs_py_rows_result(gs_status status, struct ArrowArrayStream *stream, const gs_error *error);

/* Moves the stream out of anything with __arrow_c_stream__. */
bool gs_py_take_stream(struct ArrowArrayStream *stream, PyObject *object);
/* Takes the stream, also on failure. */
PyObject *gs_py_stream_capsule(struct ArrowArrayStream *stream);

/* scan.c */

/* A Scan object, which takes the scan, also on failure. */
PyObject *gs_py_scan_new(gs_scan *scan);

/* chain.c */

/* One table from an iterable of tables of one type, of which there is at least one. With `blames_data`, exceptions
 * are taken as faults of a file. */
gs_status gs_py_chain(struct ArrowArrayStream *rows, PyObject *tables, bool blames_data, gs_error *error);

extern PyTypeObject gs_py_folder_type, gs_py_scan_type, gs_py_table_type;

#endif
