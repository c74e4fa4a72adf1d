#include "snapshot/digest.h"

#include <math.h>
#include <pthread.h>

#include "base/memory.h"

/* Aumasson and Bernstein, "SipHash: a fast short-input PRF" (2012), and their variant with a second output word. */

static inline uint64_t rotate64(uint64_t word, int bits)
{
    return word << bits | word >> (64 - bits);
}

GS_ALWAYS_INLINE void sip_rounds(uint64_t v[4], int count)
{
    for (int i = 0; i < count; i++) {
        v[0] += v[1];
        v[2] += v[3];
        v[1] = rotate64(v[1], 13) ^ v[0];
        v[3] = rotate64(v[3], 16) ^ v[2];
        v[2] += v[1];
        v[0] = rotate64(v[0], 32) + v[3];
        v[1] = rotate64(v[1], 17) ^ v[2];
        v[3] = rotate64(v[3], 21) ^ v[0];
        v[2] = rotate64(v[2], 32);
    }
}

GS_ALWAYS_INLINE void sip_absorb(uint64_t v[4], uint64_t word)
{
    v[3] ^= word;
    sip_rounds(v, 2);
    v[0] ^= word;
}

gs_digest gs_siphash(gs_text bytes)
{
    const uint64_t k0 = UINT64_C(0x0706050403020100), k1 = UINT64_C(0x0f0e0d0c0b0a0908);
    uint64_t v[4] = {k0 ^ UINT64_C(0x736f6d6570736575), k1 ^ UINT64_C(0x646f72616e646f6d) ^ 0xee,
                     k0 ^ UINT64_C(0x6c7967656e657261), k1 ^ UINT64_C(0x7465646279746573)};
    size_t at = 0;
    for (uint64_t word; at + 8 <= bytes.size; at += 8) {
        memcpy(&word, bytes.data + at, 8);
        sip_absorb(v, word);
    }
    uint64_t last = (uint64_t)bytes.size << 56;
    for (int shift = 0; at < bytes.size; at++, shift += 8)
        last |= (uint64_t)(unsigned char)bytes.data[at] << shift;
    sip_absorb(v, last);

    gs_digest digest;
    v[2] ^= 0xee;
    sip_rounds(v, 4);
    digest.words[0] = v[0] ^ v[1] ^ v[2] ^ v[3];
    v[1] ^= 0xdd;
    sip_rounds(v, 4);
    digest.words[1] = v[0] ^ v[1] ^ v[2] ^ v[3];
    return digest;
}

/* RFC 1321. */

static uint32_t md5_sines[64];

static void fill_md5_sines(void)
{
    for (int i = 0; i < 64; i++)
        md5_sines[i] = (uint32_t)(0x1p32 * fabs(sin(i + 1)));
}

static void md5_block(uint32_t state[4], const char *block)
{
    static const int shifts[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    static const int first_word[4] = {0, 1, 5, 0}, word_step[4] = {1, 5, 3, 7};
    uint32_t words[16], a = state[0], b = state[1], c = state[2], d = state[3];
    memcpy(words, block, sizeof words);
    for (int i = 0; i < 64; i++) {
        int round = i / 16, shift = shifts[round][i % 4];
        uint32_t mixed = round == 0   ? (b & c) | (~b & d)
                         : round == 1 ? (b & d) | (c & ~d)
                         : round == 2 ? b ^ c ^ d
                                      : c ^ (b | ~d);
        uint32_t sum = a + mixed + md5_sines[i] + words[(first_word[round] + word_step[round] * i) % 16];
        a = d;
        d = c;
        c = b;
        b += sum << shift | sum >> (32 - shift);
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
}

gs_digest gs_md5(gs_text bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_md5_sines);
    uint32_t state[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    uint64_t bit_count = (uint64_t)bytes.size * 8;
    for (; bytes.size >= 64; bytes = gs_text_from(bytes, 64))
        md5_block(state, bytes.data);

    char tail[128] = {0};
    size_t tail_size = bytes.size < 56 ? 64 : 128;
    memcpy(tail, bytes.data, bytes.size);
    tail[bytes.size] = '\x80';
    memcpy(tail + tail_size - 8, &bit_count, 8);
    for (size_t at = 0; at < tail_size; at += 64)
        md5_block(state, tail + at);
    gs_digest digest;
    memcpy(&digest, state, sizeof digest);
    return digest;
}

void gs_digest_to_hex(char out[GS_DIGEST_HEX_SIZE], gs_digest digest, bool upper_case)
{
    const char *digits = upper_case ? "0123456789ABCDEF" : "0123456789abcdef";
    const unsigned char *bytes = (const unsigned char *)&digest;
    for (size_t i = 0; i < sizeof digest; i++) {
        out[2 * i] = digits[bytes[i] >> 4];
        out[2 * i + 1] = digits[bytes[i] & 15];
    }
}

typedef struct gs_digest_entry {
    gs_digest digest;
    int64_t number_plus_one;
} entry;

static entry *find_entry(const gs_digest_map *map, gs_digest digest)
{
    size_t at = digest.words[0] & (map->capacity - 1);
    while (map->entries[at].number_plus_one && !gs_digest_equal(map->entries[at].digest, digest))
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

gs_status gs_digest_map_reserve(gs_digest_map *map, size_t count, gs_error *error)
{
    if (count <= map->capacity / 3 * 2)
        return GS_OK;
    gs_digest_map grown = {.capacity = 64, .count = map->count};
    while (count > grown.capacity / 3 * 2)
        grown.capacity *= 2;
    GS_TRY(gs_allocate(grown.entries, grown.capacity, error));
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].number_plus_one)
            *find_entry(&grown, map->entries[i].digest) = map->entries[i];
    free(map->entries);
    *map = grown;
    return GS_OK;
}

gs_status gs_digest_map_put(int64_t *replaced, gs_digest_map *map, gs_digest digest, int64_t number, gs_error *error)
{
    GS_TRY(gs_digest_map_reserve(map, map->count + 1, error));
    entry *found = find_entry(map, digest);
    if (replaced)
        *replaced = found->number_plus_one - 1;
    map->count += !found->number_plus_one;
    *found = (entry){digest, number + 1};
    return GS_OK;
}

int64_t gs_digest_map_get(const gs_digest_map *map, gs_digest digest)
{
    return map->count ? find_entry(map, digest)->number_plus_one - 1 : -1;
}

void gs_digest_map_prefetch(const gs_digest_map *map, gs_digest digest)
{
    if (map->entries)
        __builtin_prefetch(&map->entries[digest.words[0] & (map->capacity - 1)]);
}

void gs_digest_map_free(gs_digest_map *map)
{
    free(map->entries);
    *map = (gs_digest_map){0};
}
