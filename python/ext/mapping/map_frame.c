/* Mapping whole frames: Arrow tables in the core, and columns of Python objects a row at a time. */
#include "mapping/map_row.h"
#include "mapping/pluck.h"
#include "objects/per_row.h"

#define ROWS_BETWEEN_SIGNAL_CHECKS 4096
#define RECENT_ROW_BITS 10

static bool is_other_null(PyObject *value)
{
    return value != Py_None && gs_py_is_missing(value);
}

static PyObject *copy_with_none(PyObject *array)
{
    gs_py_objects objects;
    PyObject *copy = PyObject_CallMethod(array, "copy", NULL);
    if (!copy || !gs_py_view_objects(&objects, copy)) {
        Py_XDECREF(copy);
        return NULL;
    }
    for (Py_ssize_t row = 0; row < objects.count; row++)
        if (is_other_null(gs_py_object_at(&objects, row)))
            Py_SETREF(objects.items[row], Py_NewRef(Py_None));
    Py_DECREF(objects.owner);
    return copy;
}

static PyObject *with_nulls_as_none(PyObject *module, PyObject *array)
{
    gs_py_objects objects;
    if (!gs_py_view_objects(&objects, array))
        return NULL;
    Py_ssize_t row = 0;
    while (row < objects.count && !is_other_null(gs_py_object_at(&objects, row)))
        row++;
    Py_DECREF(objects.owner);
    return row < objects.count ? copy_with_none(array) : Py_NewRef(array);
}

static gs_status add_names(gs_names *names, PyObject *given, gs_error *error)
{
    gs_strings strings;
    if (!gs_py_to_strings(given, &strings))
        return gs_py_keep_exception(error);
    gs_status status = gs_names_add_all(names, (const char *const *)strings.items, strings.count, error);
    gs_strings_free(&strings);
    return status;
}

/* `columns` and `tables` are iterables of distinct names. */
static bool bind(gs_bound_mapping *bound, const gs_py_compiled *compiled, PyObject *columns, PyObject *tables,
                 gs_map_options options)
{
    gs_names column_names = {0}, table_names = {0};
    gs_error error;
    options.match = gs_py_match_pattern;
    gs_py_forget_exception();
    gs_status status = add_names(&column_names, columns, &error);
    if (status == GS_OK)
        status = add_names(&table_names, tables, &error);
    if (status == GS_OK)
        status = gs_mapping_bind(bound, &compiled->mapping, &column_names, &table_names, &options, &error);
    gs_names_free(&column_names);
    gs_names_free(&table_names);
    return status == GS_OK || gs_py_raise(&error);
}

/* Calls `visit` with each column that a rule, or one that it holds, reads. */
static bool each_column(const gs_bound_mapping *bound, const gs_map_rule *holder, bool (*visit)(void *, size_t),
                        void *context)
{
    for (const gs_map_rule *rule = holder; rule < holder + holder->span; rule++) {
        const gs_bound_rule *own = gs_bound(bound, rule);
        if (rule->kind == GS_MAP_FIELD && own->has_source && own->column != GS_NO_INDEX && !visit(context, own->column))
            return false;
        for (size_t i = 0; i < own->matches.size / sizeof(size_t); i++)
            if (!visit(context, ((const size_t *)(const void *)own->matches.data)[i]))
                return false;
    }
    return true;
}

static bool append_index(void *list, size_t index)
{
    return gs_py_append_new(list, PyLong_FromSize_t(index));
}

static PyObject *mapping_picks(PyObject *module, PyObject *mapping)
{
    gs_py_compiled *compiled = gs_py_compile_for_table(mapping);
    PyObject *picks = compiled ? PyList_New(0) : NULL;
    for (size_t i = 0; picks && i < compiled->mapping.rule_count; i++) {
        const gs_map_rule *rule = &compiled->mapping.rules[i];
        if (rule->kind == GS_MAP_PICK &&
            !gs_py_append_new(picks, PyTuple_Pack(2, compiled->words[rule->source], compiled->extras[i])))
            Py_CLEAR(picks);
    }
    gs_py_compiled_release(compiled);
    return picks;
}

static PyObject *mapping_columns(PyObject *module, PyObject *arguments)
{
    PyObject *mapping, *names, *tables;
    if (!PyArg_ParseTuple(arguments, "OOO", &mapping, &names, &tables))
        return NULL;
    gs_bound_mapping bound = {0};
    gs_py_compiled *compiled = gs_py_compile_for_table(mapping);
    PyObject *columns = compiled && bind(&bound, compiled, names, tables, (gs_map_options){0}) ? PyList_New(0) : NULL;
    if (columns && !each_column(&bound, compiled->mapping.rules, append_index, columns))
        Py_CLEAR(columns);
    gs_bound_mapping_free(&bound);
    gs_py_compiled_release(compiled);
    return columns;
}

typedef struct frame_mapper {
    gs_py_row_mapper rows;
    PyObject *frame; /* A gluestick._transform.map_pandas.Columns. */
    Py_ssize_t row_count;
} frame_mapper;

/* Takes the array, which is NULL after a failure. */
static bool view_array(gs_py_objects *objects, PyObject *array, Py_ssize_t count)
{
    bool ok = array && gs_py_view_objects(objects, array) &&
              (objects->count == count || PyErr_Format(PyExc_ValueError, "the columns differ in length"));
    Py_XDECREF(array);
    return ok;
}

static bool read_column(void *context, size_t column)
{
    frame_mapper *m = context;
    gs_py_objects *objects = &m->rows.columns[column];
    return objects->owner ||
           view_array(objects, PyObject_CallMethod(m->frame, "read", "n", (Py_ssize_t)column), m->row_count);
}

static bool index_tables(gs_py_row_mapper *mapper)
{
    const gs_mapping *mapping = &mapper->compiled->mapping;
    for (size_t i = 0; i < mapping->rule_count; i++) {
        gs_py_indexed *pick = &mapper->picks[i];
        if (mapping->rules[i].kind == GS_MAP_PICK && mapper->bound->rules[i].has_source &&
            (!(pick->table = gs_py_find_table(mapper, &mapping->rules[i])) ||
             (pick->table != Py_None && !gs_py_index_table(&pick->index, pick->table))))
            return false;
    }
    return true;
}

/* The column whose value alone chooses an object of a pick's table, or NULL. */
static const gs_py_objects *sole_ids(const gs_py_row_mapper *mapper, const gs_map_rule *rule)
{
    if (rule->kind != GS_MAP_PICK || rule->picks_objects || rule->takes_all ||
        rule[GS_PICK_PARTITION].kind == GS_MAP_FIELD)
        return NULL;
    const gs_bound_rule *ids = gs_bound(mapper->bound, rule + GS_PICK_IDS);
    return ids->column == GS_NO_INDEX || ids->path.data ? NULL : &mapper->columns[ids->column];
}

/* A column that repeats an id mostly repeats its object too, so a row can take the result of an earlier one. */
static bool repeat_result(const gs_py_objects *results, const gs_py_objects *ids, Py_ssize_t row, Py_ssize_t *recent)
{
    PyObject *id = gs_py_object_at(ids, row);
    Py_ssize_t *earlier = &recent[(uintptr_t)id * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_ROW_BITS)];
    bool repeats = *earlier < row && ids->items[*earlier] == id && !gs_py_is_collection(id);
    if (repeats)
        Py_XSETREF(results->items[row], Py_XNewRef(results->items[*earlier]));
    else
        *earlier = row;
    return repeats;
}

static bool map_each_row(const gs_py_objects *results, gs_py_row_mapper *mapper, const gs_map_rule *rule)
{
    const gs_py_objects *ids = sole_ids(mapper, rule);
    Py_ssize_t recent[1 << RECENT_ROW_BITS] = {0};
    for (Py_ssize_t row = 0; row < results->count; row++) {
        if (row % ROWS_BETWEEN_SIGNAL_CHECKS == 0 && PyErr_CheckSignals() < 0)
            return false;
        if (ids && repeat_result(results, ids, row, recent))
            continue;
        PyObject *value;
        mapper->at = row;
        if (!gs_py_map_row(&value, mapper, rule))
            return false;
        if (value)
            Py_XSETREF(results->items[row], value);
    }
    return true;
}

static bool add_field(frame_mapper *m, const gs_map_rule *rule, size_t column)
{
    const gs_bound_rule *own = gs_bound(m->rows.bound, rule);
    PyObject *name = m->rows.compiled->words[rule->target];
    if (rule->kind == GS_MAP_FIELD && !own->path.data) {
        PyObject *none = PyObject_CallMethod(m->frame, "add_copy", "On", name, (Py_ssize_t)own->column);
        Py_XDECREF(none);
        return none != NULL;
    }
    gs_py_objects *results = &m->rows.columns[column];
    return each_column(m->rows.bound, rule, read_column, m) &&
           view_array(results, PyObject_CallMethod(m->frame, "add_nulls", "O", name), m->row_count) &&
           map_each_row(results, &m->rows, rule);
}

static bool add_fields(frame_mapper *m, const gs_bound_mapping *bound)
{
    size_t given = (size_t)PyTuple_GET_SIZE(m->rows.names), rule_count = bound->mapping->rule_count;
    gs_py_objects *columns = m->rows.columns = calloc(given + bound->field_count + 1, sizeof *columns);
    gs_py_indexed *picks = m->rows.picks = calloc(rule_count, sizeof *picks);
    bool ok = ((columns && picks) || PyErr_NoMemory()) && index_tables(&m->rows);
    for (size_t i = 0; ok && i < bound->field_count; i++)
        ok = add_field(m, bound->fields[i], given + i);
    for (size_t i = 0; columns && i < given + bound->field_count; i++)
        Py_XDECREF(columns[i].owner);
    for (size_t i = 0; picks && i < rule_count; i++) {
        Py_XDECREF(picks[i].table);
        gs_lookup_free(&picks[i].index);
    }
    free(columns);
    free(picks);
    return ok;
}

static PyObject *map_objects(PyObject *module, PyObject *arguments)
{
    PyObject *mapping;
    gs_bound_mapping bound = {0};
    frame_mapper m = {.rows.bound = &bound};
    if (!PyArg_ParseTuple(arguments, "OO!nOO!", &m.frame, &PyTuple_Type, &m.rows.names, &m.row_count, &mapping,
                          &PyDict_Type, &m.rows.tables))
        return NULL;
    gs_map_options options = {.host = gs_py_host(GS_DIALECT_PANDAS), .keep_columns = true};
    gs_py_compiled *compiled = gs_py_compile_for_table(mapping);
    m.rows.compiled = compiled;
    bool ok = compiled && bind(&bound, compiled, m.rows.names, m.rows.tables, options) && add_fields(&m, &bound);
    if (ok)
        gs_bound_mapping_report(&bound, m.row_count, options.host);
    gs_bound_mapping_free(&bound);
    gs_py_compiled_release(compiled);
    return ok ? Py_NewRef(Py_None) : NULL;
}

/* `streams` has room for the rows and then each table. */
static PyObject *map_streams(struct ArrowArrayStream *streams, gs_lookup_table *named, PyObject *rows,
                             const char *mapping, PyObject *tables, gs_map_options options)
{
    options.tables = named;
    bool ok = gs_py_take_stream(streams, rows);
    for (Py_ssize_t i = 0; ok && i < PyTuple_GET_SIZE(tables); i++) {
        PyObject *table;
        named[i].rows = &streams[1 + options.table_count++];
        ok = PyArg_ParseTuple(PyTuple_GET_ITEM(tables, i), "sO", &named[i].name, &table) &&
             gs_py_take_stream(named[i].rows, table);
    }
    gs_error error;
    gs_status status = ok ? GS_OK : gs_py_keep_exception(&error);
    struct ArrowArrayStream mapped;
    if (ok)
        status = GS_PY_CALL(gs_map_rows(&mapped, streams, mapping, &options, &error));
    for (size_t i = 0; i <= options.table_count; i++)
        gs_stream_release(&streams[i]);
    return gs_py_rows_result(status, &mapped, &error);
}

static PyObject *map_table(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"", "", "", "logs", "infer_types", "refuse_json", NULL};
    PyObject *rows, *tables;
    const char *mapping;
    int logs = 1, infers = 0, refuses = 0;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OsO!|$ppp", names, &rows, &mapping, &PyTuple_Type, &tables,
                                     &logs, &infers, &refuses))
        return NULL;
    gs_map_options options = {.host = logs ? gs_py_host(GS_DIALECT_ARROW) : NULL,
                              .keep_columns = true,
                              .match = gs_py_match_pattern,
                              .infer_types = infers,
                              .refuse_json = refuses};
    size_t count = 1 + (size_t)PyTuple_GET_SIZE(tables);
    struct ArrowArrayStream *streams = calloc(count, sizeof *streams);
    gs_lookup_table *named = calloc(count, sizeof *named);
    PyObject *mapped =
        streams && named ? map_streams(streams, named, rows, mapping, tables, options) : PyErr_NoMemory();
    free(streams);
    free(named);
    return mapped;
}

PyMethodDef gs_py_map_frame_functions[] = {
    {"with_nulls_as_none", with_nulls_as_none, METH_O, NULL},
    {"mapping_picks", mapping_picks, METH_O, NULL},
    {"mapping_columns", mapping_columns, METH_VARARGS, NULL},
    {"map_objects", map_objects, METH_VARARGS, NULL},
    GS_PY_METHOD("map_table", map_table),
    {NULL},
};
