/* Making Python's values from the core's. */
#include "objects/values.h"

#include <float.h>

#include "arrow/cell_format.h"
#include "text/number/number.h"
#include "value/choose.h"

#define LONGEST_REMEMBERED 24

#define FIRST_SLOT_COUNT 256
#define MOST_SLOTS 65536

/* Comparing tags spares a look at strings that are long out of the cache. */
typedef struct gs_py_remembered {
    PyObject *string;
    uint32_t tag;
    uint32_t candidate; /* The last other tag. A string is kept once it comes again, so ids push nothing out. */
} remembered;

void gs_py_strings_clear(gs_py_strings *strings)
{
    for (size_t i = 0; i < strings->slot_count; i++)
        Py_XDECREF(strings->slots[i].string);
    free(strings->slots);
    *strings = (gs_py_strings){0};
}

/* Starts small, so that small calls stay cheap. Without memory it stays as it is. */
static void grow(gs_py_strings *strings)
{
    size_t count = strings->slot_count ? 4 * strings->slot_count : FIRST_SLOT_COUNT;
    remembered *slots = calloc(count, sizeof *slots);
    if (slots) {
        size_t hit_count = strings->hit_count;
        gs_py_strings_clear(strings);
        *strings = (gs_py_strings){slots, count, 0, hit_count};
    }
}

static uint64_t load(const char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* Each byte of text of 2 to LONGEST_REMEMBERED bytes, in overlapping words. */
typedef struct short_text {
    uint64_t first, middle, last;
} short_text;

GS_ALWAYS_INLINE short_text load_short(const char *bytes, size_t size)
{
    if (size >= 8)
        return (short_text){load(bytes, 8), load(bytes + (size - 8) / 2, 8), load(bytes + size - 8, 8)};
    if (size >= 4)
        return (short_text){load(bytes, 4), 0, load(bytes + size - 4, 4)};
    return (short_text){load(bytes, 2), 0, load(bytes + size - 2, 2)};
}

GS_ALWAYS_INLINE bool has_text(PyObject *ascii, short_text text, size_t size)
{
    if ((size_t)PyUnicode_GET_LENGTH(ascii) != size)
        return false;
    short_text other = load_short((const char *)((PyASCIIObject *)ascii + 1), size);
    return ((text.first ^ other.first) | (text.middle ^ other.middle) | (text.last ^ other.last)) == 0;
}

static PyObject *decode(gs_text text)
{
    return PyUnicode_DecodeUTF8(text.data, (Py_ssize_t)text.size, "surrogatepass");
}

PyObject *gs_py_from_text(gs_text text, gs_py_strings *strings)
{
    if (!strings || text.size < 2 || text.size > LONGEST_REMEMBERED)
        return decode(text);
    if (strings->miss_count >= 2 * strings->slot_count && strings->slot_count < MOST_SLOTS)
        grow(strings);
    short_text words = load_short(text.data, text.size);
    if ((words.first | words.middle | words.last) & UINT64_C(0x8080808080808080) || !strings->slots)
        return decode(text);

    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = ((words.first + text.size) * golden + words.middle) * golden + words.last;
    uint64_t hash = (mixed ^ mixed >> 32) * golden;
    remembered *slot = &strings->slots[hash >> 48 & (strings->slot_count - 1)];
    uint32_t tag = (uint32_t)(hash >> 16);
    PyObject *string = slot->string;
    if (slot->tag == tag && string && has_text(string, words, text.size)) {
        strings->hit_count++;
        return Py_NewRef(string);
    }

    strings->miss_count++;
    if (!(string = PyUnicode_New((Py_ssize_t)text.size, 127)))
        return NULL;
    memcpy(PyUnicode_DATA(string), text.data, text.size);
    if (slot->candidate == tag) {
        Py_XSETREF(slot->string, Py_NewRef(string));
        slot->tag = tag;
    }
    slot->candidate = tag;
    return string;
}

/* In a cell, a number that a float would change is a Decimal, as it is in a column. A document has only floats. */
static PyObject *from_number(const gs_json *value, bool is_in_cell)
{
    int64_t integer;
    double number;
    gs_text text = gs_json_text(value);
    if (value->kind == GS_JSON_INTEGER && gs_int64_parse(&integer, text) == GS_NUMBER_OK)
        return PyLong_FromLongLong(integer);
    if (value->kind == GS_JSON_NUMBER && gs_double_parse(&number, text) == GS_NUMBER_OK)
        return is_in_cell && text.size > DBL_DIG && !gs_double_keeps(number, text, GS_USUAL_PLACES)
                   ? gs_py_from_decimal_text(text)
                   : PyFloat_FromDouble(number);
    PyTypeObject *type = value->kind == GS_JSON_INTEGER ? &PyLong_Type : &PyFloat_Type;
    return PyObject_CallFunction((PyObject *)type, "s#", text.data, (Py_ssize_t)text.size);
}

static PyObject *from_array(const gs_json *array, gs_py_strings *strings)
{
    PyObject *list = PyList_New(array->size);
    Py_ssize_t index = 0;
    for (const gs_json *item = array + 1; list && item < array + array->span; item += item->span)
        list = gs_py_with_item(list, index++, gs_py_from_json(item, strings));
    if (list && array->flags & GS_JSON_TUPLE)
        Py_SETREF(list, PyList_AsTuple(list));
    return list;
}

/* Takes the key and the value, either of which is NULL after a failure. Returns the dict, or drops it. */
static PyObject *with_member(PyObject *dict, PyObject *key, PyObject *value)
{
    if (!key || !value || PyDict_SetItem(dict, key, value) < 0)
        Py_CLEAR(dict);
    Py_XDECREF(key);
    Py_XDECREF(value);
    return dict;
}

static PyObject *from_json_text(gs_text text, gs_json_parser *parser, gs_py_strings *strings)
{
    const gs_json *value;
    gs_error error;
    if (gs_json_parse(&value, parser, text, GS_JSON_OR_PYTHON, &error) != GS_OK)
        return gs_py_raise(&error);
    return gs_py_from_json(value, strings);
}

static PyObject *from_key(const gs_json *key, gs_py_strings *strings)
{
    if (!(key->flags & GS_JSON_BARE_KEY))
        return gs_py_from_text(gs_json_text(key), strings);
    gs_json_parser parser = {0};
    PyObject *scalar = from_json_text(gs_json_text(key), &parser, NULL);
    gs_json_parser_free(&parser);
    return scalar;
}

static PyObject *from_object(const gs_json *object, gs_py_strings *strings)
{
    PyObject *dict = PyDict_New();
    for (const gs_json *key = object + 1; dict && key < object + object->span; key += 1 + key[1].span) {
        PyObject *name = from_key(key, strings);
        dict = with_member(dict, name, name ? gs_py_from_json(key + 1, strings) : NULL);
    }
    return dict;
}

PyObject *gs_py_from_json(const gs_json *value, gs_py_strings *strings)
{
    switch (value->kind) {
    case GS_JSON_NULL:
        return value->flags & GS_JSON_NAN ? PyFloat_FromDouble((double)NAN) : Py_NewRef(Py_None);
    case GS_JSON_BOOLEAN:
        return PyBool_FromLong(value->flags & GS_JSON_TRUE);
    case GS_JSON_STRING:
        return gs_py_from_text(gs_json_text(value), strings);
    case GS_JSON_ARRAY:
        return from_array(value, strings);
    case GS_JSON_OBJECT:
        return from_object(value, strings);
    default:
        return from_number(value, strings != NULL);
    }
}

static PyObject *from_struct(gs_cell cell, gs_json_parser *parser, gs_py_strings *strings)
{
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && i < cell.type->child_count; i++) {
        gs_cell field = gs_cell_field(cell, i);
        if (cell.type->children[i].is_optional && gs_cell_is_null(field))
            continue;
        PyObject *name = gs_py_from_text(gs_text_of(gs_type_name(&cell.type->children[i])), strings);
        dict = with_member(dict, name, name ? gs_py_from_cell(field, parser, strings) : NULL);
    }
    return dict;
}

static PyObject *from_map(gs_cell cell, gs_json_parser *parser, gs_py_strings *strings)
{
    PyObject *dict = PyDict_New();
    for (gs_span entries = gs_cell_span(cell); dict && entries.start < entries.end; entries.start++) {
        gs_cell entry = gs_cell_item(cell, entries.start);
        PyObject *key = gs_py_from_cell(gs_cell_field(entry, 0), parser, strings);
        dict = with_member(dict, key, key ? gs_py_from_cell(gs_cell_field(entry, 1), parser, strings) : NULL);
    }
    return dict;
}

static PyObject *from_list(gs_cell cell, gs_json_parser *parser, gs_py_strings *strings)
{
    gs_span items = gs_cell_span(cell);
    PyObject *list = PyList_New(items.end - items.start);
    for (int64_t at = items.start; list && at < items.end; at++) {
        PyObject *item = gs_py_from_cell(gs_cell_item(cell, at), parser, strings);
        list = gs_py_with_item(list, at - items.start, item);
    }
    return list;
}

/* For decimals, extensions, and narrow floats, whose digits widening would change. */
static PyObject *from_digits(gs_cell cell)
{
    gs_buffer digits = {0};
    gs_error error;
    PyObject *value = NULL;
    if (gs_cell_write_text(&digits, cell, &error) != GS_OK || gs_buffer_check(&digits, &error) != GS_OK)
        gs_py_raise(&error);
    else if (cell.type->kind == GS_KIND_EXTENSION)
        value = decode(gs_buffer_text(&digits));
    else if (cell.type->kind == GS_KIND_DECIMAL)
        value = gs_py_from_decimal_text(gs_buffer_text(&digits));
    else
        value = PyObject_CallFunction((PyObject *)&PyFloat_Type, "s#", digits.data, (Py_ssize_t)digits.size);
    gs_buffer_free(&digits);
    return value;
}

PyObject *gs_py_from_cell(gs_cell cell, gs_json_parser *parser, gs_py_strings *strings)
{
    if (gs_cell_is_null(cell))
        Py_RETURN_NONE;
    switch (cell.type->kind) {
    case GS_KIND_TEXT:
        return gs_py_from_text(gs_cell_text(cell), strings);
    case GS_KIND_JSON:
        return from_json_text(gs_cell_text(cell), parser, strings);
    case GS_KIND_BYTES:
        return PyBytes_FromStringAndSize(gs_cell_text(cell).data, (Py_ssize_t)gs_cell_text(cell).size);
    case GS_KIND_BOOLEAN:
        return PyBool_FromLong(gs_cell_boolean(cell));
    case GS_KIND_INT:
        return PyLong_FromLongLong(gs_cell_int(cell));
    case GS_KIND_UINT:
        return PyLong_FromUnsignedLongLong(gs_cell_uint(cell));
    case GS_KIND_FLOAT:
        return cell.type->width == 8 ? PyFloat_FromDouble(gs_cell_double(cell)) : from_digits(cell);
    case GS_KIND_DECIMAL:
    case GS_KIND_EXTENSION:
        return from_digits(cell);
    case GS_KIND_STRUCT:
        return from_struct(cell, parser, strings);
    case GS_KIND_MAP:
        return from_map(cell, parser, strings);
    case GS_KIND_LIST:
        return from_list(cell, parser, strings);
    default:
        return gs_py_from_temporal(cell);
    }
}
