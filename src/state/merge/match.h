/* Finding the stored rows that a batch's keys stand for. Only the key columns are read. */
#ifndef GS_STATE_MERGE_MATCH_H
#define GS_STATE_MERGE_MATCH_H

#include "state/snapshot/stored.h"

/* The keys of a batch. Zeroed but for `key` is empty. */
typedef struct gs_batch_keys {
    gs_key key;
    gs_digest_map rows;          /* The last of each key. */
    const gs_digest_map *spared; /* Unless NULL, keys that match no stored row. */

    /* The same without padding, and a type by which to write inherited rows for it. Empty if that changes no key. */
    gs_digest_map unpadded_rows;
    gs_type inherited_type;
} gs_batch_keys;

/* `type` holds both the stored rows and the batch. `keep` is as for gs_index_rows. */
gs_status gs_batch_keys_fill(gs_batch_keys *index, uint8_t *keep, const gs_table *batch, const gs_type *type,
                             const gs_stored *stored, gs_error *error);
void gs_batch_keys_free(gs_batch_keys *index);

/* Fills a zeroed type with that of a table, in which the text of the key's unpadded columns is written as `text` says.
 * Leaves it zeroed if there is no such column. */
gs_status gs_unpadded_type(gs_type *marked, const gs_type *type, gs_key key, const gs_snapshot_metadata *metadata,
                           gs_key_text text, gs_error *error);

/* Stored rows, by their place. Zeroed is empty. */
typedef struct gs_matches {
    gs_buffer bits;
    int64_t count;
    int64_t unpadded_count; /* Of those that match only without padding. */
    int64_t row_count;      /* Of all stored rows. */
} gs_matches;

static inline bool gs_matches_have(const gs_matches *matches, int64_t row)
{
    return (size_t)row / 8 < matches->bits.size && gs_bit(matches->bits.data, row);
}

/* Of the rows from `start` up to `end`. */
int64_t gs_matches_count(const gs_matches *matches, gs_span rows);

/* The rows that have a key of either index, which may have no columns. With `and_repeats`, also those whose key of the
 * first index a later row has too. */
gs_status gs_matches_find(gs_matches *matches, const gs_batch_keys indexes[2], bool and_repeats, gs_unmatched unmatched,
                          const gs_type *type, const gs_stored *stored, gs_error *error);

#endif
