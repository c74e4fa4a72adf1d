#include "state/changes/prints.h"

#include "base/memory.h"

#define PREFETCH_ROWS 16

gs_mark gs_mark_of(gs_text print)
{
    if (print.size != GS_DIGEST_HEX_SIZE)
        return (gs_mark)(gs_siphash(print).words[0] >> 5 << 3);
    /* The digits are random already, so they need only be folded together. */
    uint64_t words[GS_DIGEST_HEX_SIZE / 8], folded = 0, lower_case = 0;
    memcpy(words, print.data, sizeof words);
    for (size_t i = 0; i < GS_COUNT(words); i++) {
        folded = (folded ^ folded >> 32 ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
        lower_case |= words[i] & words[i] << 1 & UINT64_C(0x4040404040404040);
    }
    return (gs_mark)(folded >> 5 << 3) | (lower_case ? GS_MARK_LOWER_CASE : 0);
}

/* SIZE_MAX unless it is text: pandas may store a column of nulls as any type. */
static size_t find_text_column(const gs_type *type, const char *name)
{
    size_t column = gs_type_find(type, name);
    return column != SIZE_MAX && type->children[column].kind == GS_KIND_TEXT ? column : SIZE_MAX;
}

static gs_text text_at(const gs_slice *slice, size_t column, int64_t row)
{
    if (column == SIZE_MAX)
        return GS_TEXT("");
    gs_cell cell = gs_slice_cell(slice, column, row);
    return gs_cell_is_null(cell) ? GS_TEXT("") : gs_cell_text(cell);
}

gs_prints gs_slice_prints(const gs_slice *slice)
{
    gs_row_key *identities = (gs_row_key *)(void *)slice->results.data;
    return (gs_prints){slice->count, identities, (gs_mark *)(void *)(identities + slice->count)};
}

gs_status gs_slice_read_prints(gs_prints *prints, gs_slice *slice, gs_key key, gs_error *error)
{
    size_t hash = find_text_column(slice->type, GS_HASH_COLUMN),
           own = find_text_column(slice->type, GS_OWN_HASH_COLUMN);
    GS_TRY(gs_slice_add_keys(slice, key, error));
    if (!gs_buffer_extend(&slice->results, (size_t)slice->count * sizeof(gs_mark)))
        return gs_fail_memory(error);
    *prints = gs_slice_prints(slice);
    for (int64_t row = 0; row < slice->count; row++) {
        gs_text print = text_at(slice, own, row);
        gs_mark place = print.size == 0 ? GS_MARK_IN_HASH : 0;
        if (print.size == 0)
            print = text_at(slice, hash, row);
        prints->marks[row] = gs_mark_of(print) | place;
        if (!prints->identities[row].is_set)
            prints->identities[row].digest = gs_siphash(print);
    }
    return GS_OK;
}

typedef struct reader {
    gs_key key;
    gs_prints *prints;
} reader;

static gs_status read_slice(void *context, gs_slice *slice, gs_error *error)
{
    const reader *r = context;
    gs_prints some;
    GS_TRY(gs_slice_read_prints(&some, slice, r->key, error));
    memcpy(r->prints->identities + slice->first_row, some.identities, (size_t)some.count * sizeof *some.identities);
    memcpy(r->prints->marks + slice->first_row, some.marks, (size_t)some.count * sizeof *some.marks);
    return GS_OK;
}

gs_status gs_prints_read(gs_prints *prints, const gs_table *table, const gs_type *type, gs_key key, const gs_host *host,
                         gs_error *error)
{
    prints->count = table->row_count;
    GS_TRY(gs_allocate(prints->identities, prints->count, error));
    GS_TRY(gs_allocate(prints->marks, prints->count, error));
    gs_walk walk = {.host = host, .type = type, .context = &(reader){key, prints}, .work = read_slice};
    return gs_walk_table(walk, table, error);
}

static void prefetch(const gs_digest_map *map, const gs_prints *prints, int64_t row)
{
    if (row + PREFETCH_ROWS < prints->count)
        gs_digest_map_prefetch(map, prints->identities[row + PREFETCH_ROWS].digest);
}

gs_status gs_prints_index(gs_digest_map *last_rows, uint8_t *is_last, const gs_prints *prints, gs_error *error)
{
    GS_TRY(gs_digest_map_reserve(last_rows, (size_t)prints->count, error));
    for (int64_t row = 0; row < prints->count; row++) {
        int64_t earlier;
        prefetch(last_rows, prints, row);
        GS_TRY(gs_digest_map_put(&earlier, last_rows, prints->identities[row].digest, row, error));
        if (is_last && earlier >= 0 && prints->identities[row].is_set)
            is_last[earlier] = 0;
    }
    return GS_OK;
}

gs_status gs_prints_put_marks(gs_digest_map *marks, const gs_prints *prints, gs_error *error)
{
    for (int64_t row = 0; row < prints->count; row++) {
        prefetch(marks, prints, row);
        if (prints->marks[row] != GS_NO_MARK)
            GS_TRY(gs_digest_map_put(NULL, marks, prints->identities[row].digest, prints->marks[row], error));
    }
    return GS_OK;
}

int64_t gs_prints_find(const gs_digest_map *map, const gs_prints *prints, int64_t row)
{
    prefetch(map, prints, row);
    return gs_digest_map_get(map, prints->identities[row].digest);
}

void gs_prints_free(gs_prints *prints)
{
    free(prints->identities);
    free(prints->marks);
    *prints = (gs_prints){0};
}
