/* Converters from Python's arguments to C values. */
#include "binding.h"

#include "base/memory.h"
#include "objects/values.h"

/* When a later argument is wrong, Python calls a converter again with NULL, to clean up. */

/* The core's strings end at the first NUL. */
static bool has_no_nul(gs_text name)
{
    if (!memchr(name.data, '\0', name.size))
        return true;
    return gs_py_fail(GS_ERROR_ARGUMENT, "the name %s has a NUL character", GS_QUOTE(name));
}

int gs_py_to_name(PyObject *object, void *name)
{
    if (!PyUnicode_Check(object)) {
        PyErr_Format(PyExc_TypeError, "a name is a str, not %s", Py_TYPE(object)->tp_name);
        return 0;
    }
    Py_ssize_t size;
    const char *text = *(const char **)name = PyUnicode_AsUTF8AndSize(object, &size);
    return text && has_no_nul((gs_text){text, (size_t)size});
}

int gs_py_to_optional_name(PyObject *object, void *name)
{
    *(const char **)name = NULL;
    return object == Py_None || gs_py_to_name(object, name);
}

int gs_py_to_path(PyObject *object, void *result)
{
    char **path = result;
    if (!object)
        free(*path);
    *path = NULL;
    if (!object || object == Py_None)
        return Py_CLEANUP_SUPPORTED;
    PyObject *bytes;
    if (!PyUnicode_FSConverter(object, (void *)&bytes))
        return 0;
    gs_error error;
    if (gs_string_copy(path, PyBytes_AS_STRING(bytes), &error) != GS_OK)
        gs_py_raise(&error);
    Py_DECREF(bytes);
    return *path ? Py_CLEANUP_SUPPORTED : 0;
}

int gs_py_to_required_path(PyObject *object, void *path)
{
    if (object != Py_None)
        return gs_py_to_path(object, path);
    PyErr_SetString(PyExc_TypeError, "expected a path, not None");
    return 0;
}

static PyObject *encode_name(PyObject *name)
{
    return PyUnicode_AsEncodedString(name, "utf-8", "surrogateescape");
}

static PyObject *encode_path(PyObject *path)
{
    PyObject *bytes;
    return PyUnicode_FSConverter(path, (void *)&bytes) ? bytes : NULL;
}

/* Takes the bytes, which are NULL after a failure. */
static bool add_string(gs_strings *strings, PyObject *bytes)
{
    gs_error error;
    bool added = bytes && has_no_nul(gs_py_bytes(bytes)) &&
                 (gs_strings_add(strings, gs_py_bytes(bytes), &error) == GS_OK || gs_py_raise(&error));
    Py_XDECREF(bytes);
    return added;
}

static int to_list(PyObject *object, gs_strings *strings, PyObject *(*encode)(PyObject *item))
{
    if (!object)
        gs_strings_free(strings);
    *strings = (gs_strings){0};
    if (!object || object == Py_None)
        return Py_CLEANUP_SUPPORTED;
    PyObject *items = PySequence_Tuple(object);
    bool ok = items != NULL;
    for (Py_ssize_t i = 0; ok && i < PyTuple_GET_SIZE(items); i++)
        ok = add_string(strings, encode(PyTuple_GET_ITEM(items, i)));
    Py_XDECREF(items);
    /* An empty list is not None. */
    if (ok && !strings->items && !(strings->items = calloc(1, sizeof(char *))))
        ok = PyErr_NoMemory();
    if (!ok)
        gs_strings_free(strings);
    return ok ? Py_CLEANUP_SUPPORTED : 0;
}

int gs_py_to_strings(PyObject *object, void *strings)
{
    return to_list(object, strings, encode_name);
}

int gs_py_to_paths(PyObject *object, void *strings)
{
    return to_list(object, strings, encode_path);
}

int gs_py_to_dialect(PyObject *object, void *dialect)
{
    static const char *const names[] = {
        [GS_DIALECT_ARROW] = "arrow", [GS_DIALECT_PANDAS] = "pandas", [GS_DIALECT_POLARS] = "polars"};
    for (size_t i = 0; PyUnicode_Check(object) && i < GS_COUNT(names); i++) {
        if (PyUnicode_CompareWithASCIIString(object, names[i]) == 0) {
            *(gs_dialect *)dialect = (gs_dialect)i;
            return 1;
        }
    }
    PyErr_Format(PyExc_ValueError, "%R is no frame library", object);
    return 0;
}

int gs_py_to_date_order(PyObject *object, void *order)
{
    /* Text would be true whatever it says. */
    int is_day_first = PyUnicode_Check(object) ? -1 : PyObject_IsTrue(object);
    if (is_day_first < 0) {
        PyErr_Clear();
        return gs_py_fail(GS_ERROR_ARGUMENT, "dayfirst is True, False or None, not %s", Py_TYPE(object)->tp_name) !=
               NULL;
    }
    *(gs_date_order *)order = object == Py_None ? GS_ORDER_UNKNOWN : is_day_first ? GS_DAY_FIRST : GS_MONTH_FIRST;
    return 1;
}

static PyObject *decode_name(const char *name)
{
    return PyUnicode_DecodeUTF8(name, (Py_ssize_t)strlen(name), "surrogateescape");
}

static PyObject *from_list(const gs_strings *strings, PyObject *(*decode)(const char *item))
{
    PyObject *list = PyList_New((Py_ssize_t)strings->count);
    for (size_t i = 0; list && i < strings->count; i++)
        list = gs_py_with_item(list, (Py_ssize_t)i, decode(strings->items[i]));
    return list;
}

PyObject *gs_py_from_strings(const gs_strings *strings)
{
    return from_list(strings, decode_name);
}

PyObject *gs_py_from_paths(const gs_strings *strings)
{
    return from_list(strings, PyUnicode_DecodeFSDefault);
}

PyObject *gs_py_string_result(gs_status status, char *text, const gs_error *error)
{
    if (status != GS_OK)
        return gs_py_raise(error);
    PyObject *string = decode_name(text);
    gs_free(text);
    return string;
}

PyObject *gs_py_path_result(gs_status status, char *path, const gs_error *error)
{
    PyObject *result = status == GS_OK && path ? PyUnicode_DecodeFSDefault(path) : gs_py_none_result(status, error);
    gs_free(path);
    return result;
}
