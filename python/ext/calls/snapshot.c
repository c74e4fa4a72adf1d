/* Snapshots. */
#include "binding.h"

/* Takes the snapshot. */
static PyObject *snapshot_result(gs_status status, gs_snapshot *snapshot, const gs_error *error)
{
    PyObject *result = status != GS_OK || !snapshot->rows.release
                           ? gs_py_none_result(status, error)
                           : Py_BuildValue("NNNz", gs_py_rows_new(&snapshot->rows), PyBool_FromLong(snapshot->is_csv),
                                           PyBool_FromLong(snapshot->is_batch), snapshot->pandas);
    gs_snapshot_free(snapshot);
    return result;
}

static PyObject *read_snapshot(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    char *folder;
    const char *name;
    gs_snapshot_options o = {0};
    int as_merged = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&O&|p", gs_py_to_required_path, &folder, gs_py_to_name, &name,
                          gs_py_to_dialect, &o.dialect, &as_merged))
        return NULL;
    o.as_merged = as_merged;
    o.host = gs_py_host(o.dialect);
    gs_snapshot snapshot = {0};
    gs_error error;
    gs_status status = GS_PY_CALL(gs_snapshot_read(&snapshot, folder, name, &o, &error));
    free(folder);
    return snapshot_result(status, &snapshot, &error);
}

static PyObject *snapshot_path(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    char *folder, *path = NULL;
    const char *name;
    gs_dialect dialect;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", gs_py_to_required_path, &folder, gs_py_to_name, &name, gs_py_to_dialect,
                          &dialect))
        return NULL;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_snapshot_path(&path, folder, name, gs_py_host(dialect), &error));
    free(folder);
    return gs_py_path_result(status, path, &error);
}

static PyObject *snapshot_encoding(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    char *folder, *encoding = NULL;
    const char *name;
    gs_snapshot_options o = {.host = gs_py_host(GS_DIALECT_PANDAS)};
    if (!PyArg_ParseTuple(arguments, "O&O&z", gs_py_to_required_path, &folder, gs_py_to_name, &name, &o.encoding))
        return NULL;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_snapshot_encoding(&encoding, folder, name, &o, &error));
    free(folder);
    return gs_py_path_result(status, encoding, &error);
}

static PyObject *merge_snapshot(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"table",    "folder",     "name",           "dialect",      "keys",     "replace_by",
                            "deleted",  "use_csv",    "overwrite",      "coerce_types", "localize", "nullable",
                            "encoding", "wants_rows", "row_group_size", "dayfirst",     NULL};
    PyObject *table, *result = NULL;
    char *folder;
    const char *name;
    gs_strings keys = {0}, parents = {0}, nullable = {0};
    int use_csv = 0, overwrite = 0, coerce = 0, localize = 0, wants_rows = 0;
    long long group_rows = 0;
    gs_snapshot_options o = {0};
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OO&O&|$O&O&O&zppppO&zpLO&", names, &table,
                                     gs_py_to_required_path, &folder, gs_py_to_name, &name, gs_py_to_dialect,
                                     &o.dialect, gs_py_to_strings, &keys, gs_py_to_strings, &parents, &o.deleted,
                                     &use_csv, &overwrite, &coerce, &localize, gs_py_to_strings, &nullable, &o.encoding,
                                     &wants_rows, &group_rows, gs_py_to_date_order, &o.date_order))
        return NULL;
    o.row_group_size = group_rows;
    o.host = gs_py_host(o.dialect);
    o.keys = (const char *const *)keys.items;
    o.key_count = keys.count;
    o.replace_by = (const char *const *)parents.items;
    o.replace_by_count = parents.count;
    o.nullable_columns = (const char *const *)nullable.items;
    o.nullable_count = nullable.count;
    o.use_csv = use_csv;
    o.store_nested = true;
    o.overwrite = overwrite;
    o.coerce_types = coerce;
    o.localize_datetimes = localize;

    struct ArrowArrayStream rows;
    if (gs_py_take_stream(&rows, table)) {
        gs_snapshot merged = {0};
        gs_error error;
        gs_status status = GS_PY_CALL(gs_snapshot_merge(wants_rows ? &merged : NULL, folder, name, &rows, &o, &error));
        result = snapshot_result(status, &merged, &error);
    }
    gs_strings_free(&keys);
    gs_strings_free(&parents);
    gs_strings_free(&nullable);
    free(folder);
    return result;
}

static PyObject *look_up(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    PyObject *table, *result = NULL;
    char *folder;
    const char *name, *key, *value;
    gs_snapshot_options o = {0};
    if (!PyArg_ParseTuple(arguments, "OO&O&O&O&O&", &table, gs_py_to_required_path, &folder, gs_py_to_name, &name,
                          gs_py_to_name, &key, gs_py_to_name, &value, gs_py_to_dialect, &o.dialect))
        return NULL;
    o.host = gs_py_host(o.dialect);
    struct ArrowArrayStream rows;
    if (gs_py_take_stream(&rows, table)) {
        gs_snapshot found;
        gs_error error;
        gs_status status = GS_PY_CALL(gs_snapshot_look_up(&found, folder, name, key, value, &rows, &o, &error));
        result = snapshot_result(status, &found, &error);
    }
    free(folder);
    return result;
}

static PyObject *prepare_write(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    char *path, *draft = NULL;
    if (!PyArg_ParseTuple(arguments, "O&", gs_py_to_required_path, &path))
        return NULL;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_snapshot_prepare_write(&draft, path, gs_py_host(GS_DIALECT_ARROW), &error));
    free(path);
    return gs_py_path_result(status, draft, &error);
}

static PyObject *finish_write(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    char *draft, *path;
    if (!PyArg_ParseTuple(arguments, "O&O&", gs_py_to_required_path, &draft, gs_py_to_required_path, &path))
        return NULL;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_snapshot_finish_write(draft, path, gs_py_host(GS_DIALECT_ARROW), &error));
    free(draft);
    free(path);
    return gs_py_none_result(status, &error);
}

PyMethodDef gs_py_snapshot_functions[] = {
    GS_PY_METHOD("read_snapshot", read_snapshot),         GS_PY_METHOD("snapshot_path", snapshot_path),
    GS_PY_METHOD("snapshot_encoding", snapshot_encoding), GS_PY_METHOD("merge_snapshot", merge_snapshot),
    GS_PY_METHOD("look_up_in_snapshot", look_up),         GS_PY_METHOD("prepare_snapshot_write", prepare_write),
    GS_PY_METHOD("finish_snapshot_write", finish_write),  {NULL},
};
