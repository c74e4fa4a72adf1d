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

static PyObject *matching_columns(const gs_py_row_mapper *mapper, const gs_map_rule *rule)
{
    const gs_buffer *matches = &gs_bound(mapper->bound, rule)->matches;
    PyObject *fields = PyDict_New();
    for (size_t i = 0; fields && i < matches->size / sizeof(size_t); i++) {
        size_t column = ((const size_t *)(const void *)matches->data)[i];
        PyObject *value = gs_py_object_at(&mapper->columns[column], mapper->at);
        if (PyDict_SetItem(fields, PyTuple_GET_ITEM(mapper->names, (Py_ssize_t)column),
                           gs_py_is_missing(value) ? Py_None : value) < 0)
            Py_CLEAR(fields);
    }
    if (fields && rule->as_custom_fields)
        Py_SETREF(fields, gs_py_custom_fields(fields));
    return fields;
}

/* Replaces a value by its member with the longest name that the path starts with, and takes that name off the path.
 * The value becomes NULL if it has none. */
static bool descend(PyObject **value, gs_text *path)
{
    PyObject *member = NULL;
    gs_text name = *path;
    while (PyDict_Check(*value) && !PyErr_Occurred()) {
        PyObject *key = PyUnicode_FromStringAndSize(name.data, (Py_ssize_t)name.size);
        member = key ? Py_XNewRef(PyDict_GetItemWithError(*value, key)) : NULL;
        Py_XDECREF(key);
        if (member || (name = gs_path_shorten(name)).size == 0)
            break;
    }
    *path = name.size < path->size ? gs_text_from(*path, name.size + 1) : (gs_text){0};
    Py_SETREF(*value, member);
    return !PyErr_Occurred();
}

/* Replaces a str by the dict that it holds, if it holds one. */
static bool parse_text(PyObject **value)
{
    gs_buffer text = {0};
    gs_json_parser parser = {0};
    const gs_json *object = NULL;
    gs_error error;
    bool ok = gs_py_key_append(&text, *value) &&
              ((gs_buffer_check(&text, &error) == GS_OK &&
                gs_path_parse_text(&object, &parser, gs_buffer_text(&text), &error) == GS_OK) ||
               gs_py_raise(&error));
    if (object)
        Py_SETREF(*value, gs_py_from_json(object, NULL));
    gs_json_parser_free(&parser);
    gs_buffer_free(&text);
    return ok && *value;
}

/* Replaces a field's value by what lies along the path, or by NULL. `bound` is NULL for a single row. */
static bool follow(PyObject **value, gs_text path, gs_bound_rule *bound)
{
    bool ok = !PyUnicode_Check(*value) || parse_text(value);
    while (ok && *value && path.data) {
        if (gs_py_is_missing(*value))
            return true;
        ok = descend(value, &path);
    }
    if (bound)
        ++*(*value ? &bound->hits : &bound->misses);
    return ok;
}

static bool follow_from_row(PyObject **value, const gs_py_row_mapper *mapper, const gs_map_rule *rule)
{
    gs_text path = gs_mapping_word(&mapper->compiled->mapping, rule->source);
    *value = Py_NewRef(mapper->row);
    return descend(value, &path) && (!*value || !path.data || follow(value, path, NULL));
}

/* Takes a value that is missing as none. */
static inline bool map_field(PyObject **value, const gs_py_row_mapper *mapper, const gs_map_rule *rule)
{
    bool ok;
    if (!mapper->bound) {
        *value = Py_XNewRef(PyDict_GetItemWithError(mapper->row, mapper->compiled->words[rule->source]));
        gs_py_prefetch_later_rows(*value);
        ok = *value || (!PyErr_Occurred() && (!rule->is_dotted || follow_from_row(value, mapper, rule)));
    } else {
        gs_bound_rule *bound = gs_bound(mapper->bound, rule);
        *value = Py_NewRef(bound->column == GS_NO_INDEX ? mapper->compiled->words[rule->source]
                                                        : gs_py_object_at(&mapper->columns[bound->column], mapper->at));
        ok = !bound->path.data || follow(value, bound->path, bound);
    }
    if (*value && (!ok || gs_py_is_missing(*value)))
        Py_CLEAR(*value);
    return ok;
}

static bool map_lookup(PyObject **value, const gs_py_row_mapper *mapper, const gs_map_rule *rule)
{
    PyObject *source;
    bool ok = map_field(&source, mapper, rule + 1);
    if (!source)
        return ok;
    gs_buffer key = {0};
    ok = gs_py_key_append(&key, source);
    const gs_json *entry = ok ? gs_map_rule_entry(rule, &key, PyUnicode_Check(source)) : NULL;
    ok = ok && (!key.failed || PyErr_NoMemory());
    gs_buffer_free(&key);
    Py_DECREF(source);
    if (mapper->bound)
        ++*(entry ? &gs_bound(mapper->bound, rule)->hits : &gs_bound(mapper->bound, rule)->misses);
    return ok && (!entry || (*value = gs_py_constant(mapper->compiled, entry)));
}

PyObject *gs_py_find_table(const gs_py_row_mapper *mapper, const gs_map_rule *pick)
{
    const gs_py_compiled *compiled = mapper->compiled;
    PyObject *arguments = PyTuple_Pack(4, mapper->tables, compiled->words[pick->source],
                                       gs_py_rule_extra(compiled, pick), mapper->bound ? Py_True : Py_False);
    PyObject *table = gs_py_call_lookups("named_table", arguments);
    return table ? table : gs_py_blame_rule(compiled, pick);
}

static bool pick_ids(PyObject **value, const gs_py_row_mapper *mapper, const gs_map_rule *rule, PyObject *ids)
{
    gs_py_indexed *indexed = mapper->picks ? &mapper->picks[rule - mapper->compiled->mapping.rules] : NULL;
    PyObject *table = indexed ? Py_NewRef(indexed->table) : gs_py_find_table(mapper, rule), *partition = NULL;
    bool is_partitioned = rule[GS_PICK_PARTITION].kind == GS_MAP_FIELD;
    bool ok = table && (!is_partitioned || map_field(&partition, mapper, rule + GS_PICK_PARTITION));
    if (ok && table != Py_None) {
        *value = gs_py_pluck(table, indexed ? &indexed->index : NULL, ids,
                             is_partitioned && !partition ? Py_None : partition, rule->takes_all);
        ok = *value != NULL;
    }
    Py_XDECREF(partition);
    Py_XDECREF(table);
    return ok;
}

static bool map_pick(PyObject **value, const gs_py_row_mapper *mapper, const gs_map_rule *rule)
{
    PyObject *ids;
    if (!gs_py_map_row(&ids, mapper, rule + GS_PICK_IDS))
        return false;
    bool ok = !ids || pick_ids(value, mapper, rule, ids);
    if (!ids)
        *value = Py_NewRef(Py_None);
    Py_XDECREF(ids);
    return ok;
}

static bool map_object(PyObject **dict, const gs_py_row_mapper *mapper, const gs_map_rule *rule);
static bool map_list(PyObject **list, const gs_py_row_mapper *mapper, const gs_map_rule *rule);

static bool map_other(PyObject **value, const gs_py_row_mapper *mapper, const gs_map_rule *rule)
{
    bool ok = true;
    if (rule->kind == GS_MAP_PICK) {
        ok = map_pick(value, mapper, rule);
    } else if (rule->kind == GS_MAP_LOOKUP) {
        ok = map_lookup(value, mapper, rule);
    } else if (rule->kind == GS_MAP_CONST) {
        ok = (*value = gs_py_constant(mapper->compiled, rule->value)) != NULL;
    } else if (rule->kind == GS_MAP_PICK_REGEX) {
        PyObject *match = gs_py_rule_extra(mapper->compiled, rule);
        *value = mapper->bound ? matching_columns(mapper, rule)
                               : gs_py_matching_fields(mapper->row, match, rule->as_custom_fields);
        ok = *value != NULL;
    }
    if (*value && !rule->keeps_null && gs_py_is_missing(*value))
        Py_CLEAR(*value);
    return ok;
}

GS_ALWAYS_INLINE bool map_rule(PyObject **value, const gs_py_row_mapper *mapper, const gs_map_rule *rule)
{
    *value = NULL;
    if (mapper->bound && !gs_bound(mapper->bound, rule)->has_source)
        return true;
    return rule->kind == GS_MAP_FIELD    ? map_field(value, mapper, rule)
           : rule->kind == GS_MAP_OBJECT ? map_object(value, mapper, rule)
           : rule->kind == GS_MAP_LIST   ? map_list(value, mapper, rule)
                                         : map_other(value, mapper, rule);
}

static bool map_object(PyObject **dict, const gs_py_row_mapper *mapper, const gs_map_rule *rule)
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
static bool add_to_list(PyObject **list, PyObject *value, const gs_map_rule *rule)
{
    bool is_spliced = gs_map_rule_is_spliced(rule) && !PyDict_CheckExact(value) && gs_py_is_collection(value);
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

static bool map_list(PyObject **list, const gs_py_row_mapper *mapper, const gs_map_rule *rule)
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

bool gs_py_map_row(PyObject **value, const gs_py_row_mapper *mapper, const gs_map_rule *rule)
{
    return map_rule(value, mapper, rule);
}
