/* Identifying rows by the values of some columns. A key is known by the digest of its canonical text. */
#ifndef GS_STATE_KEY_H
#define GS_STATE_KEY_H

#include "state/digest.h"
#include "state/walk.h"

typedef struct gs_key {
    const char *const *names;
    size_t count;
} gs_key;

typedef struct gs_row_key {
    gs_digest digest;
    bool is_set; /* False if any part is null, or the key has no columns. */
} gs_row_key;

/* How the text of a key column is compared. It lies in the column's metadata, so it follows every copy of the type. */
typedef enum gs_key_text {
    GS_KEY_EXACT,
    GS_KEY_DATETIMES,       /* The column has held date-times, so ISO text stands for its instant. */
    GS_KEY_DECIMALS,        /* The column was one of decimals, so 7.00 is 7. */
    GS_KEY_WITHOUT_PADDING, /* 0100 and +100 are 100. */
    GS_KEY_WITHOUT_POINT,   /* 100.0, as pandas writes an integer beside a gap, is 100. */
} gs_key_text;

gs_key_text gs_key_text_of(const gs_type *column);
gs_status gs_key_text_set(gs_type *column, gs_key_text text, gs_error *error);

/* The digits of an integer that is written in any of those ways, without its sign. Empty for other text. */
gs_text gs_key_digits(gs_text text);

bool gs_key_has(gs_key key, const char *name);

/* Fails if the type lacks one of the columns. The message says that `owner` does, and that the column is a `role`. */
gs_status gs_key_check(gs_key key, const gs_type *type, const char *owner, const char *role, gs_error *error);

/* Fills a zeroed type with the key's columns of `type`, each once. */
gs_status gs_key_type(gs_type *projected, gs_key key, const gs_type *type, gs_error *error);

/* Adds a gs_row_key for each row to the slice's results. Its type has the columns. */
gs_status gs_slice_add_keys(gs_slice *slice, gs_key key, gs_error *error);

/* The same, with text compared as the columns of another type say. */
gs_status gs_slice_add_keys_as(gs_slice *slice, gs_key key, const gs_type *type, gs_error *error);

/* The same as the work of a walk, whose context starts with the key. */
gs_status gs_digest_keys(void *key, gs_slice *slice, gs_error *error);

static inline const gs_row_key *gs_slice_keys(const gs_slice *slice)
{
    return (const gs_row_key *)(const void *)slice->results.data;
}

/* The number that the map has for `keys[at]`, or -1. Fastest when the `count` keys are asked for in order. */
int64_t gs_keys_find(const gs_digest_map *map, const gs_row_key *keys, int64_t at, int64_t count);

/* Maps each key of the table, as `type` writes it, to its last row. `keep`, unless NULL, has a byte for each row, and
 * those of the earlier rows are cleared. */
gs_status gs_index_rows(gs_digest_map *last_rows, uint8_t *keep, const gs_table *table, const gs_type *type, gs_key key,
                        const gs_host *host, gs_error *error);

#endif
