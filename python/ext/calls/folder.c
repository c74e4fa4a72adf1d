/* Folder: the streams of a job, and the calls that read them. */
#include "calls/folder.h"

bool gs_py_request_parse(gs_py_request *r, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"stream",     "table",    "dialect", "catalog_types", "parse_nested", "set_bad_cells_aside",
                            "schema",     "paths",    "columns", "row_limit",     "separator",    "encoding",
                            "infer_text", "dayfirst", NULL};
    int catalog_types = 0, parse_nested = 0, sets_aside = 0;
    PyObject *row_limit = Py_None;
    const char *separator = NULL;
    *r = (gs_py_request){0};
    gs_read_options *o = &r->options;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "z|O$O&pppzO&O&OzzpO&", names, &r->stream, &r->table,
                                     gs_py_to_dialect, &o->dialect, &catalog_types, &parse_nested, &sets_aside,
                                     &o->schema, gs_py_to_paths, &r->paths, gs_py_to_strings, &r->columns, &row_limit,
                                     &separator, &o->encoding, &r->infer_text, gs_py_to_date_order, &o->date_order))
        return false;
    o->host = gs_py_host(o->dialect); /* With the Parquet port of the library that the rows are for. */
    o->catalog_types = catalog_types;
    o->parse_nested = parse_nested;
    o->on_bad_cell = sets_aside ? GS_BAD_CELL_NULL : GS_BAD_CELL_ERROR;
    o->paths = (const char *const *)r->paths.items;
    o->path_count = r->paths.count;
    o->columns = (const char *const *)r->columns.items;
    o->column_count = r->columns.count;
    o->separator = separator ? *separator : '\0';
    o->has_row_limit = row_limit != Py_None;
    o->row_limit = o->has_row_limit ? PyLong_AsLongLong(row_limit) : 0;
    return !PyErr_Occurred();
}

PyObject *gs_py_request_end(gs_py_request *r, PyObject *result)
{
    gs_strings_free(&r->paths);
    gs_strings_free(&r->columns);
    return result;
}

static PyObject *folder_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    char *input, *root;
    gs_dialect dialect;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", gs_py_to_path, &input, gs_py_to_path, &root, gs_py_to_dialect, &dialect))
        return NULL;
    gs_reader *reader;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_reader_open(&reader, input, root, gs_py_host(dialect), &error));
    free(input);
    free(root);
    if (status != GS_OK)
        return gs_py_raise(&error);
    gs_py_folder *self = (gs_py_folder *)type->tp_alloc(type, 0);
    if (self)
        self->reader = reader;
    else
        gs_reader_free(reader);
    return (PyObject *)self;
}

static void folder_dealloc(PyObject *self)
{
    gs_reader_free(((gs_py_folder *)self)->reader);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *folder_root(gs_py_folder *self, PyObject *arguments, PyObject *keywords)
{
    return PyUnicode_DecodeFSDefault(gs_reader_root(self->reader));
}

static PyObject *folder_streams(gs_py_folder *self, PyObject *arguments, PyObject *keywords)
{
    return gs_py_from_paths(gs_reader_streams(self->reader));
}

static PyObject *folder_files(gs_py_folder *self, PyObject *arguments, PyObject *keywords)
{
    char *stream;
    if (!PyArg_ParseTuple(arguments, "O&", gs_py_to_path, &stream))
        return NULL;
    const gs_strings *files = stream ? gs_reader_files(self->reader, stream) : NULL;
    free(stream);
    return gs_py_from_paths(files ? files : &(gs_strings){0});
}

static PyObject *folder_keys(gs_py_folder *self, PyObject *arguments, PyObject *keywords)
{
    const char *stream;
    if (!PyArg_ParseTuple(arguments, "s", &stream))
        return NULL;
    gs_strings keys;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_reader_keys(&keys, self->reader, stream, &error));
    PyObject *list = status == GS_OK ? gs_py_from_strings(&keys) : gs_py_raise(&error);
    gs_strings_free(&keys);
    return list;
}

static PyObject *folder_metadata(gs_py_folder *self, PyObject *arguments, PyObject *keywords)
{
    char *path, *json = NULL;
    if (!PyArg_ParseTuple(arguments, "O&", gs_py_to_path, &path))
        return NULL;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_file_metadata(&json, path ? path : "", &error));
    free(path);
    return gs_py_string_result(status, json, &error);
}

static PyObject *folder_has_schema(gs_py_folder *self, PyObject *arguments, PyObject *keywords)
{
    const char *stream;
    bool found;
    gs_error error;
    if (!PyArg_ParseTuple(arguments, "s", &stream))
        return NULL;
    if (gs_reader_has_schema(&found, self->reader, stream, &error) != GS_OK)
        return gs_py_raise(&error);
    return PyBool_FromLong(found);
}

static PyObject *folder_read(gs_py_folder *self, PyObject *arguments, PyObject *keywords)
{
    gs_py_request r;
    struct ArrowArrayStream given, rows;
    if (!gs_py_request_parse(&r, arguments, keywords) || (r.table && !gs_py_take_stream(&given, r.table)))
        return gs_py_request_end(&r, NULL);
    gs_error error;
    gs_status status =
        GS_PY_CALL(r.table ? gs_cast(&rows, &given, self->reader, r.stream, &r.options, r.infer_text, &error)
                           : gs_read(&rows, self->reader, r.stream, &r.options, &error));
    return gs_py_request_end(&r, gs_py_rows_result(status, &rows, &error));
}

static PyObject *folder_read_unless_verbatim(gs_py_folder *self, PyObject *arguments, PyObject *keywords)
{
    gs_py_request r;
    if (!gs_py_request_parse(&r, arguments, keywords))
        return gs_py_request_end(&r, NULL);
    struct ArrowArrayStream rows;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_read_unless_verbatim(&rows, self->reader, r.stream, &r.options, &error));
    return gs_py_request_end(&r, status == GS_OK && !rows.release ? Py_NewRef(Py_None)
                                                                  : gs_py_rows_result(status, &rows, &error));
}

static PyObject *folder_scan(gs_py_folder *self, PyObject *arguments, PyObject *keywords)
{
    gs_py_request r;
    if (!gs_py_request_parse(&r, arguments, keywords))
        return gs_py_request_end(&r, NULL);
    gs_scan *scan;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_scan_open(&scan, self->reader, r.stream, &r.options, &error));
    return gs_py_request_end(&r, status == GS_OK ? gs_py_scan_new(scan) : gs_py_raise(&error));
}

static PyMethodDef folder_methods[] = {
    GS_PY_METHOD("streams", folder_streams),
    GS_PY_METHOD("files", folder_files),
    GS_PY_METHOD("keys", folder_keys),
    GS_PY_METHOD("metadata", folder_metadata),
    GS_PY_METHOD("has_schema", folder_has_schema),
    GS_PY_METHOD("read", folder_read),
    GS_PY_METHOD("read_unless_verbatim", folder_read_unless_verbatim),
    GS_PY_METHOD("scan", folder_scan),
    GS_PY_METHOD("root", folder_root),
    {NULL},
};

PyTypeObject gs_py_folder_type = {
    .ob_base = GS_PY_TYPE_HEAD,
    .tp_name = "gluestick._core.Folder",
    .tp_basicsize = sizeof(gs_py_folder),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = folder_new,
    .tp_dealloc = folder_dealloc,
    .tp_methods = folder_methods,
};
