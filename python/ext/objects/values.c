/* Telling Python's values apart, and its dates, times and decimals. */
#include "objects/values.h"

#include <datetime.h>

#include "arrow/cell_format.h"

static PyObject *utcoffset;

bool gs_py_values_init(void)
{
    PyDateTime_IMPORT;
    return PyDateTimeAPI && (utcoffset = PyUnicode_InternFromString("utcoffset"));
}

bool gs_py_is_a(PyObject *value, const char *type_name)
{
    for (const PyTypeObject *type = Py_TYPE(value); type; type = type->tp_base)
        if (strcmp(type->tp_name, type_name) == 0)
            return true;
    return false;
}

static bool is_pandas_null(PyObject *value, const char *type_name)
{
    return gs_text_ends_with(gs_text_of(Py_TYPE(value)->tp_name), gs_text_of(type_name));
}

gs_py_kind gs_py_kind_of_rare(PyObject *value)
{
    if (PyLong_Check(value))
        return PyBool_Check(value) ? GS_PY_BOOL : GS_PY_INT;
    if (PyDict_Check(value))
        return GS_PY_DICT;
    if (PyList_Check(value) || PyTuple_Check(value))
        return GS_PY_SEQUENCE;
    if (PyUnicode_Check(value))
        return GS_PY_STR;
    if (is_pandas_null(value, "NAType") || is_pandas_null(value, "NaTType"))
        return GS_PY_NULL;
    if (PyDateTime_Check(value))
        return GS_PY_DATETIME;
    if (PyFloat_Check(value))
        return isnan(PyFloat_AS_DOUBLE(value)) ? GS_PY_NULL : GS_PY_FLOAT;
    if (PyBytes_Check(value) || PyByteArray_Check(value))
        return GS_PY_BYTES;
    return PyDate_Check(value)    ? GS_PY_DATE
           : PyTime_Check(value)  ? GS_PY_TIME
           : PyDelta_Check(value) ? GS_PY_TIMEDELTA
                                  : GS_PY_OTHER;
}

bool gs_py_view_objects(gs_py_objects *objects, PyObject *column)
{
    PyObject *owner = PyList_Check(column) ? PyList_AsTuple(column) : PyMemoryView_FromObject(column);
    *objects = (gs_py_objects){0};
    if (!owner)
        return false;
    if (PyTuple_Check(owner)) {
        *objects = (gs_py_objects){owner, PySequence_Fast_ITEMS(owner), PyTuple_GET_SIZE(owner)};
        return true;
    }
    const Py_buffer *view = PyMemoryView_GET_BUFFER(owner);
    if (strcmp(view->format, "O") != 0 || !PyBuffer_IsContiguous(view, 'C')) {
        Py_DECREF(owner);
        return PyErr_Format(PyExc_TypeError, "expected a list or a contiguous array of objects");
    }
    *objects = (gs_py_objects){owner, (PyObject **)view->buf, view->len / view->itemsize};
    return true;
}

gs_text gs_py_bytes(PyObject *value)
{
    if (PyBytes_Check(value))
        return (gs_text){PyBytes_AS_STRING(value), (size_t)PyBytes_GET_SIZE(value)};
    return (gs_text){PyByteArray_AS_STRING(value), (size_t)PyByteArray_GET_SIZE(value)};
}

/* Takes `text`. Going by its digits keeps a float32's 0.1 from becoming 0.10000000149. */
static PyObject *float_from_digits(PyObject *text)
{
    PyObject *number = text ? PyFloat_FromString(text) : NULL;
    Py_XDECREF(text);
    return number;
}

static PyObject *numpy_item(PyObject *value)
{
    if (gs_py_is_a(value, "numpy.floating"))
        return float_from_digits(PyObject_Str(value));
    /* item() would give nanoseconds as a bare integer. */
    const char *unit = gs_py_is_a(value, "numpy.datetime64")    ? "M8[us]"
                       : gs_py_is_a(value, "numpy.timedelta64") ? "m8[us]"
                                                                : NULL;
    PyObject *scalar = unit ? PyObject_CallMethod(value, "astype", "s", unit) : Py_NewRef(value);
    PyObject *item = scalar ? PyObject_CallMethod(scalar, "item", NULL) : NULL;
    Py_XDECREF(scalar);
    if (item && gs_py_kind_of(item) == GS_PY_OTHER)
        Py_SETREF(item, PyObject_Str(item));
    return item;
}

static PyObject *decimal_digits(PyObject *value)
{
    PyObject *text = PyObject_Str(value);
    const char *digits = text ? PyUnicode_AsUTF8(text) : NULL;
    if (!digits) {
        Py_XDECREF(text);
        return NULL;
    }
    const char *exponent = strchr(digits, 'E');
    if (strstr(digits, "NaN"))
        Py_SETREF(text, Py_NewRef(Py_None));
    else if (strstr(digits, "Inf"))
        return float_from_digits(text);
    else if (exponent && strlen(exponent) <= sizeof "E+99" - 1) /* Written out, unless that would be endless. */
        Py_SETREF(text, PyObject_CallMethod(value, "__format__", "s", "f"));
    return text;
}

PyObject *gs_py_plain_value(PyObject *value)
{
    if (gs_py_is_a(value, "numpy.generic"))
        return numpy_item(value);
    if (gs_py_is_a(value, "decimal.Decimal"))
        return decimal_digits(value);
    if (PyMemoryView_Check(value))
        return PyBytes_FromObject(value);
    if (PyAnySet_Check(value) || PyRange_Check(value) || gs_py_is_a(value, "collections.deque") ||
        PyObject_HasAttrString(value, "tolist"))
        return PySequence_List(value);
    if (PyType_HasFeature(Py_TYPE(value), Py_TPFLAGS_MAPPING))
        return PyObject_CallOneArg((PyObject *)&PyDict_Type, value);
    return PyObject_Str(value);
}

static int64_t micros_of_delta(PyObject *delta)
{
    return (int64_t)PyDateTime_DELTA_GET_SECONDS(delta) * GS_MICROS_PER_SECOND +
           PyDateTime_DELTA_GET_MICROSECONDS(delta);
}

static int64_t micros_of_clock(int64_t hour, int64_t minute, int64_t second, int64_t micros)
{
    return ((hour * 60 + minute) * 60 + second) * GS_MICROS_PER_SECOND + micros;
}

bool gs_py_to_instant(gs_instant *at, bool *has_zone, PyObject *value, gs_py_kind kind)
{
    int64_t days = 0, micros = 0;
    PyObject *zone = Py_None;
    if (kind == GS_PY_TIMEDELTA) {
        days = PyDateTime_DELTA_GET_DAYS(value);
        micros = micros_of_delta(value);
    } else if (kind == GS_PY_TIME) {
        zone = PyDateTime_TIME_GET_TZINFO(value);
        micros = micros_of_clock(PyDateTime_TIME_GET_HOUR(value), PyDateTime_TIME_GET_MINUTE(value),
                                 PyDateTime_TIME_GET_SECOND(value), PyDateTime_TIME_GET_MICROSECOND(value));
    } else {
        days = gs_days_from_civil(
            (gs_civil_date){PyDateTime_GET_YEAR(value), PyDateTime_GET_MONTH(value), PyDateTime_GET_DAY(value)});
    }
    if (kind == GS_PY_DATETIME) {
        zone = PyDateTime_DATE_GET_TZINFO(value);
        micros = micros_of_clock(PyDateTime_DATE_GET_HOUR(value), PyDateTime_DATE_GET_MINUTE(value),
                                 PyDateTime_DATE_GET_SECOND(value), PyDateTime_DATE_GET_MICROSECOND(value));
    }
    if (zone != Py_None && zone != PyDateTime_TimeZone_UTC) {
        PyObject *offset = PyObject_CallMethodOneArg(zone, utcoffset, kind == GS_PY_TIME ? Py_None : value);
        if (!offset)
            return false;
        if (PyDelta_Check(offset)) {
            days -= PyDateTime_DELTA_GET_DAYS(offset);
            micros -= micros_of_delta(offset);
        }
        Py_DECREF(offset);
    }
    *at = gs_instant_from_ticks(micros, GS_MICROS_PER_SECOND);
    at->seconds += days * GS_SECONDS_PER_DAY;
    if (kind == GS_PY_TIME)
        at->seconds = (at->seconds % GS_SECONDS_PER_DAY + GS_SECONDS_PER_DAY) % GS_SECONDS_PER_DAY;
    if (has_zone)
        *has_zone = zone != Py_None;
    return true;
}

PyObject *gs_py_from_temporal(gs_cell cell)
{
    gs_instant at = gs_cell_instant(cell);
    int64_t days = at.seconds / GS_SECONDS_PER_DAY - (at.seconds % GS_SECONDS_PER_DAY < 0);
    int second = (int)(at.seconds - days * GS_SECONDS_PER_DAY), micros = at.nanos / 1000;
    if (cell.type->kind == GS_KIND_TIME)
        return PyTime_FromTime(second / 3600, second / 60 % 60, second % 60, micros);
    if (cell.type->kind == GS_KIND_DURATION && days > INT_MIN && days < INT_MAX)
        return PyDelta_FromDSU((int)days, second, micros);
    if (!gs_instant_is_writable(at))
        return gs_py_fail(GS_ERROR_DATA, "a date is outside the years 1 to 9999");
    gs_civil_date date = gs_civil_from_days(days);
    if (cell.type->kind == GS_KIND_DATE)
        return PyDate_FromDate(date.year, date.month, date.day);
    return PyDateTimeAPI->DateTime_FromDateAndTime(
        date.year, date.month, date.day, second / 3600, second / 60 % 60, second % 60, micros,
        cell.type->zone ? PyDateTime_TimeZone_UTC : Py_None, PyDateTimeAPI->DateTimeType);
}

PyObject *gs_py_from_decimal_text(gs_text text)
{
    return gs_py_call("decimal", "Decimal", Py_BuildValue("(s#)", text.data, (Py_ssize_t)text.size));
}
