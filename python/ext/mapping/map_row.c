#include "mapping/map_row.h"

#include "mapping/pluck.h"
#include "objects/per_row.h"

PyObject *gs_py_row_as_dict(PyObject *row)
{
    return PyDict_Check(row) ? Py_NewRef(row) : gs_py_call_lookups("row_as_dict", PyTuple_Pack(1, row));
}

/* 1 or 0, or -1 after a failure. */
static int is_match(PyObject *match, PyObject *key)
{
    PyObject *found = PyUnicode_Check(key) ? PyObject_CallOneArg(match, key) : Py_NewRef(Py_None);
    int result = found ? found != Py_None : -1;
    Py_XDECREF(found);
    return result;
}

PyObject *gs_py_matching_fields(PyObject *row, PyObject *match, bool as_custom_fields)
{
    PyObject *fields = PyDict_New(), *key, *value;
    for (Py_ssize_t at = 0; fields && PyDict_Next(row, &at, &key, &value);) {
        Py_INCREF(key);
        Py_INCREF(value);
        int matches = is_match(match, key);
        if (matches < 0 || (matches && PyDict_SetItem(fields, key, value) < 0))
            Py_CLEAR(fields);
        Py_DECREF(key);
        Py_DECREF(value);
    }
    if (fields && as_custom_fields)
        Py_SETREF(fields, gs_py_custom_fields(fields));
    return fields;
}

/* Stores a new reference, or NULL if the row has no such field. */
static inline bool get_field(PyObject **value, const gs_py_row_mapper *mapper, size_t word)
{
    *value = Py_XNewRef(PyDict_GetItemWithError(mapper->row, mapper->compiled->words[word]));
    gs_py_prefetch_later_rows(*value);
    return *value || !PyErr_Occurred();
}

PyObject *gs_py_find_lookup(const gs_py_row_mapper *mapper, const gs_rule *pick)
{
    const gs_py_compiled *compiled = mapper->compiled;
    PyObject *arguments =
        PyTuple_Pack(3, mapper->tables, compiled->words[pick->table], gs_py_rule_extra(compiled, pick));
    PyObject *lookup = gs_py_call_lookups("of_named_table", arguments);
    return lookup ? lookup : gs_py_blame_rule(compiled, pick);
}

static bool pick_ids(PyObject **value, const gs_py_row_mapper *mapper, const gs_rule *rule, PyObject *ids)
{
    PyObject *lookup = mapper->lookups
                           ? Py_NewRef(PyList_GET_ITEM(mapper->lookups, rule - mapper->compiled->mapping.rules))
                           : gs_py_find_lookup(mapper, rule);
    PyObject *partition = NULL;
    bool is_partitioned = rule->partition != GS_NO_INDEX;
    bool ok = lookup && (!is_partitioned || get_field(&partition, mapper, rule->partition));
    if (ok && lookup != Py_None) {
        gs_py_matches matches = mapper->lookups && !rule->is_list ? GS_PY_LAST_MATCH : GS_PY_ALL_MATCHES;
        *value = gs_py_pluck(lookup, ids, is_partitioned && !partition ? Py_None : partition, matches);
        ok = *value != NULL;
    }
    Py_XDECREF(partition);
    Py_XDECREF(lookup);
    return ok;
}

static bool map_pick(PyObject **value, const gs_py_row_mapper *mapper, const gs_rule *rule)
{
    PyObject *ids = NULL;
    if ((!rule->ids_are_bare || mapper->lookups) && !get_field(&ids, mapper, rule->source))
        return false;
    if (!ids && rule->ids_are_bare)
        ids = Py_NewRef(mapper->compiled->words[rule->source]);
    bool ok = true;
    if (!ids || gs_py_is_missing(ids))
        *value = Py_NewRef(Py_None);
    else
        ok = pick_ids(value, mapper, rule, ids);
    Py_XDECREF(ids);
    return ok;
}

static bool map_object(PyObject **dict, const gs_py_row_mapper *mapper, const gs_rule *rule);
static bool map_list(PyObject **list, const gs_py_row_mapper *mapper, const gs_rule *rule);

GS_ALWAYS_INLINE bool map_rule(PyObject **value, const gs_py_row_mapper *mapper, const gs_rule *rule)
{
    *value = NULL;
    switch (rule->kind) {
    case GS_RULE_FIELD:
        if (!get_field(value, mapper, rule->source))
            return false;
        if (*value && gs_py_is_missing(*value))
            Py_CLEAR(*value);
        return true;
    case GS_RULE_OBJECT:
        return map_object(value, mapper, rule);
    case GS_RULE_LIST:
        return map_list(value, mapper, rule);
    case GS_RULE_PICK:
        return map_pick(value, mapper, rule);
    case GS_RULE_PICK_REGEX:
        *value = gs_py_matching_fields(mapper->row, gs_py_rule_extra(mapper->compiled, rule), rule->as_custom_fields);
        return *value != NULL;
    default:
        return true;
    }
}

static bool map_object(PyObject **dict, const gs_py_row_mapper *mapper, const gs_rule *rule)
{
    GS_EACH_RULE (member, rule) {
        PyObject *value;
        bool ok = map_rule(&value, mapper, member);
        if (value) {
            ok = (*dict || (*dict = PyDict_New())) &&
                 PyDict_SetItem(*dict, mapper->compiled->words[member->target], value) == 0;
            Py_DECREF(value);
        }
        if (!ok) {
            Py_CLEAR(*dict);
            return false;
        }
    }
    return true;
}

/* Takes the value. */
static bool add_to_list(PyObject **list, PyObject *value, const gs_rule *rule)
{
    bool is_spliced = rule->kind != GS_RULE_OBJECT && rule->kind != GS_RULE_LIST && gs_py_is_collection(value);
    if (!*list && !is_spliced && (*list = PyList_New(1))) {
        PyList_SET_ITEM(*list, 0, value);
        return true;
    }
    bool ok =
        (*list || (is_spliced && (*list = PyList_New(0)))) &&
        (is_spliced ? PyList_SetSlice(*list, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, value) : PyList_Append(*list, value)) == 0;
    Py_DECREF(value);
    return ok;
}

static bool map_list(PyObject **list, const gs_py_row_mapper *mapper, const gs_rule *rule)
{
    GS_EACH_RULE (item, rule) {
        PyObject *value;
        bool ok = map_rule(&value, mapper, item);
        if (value == Py_None)
            Py_CLEAR(value);
        if (!ok || (value && !add_to_list(list, value, item))) {
            Py_CLEAR(*list);
            return false;
        }
    }
    if (*list && PyList_GET_SIZE(*list) == 0)
        Py_CLEAR(*list);
    return true;
}

bool gs_py_map_row(PyObject **value, const gs_py_row_mapper *mapper, const gs_rule *rule)
{
    return map_rule(value, mapper, rule);
}
