/* Finding a record's keys in a set of names, with no loop over their bytes.
 *
 * Keys tend to come in the set's order, so the text is first compared with the next name as JSON writes it. Failing
 * that, the key is hashed by its size and its first and last eight bytes. The few names that crowd each other out of
 * the table are still found, by the set itself. */
#ifndef GS_SINGER_KEY_INDEX_H
#define GS_SINGER_KEY_INDEX_H

#include "base/names.h"
#include "base/simd/prefix.h"
#include "singer/skim.h"

#define GS_KEY_INDEX_PROBES 4

typedef struct gs_name_ends {
    uint64_t first, last;
} gs_name_ends;

typedef struct gs_known_name {
    /* The name in quotes, then a colon. If that is too long or needs escapes, a byte that UTF-8 never has. */
    char quoted[GS_PREFIX_BYTES];
    size_t quoted_size;
    size_t size;
    gs_name_ends ends;
} gs_known_name;

/* Zeroed is not ready: update it first. */
typedef struct gs_key_index {
    const gs_names *names;
    gs_known_name *known; /* The first `count` names, then one that matches nothing. */
    size_t count;
    uint32_t *slots; /* An index plus one, or 0. */
    int bits;
} gs_key_index;

/* Borrows the set, and takes in the names that it has gained. */
gs_status gs_key_index_update(gs_key_index *key_index, const gs_names *names, gs_error *error);

void gs_key_index_free(gs_key_index *key_index);

/* Reads at least eight bytes. */
GS_ALWAYS_INLINE gs_name_ends gs_name_ends_of(gs_text name)
{
    static const uint64_t masks[] = {
        0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff, 0xffffffffffffffff};
    size_t size = name.size < 8 ? name.size : 8;
    return (gs_name_ends){gs_word_load(name.data) & masks[size],
                          gs_word_load(name.data + name.size - size) & masks[size]};
}

/* Multiplicative hashing (Knuth, TAOCP volume 3, section 6.4). */
GS_ALWAYS_INLINE uint32_t *gs_key_index_first_slot(const gs_key_index *key_index, gs_name_ends ends, size_t size)
{
    uint64_t mixed = (ends.first + size) ^ (ends.last << 29 | ends.last >> 35);
    return &key_index->slots[mixed * UINT64_C(0x9e3779b97f4a7c15) >> (64 - key_index->bits)];
}

/* The index of a key that is followed by eight readable bytes, or GS_NO_INDEX. */
GS_ALWAYS_INLINE size_t gs_key_index_find(const gs_key_index *key_index, gs_text key)
{
    gs_name_ends ends = gs_name_ends_of(key);
    const uint32_t *slot = gs_key_index_first_slot(key_index, ends, key.size);
    for (const uint32_t *end = slot + GS_KEY_INDEX_PROBES; slot < end; slot++) {
        if (GS_UNLIKELY(*slot == 0))
            return GS_NO_INDEX;
        size_t index = *slot - 1;
        const gs_known_name *known = &key_index->known[index];
        uint64_t differences =
            (known->ends.first ^ ends.first) | (known->ends.last ^ ends.last) | (known->size ^ key.size);
        for (size_t at = 8; at + 8 < key.size && !differences; at += 8)
            differences = gs_word_load(key_index->names->items[index].data + at) ^ gs_word_load(key.data + at);
        if (GS_LIKELY(!differences))
            return index;
    }
    return gs_names_find(key_index->names, key);
}

/* Skims a key as gs_skim_key does. `index` holds that of the key before, or GS_NO_INDEX, and gets this one's. */
GS_ALWAYS_INLINE const char *gs_key_index_skim_key(size_t *index, const gs_key_index *key_index, const char *at,
                                                   gs_skimmer *skimmer)
{
    const gs_known_name *next = &key_index->known[++*index];
    if (gs_simd_has_prefix(at, next->quoted, next->quoted_size))
        return gs_skim_space(at + next->quoted_size);
    gs_text key;
    if ((at = gs_skim_key(&key, at, skimmer)))
        *index = gs_key_index_find(key_index, key);
    return at;
}

#endif
