#include "state/key.h"

#include "arrow/types/metadata.h"
#include "base/memory.h"
#include "state/convert.h"
#include "text/number/number.h"
#include "text/number/numeral.h"

#define PREFETCH_ROWS 16

#define TEXT_METADATA "gluestick.key"

static const char *const text_names[] = {"", "date-time", "decimal", "without padding", "without point"};

gs_key_text gs_key_text_of(const gs_type *column)
{
    gs_text name = gs_metadata_get(column->metadata, TEXT_METADATA);
    for (size_t i = 1; name.data && i < GS_COUNT(text_names); i++)
        if (gs_text_is(name, text_names[i]) && gs_type_storage(column) == GS_KIND_TEXT)
            return (gs_key_text)i;
    return GS_KEY_EXACT;
}

gs_status gs_key_text_set(gs_type *column, gs_key_text text, gs_error *error)
{
    return gs_metadata_set(&column->metadata, TEXT_METADATA, gs_text_of(text_names[text]), error);
}

gs_text gs_key_digits(gs_text text)
{
    text.size -= 2 * (size_t)gs_text_ends_with(text, GS_TEXT(".0"));
    text = gs_text_from(text, text.size > 0 && (text.data[0] == '-' || text.data[0] == '+'));
    for (size_t i = 0; i < text.size; i++)
        if (!gs_is_digit(text.data[i]))
            return GS_TEXT("");
    while (text.size > 1 && text.data[0] == '0')
        text = gs_text_from(text, 1);
    return text;
}

bool gs_key_has(gs_key key, const char *name)
{
    for (size_t i = 0; i < key.count; i++)
        if (strcmp(key.names[i], name) == 0)
            return true;
    return false;
}

gs_status gs_key_check(gs_key key, const gs_type *type, const char *owner, const char *role, gs_error *error)
{
    for (size_t i = 0; i < key.count; i++)
        if (gs_type_find(type, key.names[i]) == SIZE_MAX)
            return gs_fail(error, GS_ERROR_ARGUMENT, "%s has no column %s, which is %s", owner,
                           GS_QUOTE_STRING(key.names[i]), role);
    return GS_OK;
}

gs_status gs_key_type(gs_type *projected, gs_key key, const gs_type *type, gs_error *error)
{
    GS_TRY(gs_type_nest(projected, GS_KIND_STRUCT, key.count, error));
    projected->child_count = 0;
    for (size_t i = 0; i < key.count; i++) {
        size_t column = gs_type_find(type, key.names[i]);
        if (gs_type_find(projected, key.names[i]) == SIZE_MAX)
            GS_TRY(gs_type_copy_plain(&projected->children[projected->child_count++],
                                      column == SIZE_MAX ? &(gs_type){0} : &type->children[column], key.names[i],
                                      error));
    }
    return GS_OK;
}

typedef struct key_column {
    size_t place;
    gs_key_text text;
    gs_cell first; /* Later ones follow it, since a slice has no dictionaries. */
} key_column;

/* UTF-8 has neither byte. */
#define PART_MARK '\xff'
#define INSTANT_MARK '\xfe'

static void write_instant(gs_buffer *out, gs_instant at)
{
    gs_buffer_append_char(out, INSTANT_MARK);
    gs_buffer_append(out, &at.seconds, sizeof at.seconds);
    gs_buffer_append(out, &at.nanos, sizeof at.nanos);
}

/* Gives the part that was written from `start` on the one form of its value. */
static void normalize(gs_buffer *out, size_t start, gs_key_text rule)
{
    gs_text text = gs_text_from(gs_buffer_text(out), start);
    gs_datetime datetime;
    if (rule == GS_KEY_DATETIMES) {
        bool is_iso = text.size >= sizeof "YYYY-MM-DD" - 1 && text.data[4] == '-' && text.data[7] == '-';
        if (is_iso && gs_datetime_parse(&datetime, text, GS_ORDER_UNKNOWN) == GS_DATETIME_OK) {
            out->size = start;
            write_instant(out, datetime.at);
        }
        return;
    }
    gs_numeral numeral;
    if (rule == GS_KEY_DECIMALS) {
        if (gs_numeral_split(&numeral, text) && numeral.suffix.size == 0)
            gs_trim_fraction(out, start);
        return;
    }
    gs_text digits = gs_key_digits(text);
    bool has_point = gs_text_ends_with(text, GS_TEXT(".0"));
    if (digits.size == 0 || has_point != (rule == GS_KEY_WITHOUT_POINT))
        return;
    start += text.data[0] == '-';
    memmove(out->data + start, digits.data, digits.size);
    out->size = start + digits.size;
}

static gs_status digest_row(gs_row_key *key, gs_slice *slice, const key_column *columns, size_t count, int64_t row,
                            gs_error *error)
{
    gs_buffer *text = &slice->formatter.text;
    text->size = 0;
    for (const key_column *column = columns; column < columns + count; column++) {
        gs_cell cell = {column->first.type, column->first.array, column->first.at + row};
        if (gs_cell_is_missing(cell))
            return GS_OK;
        if (column > columns)
            gs_buffer_append_char(text, PART_MARK);
        size_t start = text->size;
        gs_status status = GS_OK;
        if (gs_is_moment(cell.type))
            write_instant(text, gs_cell_instant(cell));
        else
            status = gs_canonical_write_text(&slice->formatter, cell, error);
        if (status != GS_OK)
            return gs_slice_locate(error, status, slice, column->place, row);
        if (column->text != GS_KEY_EXACT)
            normalize(text, start, column->text);
    }
    *key = (gs_row_key){gs_digest_in_process(gs_buffer_text(text)), true};
    return GS_OK;
}

/* A shortcut past digest_row for the commonest keys: one column of text or of integers. */
static void digest_plain_keys(gs_row_key *keys, gs_cell cell, int64_t count)
{
    const gs_type type = *cell.type; /* Copies, which the keys written cannot alias. */
    const struct ArrowArray array = *cell.array;
    char digits[GS_NUMBER_ROOM];
    cell = (gs_cell){&type, &array, cell.at};
    for (gs_row_key *key = keys; key < keys + count; key++, cell.at++) {
        if (gs_cell_is_null(cell))
            continue;
        key->digest = gs_digest_in_process(type.kind == GS_KIND_TEXT
                                               ? gs_cell_text(cell)
                                               : gs_text_between(digits, gs_int64_format(digits, gs_cell_int(cell))));
        key->is_set = true;
    }
}

gs_status gs_slice_add_keys_as(gs_slice *slice, gs_key key, const gs_type *type, gs_error *error)
{
    key_column *columns;
    gs_row_key *keys = gs_buffer_append_zeros(&slice->results, (size_t)slice->count * sizeof *keys);
    if (!keys)
        return gs_fail_memory(error);
    if (key.count == 0)
        return GS_OK;
    GS_TRY(gs_allocate(columns, key.count, error));
    for (size_t i = 0; i < key.count; i++) {
        size_t place = gs_type_find(slice->type, key.names[i]);
        gs_key_text text = gs_key_text_of(&type->children[gs_type_find(type, key.names[i])]);
        columns[i] = (key_column){place, text, gs_slice_cell(slice, place, 0)};
    }
    gs_kind kind = columns->first.type->kind;
    bool is_plain = key.count == 1 && columns->text == GS_KEY_EXACT && (kind == GS_KIND_TEXT || kind == GS_KIND_INT);
    if (is_plain)
        digest_plain_keys(keys, columns->first, slice->count);
    gs_status status = GS_OK;
    for (int64_t row = 0; !is_plain && row < slice->count && status == GS_OK; row++)
        status = digest_row(&keys[row], slice, columns, key.count, row, error);
    free(columns);
    return status;
}

gs_status gs_slice_add_keys(gs_slice *slice, gs_key key, gs_error *error)
{
    return gs_slice_add_keys_as(slice, key, slice->type, error);
}

int64_t gs_keys_find(const gs_digest_map *map, const gs_row_key *keys, int64_t at, int64_t count)
{
    if (at + PREFETCH_ROWS < count)
        gs_digest_map_prefetch(map, keys[at + PREFETCH_ROWS].digest);
    return keys[at].is_set ? gs_digest_map_get(map, keys[at].digest) : -1;
}

gs_status gs_digest_keys(void *key, gs_slice *slice, gs_error *error)
{
    return gs_slice_add_keys(slice, *(const gs_key *)key, error);
}

typedef struct indexer {
    gs_key key; /* First, for gs_digest_keys. */
    gs_digest_map *last_rows;
    uint8_t *keep;
} indexer;

static gs_status index_keys(void *context, gs_slice *slice, gs_error *error)
{
    indexer *x = context;
    const gs_row_key *keys = gs_slice_keys(slice);
    for (int64_t row = 0; row < slice->count; row++) {
        int64_t earlier = -1;
        if (row + PREFETCH_ROWS < slice->count)
            gs_digest_map_prefetch(x->last_rows, keys[row + PREFETCH_ROWS].digest);
        if (keys[row].is_set)
            GS_TRY(gs_digest_map_put(&earlier, x->last_rows, keys[row].digest, slice->first_row + row, error));
        if (earlier >= 0 && x->keep)
            x->keep[earlier] = 0;
    }
    return GS_OK;
}

gs_status gs_index_rows(gs_digest_map *last_rows, uint8_t *keep, const gs_table *table, const gs_type *type, gs_key key,
                        const gs_host *host, gs_error *error)
{
    if (key.count == 0)
        return GS_OK;
    gs_type projected = {0};
    gs_walk walk = {.host = host,
                    .type = &projected,
                    .context = &(indexer){key, last_rows, keep},
                    .work = gs_digest_keys,
                    .consume = index_keys};
    gs_status status = gs_key_type(&projected, key, type, error);
    if (status == GS_OK)
        status = gs_digest_map_reserve(last_rows, (size_t)table->row_count, error);
    if (status == GS_OK)
        status = gs_walk_table(walk, table, error);
    gs_type_free(&projected);
    return status;
}
