#include "mapping/pluck.h"

#include "objects/per_row.h"
#include "text/number/number.h"

enum { TABLE_KEYS, TABLE_NAMES, TABLE_COLUMNS };

bool gs_py_is_collection(PyObject *value)
{
    if (value == Py_None || PyUnicode_Check(value) || PyLong_Check(value) || PyFloat_CheckExact(value))
        return false;
    return PyList_Check(value) || PyTuple_Check(value) || PyAnySet_Check(value) || gs_py_is_a(value, "numpy.ndarray");
}

static bool append_str(gs_buffer *key, PyObject *value)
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

bool gs_py_key_append(gs_buffer *key, PyObject *value)
{
    size_t start = key->size;
    gs_py_kind kind = gs_py_kind_of(value);
    if (kind == GS_PY_STR)
        return append_str(key, value);
    if (kind == GS_PY_FLOAT) {
        gs_key_append_double(key, PyFloat_AS_DOUBLE(value));
        return true;
    }
    if (kind == GS_PY_OTHER) {
        PyObject *plain = gs_py_plain_value(value);
        bool ok = plain && gs_py_key_append(key, plain);
        Py_XDECREF(plain);
        if (ok && gs_py_is_a(value, "decimal.Decimal"))
            gs_trim_fraction(key, start);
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

static bool succeeded(gs_status status, const gs_error *error)
{
    return status == GS_OK || gs_py_raise(error);
}

static bool start_key(gs_lookup *lookup, PyObject *partition)
{
    gs_lookup_start_key(lookup);
    if (!partition)
        return true;
    bool ok = gs_py_is_missing(partition) || gs_py_key_append(&lookup->key, partition);
    gs_lookup_end_partition(lookup);
    return ok;
}

/* `keys` holds a column of ids, and may hold one of partitions. */
static bool add_objects(gs_lookup *lookup, PyObject *keys)
{
    gs_py_objects ids = {0}, partitions = {0};
    bool ok = gs_py_view_objects(&ids, PyTuple_GET_ITEM(keys, 0)) &&
              (PyTuple_GET_SIZE(keys) == 1 || gs_py_view_objects(&partitions, PyTuple_GET_ITEM(keys, 1)));
    for (Py_ssize_t row = 0; ok && row < ids.count; row++) {
        gs_error error;
        PyObject *id = gs_py_object_at(&ids, row);
        bool has_id = !gs_py_is_missing(id);
        ok = start_key(lookup, row < partitions.count ? gs_py_object_at(&partitions, row) : NULL) &&
             (!has_id || gs_py_key_append(&lookup->key, id)) &&
             succeeded(gs_lookup_add_row(lookup, has_id, &error), &error) &&
             ((row + 1) % GS_ROWS_BETWEEN_CHECKS != 0 || PyErr_CheckSignals() == 0);
    }
    Py_XDECREF(ids.owner);
    Py_XDECREF(partitions.owner);
    return ok;
}

bool gs_py_index_table(gs_lookup *lookup, PyObject *table)
{
    PyObject *keys = PyTuple_GET_ITEM(table, TABLE_KEYS);
    if (PyTuple_Check(keys))
        return add_objects(lookup, keys);
    struct ArrowArrayStream stream;
    if (!gs_py_take_stream(&stream, keys))
        return false;
    gs_table rows = {0};
    gs_error error;
    gs_status status = gs_table_collect(&rows, &stream, &error);
    if (status == GS_OK)
        status = gs_lookup_add_table(lookup, &rows, 0, rows.type.child_count > 1 ? 1 : GS_NO_INDEX,
                                     gs_py_host(GS_DIALECT_ARROW), &error);
    gs_table_free(&rows);
    return succeeded(status, &error);
}

static bool search_id(gs_lookup *lookup, PyObject *id)
{
    gs_error error;
    return gs_py_is_missing(id) ||
           (gs_py_key_append(&lookup->key, id) && succeeded(gs_lookup_search(lookup, &error), &error));
}

static bool search_ids(gs_lookup *lookup, PyObject *ids)
{
    PyObject *items = PySequence_Tuple(ids);
    bool ok = items != NULL;
    for (Py_ssize_t i = 0; ok && i < PyTuple_GET_SIZE(items); i++)
        ok = search_id(lookup, PyTuple_GET_ITEM(items, i));
    Py_XDECREF(items);
    return ok;
}

static PyObject *value_of_row(PyObject *table, size_t row)
{
    PyObject *names = PyTuple_GET_ITEM(table, TABLE_NAMES), *columns = PyTuple_GET_ITEM(table, TABLE_COLUMNS);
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

static PyObject *values_of_rows(PyObject *table, gs_picked picked)
{
    if (!picked.is_list)
        return picked.count ? value_of_row(table, *picked.rows) : Py_NewRef(Py_None);
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < picked.count; i++)
        if (!gs_py_append_new(list, value_of_row(table, picked.rows[i])))
            Py_CLEAR(list);
    return list;
}

PyObject *gs_py_pluck(PyObject *table, gs_lookup *index, PyObject *ids, PyObject *partition, bool takes_all)
{
    gs_lookup scan = {.scans = true}, *lookup = index ? index : &scan;
    gs_picked picked;
    gs_error error;
    bool are_list = gs_py_is_collection(ids);
    lookup->found.size = 0;
    bool ok = start_key(lookup, partition) && (are_list ? search_ids : search_id)(lookup, ids) &&
              (index || gs_py_index_table(lookup, table)) &&
              succeeded(gs_lookup_finish(&picked, lookup, are_list, takes_all, &error), &error);
    PyObject *values = ok ? values_of_rows(table, picked) : NULL;
    if (!index)
        gs_lookup_free(&scan);
    return values;
}
