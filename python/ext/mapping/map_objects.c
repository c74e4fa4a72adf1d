/* Mapping columns of Python objects, a row at a time. */
#include "mapping/map_frame.h"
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

PyObject *gs_py_with_nulls_as_none(PyObject *module, PyObject *array)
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

static bool has_column(const gs_py_row_mapper *mapper, size_t word)
{
    return word == GS_NO_INDEX || PyDict_Contains(mapper->row, mapper->compiled->words[word]) > 0;
}

static PyObject *lookup_for_frame(const gs_py_row_mapper *mapper, const gs_rule *pick)
{
    PyObject *lookup = gs_py_find_lookup(mapper, pick);
    if (!lookup || lookup == Py_None)
        return lookup;
    size_t absent = gs_pick_absent_column(pick, has_column(mapper, pick->source), has_column(mapper, pick->partition));
    if (absent == GS_NO_INDEX)
        return lookup;
    Py_DECREF(lookup);
    gs_text name = gs_mapping_word(&mapper->compiled->mapping, absent);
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

typedef struct named_column {
    PyObject *name;
    gs_py_objects objects;
} named_column;

/* Whether each row gets an object of the table, chosen by nothing but the value in the one column. */
static bool is_plain_pick(const gs_rule *rule, const named_column *columns)
{
    return rule->kind == GS_RULE_PICK && !rule->picks_objects && !rule->is_list && rule->partition == GS_NO_INDEX &&
           columns[0].name && !columns[1].name;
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

/* `columns` ends with one that has no name. */
static bool map_each_row(const gs_py_objects *results, const gs_py_row_mapper *mapper, const named_column *columns)
{
    const gs_rule *rule = mapper->compiled->mapping.rules + 1;
    bool may_repeat = is_plain_pick(rule, columns);
    Py_ssize_t recent[1 << RECENT_ROW_BITS] = {0};
    for (Py_ssize_t row = 0; row < results->count; row++) {
        if (row % ROWS_BETWEEN_SIGNAL_CHECKS == 0 && PyErr_CheckSignals() < 0)
            return false;
        if (may_repeat && repeat_result(results, &columns->objects, row, recent))
            continue;
        for (const named_column *column = columns; column->name; column++)
            if (PyDict_SetItem(mapper->row, column->name, gs_py_object_at(&column->objects, row)) < 0)
                return false;
        PyObject *value;
        if (!gs_py_map_row(&value, mapper, rule))
            return false;
        if (value)
            Py_XSETREF(results->items[row], value);
    }
    return true;
}

/* The mapper's row starts as the dict of the columns. */
static bool map_columns(const gs_py_objects *results, const gs_py_row_mapper *mapper)
{
    named_column *columns = calloc((size_t)PyDict_GET_SIZE(mapper->row) + 1, sizeof *columns), *end = columns;
    if (!columns)
        return PyErr_NoMemory();
    bool ok = true;
    PyObject *array;
    for (Py_ssize_t at = 0; ok && PyDict_Next(mapper->row, &at, &end->name, &array); end++)
        ok = gs_py_view_objects(&end->objects, array) &&
             (end->objects.count == results->count || PyErr_Format(PyExc_ValueError, "the columns differ in length"));
    ok = ok && map_each_row(results, mapper, columns);
    for (named_column *column = columns; column < end; column++)
        Py_XDECREF(column->objects.owner);
    free(columns);
    return ok;
}

PyObject *gs_py_map_objects(PyObject *module, PyObject *arguments)
{
    PyObject *array, *mapping, *columns, *tables;
    gs_py_objects results;
    if (!PyArg_ParseTuple(arguments, "OOO!O", &array, &mapping, &PyDict_Type, &columns, &tables) ||
        !gs_py_view_objects(&results, array))
        return NULL;
    gs_py_compiled *compiled = gs_py_compile(mapping);
    PyObject *row = compiled ? PyDict_Copy(columns) : NULL;
    gs_py_row_mapper mapper = {compiled, row, tables, row ? PyList_New(0) : NULL};
    bool has_source = false;
    bool ok = mapper.lookups && bind_to_frame(&has_source, &mapper) && (!has_source || map_columns(&results, &mapper));
    Py_XDECREF(mapper.lookups);
    Py_XDECREF(row);
    Py_DECREF(results.owner);
    gs_py_compiled_release(compiled);
    return ok ? PyBool_FromLong(has_source) : NULL;
}
