/* 128-bit digests, and a map keyed by them. */
#ifndef GS_STATE_DIGEST_H
#define GS_STATE_DIGEST_H

#include "base/error.h"

#define GS_DIGEST_HEX_SIZE 32

/* The sixteen bytes of the algorithm's output, in order. */
typedef struct gs_digest {
    uint64_t words[2];
} gs_digest;

/* SipHash-2-4 with 128 bits of output, under the key 00 01 ... 0f of its test vectors. */
gs_digest gs_siphash(gs_text bytes);

/* Two at once. Each step of one waits for the last, so the processor has room for the other. */
void gs_siphash_pair(gs_digest digests[2], gs_text first, gs_text second);

/* Several times faster, for digests that are never stored: each process has a secret of its own, so that no input can
 * be made to collide. */
gs_digest gs_digest_in_process(gs_text bytes);

/* Only to recognise hotglue's fingerprints. */
gs_digest gs_md5(gs_text bytes);

static inline bool gs_digest_equal(gs_digest a, gs_digest b)
{
    return a.words[0] == b.words[0] && a.words[1] == b.words[1];
}

void gs_digest_to_hex(char out[GS_DIGEST_HEX_SIZE], gs_digest digest, bool upper_case);

/* From digests to numbers that are not negative. Zeroed is empty. Any threads may read it at once. */
typedef struct gs_digest_map {
    struct gs_digest_entry *entries;
    size_t capacity, count;
    uint8_t *filter; /* Of a small map: bits that rule most absent digests out without a look at the entries. */
} gs_digest_map;

/* Makes room for `count` entries in all. */
gs_status gs_digest_map_reserve(gs_digest_map *map, size_t count, gs_error *error);

/* `replaced`, unless NULL, gets the number that the digest had, or -1. */
gs_status gs_digest_map_put(int64_t *replaced, gs_digest_map *map, gs_digest digest, int64_t number, gs_error *error);

/* Adds the entries of `more`, for which room has been reserved. */
void gs_digest_map_add_all(gs_digest_map *map, const gs_digest_map *more);

/* -1 if the digest is not there. */
int64_t gs_digest_map_get(const gs_digest_map *map, gs_digest digest);

/* Starts to fetch the memory that a put or get will need. */
void gs_digest_map_prefetch(const gs_digest_map *map, gs_digest digest);

void gs_digest_map_free(gs_digest_map *map);

#endif
