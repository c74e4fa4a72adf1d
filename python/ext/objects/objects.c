#include "objects/objects.h"

#include "arrow/builder.h"
#include "base/memory.h"
#include "objects/values.h"

/* Converted a batch at a time, so that workers encode one while this thread walks the next. */
#define BATCH_ROWS 4096

#define KIND(kind) (1u << GS_PY_##kind)

typedef struct column {
    gs_py_objects objects;
    Py_ssize_t next;
    PyObject *null;  /* The object that last stood for null. */
    gs_py_kind kind; /* GS_PY_OTHER for JSON. */
    /* It came from the core as nested values, whose long numbers became Decimals. */
    bool was_json;
    gs_type type;
    gs_builder builder;
} column;

/* A new reference to the row's value, or to its plain value. */
static PyObject *value_at(gs_py_kind *kind, const column *c, Py_ssize_t row)
{
    PyObject *value = Py_NewRef(gs_py_object_at(&c->objects, row));
    *kind = gs_py_kind_of(value);
    if (GS_UNLIKELY(*kind == GS_PY_OTHER)) {
        Py_SETREF(value, gs_py_plain_value(value));
        *kind = value ? gs_py_kind_of(value) : GS_PY_OTHER;
    }
    return value;
}

/* Passes over strings and repeats of the last null, which is all that most columns hold, without a branch on which. */
static Py_ssize_t skip_text(const column *c, Py_ssize_t row, const PyObject *null)
{
    for (; row < c->objects.count; row++) {
        const PyObject *value = gs_py_object_at(&c->objects, row);
        if (!((value->ob_type == &PyUnicode_Type) | (value == null)))
            break;
    }
    return row;
}

/* What the values of a column have been. */
typedef struct contents {
    unsigned kinds;
    bool has_zone;
    bool has_other_than_none;
    bool has_other_than_decimals; /* And nulls. */
} contents;

/* Stops once the values can only be JSON. */
static gs_status find_contents(contents *found, column *c, gs_error *error)
{
    const unsigned typed = KIND(BOOL) | KIND(INT) | KIND(FLOAT) | KIND(STR) | KIND(BYTES) | KIND(DATETIME) | KIND(DATE);
    for (Py_ssize_t row = 0; row < c->objects.count && !(found->kinds & ~typed) && !(found->kinds & (found->kinds - 1));
         row++) {
        gs_py_kind kind;
        PyObject *value = value_at(&kind, c, row), *given = gs_py_object_at(&c->objects, row);
        int overflow = 0;
        if (value && kind == GS_PY_INT)
            PyLong_AsLongLongAndOverflow(value, &overflow);
        bool ok = value && (kind != GS_PY_DATETIME || found->has_zone ||
                            gs_py_to_instant(&(gs_instant){0}, &found->has_zone, value, kind));
        Py_XDECREF(value);
        if (!ok)
            return gs_error_locate_cell(error, gs_py_blame_data(error), row, c->type.name);
        found->kinds |= overflow ? KIND(OTHER) : (1u << kind) & ~KIND(NULL);
        found->has_other_than_none |= given != Py_None;
        if (kind != GS_PY_NULL && !found->has_other_than_decimals)
            found->has_other_than_decimals = !gs_py_is_a(given, "decimal.Decimal");
        if (kind == GS_PY_NULL && value == given)
            Py_XSETREF(c->null, Py_NewRef(value));
        if (found->kinds == KIND(STR) && found->has_other_than_decimals)
            row = skip_text(c, row + 1, c->null) - 1;
    }
    return GS_OK;
}

/* Each value already has its type, so a column takes theirs if they agree, and is otherwise JSON. */
static gs_status choose_type(column *c, const char *declaration, gs_error *error)
{
    contents found = {0};
    GS_TRY(find_contents(&found, c, error));
    /* Readers mark the gaps of text with NaN, so a column of None says nothing of its type. */
    bool is_text = declaration ? strcmp(declaration, "text") == 0 : found.has_other_than_none || c->objects.count == 0;
    unsigned kinds = found.kinds ? found.kinds : is_text ? KIND(STR) : KIND(NULL);
    const char *if_empty = !declaration                         ? NULL
                           : strcmp(declaration, "object") == 0 ? "{\"type\":\"object\"}"
                           : strcmp(declaration, "array") == 0  ? "{\"type\":\"array\"}"
                                                                : NULL;
    c->was_json = declaration && !is_text && !if_empty;
    const struct {
        gs_py_kind kind;
        gs_type type;
    } choices[] = {
        {GS_PY_NULL, {.kind = GS_KIND_NULL}},
        {GS_PY_STR, GS_TYPE_TEXT(GS_LAYOUT_OFFSETS_64)},
        {GS_PY_BOOL, GS_TYPE_BOOLEAN},
        {GS_PY_INT, GS_TYPE_INT64},
        {GS_PY_FLOAT, GS_TYPE_DOUBLE},
        {GS_PY_BYTES, {.kind = GS_KIND_BYTES, .layout = GS_LAYOUT_OFFSETS_64}},
        {GS_PY_DATETIME, GS_TYPE_TIMESTAMP(GS_MICROS_PER_SECOND, found.has_zone ? "UTC" : NULL)},
        {GS_PY_DATE, GS_TYPE_DATE},
        {GS_PY_OTHER, GS_TYPE_JSON},
    };
    size_t chosen = 0;
    while (kinds != 1u << choices[chosen].kind && chosen + 1 < GS_COUNT(choices))
        chosen++;
    c->kind = choices[chosen].kind;
    char *name = c->type.name;
    gs_status status = gs_type_copy(&c->type, &choices[chosen].type, name, error);
    free(name);
    GS_TRY(status);
    c->type.holds_decimals = found.kinds == KIND(STR) && !found.has_other_than_decimals;
    const char *schema = c->was_json ? declaration : found.kinds ? NULL : if_empty;
    if (schema)
        GS_TRY(gs_type_declare(&c->type, gs_text_of(schema), error));
    return gs_builder_init(&c->builder, &c->type, error);
}

static gs_status append_str(gs_builder *builder, PyObject *value, gs_error *error)
{
    /* Not PyUnicode_AsUTF8, which would leave a second copy in each of the caller's strings. */
    PyObject *bytes = PyUnicode_AsUTF8String(value);
    if (!bytes)
        return gs_py_blame_data(error);
    gs_builder_append_text(builder, gs_py_bytes(bytes));
    Py_DECREF(bytes);
    return GS_OK;
}

static gs_status append_value(column *c, PyObject *value, gs_py_kind kind, gs_error *error)
{
    gs_builder *builder = &c->builder;
    size_t start = builder->bytes.size;
    gs_instant at;
    if (kind == GS_PY_NULL) {
        gs_builder_append_nulls(builder, 1);
    } else if (c->kind == GS_PY_OTHER) {
        GS_TRY(gs_py_write_cell(&builder->bytes, value, c->was_json, error));
        gs_builder_end_text(builder, start);
    } else if (kind != c->kind) {
        return gs_fail(error, GS_ERROR_ARGUMENT, "the frame changed while it was being read");
    } else if (kind == GS_PY_STR) {
        return append_str(builder, value, error);
    } else if (kind == GS_PY_BYTES) {
        gs_builder_append_text(builder, gs_py_bytes(value));
    } else if (kind == GS_PY_BOOL) {
        gs_builder_append_fixed(builder, &(char){value == Py_True});
    } else if (kind == GS_PY_INT) {
        gs_builder_append_fixed(builder, &(int64_t){PyLong_AsLongLongAndOverflow(value, &(int){0})});
    } else if (kind == GS_PY_FLOAT) {
        gs_builder_append_fixed(builder, &(double){PyFloat_AS_DOUBLE(value)});
    } else if (!gs_py_to_instant(&at, NULL, value, kind)) {
        return gs_py_blame_data(error);
    } else if (kind == GS_PY_DATE) {
        gs_builder_append_fixed(builder, &(int32_t){(int32_t)(at.seconds / GS_SECONDS_PER_DAY)});
    } else {
        gs_builder_append_fixed(builder, &(int64_t){at.seconds * GS_MICROS_PER_SECOND + at.nanos / 1000});
    }
    return GS_OK;
}

/* Appends ASCII strings and repeats of the last null, up to the first other value. */
static void append_plain_text(column *c, Py_ssize_t end)
{
    gs_builder *builder = &c->builder;
    char *valid = gs_buffer_reserve(&builder->valid, (size_t)(end - c->next));
    int64_t *ends = (int64_t *)(void *)gs_buffer_reserve(&builder->values, (size_t)(end - c->next) * sizeof *ends);
    if (!valid || !ends)
        return;
    gs_buffer bytes = builder->bytes; /* Copies, which the stores below cannot alias. */
    const column source = *c;
    Py_ssize_t row = source.next;
    for (; row < end; row++) {
        PyObject *value = gs_py_object_at(&source.objects, row);
        bool is_text = PyUnicode_CheckExact(value) && PyUnicode_IS_COMPACT_ASCII(value);
        if (!is_text && value != source.null)
            break;
        if (is_text)
            gs_buffer_append(&bytes, (PyASCIIObject *)value + 1, (size_t)PyUnicode_GET_LENGTH(value));
        *valid++ = is_text;
        *ends++ = (int64_t)bytes.size;
    }
    c->next = row;
    builder->bytes = bytes;
    gs_buffer_commit(&builder->valid, valid);
    gs_buffer_commit(&builder->values, (char *)ends);
}

static gs_status append_rows(column *c, Py_ssize_t end, gs_error *error)
{
    for (; c->next < end; c->next++) {
        if (c->kind == GS_PY_STR)
            append_plain_text(c, end);
        if (c->next == end)
            break;
        gs_py_kind kind;
        PyObject *value = value_at(&kind, c, c->next);
        gs_status status = value ? append_value(c, value, kind, error) : gs_py_blame_data(error);
        Py_XDECREF(value);
        if (status != GS_OK)
            return gs_error_locate_cell(error, status, c->next, c->type.name);
    }
    return GS_OK;
}

static gs_status next_array(struct ArrowArray *array, void *state, gs_error *error)
{
    column *c = state;
    if (c->next == c->objects.count)
        return GS_OK;
    PyGILState_STATE gil = PyGILState_Ensure();
    gs_status status =
        append_rows(c, c->objects.count - c->next < BATCH_ROWS ? c->objects.count : c->next + BATCH_ROWS, error);
    PyGILState_Release(gil);
    GS_TRY(status);
    return gs_builder_finish(array, &c->builder, error);
}

static void free_column(void *state)
{
    column *c = state;
    gs_builder_free(&c->builder);
    gs_type_free(&c->type);
    gs_py_release_anywhere(c->objects.owner);
    gs_py_release_anywhere(c->null);
    free(c);
}

static gs_status open_column(column *c, PyObject *objects, const char *name, const char *declaration, gs_error *error)
{
    GS_TRY(gs_string_copy(&c->type.name, name, error));
    if (!gs_py_view_objects(&c->objects, objects))
        return gs_py_keep_exception(error);
    return choose_type(c, declaration, error);
}

gs_status gs_py_object_column(struct ArrowArrayStream *stream, PyObject *objects, const char *name,
                              const char *declaration, gs_error *error)
{
    column *c;
    GS_TRY(gs_allocate(c, 1, error));
    gs_status status = open_column(c, objects, name, declaration, error);
    if (status != GS_OK) {
        free_column(c);
        return status;
    }
    return gs_stream_new(stream, &c->type, (gs_source){c, next_array, free_column}, error);
}
