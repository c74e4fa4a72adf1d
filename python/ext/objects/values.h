/* Python values to and from the core's. */
#ifndef GS_PY_VALUES_H
#define GS_PY_VALUES_H

#include "binding.h"

#include "arrow/cell_format.h"
#include "text/json/write.h"

typedef enum gs_py_kind {
    GS_PY_NULL, /* None, NaN, and pandas' NA and NaT. */
    GS_PY_BOOL,
    GS_PY_INT,
    GS_PY_FLOAT,
    GS_PY_STR,
    GS_PY_BYTES,
    GS_PY_DATETIME,
    GS_PY_DATE,
    GS_PY_TIME,
    GS_PY_TIMEDELTA,
    GS_PY_DICT,
    GS_PY_SEQUENCE, /* A list or a tuple. */
    GS_PY_OTHER,
} gs_py_kind;

bool gs_py_values_init(void);

/* Goes by the name of the type or one of its bases, so that asking imports no library. */
bool gs_py_is_a(PyObject *value, const char *type_name);

gs_py_kind gs_py_kind_of_rare(PyObject *value);

static inline gs_py_kind gs_py_kind_of(PyObject *value)
{
    if (PyUnicode_CheckExact(value))
        return GS_PY_STR;
    if (PyFloat_CheckExact(value))
        return isnan(PyFloat_AS_DOUBLE(value)) ? GS_PY_NULL : GS_PY_FLOAT;
    return value == Py_None ? GS_PY_NULL : gs_py_kind_of_rare(value);
}

/* What every output takes a value of GS_PY_OTHER for: a NumPy scalar's own value, a list for an array or a set,
 * the digits of a Decimal, and otherwise str(). Never itself GS_PY_OTHER. */
PyObject *gs_py_plain_value(PyObject *value);

/* Of a datetime (in UTC), a date, a time or a timedelta. `has_zone` may be NULL. */
bool gs_py_to_instant(gs_instant *at, bool *has_zone, PyObject *value, gs_py_kind kind);

/* The objects of a column. An item may be NULL. */
typedef struct gs_py_objects {
    PyObject *owner; /* A new reference, which keeps the items where they are. */
    PyObject **items;
    Py_ssize_t count;
} gs_py_objects;

/* Of a list, as it is now, or of a contiguous NumPy array of dtype object, whose own items these are. */
bool gs_py_view_objects(gs_py_objects *objects, PyObject *column);

/* A column's objects lie all over the heap, so a walk fetches ahead. Lends None for NULL. */
static inline PyObject *gs_py_object_at(const gs_py_objects *objects, Py_ssize_t row)
{
    enum { ROWS_AHEAD = 32 };
    if (row + ROWS_AHEAD < objects->count && objects->items[row + ROWS_AHEAD]) {
        __builtin_prefetch(objects->items[row + ROWS_AHEAD]);
        __builtin_prefetch((const PyASCIIObject *)objects->items[row + ROWS_AHEAD] + 1); /* A string's characters. */
    }
    return objects->items[row] ? objects->items[row] : Py_None;
}

/* Takes the item, which is NULL after a failure. */
static inline bool gs_py_append_new(PyObject *list, PyObject *item)
{
    bool ok = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return ok;
}

/* Of GS_PY_BYTES. */
gs_text gs_py_bytes(PyObject *value);

/* Appends the value as JSON, as exports write it. */
gs_status gs_py_write_json(gs_buffer *out, PyObject *value, gs_error *error);

/* Remembers recent short strings, so that a column or a key that repeats them holds each once. Zeroed is empty. */
typedef struct gs_py_strings {
    struct gs_py_remembered *slots;
    size_t slot_count;
    size_t miss_count; /* Since the slots last grew. */
    size_t hit_count;
} gs_py_strings;

void gs_py_strings_clear(gs_py_strings *strings);

/* `strings` may be NULL in these three. */
PyObject *gs_py_from_text(gs_text text, gs_py_strings *strings);
PyObject *gs_py_from_json(const gs_json *value, gs_py_strings *strings);
/* Lists, structs and maps become lists and dicts. Zoned date-times are in UTC. */
PyObject *gs_py_from_cell(gs_cell cell, gs_json_parser *parser, gs_py_strings *strings);

/* Of a date, time, timestamp or duration. */
PyObject *gs_py_from_temporal(gs_cell cell);
PyObject *gs_py_from_decimal_text(gs_text text);

#endif
