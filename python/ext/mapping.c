/* Mapping rows, columns of objects and Arrow tables. */
#include "map_row.h"
#include "per_row.h"
#include "pluck.h"

static PyObject *map_fields(PyObject *module, PyObject *const *arguments, Py_ssize_t count, PyObject *keywords)
{
    static const gs_py_signature signature = {"map_fields", 2, {"row", "mapping", "other_data"}};
    PyObject *given[3] = {NULL}, *mapped = NULL;
    if (!gs_py_unpack(given, &signature, arguments, count, keywords))
        return NULL;
    gs_py_compiled *compiled = gs_py_compile(given[1]);
    gs_py_row_mapper mapper = {compiled, compiled ? gs_py_row_as_dict(given[0]) : NULL, given[2] ? given[2] : Py_None};
    if (mapper.row && gs_py_map_row(&mapped, &mapper, compiled->mapping.rules) && !mapped)
        mapped = gs_py_dict_new();
    Py_XDECREF(mapper.row);
    gs_py_compiled_release(compiled);
    return mapped;
}

static PyObject *pluck_fields_by_regex(PyObject *module, PyObject *const *arguments, Py_ssize_t count,
                                       PyObject *keywords)
{
    static const gs_py_signature signature = {"pluck_fields_by_regex", 2, {"row", "regex_field", "return_as_cf"}};
    PyObject *given[3] = {NULL};
    if (!gs_py_unpack(given, &signature, arguments, count, keywords))
        return NULL;
    int as_custom_fields = given[2] ? PyObject_IsTrue(given[2]) : 0;
    PyObject *match = as_custom_fields < 0 ? NULL : gs_py_call_lookups("matcher", PyTuple_Pack(1, given[1]));
    PyObject *row = match ? gs_py_row_as_dict(given[0]) : NULL;
    PyObject *fields = row ? gs_py_matching_fields(row, match, as_custom_fields) : NULL;
    Py_XDECREF(row);
    Py_XDECREF(match);
    return fields;
}

static PyObject *index_table(PyObject *module, PyObject *arguments)
{
    PyObject *ids, *partitions;
    return PyArg_ParseTuple(arguments, "OO", &ids, &partitions) ? gs_py_index_table(ids, partitions) : NULL;
}

static PyObject *pluck(PyObject *module, PyObject *arguments)
{
    PyObject *lookup, *ids, *partition = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O|O", &PyTuple_Type, &lookup, &ids, &partition))
        return NULL;
    return gs_py_pluck(lookup, ids, partition, GS_PY_ALL_MATCHES);
}

static PyObject *nulls_to_none(PyObject *module, PyObject *array)
{
    enum { PREFETCH_ROWS = 12 }; /* The objects lie all over the heap. */
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view, PyBUF_CONTIG | PyBUF_FORMAT) < 0)
        return NULL;
    bool holds_objects = strcmp(view.format, "O") == 0;
    PyObject **items = (PyObject **)view.buf;
    Py_ssize_t count = holds_objects ? view.len / view.itemsize : 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (i + PREFETCH_ROWS < count)
            __builtin_prefetch(items[i + PREFETCH_ROWS]);
        if (items[i] && gs_py_is_missing(items[i]))
            Py_SETREF(items[i], Py_NewRef(Py_None));
    }
    PyBuffer_Release(&view);
    return holds_objects ? Py_NewRef(Py_None) : PyErr_Format(PyExc_TypeError, "expected an array of objects");
}

static bool list_sources(PyObject *fields, PyObject *matchers, PyObject *picks, const gs_py_compiled *compiled)
{
    PyObject **words = compiled->words;
    bool ok = true;
    for (size_t i = 0; ok && i < compiled->mapping.rule_count; i++) {
        const gs_rule *rule = &compiled->mapping.rules[i];
        bool is_pick = rule->kind == GS_RULE_PICK;
        if (rule->kind == GS_RULE_PICK_REGEX)
            ok = PyList_Append(matchers, compiled->extras[i]) == 0;
        else if (is_pick || rule->kind == GS_RULE_FIELD)
            ok = PyList_Append(fields, words[rule->source]) == 0;
        if (!is_pick)
            continue;
        ok = ok && (rule->partition == GS_NO_INDEX || PyList_Append(fields, words[rule->partition]) == 0) &&
             gs_py_append_new(picks, PyTuple_Pack(2, words[rule->table], compiled->extras[i]));
        i += rule->size; /* The fields that it holds are the table's. */
    }
    return ok;
}

static PyObject *mapping_sources(PyObject *module, PyObject *mapping)
{
    gs_py_compiled *compiled = gs_py_compile(mapping);
    PyObject *lists = compiled ? Py_BuildValue("[][][]") : NULL;
    if (lists &&
        !list_sources(PyTuple_GET_ITEM(lists, 0), PyTuple_GET_ITEM(lists, 1), PyTuple_GET_ITEM(lists, 2), compiled))
        Py_CLEAR(lists);
    gs_py_compiled_release(compiled);
    return lists;
}

static bool has_column(const gs_py_row_mapper *mapper, size_t word)
{
    return word == GS_NO_INDEX || PyDict_Contains(mapper->row, mapper->compiled->words[word]) > 0;
}

static PyObject *lookup_for_frame(const gs_py_row_mapper *mapper, const gs_rule *pick)
{
    PyObject *lookup = gs_py_find_lookup(mapper, pick);
    bool has_ids = pick->ids_are_bare || has_column(mapper, pick->source);
    if (!lookup || lookup == Py_None || (has_ids && has_column(mapper, pick->partition)))
        return lookup;
    Py_DECREF(lookup);
    gs_text name = gs_mapping_word(&mapper->compiled->mapping, has_ids ? pick->partition : pick->source);
    PyErr_Format(PyExc_ValueError, "there is no column %s", GS_QUOTE(name));
    return gs_py_blame_rule(mapper->compiled, pick);
}

/* Fills the mapper's lookups, and says whether any rule has a source among the columns and tables. */
static bool bind_to_frame(bool *has_source, gs_py_row_mapper *mapper)
{
    const gs_mapping *mapping = &mapper->compiled->mapping;
    for (const gs_rule *rule = mapping->rules; rule < mapping->rules + mapping->rule_count; rule++) {
        PyObject *found = NULL;
        if (rule->kind == GS_RULE_PICK) {
            found = lookup_for_frame(mapper, rule);
            *has_source |= found != Py_None;
        } else if (rule->kind == GS_RULE_PICK_REGEX) {
            found = gs_py_matching_fields(mapper->row, gs_py_rule_extra(mapper->compiled, rule), false);
            *has_source |= found && PyDict_GET_SIZE(found) > 0;
        } else {
            found = Py_NewRef(Py_None);
            *has_source |=
                rule->kind == GS_RULE_FIELD && rule->parent->kind != GS_RULE_PICK && has_column(mapper, rule->source);
        }
        if (!gs_py_append_new(mapper->lookups, found))
            return false;
    }
    return true;
}

static bool load_row(PyObject *row, PyObject *columns, Py_ssize_t index)
{
    PyObject *name, *column;
    bool ok = true;
    for (Py_ssize_t at = 0; ok && PyDict_Next(columns, &at, &name, &column);) {
        PyObject *value = PySequence_GetItem(column, index);
        ok = value && PyDict_SetItem(row, name, value) == 0;
        Py_XDECREF(value);
    }
    return ok;
}

static PyObject *map_each_row(const gs_py_row_mapper *mapper, PyObject *columns, Py_ssize_t count)
{
    PyObject *values = PyList_New(0), *value;
    for (Py_ssize_t i = 0; values && i < count; i++)
        if ((i % 4096 == 0 && PyErr_CheckSignals() < 0) || !load_row(mapper->row, columns, i) ||
            !gs_py_map_row(&value, mapper, mapper->compiled->mapping.rules + 1) ||
            !gs_py_append_new(values, value ? value : Py_NewRef(Py_None)))
            Py_CLEAR(values);
    return values;
}

static PyObject *map_objects(PyObject *module, PyObject *arguments)
{
    PyObject *mapping, *columns, *tables, *values = NULL;
    Py_ssize_t count;
    if (!PyArg_ParseTuple(arguments, "OO!nO", &mapping, &PyDict_Type, &columns, &count, &tables))
        return NULL;
    gs_py_compiled *compiled = gs_py_compile(mapping);
    PyObject *row = compiled ? PyDict_Copy(columns) : NULL;
    gs_py_row_mapper mapper = {compiled, row, tables, row ? PyList_New(0) : NULL};
    bool has_source = false;
    if (mapper.lookups && bind_to_frame(&has_source, &mapper))
        values = has_source ? map_each_row(&mapper, columns, count) : Py_NewRef(Py_None);
    Py_XDECREF(mapper.lookups);
    Py_XDECREF(row);
    gs_py_compiled_release(compiled);
    return values;
}

static gs_status match_with_re(bool *matches, void *context, const char *pattern, const char *name, gs_error *error)
{
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *match = gs_py_call_lookups("matcher", Py_BuildValue("(s)", pattern));
    PyObject *found = match ? PyObject_CallFunction(match, "s", name) : NULL;
    *matches = found != Py_None;
    gs_status status = found ? GS_OK : gs_py_keep_exception(error);
    Py_XDECREF(found);
    Py_XDECREF(match);
    PyGILState_Release(gil);
    return status;
}

/* `streams` has room for the rows and then each table. */
static PyObject *map_streams(struct ArrowArrayStream *streams, gs_lookup_table *named, PyObject *rows, PyObject *tables,
                             const gs_py_compiled *compiled)
{
    gs_map_options options = {gs_py_host(GS_HABITS_ARROW), named, .keep_columns = true, .match = match_with_re};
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
        GS_PY_CALL(status, gs_map_rows(&mapped, streams, compiled->json.data, &options, &error));
    for (size_t i = 0; i <= options.table_count; i++)
        gs_stream_release(&streams[i]);
    return gs_py_rows_result(status, &mapped, &error);
}

static PyObject *map_table(PyObject *module, PyObject *arguments)
{
    PyObject *rows, *mapping, *tables;
    if (!PyArg_ParseTuple(arguments, "OOO!", &rows, &mapping, &PyTuple_Type, &tables))
        return NULL;
    gs_py_compiled *compiled = gs_py_compile(mapping);
    if (!compiled)
        return NULL;
    size_t count = 1 + (size_t)PyTuple_GET_SIZE(tables);
    struct ArrowArrayStream *streams = calloc(count, sizeof *streams);
    gs_lookup_table *named = calloc(count, sizeof *named);
    PyObject *mapped = streams && named ? map_streams(streams, named, rows, tables, compiled) : PyErr_NoMemory();
    free(streams);
    free(named);
    gs_py_compiled_release(compiled);
    return mapped;
}

static PyObject *columns_with_json(PyObject *module, PyObject *table)
{
    struct ArrowArrayStream stream;
    if (!gs_py_take_stream(&stream, table))
        return NULL;
    gs_input input;
    gs_error error;
    gs_status status = gs_input_open_table(&input, &stream, &error);
    PyObject *names = status == GS_OK ? PyList_New(0) : NULL;
    for (size_t i = 0; names && i < input.type.child_count; i++) {
        const gs_type *column = &input.type.children[i];
        if (gs_type_holds(column, GS_KIND_JSON) && !gs_py_append_new(names, PyUnicode_FromString(gs_type_name(column))))
            Py_CLEAR(names);
    }
    gs_input_close(&input);
    return status == GS_OK ? names : gs_py_raise(&error);
}

PyMethodDef gs_py_mapping_functions[] = {
    GS_PY_PER_ROW(
        map_fields, "row, mapping, other_data=None",
        "Build a dict from a row, which is a dict or a pandas row. Fields with a null source are left out.\n\n"
        "`mapping` has a source for each new name: a field, a dict or list of sources, a `pick` from one of\n"
        "the tables in `other_data`, or a `pickregex`. Raises `GluestickError` if it is malformed.\n\n"
        ">>> map_fields({'name': 'Ada', 'age': None}, {'user': {'fullName': 'name', 'age': 'age'}})\n"
        "{'user': {'fullName': 'Ada'}}"),
    GS_PY_PER_ROW(pluck_fields_by_regex, "row, regex_field, return_as_cf=False",
                  "Return the fields of a row whose names start with a match of the pattern.\n\n"
                  "With `return_as_cf`, they are listed as `process_custom_fields` lists them.\n\n"
                  ">>> pluck_fields_by_regex({'id': 7, 'cf_tier': 2}, 'cf_')\n{'cf_tier': 2}"),
    {"index_table", index_table, METH_VARARGS, NULL},
    {"pluck", pluck, METH_VARARGS, NULL},
    {"nulls_to_none", nulls_to_none, METH_O, NULL},
    {"mapping_sources", mapping_sources, METH_O, NULL},
    {"map_objects", map_objects, METH_VARARGS, NULL},
    {"map_table", map_table, METH_VARARGS, NULL},
    {"columns_with_json", columns_with_json, METH_O, NULL},
    {NULL},
};
