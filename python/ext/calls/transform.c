/* Exploding, compressing and converting columns. */
#include "binding.h"

#include "value/choose.h"

/* The arguments that the calls of gluestick/transform.h share. */
typedef struct request {
    struct ArrowArrayStream rows;
    const char *column;
    gs_strings keys, names;
    gs_transform_options options;
} request;

typedef gs_status (*reshape_fn)(struct ArrowArrayStream *result, request *r, gs_error *error);

static PyObject *reshape(reshape_fn call, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"table",     "column",      "dialect", "keep_values", "max_level", "reduce_arrays",
                            "key_field", "value_field", "keys",    "names",       "same_rows", NULL};
    request r = {.options = {.has_max_level = true, .max_level = 1}};
    gs_transform_options *o = &r.options;
    PyObject *table, *again = NULL, *result = NULL;
    struct ArrowArrayStream same_rows = {0};
    int keeps = 0, reduces = 0;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OsO&|$pipzzO&O&O", names, &table, &r.column,
                                     gs_py_to_dialect, &o->dialect, &keeps, &o->max_level, &reduces, &o->key_field,
                                     &o->value_field, gs_py_to_strings, &r.keys, gs_py_to_strings, &r.names, &again))
        return NULL;
    o->host = gs_py_host(o->dialect);
    o->keep_values = keeps;
    o->reduce_arrays = reduces;
    o->same_rows = again ? &same_rows : NULL;
    if ((!again || gs_py_take_stream(&same_rows, again)) && gs_py_take_stream(&r.rows, table)) {
        struct ArrowArrayStream rows;
        gs_error error;
        gs_status status = GS_PY_CALL(call(&rows, &r, &error));
        result = gs_py_rows_result(status, &rows, &error);
    }
    gs_stream_release(&same_rows);
    gs_strings_free(&r.keys);
    gs_strings_free(&r.names);
    return result;
}

static gs_status to_rows(struct ArrowArrayStream *result, request *r, gs_error *error)
{
    return gs_explode_to_rows(result, &r->rows, r->column, &r->options, error);
}

static gs_status to_columns(struct ArrowArrayStream *result, request *r, gs_error *error)
{
    r->options.expected_keys = (const char *const *)r->keys.items;
    r->options.expected_key_count = r->keys.count;
    return gs_explode_to_columns(result, &r->rows, r->column, &r->options, error);
}

static gs_status pick_pair(struct ArrowArrayStream *result, request *r, gs_error *error)
{
    if (r->keys.count != 2 || r->names.count != 2) {
        gs_stream_release(&r->rows);
        return gs_fail(error, GS_ERROR_ARGUMENT, "a pair needs two keys and two names");
    }
    gs_pair picks[] = {{r->keys.items[0], r->names.items[0]}, {r->keys.items[1], r->names.items[1]}};
    return gs_pick_to_columns(result, &r->rows, r->column, picks, GS_COUNT(picks), &r->options, error);
}

static gs_status parse(struct ArrowArrayStream *result, request *r, gs_error *error)
{
    gs_host quiet = *r->options.host; /* The caller logs one line for all of its columns. */
    gs_transform_options options = r->options;
    quiet.info = NULL;
    options.host = &quiet;
    return gs_parse_column(result, &r->rows, r->column, &options, error);
}

static gs_status compress(struct ArrowArrayStream *result, request *r, gs_error *error)
{
    return gs_compress_rows(result, &r->rows, r->column, (const char *const *)r->keys.items, r->keys.count, &r->options,
                            error);
}

#define RESHAPER(name, call)                                                                                           \
    static PyObject *name(PyObject *module, PyObject *arguments, PyObject *keywords)                                   \
    {                                                                                                                  \
        return reshape(call, arguments, keywords);                                                                     \
    }

RESHAPER(explode_to_rows, to_rows)
RESHAPER(explode_to_columns, to_columns)
RESHAPER(pair_to_columns, pick_pair)
RESHAPER(parse_column, parse)
RESHAPER(compress_rows, compress)

static PyObject *cast_columns(PyObject *module, PyObject *arguments)
{
    PyObject *table;
    gs_read_options options = {.parse_nested = true};
    int coerces;
    struct ArrowArrayStream given, rows;
    if (!PyArg_ParseTuple(arguments, "OsO&pO&", &table, &options.schema, gs_py_to_dialect, &options.dialect, &coerces,
                          gs_py_to_date_order, &options.date_order) ||
        !gs_py_take_stream(&given, table))
        return NULL;
    options.on_bad_cell = coerces ? GS_BAD_CELL_NULL : GS_BAD_CELL_ERROR;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_convert_columns(&rows, &given, gs_py_host(options.dialect), &options, &error));
    return gs_py_rows_result(status, &rows, &error);
}

static PyObject *nested_fields(PyObject *module, PyObject *arguments)
{
    const char *schema;
    gs_strings nested, or_text;
    gs_error error;
    if (!PyArg_ParseTuple(arguments, "s", &schema))
        return NULL;
    if (gs_nested_fields(&nested, &or_text, schema, &error) != GS_OK)
        return gs_py_raise(&error);
    PyObject *first = gs_py_from_strings(&nested);
    PyObject *both = first ? Py_BuildValue("NN", first, gs_py_from_strings(&or_text)) : NULL;
    gs_strings_free(&nested);
    gs_strings_free(&or_text);
    return both;
}

static PyObject *exploded_schema(PyObject *module, PyObject *arguments)
{
    const char *stream, *column;
    char *json = NULL;
    if (!PyArg_ParseTuple(arguments, "ss", &stream, &column))
        return NULL;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_exploded_schema(&json, NULL, stream, column, &error));
    return gs_py_string_result(status, json, &error);
}

static PyObject *refuse_datetime(gs_text text, gs_conversion result)
{
    return gs_py_fail(GS_ERROR_DATA, "%s %s", GS_QUOTE(gs_text_trim(text)), gs_conversion_problem(result));
}

static PyObject *parse_datetime(PyObject *module, PyObject *arguments)
{
    const char *data;
    Py_ssize_t size;
    int coerces;
    gs_notation notation = {0};
    if (!PyArg_ParseTuple(arguments, "s#pO&", &data, &size, &coerces, gs_py_to_date_order, &notation.order))
        return NULL;
    gs_text text = {data, (size_t)size};
    gs_instant at;
    gs_conversion result = gs_text_to_instant(&at, text, notation);
    if (result == GS_CONVERTED_TO_NULL || (coerces && result == GS_NOT_A_DATETIME))
        Py_RETURN_NONE;
    if (result != GS_CONVERTED)
        return refuse_datetime(text, result);
    gs_datetime written = {0};
    gs_datetime_parse(&written, gs_text_trim(text), notation.order);
    return Py_BuildValue("LiO", (long long)at.seconds, (int)at.nanos, written.has_zone ? Py_True : Py_False);
}

/* The text of a list's item, or none. Text that is not UTF-8 is no date, which is for parse_datetime to say. */
static gs_text text_at(PyObject *list, Py_ssize_t index)
{
    Py_ssize_t size;
    PyObject *item = PyList_GET_ITEM(list, index);
    const char *data = PyUnicode_Check(item) ? PyUnicode_AsUTF8AndSize(item, &size) : NULL;
    PyErr_Clear();
    return data ? (gs_text){data, (size_t)size} : GS_TEXT("");
}

static PyObject *find_dayfirst(PyObject *module, PyObject *arguments)
{
    PyObject *values = NULL;
    gs_date_order order;
    gs_error error;
    if (!PyArg_ParseTuple(arguments, "O&|O!", gs_py_to_date_order, &order, &PyList_Type, &values))
        return NULL;
    if (gs_date_order_resolve(&order, &error) != GS_OK)
        return gs_py_raise(&error);
    gs_stats stats = {0};
    Py_ssize_t count = values ? PyList_GET_SIZE(values) : 0;
    for (Py_ssize_t i = 0; i < count; i++)
        gs_stats_add_datetime(&stats, text_at(values, i));
    unsigned shown = stats.facts & (GS_DAY_FIRST | GS_MONTH_FIRST);
    for (Py_ssize_t i = 0; (shown || stats.facts & GS_FACT_EITHER_ORDER) && i < count; i++) {
        gs_conversion result =
            gs_text_to_instant(&(gs_instant){0}, text_at(values, i), (gs_notation){.facts = shown, .order = order});
        if (gs_conversion_needs_order(result))
            return refuse_datetime(text_at(values, i), result);
    }
    order = order ? order : (gs_date_order)shown;
    return Py_NewRef(order == GS_ORDER_UNKNOWN ? Py_None : order == GS_DAY_FIRST ? Py_True : Py_False);
}

static PyObject *nulls_bad_cells(PyObject *module, PyObject *arguments)
{
    const char *name;
    gs_bad_cell on_bad_cell;
    gs_error error;
    if (!PyArg_ParseTuple(arguments, "z", &name))
        return NULL;
    if (gs_bad_cell_parse(&on_bad_cell, name, &error) != GS_OK)
        return gs_py_raise(&error);
    return PyBool_FromLong(on_bad_cell == GS_BAD_CELL_NULL);
}

PyMethodDef gs_py_transform_functions[] = {
    GS_PY_METHOD("explode_to_rows", explode_to_rows),
    GS_PY_METHOD("explode_to_columns", explode_to_columns),
    GS_PY_METHOD("pair_to_columns", pair_to_columns),
    GS_PY_METHOD("parse_column", parse_column),
    GS_PY_METHOD("compress_rows", compress_rows),
    {"cast_columns", cast_columns, METH_VARARGS, NULL},
    {"nested_fields", nested_fields, METH_VARARGS, NULL},
    {"exploded_schema", exploded_schema, METH_VARARGS, NULL},
    {"parse_datetime", parse_datetime, METH_VARARGS, NULL},
    {"find_dayfirst", find_dayfirst, METH_VARARGS, NULL},
    {"nulls_bad_cells", nulls_bad_cells, METH_VARARGS, NULL},

    {NULL},
};
