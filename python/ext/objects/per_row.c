#include "objects/per_row.h"

bool gs_py_unpack(PyObject **values, const gs_py_signature *signature, PyObject *const *arguments, Py_ssize_t count,
                  PyObject *keywords)
{
    const char *function = signature->function, *const *names = signature->names;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!names[i])
            return PyErr_Format(PyExc_TypeError, "%s() got %zd arguments, and has room for %zd", function, count, i);
        values[i] = arguments[i];
    }
    for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); i++) {
        PyObject *keyword = PyTuple_GET_ITEM(keywords, i);
        size_t at = 0;
        while (names[at] && PyUnicode_CompareWithASCIIString(keyword, names[at]) != 0)
            at++;
        if (!names[at])
            return PyErr_Format(PyExc_TypeError, "%s() has no parameter %R", function, keyword);
        if (values[at])
            return PyErr_Format(PyExc_TypeError, "%s() got %R twice", function, keyword);
        values[at] = arguments[count + i];
    }
    for (Py_ssize_t i = count; i < signature->required; i++)
        if (!values[i])
            return PyErr_Format(PyExc_TypeError, "%s() needs the argument '%s'", function, names[i]);
    return true;
}

bool gs_py_is_missing_rare(PyObject *value)
{
    gs_py_kind kind = gs_py_kind_of_rare(value);
    if (kind != GS_PY_OTHER || !(gs_py_is_a(value, "numpy.generic") || gs_py_is_a(value, "decimal.Decimal")))
        return kind == GS_PY_NULL;
    PyObject *plain = gs_py_plain_value(value);
    if (!plain)
        PyErr_Clear();
    bool is_missing = plain && gs_py_kind_of(plain) == GS_PY_NULL;
    Py_XDECREF(plain);
    return is_missing;
}

PyObject *gs_py_custom_fields(PyObject *dict)
{
    static PyObject *name_key, *value_key;
    if ((!name_key && !(name_key = PyUnicode_InternFromString("name"))) ||
        (!value_key && !(value_key = PyUnicode_InternFromString("value"))))
        return NULL;
    PyObject *fields = PyList_New(0), *name, *value;
    for (Py_ssize_t at = 0; fields && PyDict_Next(dict, &at, &name, &value);) {
        Py_INCREF(name);
        Py_INCREF(value);
        if (!gs_py_is_missing(value)) {
            PyObject *field = PyDict_New();
            if (!field || PyDict_SetItem(field, name_key, name) < 0 || PyDict_SetItem(field, value_key, value) < 0 ||
                PyList_Append(fields, field) < 0)
                Py_CLEAR(fields);
            Py_XDECREF(field);
        }
        Py_DECREF(name);
        Py_DECREF(value);
    }
    return fields;
}
