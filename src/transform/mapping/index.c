#include "transform/mapping/index.h"

#include <stdlib.h>

#include "arrow/cell_format.h"
#include "text/json/write.h"
#include "text/number/number.h"

void gs_lookup_spell_double(gs_buffer *key, double value)
{
    char text[GS_NUMBER_ROOM];
    if (isinf(value))
        gs_buffer_append_string(key, value < 0 ? "-inf" : "inf");
    else if (value == trunc(value) && fabs(value) < 0x1p63)
        gs_buffer_append_text(key, gs_text_between(text, gs_int64_format(text, (int64_t)value)));
    else
        gs_buffer_append_text(key, gs_text_between(text, gs_double_format(text, value)));
}

void gs_lookup_trim_decimal(gs_buffer *key, size_t start)
{
    if (key->size == start || !memchr(key->data + start, '.', key->size - start) ||
        memchr(key->data + start, 'E', key->size - start))
        return;
    while (key->data[key->size - 1] == '0')
        key->size--;
    key->size -= key->data[key->size - 1] == '.';
}

void gs_lookup_spell_json(gs_buffer *key, const gs_json *value)
{
    double number;
    if (value->kind == GS_JSON_STRING)
        gs_buffer_append_text(key, gs_json_text(value));
    else if (value->kind == GS_JSON_NUMBER && gs_double_parse(&number, gs_json_text(value)) == GS_NUMBER_OK)
        gs_lookup_spell_double(key, number);
    else
        gs_json_write(key, value);
}

static gs_status spell_json_text(gs_buffer *key, gs_text text, gs_error *error)
{
    gs_json_parser parser = {0};
    const gs_json *value;
    gs_status status = gs_json_parse(&value, &parser, text, GS_JSON_STRICT, error);
    if (status == GS_OK)
        gs_lookup_spell_json(key, value);
    gs_json_parser_free(&parser);
    return status;
}

gs_status gs_lookup_spell_cell(gs_buffer *key, gs_cell cell, gs_error *error)
{
    size_t start = key->size;
    gs_kind kind = cell.type->kind;
    if (kind == GS_KIND_TEXT)
        gs_buffer_append_text(key, gs_cell_text(cell));
    else if (kind == GS_KIND_JSON)
        return spell_json_text(key, gs_cell_text(cell), error);
    else if (kind == GS_KIND_FLOAT && (cell.type->width == 8 || gs_cell_double(cell) == trunc(gs_cell_double(cell))))
        gs_lookup_spell_double(key, gs_cell_double(cell));
    else
        GS_TRY(gs_cell_write_text(key, cell, error));
    if (kind == GS_KIND_DECIMAL)
        gs_lookup_trim_decimal(key, start);
    return GS_OK;
}

static size_t *rows_of(const gs_buffer *rows)
{
    return (size_t *)(void *)rows->data;
}

static void append_row(gs_buffer *rows, size_t row)
{
    gs_buffer_append(rows, &row, sizeof row);
}

gs_status gs_lookup_add(gs_lookup_index *index, const gs_buffer *key, gs_error *error)
{
    size_t earlier = GS_NO_INDEX, at;
    if (key) {
        GS_TRY(gs_buffer_check(key, error));
        GS_TRY(gs_names_add(&at, &index->keys, gs_buffer_text(key), error));
        if (at == index->last_rows.size / sizeof(size_t))
            append_row(&index->last_rows, GS_NO_INDEX);
        GS_TRY(gs_buffer_check(&index->last_rows, error));
        earlier = rows_of(&index->last_rows)[at];
        rows_of(&index->last_rows)[at] = index->earlier_rows.size / sizeof(size_t);
    }
    append_row(&index->earlier_rows, earlier);
    return gs_buffer_check(&index->earlier_rows, error);
}

void gs_lookup_note(gs_buffer *rows, const gs_lookup_index *index, const gs_buffer *key)
{
    size_t row = gs_lookup_last(index, key);
    if (row != GS_NO_INDEX)
        append_row(rows, row);
    rows->failed |= key->failed;
}

static int compare_rows(const void *a, const void *b)
{
    size_t first = *(const size_t *)a, second = *(const size_t *)b;
    return (first > second) - (first < second);
}

static void sort_unique(gs_buffer *buffer)
{
    size_t *rows = rows_of(buffer), count = buffer->size / sizeof *rows, kept = 1;
    if (count < 2)
        return;
    qsort(rows, count, sizeof *rows, compare_rows);
    for (size_t i = 1; i < count; i++)
        if (rows[i] != rows[kept - 1])
            rows[kept++] = rows[i];
    buffer->size = kept * sizeof *rows;
}

void gs_lookup_complete(gs_buffer *rows, const gs_lookup_index *index)
{
    sort_unique(rows); /* First, so that an id given many times has its rows walked once. */
    const size_t *earlier = rows_of(&index->earlier_rows);
    size_t noted = rows->size;
    for (size_t i = 0; i < noted / sizeof(size_t); i++)
        for (size_t row = earlier[rows_of(rows)[i]]; row != GS_NO_INDEX; row = earlier[row])
            append_row(rows, row);
    if (rows->size > noted)
        sort_unique(rows);
}

void gs_lookup_free(gs_lookup_index *index)
{
    gs_names_free(&index->keys);
    gs_buffer_free(&index->last_rows);
    gs_buffer_free(&index->earlier_rows);
}
