/* The cells of a CSV chunk or an Arrow batch as text, so that one set of rules casts both. */
#include <inttypes.h>
#include <stdio.h>

#include "arrow/cell_format.h"
#include "base/simd/simd.h"
#include "base/utf8.h"
#include "read/task.h"
#include "text/number/number.h"

static gs_status halve_quotes(gs_text_cell *items, const gs_text_cells *cells, gs_buffer *texts, gs_error *error)
{
    const gs_simd *simd = gs_simd_best();
    char *out = gs_buffer_reserve(texts, cells->byte_count);
    if (!out)
        return gs_fail_memory(error);
    for (gs_text_cell *cell = items; cell < items + cells->count; cell++) {
        /* A quoted cell is followed by its closing quote, any other by a separator or a line end. */
        if (cell->data[cell->size] != '"')
            continue;
        char *end = simd->halve_quotes(out, cell->data, cell->size, '"');
        *cell = (gs_text_cell){out, (uint32_t)(end - out), cell->row};
        out = end;
    }
    return GS_OK;
}

/* Cells are looked at row by row, which vectors can do, so that gathering a column visits only those with bytes. */
static void mark_filled(uint32_t *restrict filled, const uint32_t *restrict ends, size_t width, uint32_t row_bit)
{
    for (size_t column = 0; column < width; column++)
        filled[column] |= ends[column + 1] - ends[column] > 1 ? row_bit : 0;
}

gs_status gs_task_start_tile(gs_read_task *task, size_t first, gs_error *error)
{
    task->tile_start = first;
    task->tile_size = task->row_count - first < GS_TILE_ROWS ? task->row_count - first : GS_TILE_ROWS;
    if (task->batch)
        return GS_OK;
    size_t width = task->part->csv.names.count;
    task->filled.size = 0;
    uint32_t *filled = gs_buffer_append_zeros(&task->filled, GS_TILE_ROWS / 32 * width * sizeof *filled);
    if (!filled)
        return gs_fail_memory(error);
    const uint32_t *ends = (const uint32_t *)(const void *)task->chunk.ends.data;
    const gs_csv_row *rows = gs_csv_rows(&task->chunk) + first;
    for (size_t row = 0; row < task->tile_size; row++)
        mark_filled(filled + row / 32 * width, ends + rows[row].first - 1, width, UINT32_C(1) << row % 32);
    return GS_OK;
}

static gs_status gather_csv(gs_text_cells *cells, gs_text_cell *items, gs_read_task *task, size_t place,
                            gs_error *error)
{
    const gs_csv_chunk chunk = task->chunk; /* A copy, which the stores below cannot alias. */
    const gs_csv_row *rows = gs_csv_rows(&chunk) + task->tile_start;
    const uint32_t *filled = (const uint32_t *)(const void *)task->filled.data + place;
    size_t least_size = !task->part->csv.is_loaded; /* There, "" is empty text and not null. */
    size_t count = 0, byte_count = 0, width = task->part->csv.names.count;
    for (uint32_t first = 0; first < GS_TILE_ROWS; first += 64, filled += 2 * width) {
        for (uint64_t bits = filled[0] | (uint64_t)filled[width] << 32; bits; bits &= bits - 1) {
            uint32_t row = first + (uint32_t)__builtin_ctzll(bits);
            gs_text text = gs_csv_unquote(gs_csv_raw_cell(&chunk, rows[row], place));
            items[count] = (gs_text_cell){text.data, (uint32_t)text.size, row};
            count += text.size >= least_size;
            byte_count += text.size;
        }
    }
    cells->count = count;
    cells->byte_count = byte_count;
    cells->allows_decimal_comma = task->part->csv.separator == ';';
    return chunk.has_doubled_quotes ? halve_quotes(items, cells, &task->texts, error) : GS_OK;
}

static gs_status locate(gs_error *error, gs_status status, const gs_read_task *task, size_t place, size_t row)
{
    status = gs_error_locate_cell(error, status, task->first_row + (int64_t)row,
                                  gs_type_name(&task->batch_type.children[place]));
    return task->part->path ? gs_error_locate(error, status, "%s", task->part->path) : status;
}

static gs_status check_utf8(gs_text text, gs_error *error)
{
    return gs_utf8_valid_size(text) == text.size ? GS_OK
                                                 : gs_fail(error, GS_ERROR_DATA, "%s is not UTF-8", GS_QUOTE(text));
}

/* As outputs write it, but with nothing cut or encoded. */
static gs_status append_as_text(gs_buffer *out, gs_cell cell, gs_json_parser *parser, gs_error *error)
{
    const gs_json *string = NULL; /* In a column of mixed values, text is cast without its quotes. */
    if (cell.type->kind == GS_KIND_JSON && gs_text_starts_with(gs_cell_text(cell), GS_TEXT("\"")))
        GS_TRY(gs_json_parse(&string, parser, gs_cell_text(cell), GS_JSON_STRICT, error));
    if (string || cell.type->kind == GS_KIND_TEXT || cell.type->kind == GS_KIND_BYTES) {
        gs_text text = string ? gs_json_text(string) : gs_cell_text(cell);
        if (text.size > GS_MAX_CELL_BYTES)
            return gs_fail_long_cell(error, "");
        gs_buffer_append_text(out, text);
        return check_utf8(text, error);
    }
    GS_TRY(gs_cell_write_text(out, cell, error));
    int32_t nanos = cell.type->kind == GS_KIND_TIMESTAMP ? gs_cell_instant(cell).nanos % 1000 : 0;
    if (nanos) {
        out->size--;
        gs_buffer_printf(out, "%03" PRId32 "Z", nanos);
    }
    return GS_OK;
}

/* Where a float is to be text or a boolean, 7.0 is 7. Python's objects bring theirs in a column of JSON. */
static void drop_zero_fraction(gs_buffer *texts, size_t start, gs_cell cell)
{
    char number[GS_NUMBER_ROOM];
    size_t size = texts->size - start;
    bool is_float = cell.type->kind == GS_KIND_FLOAT ||
                    (cell.type->kind == GS_KIND_JSON && !gs_text_starts_with(gs_cell_text(cell), GS_TEXT("\"")));
    if (!is_float || size > sizeof number || texts->failed)
        return;
    memcpy(number, texts->data + start, size);
    texts->size = start;
    gs_float_write_text(texts, (gs_text){number, size});
}

/* Cells need readable bytes after them, which an Arrow buffer does not promise. Neighbours are copied together. */
static void copy_cells(gs_text_cell *items, size_t count, char *out)
{
    for (size_t i = 0; i < count;) {
        const char *start = items[i].data, *end = start;
        for (; i < count && items[i].data == end; end += items[i++].size)
            items[i].data = out + (end - start);
        memcpy(out, start, (size_t)(end - start));
        out += end - start;
    }
}

GS_ALWAYS_INLINE void list_texts(gs_text_cells *cells, gs_text_cell *restrict items, gs_cell cell, gs_layout layout)
{
    const gs_type type = GS_TYPE_TEXT(layout); /* A constant, so that the loop tests neither kind nor layout. */
    size_t count = 0, byte_count = 0, row_count = cells->row_count;
    cell.type = &type;
    for (uint32_t row = 0; row < row_count; row++, cell.at++) {
        if (gs_cell_is_null(cell))
            continue;
        gs_text text = gs_cell_text(cell);
        items[count++] = (gs_text_cell){text.data, (uint32_t)text.size, row};
        byte_count += text.size;
    }
    cells->count = count;
    cells->byte_count = byte_count;
}

/* The short cut for a column of text. False leaves it to the general loop, which finds what may be wrong. */
static bool gather_texts(gs_text_cells *cells, gs_text_cell *items, gs_read_task *task, size_t place)
{
    gs_text_cells found = *cells;
    gs_cell first = gs_read_task_cell(task, place, task->tile_start);
    if (first.type->layout == GS_LAYOUT_VIEWS)
        list_texts(&found, items, first, GS_LAYOUT_VIEWS);
    else if (first.type->layout == GS_LAYOUT_OFFSETS_32)
        list_texts(&found, items, first, GS_LAYOUT_OFFSETS_32);
    else
        list_texts(&found, items, first, GS_LAYOUT_OFFSETS_64);
    char *copy = found.byte_count <= GS_MAX_CELL_BYTES ? gs_buffer_reserve(&task->texts, found.byte_count) : NULL;
    if (!copy)
        return false;
    copy_cells(items, found.count, copy);
    bool is_utf8 = gs_simd_best()->utf8_is_valid(copy, found.byte_count);
    if (is_utf8)
        *cells = found;
    return is_utf8;
}

static gs_status gather_arrow(gs_text_cells *cells, gs_text_cell *items, gs_read_task *task, size_t place,
                              const gs_column *column, gs_error *error)
{
    if (task->batch_type.children[place].kind == GS_KIND_TEXT && gather_texts(cells, items, task, place))
        return GS_OK;
    gs_buffer *texts = &task->texts;
    size_t first = task->tile_start;
    gs_value_kind kind = gs_declared_kind(&column->declared);
    bool wants_whole = !column->declared.is_hint && (kind == GS_VALUE_TEXT || kind == GS_VALUE_BOOLEAN);
    for (uint32_t row = 0; row < cells->row_count; row++) {
        gs_cell cell = gs_read_task_cell(task, place, first + row);
        if (gs_cell_is_missing(cell))
            continue;
        size_t start = texts->size;
        gs_status status = append_as_text(texts, cell, &task->caster.parser, error);
        if (status != GS_OK)
            return locate(error, status, task, place, first + row);
        if (wants_whole)
            drop_zero_fraction(texts, start, cell);
        items[cells->count++] = (gs_text_cell){NULL, (uint32_t)(texts->size - start), row};
    }
    gs_buffer_reserve(texts, 0);
    GS_TRY(gs_buffer_check(texts, error));
    for (size_t i = 0; i < cells->count; i++) { /* Only now has the buffer stopped moving. */
        items[i].data = texts->data + cells->byte_count;
        cells->byte_count += items[i].size;
    }
    return GS_OK;
}

gs_status gs_task_gather(gs_text_cells *cells, gs_read_task *task, size_t place, const gs_column *column,
                         gs_error *error)
{
    size_t count = task->tile_size;
    task->texts.size = 0;
    gs_text_cell *items = (gs_text_cell *)(void *)gs_buffer_reserve(&task->cells, count * sizeof *items);
    if (!items)
        return gs_fail_memory(error);
    *cells = (gs_text_cells){.items = items, .row_count = count};
    if (place == GS_NO_INDEX)
        return GS_OK;
    GS_TRY(task->batch ? gather_arrow(cells, items, task, place, column, error)
                       : gather_csv(cells, items, task, place, error));
    bool may_be_json = task->part->json_columns.count > 0 || gs_declared_kind(&column->declared) == GS_VALUE_MIXED;
    return may_be_json ? gs_task_recode(cells, items, task, place, column, error) : GS_OK;
}

gs_status gs_task_check_text(const gs_read_task *task, size_t place, gs_error *error)
{
    /* Readers that make views have had to look at every value. */
    const gs_type *type = &task->batch_type.children[place];
    if (task->part->kind != GS_PART_PARQUET || type->kind != GS_KIND_TEXT || type->layout == GS_LAYOUT_VIEWS)
        return GS_OK;
    gs_cell first = gs_read_task_cell(task, place, 0);
    int64_t start = gs_cell_span(first).start,
            end = gs_cell_span(gs_read_task_cell(task, place, task->row_count - 1)).end;
    if (start == end ||
        gs_simd_best()->utf8_is_valid((const char *)first.array->buffers[2] + start, (size_t)(end - start)))
        return GS_OK;
    for (size_t row = 0; row < task->row_count; row++) {
        gs_cell cell = gs_read_task_cell(task, place, row);
        if (!gs_cell_is_null(cell) && check_utf8(gs_cell_text(cell), error) != GS_OK)
            return locate(error, GS_ERROR_DATA, task, place, row);
    }
    return GS_OK;
}
