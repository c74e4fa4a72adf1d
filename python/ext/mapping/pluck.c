#include "mapping/pluck.h"

#include "objects/per_row.h"
#include "transform/mapping/index.h"

#define CAPSULE_NAME "gluestick.lookup_index"

enum { LOOKUP_INDEX, LOOKUP_NAMES, LOOKUP_COLUMNS };

bool gs_py_is_collection(PyObject *value)
{
    if (value == Py_None || PyUnicode_Check(value) || PyLong_Check(value) || PyFloat_CheckExact(value))
        return false;
    return PyList_Check(value) || PyTuple_Check(value) || PyAnySet_Check(value) || gs_py_is_a(value, "numpy.ndarray");
}

static bool spell_str(gs_buffer *key, PyObject *value)
{
    if (PyUnicode_IS_COMPACT_ASCII(value)) {
        gs_buffer_append(key, PyUnicode_DATA(value), (size_t)PyUnicode_GET_LENGTH(value));
        return true;
    }
    PyObject *bytes = PyUnicode_AsEncodedString(value, "utf-8", "surrogatepass");
    if (bytes)
        gs_buffer_append_text(key, gs_py_bytes(bytes));
    Py_XDECREF(bytes);
    return bytes != NULL;
}

/* As gs_lookup_spell_cell would spell it. The value is not missing. */
static bool spell(gs_buffer *key, PyObject *value)
{
    size_t start = key->size;
    gs_py_kind kind = gs_py_kind_of(value);
    if (kind == GS_PY_STR)
        return spell_str(key, value);
    if (kind == GS_PY_FLOAT) {
        gs_lookup_spell_double(key, PyFloat_AS_DOUBLE(value));
        return true;
    }
    if (kind == GS_PY_OTHER) {
        PyObject *plain = gs_py_stand_in(value);
        bool ok = plain && spell(key, plain);
        Py_XDECREF(plain);
        if (ok && gs_py_is_a(value, "decimal.Decimal"))
            gs_lookup_trim_decimal(key, start);
        return ok;
    }
    gs_error error;
    if (gs_py_write_json(key, value, &error) != GS_OK)
        return gs_py_raise(&error);
    if (key->data[start] == '"') { /* A date, a time or bytes, whose text has no escapes. */
        key->size -= 2;
        memmove(key->data + start, key->data + start + 1, key->size - start);
    }
    return true;
}

static bool start_key(gs_buffer *key, PyObject *partition)
{
    key->size = 0;
    if (!partition)
        return true;
    bool ok = gs_py_is_missing(partition) || spell(key, partition);
    gs_lookup_end_partition(key);
    return ok;
}

static void free_index(PyObject *capsule)
{
    gs_lookup_index *index = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    gs_lookup_free(index);
    free(index);
}

static bool index_row(gs_lookup_index *index, gs_buffer *key, PyObject *ids, PyObject *partitions, Py_ssize_t row)
{
    PyObject *id = PySequence_GetItem(ids, row);
    PyObject *partition = id && partitions != Py_None ? PySequence_GetItem(partitions, row) : NULL;
    bool ok = id && (partition || partitions == Py_None), has_key = ok && !gs_py_is_missing(id);
    if (has_key)
        ok = start_key(key, partition) && spell(key, id);
    Py_XDECREF(id);
    Py_XDECREF(partition);
    gs_error error;
    return ok && (gs_lookup_add(index, has_key ? key : NULL, &error) == GS_OK || gs_py_raise(&error));
}

PyObject *gs_py_index_table(PyObject *ids, PyObject *partitions)
{
    Py_ssize_t count = PySequence_Size(ids);
    if (count < 0)
        return NULL;
    gs_lookup_index *index = calloc(1, sizeof *index);
    PyObject *capsule = index ? PyCapsule_New(index, CAPSULE_NAME, free_index) : PyErr_NoMemory();
    if (!capsule)
        free(index);
    gs_buffer key = {0};
    for (Py_ssize_t row = 0; capsule && row < count; row++)
        if (!index_row(index, &key, ids, partitions, row) || PyErr_CheckSignals() < 0)
            Py_CLEAR(capsule);
    gs_buffer_free(&key);
    return capsule;
}

static bool note_id(gs_buffer *rows, const gs_lookup_index *index, gs_buffer *key, PyObject *id)
{
    if (gs_py_is_missing(id))
        return true;
    size_t start = key->size;
    if (!spell(key, id))
        return false;
    gs_lookup_note(rows, index, key);
    key->size = start;
    return true;
}

static bool note_ids(gs_buffer *rows, const gs_lookup_index *index, gs_buffer *key, PyObject *ids)
{
    PyObject *items = PySequence_Tuple(ids);
    bool ok = items != NULL;
    for (Py_ssize_t i = 0; ok && i < PyTuple_GET_SIZE(items); i++)
        ok = note_id(rows, index, key, PyTuple_GET_ITEM(items, i));
    Py_XDECREF(items);
    return ok;
}

static PyObject *value_of_row(PyObject *lookup, size_t row)
{
    PyObject *names = PyTuple_GET_ITEM(lookup, LOOKUP_NAMES), *columns = PyTuple_GET_ITEM(lookup, LOOKUP_COLUMNS);
    if (!PyTuple_Check(names))
        return PySequence_GetItem(PyTuple_GET_ITEM(columns, 0), (Py_ssize_t)row);
    PyObject *dict = PyDict_New();
    for (Py_ssize_t i = 0; dict && i < PyTuple_GET_SIZE(names); i++) {
        PyObject *value = PySequence_GetItem(PyTuple_GET_ITEM(columns, i), (Py_ssize_t)row);
        if (!value || PyDict_SetItem(dict, PyTuple_GET_ITEM(names, i), value) < 0)
            Py_CLEAR(dict);
        Py_XDECREF(value);
    }
    return dict;
}

static PyObject *values_of_rows(PyObject *lookup, const gs_buffer *found, bool as_list)
{
    const size_t *rows = (const size_t *)(const void *)found->data;
    size_t count = found->size / sizeof *rows;
    if (found->failed)
        return PyErr_NoMemory();
    if (count == 0)
        Py_RETURN_NONE;
    if (count == 1 && !as_list)
        return value_of_row(lookup, rows[0]);
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++)
        if (!gs_py_append_new(list, value_of_row(lookup, rows[i])))
            Py_CLEAR(list);
    return list;
}

PyObject *gs_py_pluck(PyObject *lookup, PyObject *ids, PyObject *partition, gs_py_matches matches)
{
    /* Taken while in use, since spelling a value can run Python code, and so another call. */
    static gs_buffer spare_key, spare_rows;
    const gs_lookup_index *index = PyCapsule_GetPointer(PyTuple_GET_ITEM(lookup, LOOKUP_INDEX), CAPSULE_NAME);
    if (!index)
        return NULL;
    gs_buffer key = spare_key, rows = spare_rows;
    spare_key = spare_rows = (gs_buffer){0};
    rows.size = 0;

    PyObject *result = NULL;
    bool are_many = gs_py_is_collection(ids);
    if (start_key(&key, partition) &&
        (are_many ? note_ids(&rows, index, &key, ids) : note_id(&rows, index, &key, ids))) {
        if (are_many || matches == GS_PY_ALL_MATCHES)
            gs_lookup_complete(&rows, index);
        result = values_of_rows(lookup, &rows, are_many);
    }
    if (result && !spare_key.data && !spare_rows.data && !key.failed) {
        spare_key = key;
        spare_rows = rows;
    } else {
        gs_buffer_free(&key);
        gs_buffer_free(&rows);
    }
    return result;
}
