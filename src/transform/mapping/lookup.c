#include "transform/mapping/lookup.h"

#include <stdlib.h>

#include "arrow/cell_format.h"
#include "base/host.h"
#include "text/json/write.h"
#include "text/number/number.h"

void gs_key_append_double(gs_buffer *key, double value)
{
    char text[GS_NUMBER_ROOM];
    if (isinf(value))
        gs_buffer_append_string(key, value < 0 ? "-inf" : "inf");
    else if (value == trunc(value) && fabs(value) < 0x1p63)
        gs_buffer_append_text(key, gs_text_between(text, gs_int64_format(text, (int64_t)value)));
    else
        gs_buffer_append_text(key, gs_text_between(text, gs_double_format(text, value)));
}

void gs_key_append_json(gs_buffer *key, const gs_json *value)
{
    double number;
    if (value->kind == GS_JSON_STRING)
        gs_buffer_append_text(key, gs_json_text(value));
    else if (value->kind == GS_JSON_NUMBER && gs_double_parse(&number, gs_json_text(value)) == GS_NUMBER_OK)
        gs_key_append_double(key, number);
    else
        gs_json_write(key, value);
}

static gs_status append_json_text(gs_buffer *key, gs_text text, gs_error *error)
{
    gs_json_parser parser = {0};
    const gs_json *value;
    gs_status status = gs_json_parse(&value, &parser, text, GS_JSON_STRICT, error);
    if (status == GS_OK)
        gs_key_append_json(key, value);
    gs_json_parser_free(&parser);
    return status;
}

gs_status gs_key_append_cell(gs_buffer *key, gs_cell cell, gs_error *error)
{
    size_t start = key->size;
    gs_kind kind = cell.type->kind;
    if (kind == GS_KIND_TEXT)
        gs_buffer_append_text(key, gs_cell_text(cell));
    else if (kind == GS_KIND_JSON)
        return append_json_text(key, gs_cell_text(cell), error);
    else if (kind == GS_KIND_FLOAT && (cell.type->width == 8 || gs_cell_double(cell) == trunc(gs_cell_double(cell))))
        gs_key_append_double(key, gs_cell_double(cell));
    else
        GS_TRY(gs_cell_write_text(key, cell, error));
    if (kind == GS_KIND_DECIMAL)
        gs_trim_fraction(key, start);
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

gs_status gs_lookup_start_partition(gs_lookup *lookup, const gs_cell *partition, gs_error *error)
{
    gs_lookup_start_key(lookup);
    if (!partition)
        return GS_OK;
    if (!gs_cell_is_nothing(*partition))
        GS_TRY(gs_key_append_cell(&lookup->key, *partition, error));
    gs_lookup_end_partition(lookup);
    return GS_OK;
}

static bool is_searched(const gs_lookup *lookup, gs_text key)
{
    const gs_names *keys = &lookup->keys;
    return keys->count == 1 ? gs_text_equal(*keys->items, key) : gs_names_find(keys, key) != GS_NO_INDEX;
}

gs_status gs_lookup_add_row(gs_lookup *lookup, bool has_id, gs_error *error)
{
    size_t row = lookup->row_count++, earlier = GS_NO_INDEX, at;
    GS_TRY(gs_buffer_check(&lookup->key, error));
    if (lookup->scans) {
        if (has_id && is_searched(lookup, gs_buffer_text(&lookup->key)))
            append_row(&lookup->found, row);
        return GS_OK;
    }
    if (has_id) {
        GS_TRY(gs_names_add(&at, &lookup->keys, gs_buffer_text(&lookup->key), error));
        if (at == lookup->last_rows.size / sizeof(size_t))
            append_row(&lookup->last_rows, GS_NO_INDEX);
        GS_TRY(gs_buffer_check(&lookup->last_rows, error));
        earlier = rows_of(&lookup->last_rows)[at];
        rows_of(&lookup->last_rows)[at] = row;
        lookup->has_repeats |= earlier != GS_NO_INDEX;
    }
    append_row(&lookup->earlier_rows, earlier);
    return gs_buffer_check(&lookup->earlier_rows, error);
}

static gs_status add_cells(gs_lookup *lookup, gs_cell row, size_t ids, size_t partitions, gs_error *error)
{
    gs_cell id = gs_cell_field(row, ids), partition = partitions == GS_NO_INDEX ? id : gs_cell_field(row, partitions);
    bool has_id = !gs_cell_is_nothing(id);
    GS_TRY(gs_lookup_start_partition(lookup, partitions == GS_NO_INDEX ? NULL : &partition, error));
    if (has_id)
        GS_TRY(gs_key_append_cell(&lookup->key, id, error));
    return gs_lookup_add_row(lookup, has_id, error);
}

/* Most scans are for one id among integers or text, whose other rows need no key. Returns how many those are before
 * the next that may have it. */
static int64_t skip_other_ids(const gs_lookup *lookup, gs_cell row, size_t ids, int64_t count)
{
    gs_kind kind = row.type->children[ids].kind;
    if (!lookup->scans || lookup->keys.count != 1 || (kind != GS_KIND_INT && kind != GS_KIND_TEXT))
        return 0;
    gs_text id = *lookup->keys.items;
    const char *partition_end = memchr(id.data, '\xff', id.size);
    if (partition_end)
        id = gs_text_between(partition_end + 1, id.data + id.size);
    int64_t integer = 0, skipped = 0;
    if (kind == GS_KIND_INT && gs_int64_parse(&integer, id) != GS_NUMBER_OK)
        return count;
    for (gs_cell cell = gs_cell_field(row, ids); skipped < count; skipped++, cell.at++)
        if (kind == GS_KIND_INT ? gs_cell_int(cell) == integer
                                : !gs_cell_is_null(cell) && gs_text_equal(gs_cell_text(cell), id))
            break;
    return skipped;
}

gs_status gs_lookup_add_table(gs_lookup *lookup, const gs_table *table, size_t ids, size_t partitions,
                              const gs_host *host, gs_error *error)
{
    for (size_t i = 0; i < gs_table_batch_count(table); i++) {
        const struct ArrowArray *batch = gs_shared_array(gs_table_batch(table, i));
        for (int64_t at = 0; at < batch->length; at++) {
            int64_t skipped = skip_other_ids(lookup, gs_cell_at(&table->type, batch, at), ids, batch->length - at);
            size_t row = lookup->row_count += (size_t)skipped;
            if ((at += skipped) == batch->length)
                break;
            if ((row + 1) % GS_ROWS_BETWEEN_CHECKS == 0)
                GS_TRY(gs_host_check(host, error));
            gs_status status = add_cells(lookup, gs_cell_at(&table->type, batch, at), ids, partitions, error);
            if (status != GS_OK)
                return gs_error_locate(error, status, "row %zu", row);
        }
    }
    return GS_OK;
}

gs_status gs_lookup_search(gs_lookup *lookup, gs_error *error)
{
    GS_TRY(gs_buffer_check(&lookup->key, error));
    gs_text key = gs_buffer_text(&lookup->key);
    lookup->key.size = lookup->id_start;
    if (lookup->scans)
        return gs_names_add(NULL, &lookup->keys, key, error);
    size_t at = gs_names_find(&lookup->keys, key);
    if (at != GS_NO_INDEX)
        append_row(&lookup->found, rows_of(&lookup->last_rows)[at]);
    return GS_OK;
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

/* Turns the last rows of some keys into all of their rows. */
static void complete(gs_buffer *rows, const gs_lookup *lookup)
{
    sort_unique(rows); /* First, so that an id given many times has its rows walked once. */
    const size_t *earlier = rows_of(&lookup->earlier_rows);
    size_t noted = rows->size;
    for (size_t i = 0; i < noted / sizeof(size_t); i++)
        for (size_t row = earlier[rows_of(rows)[i]]; row != GS_NO_INDEX; row = earlier[row])
            append_row(rows, row);
    if (rows->size > noted)
        sort_unique(rows);
}

gs_status gs_lookup_finish(gs_picked *picked, gs_lookup *lookup, bool ids_are_list, bool takes_all, gs_error *error)
{
    bool wants_all = ids_are_list || takes_all;
    if (wants_all && !lookup->scans)
        complete(&lookup->found, lookup);
    size_t count = lookup->found.size / sizeof(size_t), skipped = wants_all || count == 0 ? 0 : count - 1;
    *picked = (gs_picked){count ? rows_of(&lookup->found) + skipped : NULL, count - skipped,
                          count > 0 && (ids_are_list || count - skipped > 1)};
    return gs_buffer_check(&lookup->found, error);
}

void gs_lookup_free(gs_lookup *lookup)
{
    gs_buffer_free(&lookup->key);
    gs_buffer_free(&lookup->found);
    gs_names_free(&lookup->keys);
    gs_buffer_free(&lookup->last_rows);
    gs_buffer_free(&lookup->earlier_rows);
}
