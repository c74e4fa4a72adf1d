#include "calls/export.h"

static gs_status next_chunk(struct ArrowArrayStream *rows, void *chunks, gs_error *error)
{
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *chunk = PyObject_CallMethod(chunks, "__next__", NULL);
    if (!chunk && PyErr_ExceptionMatches(PyExc_StopIteration))
        PyErr_Clear();
    bool has_failed = chunk ? !gs_py_take_stream(rows, chunk) : PyErr_Occurred() != NULL;
    gs_status status = has_failed ? gs_py_keep_exception(error) : GS_OK;
    Py_XDECREF(chunk);
    PyGILState_Release(gil);
    return status;
}

PyObject *gs_py_export_with(gs_py_exporter *exporter, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"table",
                            "folder",
                            "name",
                            "filename",
                            "dialect",
                            "keys",
                            "schema",
                            "schema_is_model",
                            "catalog_stream",
                            "keep_nulls",
                            "objects_as_text",
                            "trim_nested_nulls",
                            "null_booleans_as_false",
                            "loose_arrays",
                            "x_hotglue",
                            "format",
                            "prefix",
                            "variables",
                            "stringify_objects",
                            "escape_formulas",
                            "row_group_size",
                            "nullable",
                            "on_bad_row",
                            "dayfirst",
                            "chunks",
                            NULL};
    PyObject *table, *keep_nulls = Py_None, *chunks = Py_None;
    char *folder, *filename = NULL;
    const char *name, *on_bad_row = NULL;
    gs_strings keys = {0}, nullable = {0};
    long long group_rows = 0;
    int is_model = 0, as_text = 0, trim = 0, as_false = 0, loose = 0, stringify = 0, escape = 0;
    gs_export_options o = {0};
    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "OO&O&|$O&O&O&zpO&OppppzO&O&zppLO&O&O&O", names, &table, gs_py_to_path, &folder,
            gs_py_to_name, &name, gs_py_to_path, &filename, gs_py_to_dialect, &o.dialect, gs_py_to_strings, &keys,
            &o.schema, &is_model, gs_py_to_optional_name, &o.catalog_stream, &keep_nulls, &as_text, &trim, &as_false,
            &loose, &o.x_hotglue, gs_py_to_optional_name, &o.format, gs_py_to_optional_name, &o.prefix, &o.variables,
            &stringify, &escape, &group_rows, gs_py_to_strings, &nullable, gs_py_to_optional_name, &on_bad_row,
            gs_py_to_date_order, &o.date_order, &chunks))
        return NULL;
    o.host = gs_py_host(o.dialect);
    o.keys = (const char *const *)keys.items;
    o.key_count = keys.count;
    o.schema_is_model = is_model;
    o.nulls = keep_nulls == Py_None ? GS_NULLS_BY_DIALECT : keep_nulls == Py_True ? GS_NULLS_KEEP : GS_NULLS_OMIT;
    o.objects_as_text = as_text;
    o.trim_nested_nulls = trim;
    o.null_booleans_as_false = as_false;
    o.loose_arrays = loose;
    o.stringify_objects = stringify;
    o.escape_formulas = escape;
    o.row_group_size = group_rows;
    o.nullable_columns = (const char *const *)nullable.items;
    o.nullable_count = nullable.count;
    o.chunks = (gs_chunks){chunks, chunks == Py_None ? NULL : next_chunk};

    PyObject *result = NULL;
    struct ArrowArrayStream rows;
    gs_error error;
    if (gs_bad_row_parse(&o.on_bad_row, on_bad_row, &error) != GS_OK) {
        gs_py_raise(&error);
    } else if (!folder) {
        PyErr_SetString(PyExc_TypeError, "the output folder is None");
    } else if (gs_py_take_stream(&rows, table)) {
        result = exporter(folder, filename, name, &rows, &o);
    }
    gs_strings_free(&keys);
    gs_strings_free(&nullable);
    free(filename);
    free(folder);
    return result;
}

static PyObject *export_now(const char *folder, const char *filename, const char *name, struct ArrowArrayStream *rows,
                            const gs_export_options *options)
{
    gs_error error;
    gs_status status = GS_PY_CALL(filename ? gs_singer_append(folder, filename, name, rows, options, &error)
                                           : gs_export(folder, name, rows, options, &error));
    return gs_py_none_result(status, &error);
}

static PyObject *export_rows(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    return gs_py_export_with(export_now, arguments, keywords);
}

PyMethodDef gs_py_export_functions[] = {GS_PY_METHOD("export", export_rows), {NULL}};
