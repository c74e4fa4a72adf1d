/* Table: rows in memory, on their way into a frame. */
#include "tables/table.h"

#include "base/memory.h"
#include "objects/values.h"

/* Strings are shared unless these first rows show that the column hardly repeats any, as one of ids does not. */
#define ROWS_THAT_SHOW_REPEATS 4096

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

typedef struct table_object {
    PyObject_HEAD
    gs_table table;
} table_object;

/* Where a column is to be copied. */
typedef struct destination {
    Py_buffer values; /* Objects, or values of the column's own width. */
    Py_buffer nulls;  /* A byte a row, or empty. */
    PyObject *null;   /* What stands for null among objects, or NULL if the values are not objects. */
    size_t repeats;   /* How many of its strings were met before. */
} destination;

PyObject *gs_py_table_new(gs_table *table)
{
    table_object *self = PyObject_New(table_object, &gs_py_table_type);
    if (self)
        self->table = *table;
    else
        gs_table_free(table);
    *table = (gs_table){0};
    return (PyObject *)self;
}

static void table_dealloc(PyObject *self)
{
    gs_table_free(&((table_object *)self)->table);
    Py_TYPE(self)->tp_free(self);
}

static Py_ssize_t table_length(PyObject *self)
{
    return ((table_object *)self)->table.row_count;
}

static PyObject *table_to_capsule(table_object *self, PyObject *arguments, PyObject *keywords)
{
    struct ArrowArrayStream stream;
    gs_error error;
    return gs_table_stream(&stream, &self->table, &error) == GS_OK ? gs_py_stream_capsule(&stream)
                                                                   : gs_py_raise(&error);
}

static bool has_nulls(const gs_table *table, size_t column)
{
    for (size_t b = 0; b < gs_table_batch_count(table); b++) {
        const struct ArrowArray *batch = gs_shared_array(gs_table_batch(table, b));
        for (int64_t row = 0; batch->children[column]->null_count != 0 && row < batch->length; row++)
            if (gs_cell_is_null(gs_cell_field(gs_cell_at(&table->type, batch, row), column)))
                return true;
    }
    return false;
}

static PyObject *table_columns(table_object *self, PyObject *arguments, PyObject *keywords)
{
    static const char *const kinds[] = {"null",  "boolean", "int",       "uint",     "float",      "decimal",
                                        "date",  "time",    "timestamp", "duration", "text",       "json",
                                        "bytes", "list",    "map",       "struct",   "dictionary", "extension"};
    const gs_type *type = &self->table.type;
    PyObject *list = PyList_New((Py_ssize_t)type->child_count);
    for (size_t i = 0; list && i < type->child_count; i++) {
        const gs_type *column = &type->children[i];
        gs_text declared = gs_type_declaration(column);
        PyObject *item = Py_BuildValue(
            "ssiLzOOz#", gs_type_name(column), kinds[column->kind], (int)column->width,
            (long long)column->ticks_per_second, column->zone, has_nulls(&self->table, i) ? Py_True : Py_False,
            gs_type_holds(column, GS_KIND_DECIMAL) ? Py_True : Py_False, declared.data, (Py_ssize_t)declared.size);
        list = gs_py_with_item(list, (Py_ssize_t)i, item);
    }
    return list;
}

static void unpack_bits(char *bytes, const uint8_t *bits, int64_t at, int64_t count, bool invert)
{
    int64_t i = 0;
    for (; at % 8 == 0 && i + 8 <= count; i += 8) {
        /* Each byte keeps its own bit of a copy of all eight, and the sum carries that to the byte's top. */
        uint64_t kept = (bits[(at + i) / 8] ^ (invert ? 0xffu : 0u)) * EACH_BYTE(1) & UINT64_C(0x8040201008040201);
        memcpy(bytes + i, &(uint64_t){(kept + EACH_BYTE(0x7f)) >> 7 & EACH_BYTE(1)}, 8);
    }
    for (; i < count; i++)
        bytes[i] = gs_bit(bits, at + i) != invert;
}

static void copy_fixed(const destination *to, int64_t start, gs_cell first, int64_t count)
{
    char *values = to->values.buf, *nulls = to->nulls.buf;
    if (first.type->kind == GS_KIND_BOOLEAN)
        unpack_bits(values + start, first.array->buffers[1], first.at, count, false);
    else
        memcpy(values + start * first.type->width, gs_cell_bytes(first), (size_t)(count * first.type->width));
    const uint8_t *validity = gs_array_validity(first.array);
    if (to->nulls.len > 0 && validity)
        unpack_bits(nulls + start, validity, first.at, count, true);
    else if (to->nulls.len > 0)
        memset(nulls + start, 0, (size_t)count);
}

static bool copy_strings(destination *to, int64_t start, gs_cell cell, int64_t count, gs_py_strings *strings)
{
    PyObject **objects = (PyObject **)to->values.buf + start;
    bool is_shared = start < ROWS_THAT_SHOW_REPEATS || to->repeats > ROWS_THAT_SHOW_REPEATS / 64;
    size_t hits_before = strings->hit_count;
    for (int64_t i = 0; i < count; i++, cell.at++) {
        PyObject *value = gs_cell_is_null(cell) ? Py_NewRef(to->null)
                                                : gs_py_from_text(gs_cell_text(cell), is_shared ? strings : NULL);
        if (!value)
            return false;
        Py_XSETREF(objects[i], value);
    }
    to->repeats += strings->hit_count - hits_before;
    return true;
}

static void copy_booleans(const destination *to, int64_t start, gs_cell cell, int64_t count)
{
    PyObject **objects = (PyObject **)to->values.buf + start, *const choices[] = {Py_False, Py_True, to->null,
                                                                                  to->null};
    for (int64_t i = 0; i < count; i++, cell.at++)
        Py_XSETREF(objects[i], Py_NewRef(choices[2 * gs_cell_is_null(cell) + gs_cell_boolean(cell)]));
}

static bool copy_objects(destination *to, int64_t start, gs_cell row, size_t column, int64_t count,
                         gs_json_parser *parser, gs_py_strings *strings)
{
    gs_kind kind = row.type->children[column].kind;
    if (kind == GS_KIND_TEXT)
        return copy_strings(to, start, gs_cell_field(row, column), count, strings);
    if (kind == GS_KIND_BOOLEAN) {
        copy_booleans(to, start, gs_cell_field(row, column), count);
        return true;
    }
    PyObject **objects = (PyObject **)to->values.buf + start;
    for (int64_t i = 0; i < count; i++, row.at++) {
        gs_cell cell = gs_cell_field(row, column);
        PyObject *value = gs_cell_is_null(cell) ? Py_NewRef(to->null) : gs_py_from_cell(cell, parser, strings);
        if (!value)
            return false;
        Py_XSETREF(objects[i], value);
    }
    return true;
}

/* Lets go of each batch once it is copied, so that the table and the frame are not both held whole. */
static bool move_batches(gs_table *table, destination *destinations, gs_py_strings *strings)
{
    gs_json_parser parser = {0};
    bool ok = true;
    int64_t start = 0;
    for (size_t b = 0; ok && b < gs_table_batch_count(table); b++) {
        gs_shared **shared = (gs_shared **)(void *)table->batches.data + b;
        const struct ArrowArray *batch = gs_shared_array(*shared);
        gs_cell row = gs_cell_at(&table->type, batch, 0);
        for (size_t i = 0; ok && i < table->type.child_count; i++) {
            if (destinations[i].null)
                ok = copy_objects(&destinations[i], start, row, i, batch->length, &parser, strings);
            else if (destinations[i].values.obj)
                copy_fixed(&destinations[i], start, gs_cell_field(row, i), batch->length);
        }
        start += batch->length;
        gs_shared_release(*shared);
        *shared = NULL;
        /* Other threads get a turn between batches. */
        PyEval_RestoreThread(PyEval_SaveThread());
        ok = ok && PyErr_CheckSignals() == 0;
    }
    gs_json_parser_free(&parser);
    return ok;
}

static bool open_destination(destination *to, PyObject *request, const gs_type *type, int64_t row_count)
{
    PyObject *values, *extra;
    if (request == Py_None)
        return true;
    if (!PyArg_ParseTuple(request, "OO", &values, &extra) ||
        PyObject_GetBuffer(values, &to->values, PyBUF_CONTIG | PyBUF_FORMAT) < 0)
        return false;
    int64_t width = type->kind == GS_KIND_BOOLEAN ? 1 : type->kind <= GS_KIND_DURATION ? type->width : 0;
    if (strcmp(to->values.format, "O") == 0) {
        to->null = extra;
        width = sizeof(PyObject *);
    } else if (extra != Py_None && PyObject_GetBuffer(extra, &to->nulls, PyBUF_CONTIG) < 0) {
        return false;
    }
    if (width > 0 && to->values.len == row_count * width && (!to->nulls.obj || to->nulls.len == row_count))
        return true;
    PyErr_Format(PyExc_ValueError, "the arrays for column %s do not fit it", gs_type_name(type));
    return false;
}

static PyObject *table_move_into(table_object *self, PyObject *arguments, PyObject *keywords)
{
    PyObject *requests;
    if (!PyArg_ParseTuple(arguments, "O!", &PyTuple_Type, &requests))
        return NULL;
    if ((size_t)PyTuple_GET_SIZE(requests) != self->table.type.child_count)
        return PyErr_Format(PyExc_ValueError, "each column needs one destination");
    size_t count = self->table.type.child_count;
    destination *destinations = calloc(count + 1, sizeof *destinations);
    if (!destinations)
        return PyErr_NoMemory();
    gs_table table = self->table;
    self->table = (gs_table){0};

    gs_py_strings strings = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok =
            open_destination(&destinations[i], PyTuple_GET_ITEM(requests, i), &table.type.children[i], table.row_count);
    ok = ok && move_batches(&table, destinations, &strings);

    for (size_t i = 0; i < count; i++) {
        PyBuffer_Release(&destinations[i].values);
        PyBuffer_Release(&destinations[i].nulls);
    }
    gs_py_strings_clear(&strings);
    free(destinations);
    gs_table_free(&table);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *table_for_polars(table_object *self, PyObject *arguments, PyObject *keywords)
{
    gs_table adapted = {0};
    gs_input input = {0};
    gs_error error;
    gs_status status = gs_table_open(&input, &self->table, &error);
    if (status == GS_OK)
        status = gs_input_adapt_to_frame(&input, true, &error);
    if (status == GS_OK)
        status = gs_table_take(&adapted, &input, INT64_MAX, &error);
    gs_input_close(&input);
    if (status == GS_OK)
        return gs_py_table_new(&adapted);
    gs_table_free(&adapted);
    return gs_py_raise(&error);
}

static bool add_extension_names(PyObject *names, const gs_type *type)
{
    bool is_added = true;
    if (type->kind == GS_KIND_EXTENSION || type->kind == GS_KIND_JSON) {
        gs_text text = type->kind == GS_KIND_JSON ? GS_TEXT("arrow.json") : gs_type_extension(type);
        PyObject *name = PyUnicode_FromStringAndSize(text.data, (Py_ssize_t)text.size);
        is_added = name && PySet_Add(names, name) == 0;
        Py_XDECREF(name);
    }
    for (size_t i = 0; i < type->child_count && is_added; i++)
        is_added = add_extension_names(names, &type->children[i]);
    return is_added;
}

static PyObject *table_extension_names(table_object *self, PyObject *arguments, PyObject *keywords)
{
    PyObject *names = PySet_New(NULL);
    if (names && !add_extension_names(names, &self->table.type))
        Py_CLEAR(names);
    return names;
}

static PyMethodDef methods[] = {
    GS_PY_METHOD("extension_names", table_extension_names),
    GS_PY_METHOD("for_polars", table_for_polars),
    GS_PY_METHOD("__arrow_c_stream__", table_to_capsule),
    GS_PY_METHOD("columns", table_columns),
    GS_PY_METHOD("move_into", table_move_into),
    {NULL},
};

static PySequenceMethods as_sequence = {.sq_length = table_length};

PyTypeObject gs_py_table_type = {
    .ob_base = GS_PY_TYPE_HEAD,
    .tp_name = "gluestick._core.Table",
    .tp_basicsize = sizeof(table_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_dealloc = table_dealloc,
    .tp_as_sequence = &as_sequence,
    .tp_methods = methods,
};
