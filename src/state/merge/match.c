#include "state/merge/match.h"

#include "base/memory.h"

#define LEAST_FILTER_BYTES ((size_t)4 << 10)
#define MOST_FILTER_BYTES ((size_t)32 << 20)

gs_status gs_unpadded_type(gs_type *marked, const gs_type *type, gs_key key, const gs_snapshot_metadata *metadata,
                           gs_key_text text, gs_error *error)
{
    for (size_t i = 0; i < key.count && metadata->inherited_rows > 0; i++) {
        size_t column = gs_type_find(type, key.names[i]);
        if (column == SIZE_MAX || gs_type_storage(&type->children[column]) != GS_KIND_TEXT ||
            !gs_names_have_column(&metadata->unpadded, &type->children[column]))
            continue;
        if (marked->child_count == 0)
            GS_TRY(gs_type_copy(marked, type, NULL, error));
        GS_TRY(gs_key_text_set(&marked->children[column], text, error));
    }
    return GS_OK;
}

gs_status gs_batch_keys_fill(gs_batch_keys *index, uint8_t *keep, const gs_table *batch, const gs_type *type,
                             const gs_stored *stored, gs_error *error)
{
    const gs_snapshot_metadata *metadata = &stored->metadata;
    GS_TRY(gs_index_rows(&index->rows, keep, batch, type, index->key, stored->host, error));
    if (stored->has_padded_keys)
        return GS_OK;
    gs_type unpadded = {0};
    gs_status status = gs_unpadded_type(&unpadded, type, index->key, metadata, GS_KEY_WITHOUT_PADDING, error);
    if (status == GS_OK && unpadded.child_count > 0)
        status = gs_index_rows(&index->unpadded_rows, NULL, batch, &unpadded, index->key, stored->host, error);
    gs_type_free(&unpadded);
    GS_TRY(status);
    return gs_unpadded_type(&index->inherited_type, type, index->key, metadata, GS_KEY_WITHOUT_POINT, error);
}

void gs_batch_keys_free(gs_batch_keys *index)
{
    gs_digest_map_free(&index->rows);
    gs_digest_map_free(&index->unpadded_rows);
    gs_type_free(&index->inherited_type);
}

int64_t gs_matches_count(const gs_matches *matches, gs_span rows)
{
    int64_t count = 0, end = 8 * (int64_t)matches->bits.size < rows.end ? 8 * (int64_t)matches->bits.size : rows.end;
    for (int64_t row = rows.start; row < end; row++) {
        if (row % 8 == 0 && row + 8 <= end) {
            count += __builtin_popcount((uint8_t)matches->bits.data[row / 8]);
            row += 7;
        } else {
            count += gs_bit(matches->bits.data, row);
        }
    }
    return count;
}

typedef struct matcher {
    gs_key key; /* First, for gs_digest_keys. */
    const gs_batch_keys *indexes;
    const gs_stored *stored;
    gs_span groups; /* To search, if not all. */
    gs_matches *matches;
    gs_digest_map repeats; /* The last row of each key that the stored rows may hold more than once. */
    uint64_t *filter;
    size_t filter_words;
} matcher;

/* A file that no merge by this key wrote may hold a key twice. A Bloom filter of bounded size picks out every key that
 * was seen before, and a few that were not, so only those need to be remembered. */
static gs_status note_repeats(void *context, gs_slice *slice, gs_error *error)
{
    matcher *m = context;
    const gs_row_key *keys = gs_slice_keys(slice);
    for (int64_t row = 0; row < slice->count; row++) {
        gs_digest digest = keys[row].digest;
        uint64_t bits = 0, *word = &m->filter[digest.words[0] & (m->filter_words - 1)];
        if (!keys[row].is_set)
            continue;
        for (int i = 0; i < 5; i++)
            bits |= UINT64_C(1) << (digest.words[1] >> 6 * i & 63);
        if ((*word & bits) == bits)
            GS_TRY(gs_digest_map_put(NULL, &m->repeats, digest, slice->first_row + row, error));
        *word |= bits;
    }
    return GS_OK;
}

/* Each row of a slice gets one of these. */
enum { UNMATCHED, MATCHED, MATCHED_UNPADDED };

static gs_status match_index(uint8_t *marks, const matcher *m, const gs_batch_keys *index, gs_slice *slice,
                             gs_error *error)
{
    int64_t count = slice->count, inherited = m->stored->metadata.inherited_rows - slice->first_row;
    const gs_digest_map *repeats = index == m->indexes && m->repeats.count > 0 ? &m->repeats : NULL;
    slice->results.size = 0;
    GS_TRY(gs_slice_add_keys(slice, index->key, error));
    const gs_row_key *keys = gs_slice_keys(slice);
    for (int64_t row = 0; row < count; row++) {
        bool is_given = gs_keys_find(&index->rows, keys, row, count) >= 0 &&
                        !(index->spared && gs_digest_map_get(index->spared, keys[row].digest) >= 0);
        if (is_given || (repeats && gs_keys_find(repeats, keys, row, count) > slice->first_row + row))
            marks[row] = MATCHED;
    }
    if (inherited <= 0 || index->unpadded_rows.count == 0)
        return GS_OK;
    slice->results.size = 0;
    GS_TRY(gs_slice_add_keys_as(slice, index->key, &index->inherited_type, error));
    for (int64_t row = 0; row < count && row < inherited; row++)
        if (!marks[row] && gs_keys_find(&index->unpadded_rows, gs_slice_keys(slice), row, count) >= 0)
            marks[row] = MATCHED_UNPADDED;
    return GS_OK;
}

static gs_status match_slice(void *context, gs_slice *slice, gs_error *error)
{
    const matcher *m = context;
    uint8_t *marks = gs_buffer_append_zeros(&slice->kept, (size_t)slice->count);
    if (!marks)
        return gs_fail_memory(error);
    for (const gs_batch_keys *index = m->indexes; index < m->indexes + 2; index++)
        if (index->key.count > 0)
            GS_TRY(match_index(marks, m, index, slice, error));
    return GS_OK;
}

static gs_status note_matches(void *context, gs_slice *slice, gs_error *error)
{
    gs_matches *matches = ((matcher *)context)->matches;
    int64_t at = matches->row_count;
    matches->row_count += slice->count;
    gs_buffer_append_zeros(&matches->bits, (size_t)matches->row_count / 8 + 1 - matches->bits.size);
    GS_TRY(gs_buffer_check(&matches->bits, error));
    for (int64_t row = 0; row < slice->count; row++, at++) {
        if (GS_LIKELY(slice->kept.data[row] == UNMATCHED))
            continue;
        ((uint8_t *)matches->bits.data)[at / 8] |= (uint8_t)(1u << at % 8);
        matches->count++;
        matches->unpadded_count += slice->kept.data[row] == MATCHED_UNPADDED;
    }
    return GS_OK;
}

static gs_status walk_keys(matcher *m, const gs_type *type, gs_slice_step work, gs_slice_step consume, gs_error *error)
{
    const gs_type *stored = &m->stored->table.type;
    gs_key columns = {0};
    gs_type projected = {0};
    const char **names;
    GS_TRY(gs_allocate(names, stored->child_count, error));
    for (size_t i = 0; i < stored->child_count; i++) {
        const char *name = gs_type_name(&stored->children[i]);
        if (gs_key_has(m->indexes[0].key, name) || gs_key_has(m->indexes[1].key, name))
            names[columns.count++] = name;
    }
    columns.names = names;
    gs_walk walk = gs_stored_walk(m->stored, &projected);
    walk.context = m;
    walk.work = work;
    walk.consume = consume;
    gs_status status = gs_key_type(&projected, columns, type, error);
    if (status == GS_OK)
        status = m->groups.start > 0 ? gs_stored_groups(&walk.input, m->stored, m->groups, columns, error)
                                     : gs_stored_rows(&walk.input, m->stored, columns, error);
    status = gs_walk_finish(&walk, status, error);
    gs_type_free(&projected);
    free(names);
    return status;
}

static gs_status find_repeats(matcher *m, const gs_type *type, gs_error *error)
{
    const gs_stored *stored = m->stored;
    int64_t most_rows = stored->is_loaded ? stored->table.row_count
                        : stored->is_csv  ? stored->found.st_size / 2
                                          : stored->footer.row_count;
    size_t size = LEAST_FILTER_BYTES;
    while (size < MOST_FILTER_BYTES && (int64_t)size / 4 < most_rows)
        size *= 2;
    m->filter_words = size / sizeof *m->filter;
    GS_TRY(gs_allocate(m->filter, m->filter_words, error));
    gs_status status = walk_keys(m, type, gs_digest_keys, note_repeats, error);
    free(m->filter);
    return status;
}

gs_status gs_matches_find(gs_matches *matches, const gs_batch_keys indexes[2], bool and_repeats, gs_unmatched unmatched,
                          const gs_type *type, const gs_stored *stored, gs_error *error)
{
    bool knows_rows = stored->is_loaded || !stored->is_csv;
    int64_t row_count = stored->is_loaded ? stored->table.row_count : stored->footer.row_count;
    gs_span groups = {0, (int64_t)stored->footer.group_count};
    /* Repeats and keys without their padding are found by other rules than the search's. */
    if (unmatched.group_count > 0 && !and_repeats && stored->metadata.inherited_rows == 0 && stored->path &&
        gs_stamp_is_current(unmatched.stamp, gs_stamp_of(stored->path)))
        groups.start = unmatched.group_count;
    bool has_no_match =
        indexes[0].rows.count + indexes[1].rows.count == 0 || (groups.start > 0 && groups.start == groups.end);
    if (knows_rows && (row_count == 0 || (!and_repeats && has_no_match))) {
        matches->row_count = row_count;
        return GS_OK;
    }
    matches->row_count = groups.start > 0 ? stored->footer.groups[groups.start].first_row : 0;
    matcher m = {.key = indexes->key, .indexes = indexes, .stored = stored, .groups = groups, .matches = matches};
    gs_status status = and_repeats ? find_repeats(&m, type, error) : GS_OK;
    if (status == GS_OK)
        status = walk_keys(&m, type, match_slice, note_matches, error);
    gs_digest_map_free(&m.repeats);
    return status;
}
