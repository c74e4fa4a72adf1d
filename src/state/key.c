#include "state/key.h"

#include "base/memory.h"

#define PREFETCH_ROWS 16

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

static gs_status digest_row(gs_row_key *key, gs_slice *slice, const size_t *columns, size_t count, int64_t row,
                            gs_error *error)
{
    gs_buffer *text = &slice->speller.text;
    text->size = 0;
    for (size_t i = 0; i < count; i++) {
        gs_cell cell = gs_slice_cell(slice, columns[i], row);
        if (gs_cell_is_missing(cell))
            return GS_OK;
        if (count == 1 && cell.type->kind == GS_KIND_TEXT) { /* It is its own spelling. */
            *key = (gs_row_key){gs_siphash(gs_cell_text(cell)), true};
            return GS_OK;
        }
        if (i > 0)
            gs_buffer_append_char(text, '\xff'); /* UTF-8 has no such byte. */
        gs_status status = gs_spell_plain(&slice->speller, cell, error);
        if (status != GS_OK)
            return gs_slice_locate(error, status, slice, columns[i], row);
    }
    *key = (gs_row_key){gs_siphash(gs_buffer_text(text)), true};
    return GS_OK;
}

gs_status gs_slice_add_keys(gs_slice *slice, gs_key key, gs_error *error)
{
    size_t *columns;
    gs_row_key *keys = gs_buffer_append_zeros(&slice->results, (size_t)slice->count * sizeof *keys);
    if (!keys)
        return gs_fail_memory(error);
    GS_TRY(gs_allocate(columns, key.count, error));
    for (size_t i = 0; i < key.count; i++)
        columns[i] = gs_type_find(slice->type, key.names[i]);
    gs_status status = GS_OK;
    for (int64_t row = 0; key.count > 0 && row < slice->count && status == GS_OK; row++)
        status = digest_row(&keys[row], slice, columns, key.count, row, error);
    free(columns);
    return status;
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
