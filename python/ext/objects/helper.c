/* The helpers for single values. */
#include "objects/clean.h"
#include "objects/per_row.h"

/* A parser that has met more text than this gives its memory back. */
#define LONGEST_TEXT_FOR_SPARE_PARSER (1 << 20)

#define PARAMETERS PyObject *module, PyObject *const *arguments, Py_ssize_t count, PyObject *keywords

/* Lends the one argument of the function that uses it. */
#define ONLY_ARGUMENT(name)                                                                                            \
    (count == 1 && !keywords ? arguments[0] : only_argument(__func__, name, arguments, count, keywords))

static PyObject *only_argument(const char *function, const char *name, PyObject *const *arguments, Py_ssize_t count,
                               PyObject *keywords)
{
    PyObject *value = NULL;
    return gs_py_unpack(&value, &(gs_py_signature){function, 1, {name}}, arguments, count, keywords) ? value : NULL;
}

/* Not PyUnicode_AsUTF8, which would leave a second copy in each of the caller's strings. */
static PyObject *call_with_text(PyObject *(*function)(gs_text text), PyObject *string)
{
    if (PyUnicode_IS_COMPACT_ASCII(string))
        return function((gs_text){PyUnicode_DATA(string), (size_t)PyUnicode_GET_LENGTH(string)});
    PyObject *bytes = PyUnicode_AsUTF8String(string);
    if (!bytes) {
        gs_error error;
        gs_py_blame_data(&error);
        return gs_py_raise(&error);
    }
    Py_SETREF(bytes, function(gs_py_bytes(bytes)));
    return bytes;
}

static PyObject *parse_text(gs_text text)
{
    static gs_json_parser spare_parser;
    static gs_py_strings strings;
    /* Taken, since making objects can run the collector, and so another call. */
    gs_json_parser parser = spare_parser;
    spare_parser = (gs_json_parser){0};
    const gs_json *root;
    gs_error error;
    gs_status status = gs_json_parse(&root, &parser, text, GS_JSON_OR_PYTHON, &error);
    if (status != GS_OK)
        gs_error_locate(&error, status, "cannot read %s as JSON or a Python literal", GS_QUOTE(text));
    PyObject *parsed = status == GS_OK ? gs_py_from_json(root, &strings) : gs_py_raise(&error);
    if (status == GS_OK && text.size <= LONGEST_TEXT_FOR_SPARE_PARSER && !spare_parser.values.data)
        spare_parser = parser;
    else
        gs_json_parser_free(&parser);
    return parsed;
}

static PyObject *parse_objs(PARAMETERS)
{
    PyObject *value = ONLY_ARGUMENT("x");
    return value && PyUnicode_Check(value) ? call_with_text(parse_text, value) : Py_XNewRef(value);
}

static PyObject *clean_convert(PARAMETERS)
{
    PyObject *value = ONLY_ARGUMENT("input");
    if (value && gs_py_is_missing(value))
        Py_RETURN_NONE;
    return value ? gs_py_clean(value, true, GS_PY_DATES_ISOFORMAT) : NULL;
}

static PyObject *deep_convert_datetimes(PARAMETERS)
{
    PyObject *value = ONLY_ARGUMENT("value");
    return value ? gs_py_clean(value, false, GS_PY_DATES_EXPORTED) : NULL;
}

static PyObject *remove_nulls_deep(PARAMETERS)
{
    PyObject *value = ONLY_ARGUMENT("data");
    return value ? gs_py_clean(value, true, GS_PY_DATES_KEPT) : NULL;
}

static bool is_in_word(char c)
{
    return (gs_to_lower(c) >= 'a' && gs_to_lower(c) <= 'z') || gs_is_digit(c) || c == '_' || (unsigned char)c >= 128;
}

/* The bytes of the quoted string, word or single character that the text starts with. */
static size_t token_size(gs_text text)
{
    char first = text.data[0];
    size_t size = 1;
    if (first == '"' || first == '\'') {
        while (size < text.size && text.data[size] != first)
            size += text.data[size] == '\\' ? 2 : 1;
        return size < text.size ? size + 1 : text.size;
    }
    while (is_in_word(first) && size < text.size && is_in_word(text.data[size]))
        size++;
    return size;
}

static PyObject *write_nulls_as_none(gs_text rest)
{
    gs_buffer out = {0};
    while (rest.size > 0) {
        gs_text token = {rest.data, token_size(rest)};
        gs_buffer_append_text(&out, gs_text_is(token, "null") ? GS_TEXT("None") : token);
        rest = gs_text_from(rest, token.size);
    }
    PyObject *text = out.failed ? PyErr_NoMemory() : gs_py_from_text(gs_buffer_text(&out), NULL);
    gs_buffer_free(&out);
    return text;
}

static PyObject *clean_obj_null_values(PARAMETERS)
{
    PyObject *value = ONLY_ARGUMENT("obj");
    if (value && PyUnicode_Check(value))
        return call_with_text(write_nulls_as_none, value);
    return value && gs_py_is_missing(value) ? PyDict_New() : Py_XNewRef(value);
}

static PyObject *process_custom_fields(PARAMETERS)
{
    PyObject *row = ONLY_ARGUMENT("row");
    if (!row || PyDict_Check(row))
        return row ? gs_py_custom_fields(row) : NULL;
    if (!gs_py_is_series(row))
        Py_RETURN_NONE;
    PyObject *dict = PyObject_CallMethod(row, "to_dict", NULL);
    PyObject *fields = dict ? gs_py_custom_fields(dict) : NULL;
    Py_XDECREF(dict);
    return fields;
}

PyMethodDef gs_py_helper_functions[] = {
    GS_PY_PER_ROW(parse_objs, "x",
                  "Read text as JSON, or else as a Python literal. Any other value is returned as it is.\n\n"
                  "Nothing is evaluated. Raises `GluestickError` on text that is neither.\n\n"
                  ">>> parse_objs(\"{'id': 7, 'tags': None}\")\n{'id': 7, 'tags': None}"),
    GS_PY_PER_ROW(clean_convert, "input",
                  "Copy dicts and lists without their nulls, at every depth, and with date-times as ISO text.\n\n"
                  ">>> clean_convert({'age': None, 'scores': [10, None, 20]})\n{'scores': [10, 20]}"),
    GS_PY_PER_ROW(deep_convert_datetimes, "value",
                  "Copy nested values with their date-times as UTC text, and their dates as YYYY-MM-DD.\n\n"
                  "A date-time without a zone is taken as UTC.\n\n"
                  ">>> deep_convert_datetimes([datetime(2024, 3, 1, 12)])\n['2024-03-01T12:00:00.000000Z']"),
    GS_PY_PER_ROW(remove_nulls_deep, "data",
                  "Copy dicts and lists without their nulls, at every depth. A pandas row becomes a dict.\n\n"
                  ">>> remove_nulls_deep({'a': None, 'b': [1, float('nan')]})\n{'b': [1]}"),
    GS_PY_PER_ROW(clean_obj_null_values, "obj",
                  "Rewrite each `null` outside the strings of JSON text as `None`. A null cell gives {}.\n\n"
                  ">>> clean_obj_null_values('[null, \"annulled\"]')\n'[None, \"annulled\"]'"),
    GS_PY_PER_ROW(
        process_custom_fields, "row",
        "List the names and values of a dict or a pandas row, but for its nulls. Anything else gives None.\n\n"
        ">>> process_custom_fields({'tier': 2, 'note': None})\n[{'name': 'tier', 'value': 2}]"),
    {NULL},
};
