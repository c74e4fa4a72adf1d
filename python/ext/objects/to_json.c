/* Walking Python's values into the core's JSON writer. */
#include "objects/objects.h"
#include "objects/values.h"

#include "arrow/cell_format.h"
#include "text/json/write.h"
#include "text/number/number.h"

typedef struct style {
    int depth;
    bool keeps_infinity; /* As the word that the core's parser reads, so that the core decides what becomes of it. */
    bool decimals_are_numbers;
} style;

static gs_status write_value(gs_buffer *out, PyObject *value, style how, gs_error *error);

static gs_status write_str(gs_buffer *out, PyObject *value, gs_error *error)
{
    if (PyUnicode_IS_COMPACT_ASCII(value)) {
        gs_json_write_string(out, (gs_text){PyUnicode_DATA(value), (size_t)PyUnicode_GET_LENGTH(value)});
        return GS_OK;
    }
    PyObject *bytes = PyUnicode_AsEncodedString(value, "utf-8", "surrogatepass");
    if (!bytes)
        return gs_py_keep_exception(error);
    gs_json_write_loose_string(out, gs_py_bytes(bytes));
    Py_DECREF(bytes);
    return GS_OK;
}

static gs_status write_long_int(gs_buffer *out, PyObject *value, gs_error *error)
{
    PyObject *digits = PyLong_Type.tp_repr(value);
    if (!digits)
        return gs_py_blame_data(error);
    gs_buffer_append(out, PyUnicode_DATA(digits), (size_t)PyUnicode_GET_LENGTH(digits));
    Py_DECREF(digits);
    return GS_OK;
}

static gs_status write_number(gs_buffer *out, PyObject *value, gs_py_kind kind, gs_error *error)
{
    char *room = gs_buffer_reserve(out, GS_NUMBER_ROOM);
    if (!room)
        return gs_fail_memory(error);
    if (kind == GS_PY_FLOAT) {
        if (isinf(PyFloat_AS_DOUBLE(value)))
            return gs_fail_infinity(error);
        gs_buffer_commit(out, gs_double_format(room, PyFloat_AS_DOUBLE(value)));
        return GS_OK;
    }
    int overflow;
    long long integer = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (overflow)
        return write_long_int(out, value, error);
    gs_buffer_commit(out, gs_int64_format(room, integer));
    return GS_OK;
}

static gs_status write_temporal(gs_buffer *out, PyObject *value, gs_py_kind kind, gs_error *error)
{
    gs_instant at;
    bool has_zone;
    if (!gs_py_to_instant(&at, &has_zone, value, kind))
        return gs_py_keep_exception(error);
    if (kind == GS_PY_DATETIME && !gs_instant_is_writable(at))
        return gs_fail_far_date(error);
    char *room = gs_buffer_reserve(out, GS_DATETIME_ROOM + 3);
    if (!room)
        return gs_fail_memory(error);
    *room++ = '"';
    room = kind == GS_PY_DATETIME ? gs_instant_format(room, at)
           : kind == GS_PY_DATE   ? gs_date_format(room, at.seconds / GS_SECONDS_PER_DAY)
           : kind == GS_PY_TIME   ? gs_time_format(room, at)
                                  : gs_duration_format(room, at);
    gs_buffer_commit(out, stpcpy(room, kind == GS_PY_TIME && has_zone ? "Z\"" : "\""));
    return GS_OK;
}

/* A key that is no string becomes the text of its JSON. */
static gs_status write_key(gs_buffer *out, PyObject *key, style how, gs_error *error)
{
    if (PyUnicode_Check(key))
        return write_str(out, key, error);
    gs_buffer json = {0};
    gs_status status = write_value(&json, key, how, error);
    if (gs_text_starts_with(gs_buffer_text(&json), GS_TEXT("\"")))
        gs_buffer_append_text(out, gs_buffer_text(&json));
    else
        gs_json_write_string(out, gs_buffer_text(&json));
    out->failed |= json.failed;
    gs_buffer_free(&json);
    return status;
}

/* Writing a value can run Python code that changes its container, so each is held while it is written. */

static gs_status write_dict(gs_buffer *out, PyObject *dict, style how, gs_error *error)
{
    PyObject *key, *value;
    gs_buffer_append_char(out, '{');
    for (Py_ssize_t at = 0; PyDict_Next(dict, &at, &key, &value);) {
        Py_INCREF(key);
        Py_INCREF(value);
        gs_json_write_comma(out);
        gs_status status = write_key(out, key, how, error);
        gs_buffer_append_char(out, ':');
        if (status == GS_OK)
            status = write_value(out, value, how, error);
        Py_DECREF(key);
        Py_DECREF(value);
        GS_TRY(status);
    }
    gs_buffer_append_char(out, '}');
    return GS_OK;
}

static gs_status write_sequence(gs_buffer *out, PyObject *items, style how, gs_error *error)
{
    gs_buffer_append_char(out, '[');
    for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(items); i++) {
        PyObject *item = Py_NewRef(PySequence_Fast_GET_ITEM(items, i));
        gs_json_write_comma(out);
        gs_status status = write_value(out, item, how, error);
        Py_DECREF(item);
        GS_TRY(status);
    }
    gs_buffer_append_char(out, ']');
    return GS_OK;
}

static gs_status write_plain_value(gs_buffer *out, PyObject *value, style how, gs_error *error)
{
    PyObject *plain = gs_py_plain_value(value);
    if (!plain)
        return gs_py_blame_data(error);
    gs_status status = GS_OK;
    if (how.decimals_are_numbers && PyUnicode_Check(plain) && PyUnicode_IS_COMPACT_ASCII(plain) &&
        gs_py_is_a(value, "decimal.Decimal"))
        gs_buffer_append(out, PyUnicode_DATA(plain), (size_t)PyUnicode_GET_LENGTH(plain));
    else
        status = write_value(out, plain, how, error);
    Py_DECREF(plain);
    return status;
}

static gs_status write_value(gs_buffer *out, PyObject *value, style how, gs_error *error)
{
    gs_py_kind kind = gs_py_kind_of(value);
    switch (kind) {
    case GS_PY_NULL:
        gs_buffer_append_text(out, GS_TEXT("null"));
        return GS_OK;
    case GS_PY_BOOL:
        gs_buffer_append_text(out, value == Py_True ? GS_TEXT("true") : GS_TEXT("false"));
        return GS_OK;
    case GS_PY_INT:
    case GS_PY_FLOAT:
        if (kind == GS_PY_FLOAT && how.keeps_infinity && isinf(PyFloat_AS_DOUBLE(value))) {
            gs_buffer_append_string(out, PyFloat_AS_DOUBLE(value) < 0 ? "-Infinity" : "Infinity");
            return GS_OK;
        }
        return write_number(out, value, kind, error);
    case GS_PY_STR:
        return write_str(out, value, error);
    case GS_PY_BYTES:
        gs_buffer_append_char(out, '"');
        gs_base64_write(out, gs_py_bytes(value));
        gs_buffer_append_char(out, '"');
        return GS_OK;
    case GS_PY_DICT:
    case GS_PY_SEQUENCE:
        if (how.depth++ == GS_MAX_DEPTH)
            return gs_fail(error, GS_ERROR_LIMIT, "a value contains itself, or is nested more than %d deep",
                           GS_MAX_DEPTH);
        return (kind == GS_PY_DICT ? write_dict : write_sequence)(out, value, how, error);
    case GS_PY_OTHER:
        return write_plain_value(out, value, how, error);
    default:
        return write_temporal(out, value, kind, error);
    }
}

gs_status gs_py_write_json(gs_buffer *out, PyObject *value, gs_error *error)
{
    GS_TRY(write_value(out, value, (style){0}, error));
    return gs_buffer_check(out, error);
}

gs_status gs_py_write_cell(gs_buffer *out, PyObject *value, bool decimals_are_numbers, gs_error *error)
{
    return write_value(out, value, (style){.keeps_infinity = true, .decimals_are_numbers = decimals_are_numbers},
                       error);
}
