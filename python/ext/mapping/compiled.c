#include "mapping/compiled.h"

#include "objects/values.h"
#include "text/json/write.h"

/* A script alternates between a few mappings: one for each stream, or for a parent and its lines. */
#define REMEMBERED 32

/* One key or value of a mapping, in the order of its gs_json values. A caller may change any part of a dict between
 * two calls, so each call walks it against these. */
typedef struct mark {
    PyObject *leaf;  /* NULL for a container. */
    Py_ssize_t size; /* Of a container. */
    bool is_dict;
} mark;

static gs_py_compiled *recent[REMEMBERED]; /* The latest first. */

static bool is_sequence(PyObject *value)
{
    return PyList_Check(value) || PyTuple_Check(value);
}

static inline bool is_same_leaf(PyObject *value, PyObject *leaf)
{
    return value == leaf || (PyUnicode_Check(value) && PyUnicode_Check(leaf) && PyUnicode_Compare(value, leaf) == 0);
}

/* The mark after those of the container, or NULL if it differs from them. Runs no Python code. */
static const mark *match_container(PyObject *value, const mark *at);

static inline const mark *match_value(PyObject *value, const mark *at)
{
    return !at->leaf ? match_container(value, at) : is_same_leaf(value, at->leaf) ? at + 1 : NULL;
}

static const mark *match_container(PyObject *value, const mark *at)
{
    Py_ssize_t size = at->size, position = 0;
    if (!at++->is_dict) {
        if (!is_sequence(value) || PySequence_Fast_GET_SIZE(value) != size)
            return NULL;
        while (at && position < size)
            at = match_value(PySequence_Fast_GET_ITEM(value, position++), at);
        return at;
    }
    if (!PyDict_Check(value) || PyDict_GET_SIZE(value) != size)
        return NULL;
    PyObject *key, *item;
    while (at && size-- > 0 && PyDict_Next(value, &position, &key, &item))
        at = is_same_leaf(key, at->leaf) ? match_value(item, at + 1) : NULL;
    return at;
}

static const mark *marks_of(const gs_py_compiled *compiled)
{
    return (const mark *)(const void *)compiled->outline.data;
}

/* Any other leaf is written as a number, which the compiler takes as a constant, and else refuses with its path. */
static gs_status trace_leaf(gs_py_compiled *compiled, gs_buffer *json, PyObject *value, bool is_key, gs_error *error)
{
    mark *added = gs_buffer_extend(&compiled->outline, sizeof *added);
    if (!added)
        return gs_fail_memory(error);
    *added = (mark){.leaf = Py_NewRef(value)};
    if (PyUnicode_Check(value) || PyBool_Check(value) || gs_py_kind_of(value) == GS_PY_NULL ||
        (is_key && (PyLong_Check(value) || PyFloat_Check(value) || gs_py_is_a(value, "numpy.generic"))))
        return gs_py_write_json(json, value, error);
    if (is_key)
        return gs_fail(error, GS_ERROR_ARGUMENT, "mapping: a key cannot be a %s", Py_TYPE(value)->tp_name);
    gs_buffer_append_char(json, '0');
    return GS_OK;
}

/* Writes the JSON and the outline. Runs no Python code. */
static gs_status trace(gs_py_compiled *compiled, gs_buffer *json, PyObject *value, int depth, gs_error *error)
{
    bool is_dict = PyDict_Check(value);
    if (!is_dict && !is_sequence(value))
        return trace_leaf(compiled, json, value, false, error);
    if (depth == GS_MAX_DEPTH)
        return gs_fail(error, GS_ERROR_LIMIT, "mapping: it contains itself, or is nested more than %d deep",
                       GS_MAX_DEPTH);
    Py_ssize_t size = is_dict ? PyDict_GET_SIZE(value) : PySequence_Fast_GET_SIZE(value), position = 0;
    gs_buffer_append(&compiled->outline, &(mark){.size = size, .is_dict = is_dict}, sizeof(mark));
    gs_buffer_append_char(json, is_dict ? '{' : '[');
    for (Py_ssize_t i = 0; i < size; i++) {
        PyObject *key, *item = is_dict ? NULL : PySequence_Fast_GET_ITEM(value, i);
        gs_json_write_comma(json);
        if (is_dict && PyDict_Next(value, &position, &key, &item)) {
            GS_TRY(trace_leaf(compiled, json, key, true, error));
            gs_buffer_append_char(json, ':');
        }
        GS_TRY(trace(compiled, json, item, depth + 1, error));
    }
    gs_buffer_append_char(json, is_dict ? '}' : ']');
    return GS_OK;
}

static gs_status compile_rules(gs_py_compiled *compiled, gs_buffer *json, PyObject *mapping, gs_mapping_use use,
                               gs_error *error)
{
    GS_TRY(trace(compiled, json, mapping, 0, error));
    GS_TRY(gs_buffer_check(json, error));
    GS_TRY(gs_buffer_check(&compiled->outline, error));
    GS_TRY(gs_mapping_compile(&compiled->mapping, gs_buffer_text(json), GS_JSON_OR_PYTHON, use, error));
    if (compiled->mapping.root->span == compiled->outline.size / sizeof(mark))
        return GS_OK;
    return gs_fail(error, GS_ERROR_ARGUMENT, "mapping: two keys of one dict have the same text, as 1 and \"1\" do");
}

PyObject *gs_py_constant(const gs_py_compiled *compiled, const gs_json *value)
{
    const mark *own = marks_of(compiled) + (value - compiled->mapping.root);
    if (own->leaf)
        return Py_NewRef(own->leaf);
    PyObject *made = own->is_dict ? PyDict_New() : PyList_New(0);
    GS_JSON_EACH_ITEM (item, value)
        if (made && !gs_py_append_new(made, gs_py_constant(compiled, item)))
            Py_CLEAR(made);
    GS_JSON_EACH_MEMBER (key, value) {
        PyObject *member = made ? gs_py_constant(compiled, key + 1) : NULL;
        if (!member || PyDict_SetItem(made, own[key - value].leaf, member) < 0)
            Py_CLEAR(made);
        Py_XDECREF(member);
    }
    return made;
}

PyObject *gs_py_call_lookups(const char *function, PyObject *arguments)
{
    static PyObject *module;
    if (arguments && !module)
        module = PyImport_ImportModule("gluestick._transform.lookups");
    PyObject *callable = arguments && module ? PyObject_GetAttrString(module, function) : NULL;
    PyObject *result = callable ? PyObject_Call(callable, arguments, NULL) : NULL;
    Py_XDECREF(callable);
    Py_XDECREF(arguments);
    return result;
}

PyObject *gs_py_blame_rule(const gs_py_compiled *compiled, const gs_map_rule *rule)
{
    if (!PyErr_ExceptionMatches(PyExc_ValueError))
        return NULL;
    gs_error error;
    gs_py_blame_data(&error);
    error.status = GS_ERROR_ARGUMENT;
    gs_mapping_locate(&error, error.status, &compiled->mapping, rule);
    return gs_py_raise(&error);
}

gs_status gs_py_match_pattern(bool *matches, void *context, const char *pattern, const char *name, gs_error *error)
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

/* A gluestick._transform.lookups.Wanted. */
static PyObject *wanted_columns(const gs_py_compiled *compiled, const gs_map_rule *pick)
{
    PyObject **words = compiled->words;
    const gs_map_rule *taken = pick + GS_PICK_FIRST_TAKEN;
    Py_ssize_t count = pick + pick->span - taken;
    size_t partition = pick[GS_PICK_PARTITION].source;
    PyObject *fields = pick->picks_objects ? PyTuple_New(count) : Py_NewRef(words[taken->source]);
    for (Py_ssize_t i = 0; fields && pick->picks_objects && i < count; i++)
        PyTuple_SET_ITEM(fields, i, Py_NewRef(words[taken[i].source]));
    return Py_BuildValue("OON", words[pick->id_field], partition == GS_NO_INDEX ? Py_None : words[partition], fields);
}

static bool make_objects(gs_py_compiled *compiled)
{
    const gs_mapping *mapping = &compiled->mapping;
    compiled->words = calloc(mapping->words.count + 1, sizeof(PyObject *));
    compiled->extras = calloc(mapping->rule_count, sizeof(PyObject *));
    if (!compiled->words || !compiled->extras)
        return PyErr_NoMemory();
    /* Interned, so that most rows' keys are found by their address. */
    for (size_t i = 0; i < mapping->words.count; i++)
        if (!(compiled->words[i] = PyUnicode_InternFromString(gs_mapping_word(mapping, i).data)))
            return false;
    for (size_t i = 0; i < mapping->rule_count; i++) {
        const gs_map_rule *rule = &mapping->rules[i];
        if (rule->kind == GS_MAP_PICK)
            compiled->extras[i] = wanted_columns(compiled, rule);
        else if (rule->kind == GS_MAP_PICK_REGEX)
            compiled->extras[i] = gs_py_call_lookups("matcher", PyTuple_Pack(1, compiled->words[rule->source]));
        else
            continue;
        if (!compiled->extras[i])
            return gs_py_blame_rule(compiled, rule);
    }
    return true;
}

static gs_py_compiled *compile_anew(PyObject *mapping, gs_mapping_use use)
{
    gs_py_compiled *compiled = calloc(1, sizeof *compiled);
    if (!compiled)
        return (void *)PyErr_NoMemory();
    compiled->references = 1;
    gs_error error;
    gs_buffer json = {0};
    gs_status status = compile_rules(compiled, &json, mapping, use, &error);
    gs_buffer_free(&json);
    if (status != GS_OK)
        gs_py_raise(&error);
    else if (make_objects(compiled))
        return compiled;
    gs_py_compiled_release(compiled);
    return NULL;
}

gs_py_compiled *gs_py_compile_for_table(PyObject *mapping)
{
    return compile_anew(mapping, GS_MAPPING_OF_TABLE);
}

gs_py_compiled *gs_py_compile_for_row(PyObject *mapping)
{
    size_t at = 0;
    while (at < REMEMBERED && recent[at] && !match_container(mapping, marks_of(recent[at])))
        at++;
    bool is_known = at < REMEMBERED && recent[at];
    gs_py_compiled *compiled = is_known ? recent[at] : compile_anew(mapping, GS_MAPPING_OF_ROW);
    if (!compiled)
        return NULL;
    gs_py_compiled *forgotten = is_known ? NULL : recent[at = REMEMBERED - 1];
    for (; at > 0; at--)
        recent[at] = recent[at - 1];
    recent[0] = compiled;
    compiled->references++;
    gs_py_compiled_release(forgotten);
    return compiled;
}

void gs_py_compiled_release(gs_py_compiled *compiled)
{
    if (!compiled || --compiled->references > 0)
        return;
    const mark *marks = marks_of(compiled);
    for (size_t i = 0; i < compiled->outline.size / sizeof *marks; i++)
        Py_XDECREF(marks[i].leaf);
    for (size_t i = 0; compiled->words && i < compiled->mapping.words.count; i++)
        Py_XDECREF(compiled->words[i]);
    for (size_t i = 0; compiled->extras && i < compiled->mapping.rule_count; i++)
        Py_XDECREF(compiled->extras[i]);
    free((void *)compiled->words);
    free((void *)compiled->extras);
    gs_buffer_free(&compiled->outline);
    gs_mapping_free(&compiled->mapping);
    free(compiled);
}
