#include "objects/clean.h"

#include <datetime.h>

#include "arrow/cell_format.h"
#include "objects/per_row.h"

#define CONTAINERS_BETWEEN_SIGNAL_CHECKS 65536

typedef struct walk {
    bool drop_nulls;
    gs_py_dates dates;
    int depth;
    unsigned containers;
} walk;

static PyObject *clean(PyObject *value, walk *state);

static PyObject *from_ascii(const char *start, const char *end)
{
    PyObject *text = PyUnicode_New(end - start, 127);
    if (text)
        memcpy(PyUnicode_DATA(text), start, (size_t)(end - start));
    return text;
}

static PyObject *as_exported(PyObject *value, gs_py_kind kind)
{
    char text[GS_DATETIME_ROOM];
    gs_instant at;
    if (!gs_py_to_instant(&at, NULL, value, kind))
        return NULL;
    if (!gs_instant_is_writable(at))
        return gs_py_fail(GS_ERROR_DATA, "a date is outside the years 1 to 9999");
    return from_ascii(text, kind == GS_PY_DATE ? gs_date_format(text, at.seconds / GS_SECONDS_PER_DAY)
                                               : gs_instant_format(text, at));
}

/* Python's own method goes through printf, so the usual cases are written here. */
static PyObject *as_isoformat(PyObject *value)
{
    PyObject *zone = PyDateTime_DATE_GET_TZINFO(value);
    if (!PyDateTime_CheckExact(value) || (zone != Py_None && zone != PyDateTime_TimeZone_UTC))
        return PyObject_CallMethod(value, "isoformat", NULL);
    char text[GS_DATETIME_ROOM];
    gs_instant at;
    if (!gs_py_to_instant(&at, NULL, value, GS_PY_DATETIME))
        return NULL;
    char *end = gs_instant_format(text, at) - strlen(at.nanos ? "Z" : ".000000Z");
    return from_ascii(text, zone == Py_None ? end : stpcpy(end, "+00:00"));
}

/* Most values are of these types, which no walk changes. */
static inline bool stays(PyObject *value, const walk *state)
{
    return PyUnicode_CheckExact(value) || PyLong_CheckExact(value) || PyBool_Check(value) ||
           (PyFloat_CheckExact(value) && !isnan(PyFloat_AS_DOUBLE(value))) || (value == Py_None && !state->drop_nulls);
}

static inline bool is_dropped(PyObject *value, const walk *state)
{
    return state->drop_nulls && gs_py_is_missing(value);
}

/* Cleaning a value can run Python code that changes its container, so each is held while it is cleaned. */

static PyObject *clean_dict(PyObject *dict, walk *state)
{
    gs_py_prefetch_later_rows(dict);
    gs_py_prefetch_later_rows(((PyDictObject *)dict)->ma_keys);
    /* Copying the table whole and correcting a few entries is several times faster than inserting each. */
    PyObject *copy = PyDict_Copy(dict), *key, *value;
    for (Py_ssize_t at = 0; copy && PyDict_Next(dict, &at, &key, &value);) {
        gs_py_prefetch_later_rows(value);
        if (stays(value, state))
            continue;
        Py_INCREF(key);
        Py_INCREF(value);
        bool ok;
        if (is_dropped(value, state)) {
            ok = PyDict_DelItem(copy, key) == 0;
        } else {
            Py_SETREF(value, clean(value, state));
            ok = value && PyDict_SetItem(copy, key, value) == 0;
        }
        if (!ok)
            Py_CLEAR(copy);
        Py_DECREF(key);
        Py_XDECREF(value);
    }
    return copy;
}

static PyObject *clean_items(PyObject *items, walk *state)
{
    PyObject *list = PySequence_List(items);
    if (!list)
        return NULL;
    Py_ssize_t count = PyList_GET_SIZE(list), kept = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = PyList_GET_ITEM(list, i);
        if (!stays(item, state)) {
            if (is_dropped(item, state))
                continue;
            PyObject *cleaned = clean(item, state);
            if (!cleaned) {
                Py_DECREF(list);
                return NULL;
            }
            Py_DECREF(item);
            item = cleaned;
        }
        /* Dropped items gather at the end. */
        PyList_SET_ITEM(list, i, PyList_GET_ITEM(list, kept));
        PyList_SET_ITEM(list, kept++, item);
    }
    if (kept < count && PyList_SetSlice(list, kept, count, NULL) < 0)
        Py_CLEAR(list);
    return list;
}

static PyObject *clean_container(PyObject *container, walk *state)
{
    if (state->depth == GS_MAX_DEPTH)
        return gs_py_fail(GS_ERROR_LIMIT, "a value contains itself, or is nested more than %d deep", GS_MAX_DEPTH);
    if (++state->containers % CONTAINERS_BETWEEN_SIGNAL_CHECKS == 0 && PyErr_CheckSignals() < 0)
        return NULL;
    state->depth++;
    PyObject *cleaned = PyDict_Check(container) ? clean_dict(container, state) : clean_items(container, state);
    state->depth--;
    if (cleaned && PyTuple_Check(container))
        Py_SETREF(cleaned, PyList_AsTuple(cleaned));
    return cleaned;
}

/* Takes `value`, which is NULL after a failure. */
static PyObject *clean_taken(PyObject *value, walk *state)
{
    PyObject *cleaned = value ? clean(value, state) : NULL;
    Py_XDECREF(value);
    return cleaned;
}

static PyObject *clean_other(PyObject *value, walk *state)
{
    if (gs_py_is_a(value, "numpy.ndarray"))
        return clean_container(value, state);
    if (state->dates != GS_PY_DATES_KEPT && gs_py_is_a(value, "numpy.datetime64"))
        return clean_taken(gs_py_plain_value(value), state);
    if (state->drop_nulls && gs_py_is_series(value))
        return clean_taken(PyObject_CallMethod(value, "to_dict", NULL), state);
    return Py_NewRef(value);
}

static PyObject *clean(PyObject *value, walk *state)
{
    /* A tuple's items mean something by their place, so none is ever dropped. */
    if (PyDict_Check(value) || PyList_Check(value) || (PyTuple_CheckExact(value) && !state->drop_nulls))
        return clean_container(value, state);
    gs_py_kind kind = PyDateTime_CheckExact(value) ? GS_PY_DATETIME : gs_py_kind_of(value);
    if (kind == GS_PY_DATETIME && state->dates == GS_PY_DATES_ISOFORMAT)
        return as_isoformat(value);
    if (state->dates == GS_PY_DATES_EXPORTED && PyDate_Check(value))
        return kind == GS_PY_NULL ? Py_NewRef(Py_None) : as_exported(value, kind);
    return kind == GS_PY_OTHER ? clean_other(value, state) : Py_NewRef(value);
}

PyObject *gs_py_clean(PyObject *value, bool drop_nulls, gs_py_dates dates)
{
    if (!PyDateTimeAPI && !(PyDateTime_IMPORT))
        return NULL;
    return clean(value, &(walk){.drop_nulls = drop_nulls, .dates = dates});
}
