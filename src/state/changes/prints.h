/* Tables of fingerprints, in the form in which they are compared. Such a table has the key's columns and `hash`.
 *
 * In a file that came from hotglue's package, `hash` is that package's and ours has a column beside it. */
#ifndef GS_STATE_CHANGES_PRINTS_H
#define GS_STATE_CHANGES_PRINTS_H

#include "state/key.h"

#define GS_HASH_COLUMN "hash"
#define GS_OWN_HASH_COLUMN "gluestick_hash"

/* 59 bits of a fingerprint, above three flags. Only rows of one identity are compared, so that many are enough. */
typedef int64_t gs_mark;

#define GS_NO_MARK (-1)
#define GS_MARK_IN_HASH 1    /* The row has no fingerprint in a column of ours. */
#define GS_MARK_LOWER_CASE 2 /* So hotglue's package wrote it. */
#define GS_MARK_FIRST 4      /* It is pending, and takes the place of no other stored value. */

gs_mark gs_mark_of(gs_text print);

static inline bool gs_marks_match(gs_mark a, gs_mark b)
{
    return a >= 0 && b >= 0 && a >> 3 == b >> 3;
}

/* A row's identity is the digest of its key or, if that is not set, of its fingerprint. Zeroed is empty. */
typedef struct gs_prints {
    int64_t count;
    gs_row_key *identities;
    gs_mark *marks;
} gs_prints;

/* Points `prints` at what it adds to the slice's results. */
gs_status gs_slice_read_prints(gs_prints *prints, gs_slice *slice, gs_key key, gs_error *error);

/* The same for a slice that has had that call. */
gs_prints gs_slice_prints(const gs_slice *slice);

/* Fills zeroed prints from a table's rows, as `type` writes them. Free them also after a failure. */
gs_status gs_prints_read(gs_prints *prints, const gs_table *table, const gs_type *type, gs_key key, const gs_host *host,
                         gs_error *error);

/* Maps each identity to its last row. `is_last`, unless NULL, has a byte for each row, and those of a key's earlier
 * rows are cleared. */
gs_status gs_prints_index(gs_digest_map *last_rows, uint8_t *is_last, const gs_prints *prints, gs_error *error);

/* Maps each identity to its last mark, but for GS_NO_MARK. */
gs_status gs_prints_put_marks(gs_digest_map *marks, const gs_prints *prints, gs_error *error);

/* The number that the map has for a row's identity, or -1. Fastest when the rows are asked for in order. */
int64_t gs_prints_find(const gs_digest_map *map, const gs_prints *prints, int64_t row);

void gs_prints_free(gs_prints *prints);

#endif
