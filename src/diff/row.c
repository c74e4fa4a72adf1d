#include "diff/row.h"

#include "text/number/number.h"
#include "text/number/numeral.h"

#define ROW_HEAD_BYTES (sizeof(gs_digest) + sizeof(uint32_t))
#define FIELD_HEAD_BYTES (sizeof(uint16_t) + sizeof(uint32_t))

static void write_container(gs_row_writer *w, char tag, const gs_json *value)
{
    gs_buffer *out = &w->skimmer->output;
    w->formatter.text.size = 0;
    gs_canonical_write_styled(&w->formatter, value, (gs_canonical_style){gs_diff_write_scalar, w->shape->omits_nulls});
    gs_buffer_append_char(out, tag);
    gs_buffer_append_text(out, gs_buffer_text(&w->formatter.text));
    out->failed |= w->formatter.text.failed;
}

/* NULL for text that is no value. */
static const gs_json *parse(gs_row_writer *w, gs_json_parser *parser, gs_text text, gs_json_dialect dialect)
{
    const gs_json *value;
    gs_error error;
    gs_status status = gs_json_parse(&value, parser, text, dialect, &error);
    w->skimmer->output.failed |= status == GS_ERROR_MEMORY;
    return status == GS_OK ? value : NULL;
}

/* False unless the text is a number or a boolean as CSV files write them. 007 is neither. */
static bool write_untyped(gs_row_writer *w, gs_text text)
{
    gs_buffer *out = &w->skimmer->output;
    if (gs_text_equal_any_case(text, GS_TEXT("true")) || gs_text_equal_any_case(text, GS_TEXT("false"))) {
        gs_buffer_append_char(out, GS_DIFF_JSON);
        gs_buffer_append_string(out, gs_to_lower(text.data[0]) == 't' ? "true" : "false");
        return true;
    }
    gs_numeral n;
    size_t sign = text.data[0] == '-';
    if (text.size == sign || !gs_is_digit(text.data[sign]) || !gs_is_digit(text.data[text.size - 1]) ||
        (text.data[sign] == '0' && text.size > sign + 1 && gs_is_digit(text.data[sign + 1])) ||
        !gs_numeral_split(&n, text) || (n.has_point && n.fraction.size == 0))
        return false;
    gs_buffer_append_char(out, GS_DIFF_JSON);
    gs_diff_write_number(out, text);
    return true;
}

/* False if the text is just a string. */
static bool write_value_in_text(gs_row_writer *w, gs_text text)
{
    const gs_row_shape *shape = w->shape;
    if (text.data[0] != '{' && text.data[0] != '[')
        return write_untyped(w, text);
    const gs_json *value = parse(w, &w->formatter.parser, text, GS_JSON_OR_PYTHON);
    if (value)
        write_container(w, shape->is_untyped || shape->has_nested_text ? GS_DIFF_JSON : GS_DIFF_JSON_TEXT, value);
    return value != NULL;
}

GS_ALWAYS_INLINE void write_tagged(gs_buffer *out, char tag, gs_text text)
{
    char *room = gs_buffer_extend(out, 1 + text.size);
    if (room) {
        *room = tag;
        memcpy(room + 1, text.data, text.size);
    }
}

GS_ALWAYS_INLINE void write_text(gs_row_writer *w, gs_text text)
{
    char room[GS_DATETIME_ROOM];
    char first = text.size > 0 ? text.data[0] : ' ';
    bool may_be_scalar = first <= '9' || text.size <= sizeof "false" - 1;
    bool may_hold_value = first == '{' || first == '[' || (w->shape->is_untyped && may_be_scalar);
    if (!may_hold_value || !write_value_in_text(w, text))
        write_tagged(&w->skimmer->output, GS_DIFF_STRING, gs_diff_normalize_time(room, text));
}

bool gs_row_begin(gs_row_writer *w)
{
    w->start = w->skimmer->output.size;
    w->next_field = 0;
    w->is_shuffled = false;
    w->skimmer->serial++;
    w->marks = gs_skimmer_marks(w->skimmer, w->shape->names.count);
    return w->marks && gs_buffer_extend(&w->skimmer->output, ROW_HEAD_BYTES);
}

GS_ALWAYS_INLINE void add_json(gs_row_writer *w, size_t field, const gs_json *value)
{
    gs_buffer *out = &w->skimmer->output;
    bool is_null =
        value->kind == GS_JSON_NULL || (value->kind == GS_JSON_STRING && value->size == 0 && w->shape->is_untyped);
    size_t start = out->size;
    w->marks[field] = (gs_field_mark){w->skimmer->serial, start, 0};
    if (w->shape->ignored.data[field] || (is_null && w->shape->omits_nulls) || !gs_buffer_extend(out, FIELD_HEAD_BYTES))
        return;
    if (is_null) {
        gs_buffer_append_char(out, GS_DIFF_NULL);
    } else if (value->kind == GS_JSON_STRING || value->flags & GS_JSON_INFINITE) {
        write_text(w, gs_json_text(value));
    } else if (value->kind == GS_JSON_OBJECT || value->kind == GS_JSON_ARRAY) {
        write_container(w, GS_DIFF_JSON, value);
    } else if (value->kind == GS_JSON_BOOLEAN) {
        write_tagged(out, GS_DIFF_JSON, value->flags & GS_JSON_TRUE ? GS_TEXT("true") : GS_TEXT("false"));
    } else if (value->kind == GS_JSON_INTEGER && value->text[0] != '-') {
        write_tagged(out, GS_DIFF_JSON, gs_json_text(value));
    } else {
        gs_buffer_append_char(out, GS_DIFF_JSON);
        gs_diff_write_number(out, gs_json_text(value));
    }
    uint16_t number = (uint16_t)field;
    uint32_t size = (uint32_t)(out->size - start - FIELD_HEAD_BYTES);
    memcpy(out->data + start, &number, sizeof number);
    memcpy(out->data + start + sizeof number, &size, sizeof size);
    w->marks[field].size = out->size - start;
    w->is_shuffled |= field < w->next_field;
    w->next_field = field + 1;
}

void gs_row_add_json(gs_row_writer *w, size_t field, const gs_json *value)
{
    add_json(w, field, value);
}

/* Through JSON, so that a value has one form in every format. The commonest need no parsing. */
GS_ALWAYS_INLINE gs_status add_cell(gs_row_writer *w, size_t field, gs_cell cell, gs_error *error)
{
    gs_kind kind = cell.type->kind;
    char room[GS_NUMBER_ROOM];
    gs_text text;
    if (gs_cell_is_missing(cell)) {
        add_json(w, field, &(gs_json){.kind = GS_JSON_NULL});
    } else if (kind == GS_KIND_TEXT) {
        text = gs_cell_text(cell);
        add_json(w, field, &(gs_json){text.data, (uint32_t)text.size, 1, GS_JSON_STRING, 0});
    } else if (kind == GS_KIND_BOOLEAN) {
        add_json(w, field, &(gs_json){.kind = GS_JSON_BOOLEAN, .flags = gs_cell_boolean(cell) ? GS_JSON_TRUE : 0});
    } else if (kind == GS_KIND_INT) {
        text = gs_text_between(room, gs_int64_format(room, gs_cell_int(cell)));
        add_json(w, field, &(gs_json){room, (uint32_t)text.size, 1, GS_JSON_INTEGER, 0});
    } else if (kind == GS_KIND_FLOAT && isfinite(gs_cell_double(cell))) {
        text = gs_text_between(room, gs_double_format(room, gs_cell_double(cell)));
        add_json(w, field, &(gs_json){room, (uint32_t)text.size, 1, GS_JSON_NUMBER, 0});
    } else {
        bool is_time = kind == GS_KIND_TIMESTAMP || kind == GS_KIND_DATE;
        w->cell.text.size = 0;
        GS_TRY((is_time ? gs_canonical_write_text : gs_canonical_write_json)(&w->cell, cell, error));
        GS_TRY(gs_buffer_check(&w->cell.text, error));
        text = gs_buffer_text(&w->cell.text);
        const gs_json *value = &(gs_json){text.data, (uint32_t)text.size, 1, GS_JSON_STRING, 0};
        if (!is_time)
            GS_TRY(gs_json_parse(&value, &w->skimmer->parser, text, GS_JSON_OR_PYTHON, error));
        gs_row_add_json(w, field, value);
    }
    return GS_OK;
}

gs_status gs_row_add_cells(size_t *column, gs_row_writer *w, const size_t *fields, gs_cell row, gs_error *error)
{
    for (size_t i = 0; i < row.type->child_count; i++) {
        *column = i;
        GS_TRY(add_cell(w, fields[i], gs_cell_field(row, i), error));
    }
    return GS_OK;
}

static void sort_fields(gs_row_writer *w, size_t start, size_t size)
{
    gs_buffer *out = &w->skimmer->output;
    char *sorted = gs_buffer_reserve(out, size), *at = sorted;
    if (!sorted)
        return;
    for (const gs_field_mark *mark = w->marks; mark < w->marks + w->shape->names.count; mark++) {
        if (mark->serial == w->skimmer->serial) {
            memcpy(at, out->data + mark->start, mark->size);
            at += mark->size;
        }
    }
    memcpy(out->data + start, sorted, size);
}

void gs_row_end(gs_row_writer *w)
{
    gs_buffer *out = &w->skimmer->output;
    size_t start = w->start + ROW_HEAD_BYTES;
    uint32_t size = (uint32_t)(out->size - start);
    if (w->is_shuffled && !out->failed)
        sort_fields(w, start, size);
    gs_digest digest = gs_digest_in_process((gs_text){out->data + start, size});
    memcpy(out->data + w->start, &digest, sizeof digest);
    memcpy(out->data + w->start + sizeof digest, &size, sizeof size);
}

void gs_row_writer_free(gs_row_writer *w)
{
    gs_formatter_free(&w->formatter);
    gs_formatter_free(&w->cell);
}

static const char *skim_field(gs_row_writer *w, size_t field, const char *at)
{
    gs_json plain = {.kind = GS_JSON_STRING};
    const gs_json *value = &plain;
    gs_text text = {at, 0};
    const char *end;
    if (*at == '"') {
        end = gs_skim_text(&text, at, w->skimmer);
    } else if (*at == '{' || *at == '[') {
        end = gs_skim_value(at, GS_RECORD_DEPTH);
        value = end ? parse(w, &w->skimmer->parser, gs_text_between(at, end), GS_JSON_STRICT) : NULL;
    } else {
        gs_json_kind kind;
        end = gs_skim_bare(&kind, at);
        text.size = end ? (size_t)(end - at) : 0;
        plain = (gs_json){.kind = (uint8_t)kind, .flags = *at == 't' ? GS_JSON_TRUE : 0};
    }
    if (!end || !value)
        return NULL;
    plain.text = text.data;
    plain.size = (uint32_t)text.size;
    plain.span = 1;
    add_json(w, field, value);
    return end;
}

static const char *skim_fields(gs_row_writer *w, const char *at)
{
    size_t field = GS_NO_INDEX;
    for (bool has_more = gs_skim_first(&at, '}'); has_more; has_more = gs_skim_next(&at)) {
        at = gs_key_index_skim_key(&field, &w->shape->index, at, w->skimmer);
        if (!at || field == GS_NO_INDEX || w->marks[field].serial == w->skimmer->serial)
            return NULL;
        if (!(at = skim_field(w, field, at)))
            return NULL;
    }
    gs_row_end(w);
    return *at == '}' && !w->skimmer->output.failed ? at + 1 : NULL;
}

const char *gs_row_skim(const gs_row_shape *shape, const char *at, gs_skimmer *skimmer)
{
    gs_row_writer w = {.shape = shape, .skimmer = skimmer};
    const char *end = gs_row_begin(&w) ? skim_fields(&w, at) : NULL;
    gs_row_writer_free(&w);
    return end;
}

gs_diff_row gs_take_row(gs_text *rows)
{
    gs_diff_row row;
    uint32_t size;
    memcpy(&row.digest, rows->data, sizeof row.digest);
    memcpy(&size, rows->data + sizeof row.digest, sizeof size);
    row.fields = (gs_text){rows->data + ROW_HEAD_BYTES, size};
    *rows = gs_text_from(*rows, ROW_HEAD_BYTES + size);
    return row;
}

gs_diff_field gs_take_field(gs_text *fields)
{
    if (fields->size == 0)
        return (gs_diff_field){GS_NO_INDEX, GS_TEXT("")};
    uint16_t number;
    uint32_t size;
    memcpy(&number, fields->data, sizeof number);
    memcpy(&size, fields->data + sizeof number, sizeof size);
    gs_diff_field field = {number, {fields->data + FIELD_HEAD_BYTES, size}};
    *fields = gs_text_from(*fields, FIELD_HEAD_BYTES + size);
    return field;
}
