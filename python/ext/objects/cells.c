/* Walks over a column's cells as a list of Python objects. _core/transform.pyi describes them. */
#include "objects/values.h"

#include "value/choose.h"

typedef struct cell_parser {
    const char *column;
    int keeps_text;
    gs_json_parser parser;
    gs_py_strings strings;
} cell_parser;

static PyObject *parse_cell(cell_parser *p, PyObject *cell, Py_ssize_t row)
{
    gs_error error;
    const gs_json *value = NULL;
    PyObject *bytes = PyUnicode_AsUTF8String(cell), *parsed;
    gs_status status =
        bytes ? gs_nested_text_parse(&value, &p->parser, gs_py_bytes(bytes), &error) : gs_py_blame_data(&error);
    bool is_nested = status == GS_OK && value && GS_HAS(value->kind) & GS_HAS_CONTAINERS;
    if (p->keeps_text && !is_nested && (status == GS_OK || status == GS_ERROR_DATA)) {
        parsed = Py_NewRef(cell);
    } else if (status == GS_OK) {
        parsed = value ? gs_py_from_json(value, &p->strings) : Py_NewRef(Py_None);
    } else {
        gs_error_locate_cell(&error, status, row, p->column);
        parsed = gs_py_raise(&error);
    }
    Py_XDECREF(bytes);
    return parsed;
}

static PyObject *parse_cells(PyObject *module, PyObject *arguments)
{
    PyObject *given;
    cell_parser p = {0};
    if (!PyArg_ParseTuple(arguments, "Osp", &given, &p.column, &p.keeps_text))
        return NULL;
    PyObject *cells = PySequence_List(given);
    for (Py_ssize_t row = 0; cells && row < PyList_GET_SIZE(cells); row++) {
        if (!PyUnicode_Check(PyList_GET_ITEM(cells, row)))
            continue;
        PyObject *parsed = parse_cell(&p, PyList_GET_ITEM(cells, row), row);
        if (!parsed || PyList_SetItem(cells, row, parsed) < 0 || PyErr_CheckSignals() < 0)
            Py_CLEAR(cells);
    }
    gs_py_strings_clear(&p.strings);
    gs_json_parser_free(&p.parser);
    return cells;
}

/* Runs no Python code, so borrowed references are safe. */
static bool is_json(PyObject *value, int depth)
{
    if (depth > GS_MAX_DEPTH)
        return false;
    PyObject *member;
    switch (gs_py_kind_of(value)) {
    case GS_PY_DICT:
        for (Py_ssize_t at = 0; PyDict_Next(value, &at, NULL, &member);)
            if (!is_json(member, depth + 1))
                return false;
        return true;
    case GS_PY_SEQUENCE:
        for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(value); i++)
            if (!is_json(PySequence_Fast_GET_ITEM(value, i), depth + 1))
                return false;
        return true;
    case GS_PY_FLOAT:
        return !isinf(PyFloat_AS_DOUBLE(value));
    case GS_PY_NULL:
    case GS_PY_BOOL:
    case GS_PY_INT:
    case GS_PY_STR:
        return true;
    default:
        return false;
    }
}

static PyObject *holds_only_json(PyObject *module, PyObject *arguments)
{
    PyObject *column;
    gs_py_objects cells;
    if (!PyArg_ParseTuple(arguments, "O", &column) || !gs_py_view_objects(&cells, column))
        return NULL;
    Py_ssize_t row = 0;
    while (row < cells.count && is_json(gs_py_object_at(&cells, row), 1))
        row++;
    Py_DECREF(cells.owner);
    return PyBool_FromLong(row == cells.count);
}

PyMethodDef gs_py_cell_functions[] = {
    {"parse_cells", parse_cells, METH_VARARGS, NULL},
    {"holds_only_json", holds_only_json, METH_VARARGS, NULL},
    {NULL},
};
