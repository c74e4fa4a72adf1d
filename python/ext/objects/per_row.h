/* What the functions that users call once a row share. They have no Python frame around them. */
#ifndef GS_PY_PER_ROW_H
#define GS_PY_PER_ROW_H

#include "objects/values.h"

/* `parameters` is the text between the brackets of the signature that help() and inspect show. */
#define GS_PY_PER_ROW(function, parameters, doc)                                                                       \
    {#function, (PyCFunction)(void (*)(void))(function), METH_FASTCALL | METH_KEYWORDS,                                \
     #function "($module, /, " parameters ")\n--\n\n" doc}

typedef struct gs_py_signature {
    const char *function;
    Py_ssize_t required;
    const char *names[4]; /* NULL after the last. */
} gs_py_signature;

/* Lends the arguments of a METH_FASTCALL call in the signature's order. `values` starts as all NULL. */
bool gs_py_unpack(PyObject **values, const gs_py_signature *signature, PyObject *const *arguments, Py_ssize_t count,
                  PyObject *keywords);

/* Python lays blocks of one size side by side as they are made, so those of the next rows mostly follow this one. */
static inline void gs_py_prefetch_later_rows(const void *block)
{
    __builtin_prefetch((const void *)((uintptr_t)block + 512)); /* NOLINT(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)((uintptr_t)block + 576)); /* NOLINT(performance-no-int-to-ptr) */
}

bool gs_py_is_missing_rare(PyObject *value);

/* Whether the value is None or any kind of NaN, NA or NaT. Never fails. */
static inline bool gs_py_is_missing(PyObject *value)
{
    if (PyUnicode_CheckExact(value) || PyLong_CheckExact(value) || PyBool_Check(value))
        return false;
    if (PyFloat_CheckExact(value))
        return isnan(PyFloat_AS_DOUBLE(value));
    return value == Py_None || gs_py_is_missing_rare(value);
}

static inline bool gs_py_is_series(PyObject *value)
{
    return gs_py_is_a(value, "Series") && PyObject_HasAttrString(value, "to_dict");
}

/* The items of a dict that are not missing, as a list of {"name": key, "value": value}. */
PyObject *gs_py_custom_fields(PyObject *dict);

#endif
