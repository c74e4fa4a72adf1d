#include "state/digest.h"

#include <math.h>
#include <pthread.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

/* Aumasson and Bernstein, "SipHash: a fast short-input PRF" (2012), and their variant with a second output word. */

static inline uint64_t rotate64(uint64_t word, int bits)
{
    return word << bits | word >> (64 - bits);
}

typedef struct sip_state {
    uint64_t v0, v1, v2, v3;
} sip_state;

GS_ALWAYS_INLINE void sip_round(sip_state *s)
{
    s->v0 += s->v1;
    s->v2 += s->v3;
    s->v1 = rotate64(s->v1, 13) ^ s->v0;
    s->v3 = rotate64(s->v3, 16) ^ s->v2;
    s->v2 += s->v1;
    s->v0 = rotate64(s->v0, 32) + s->v3;
    s->v1 = rotate64(s->v1, 17) ^ s->v2;
    s->v3 = rotate64(s->v3, 21) ^ s->v0;
    s->v2 = rotate64(s->v2, 32);
}

GS_ALWAYS_INLINE sip_state sip_start(void)
{
    const uint64_t k0 = UINT64_C(0x0706050403020100), k1 = UINT64_C(0x0f0e0d0c0b0a0908);
    return (sip_state){k0 ^ UINT64_C(0x736f6d6570736575), k1 ^ UINT64_C(0x646f72616e646f6d) ^ 0xee,
                       k0 ^ UINT64_C(0x6c7967656e657261), k1 ^ UINT64_C(0x7465646279746573)};
}

GS_ALWAYS_INLINE void sip_absorb(sip_state *s, uint64_t word)
{
    s->v3 ^= word;
    sip_round(s);
    sip_round(s);
    s->v0 ^= word;
}

static inline uint64_t word_at(gs_text bytes, size_t at)
{
    uint64_t word;
    memcpy(&word, bytes.data + at, sizeof word);
    return word;
}

/* Absorbs the bytes from `at` on, and their count. */
GS_ALWAYS_INLINE void sip_absorb_rest(sip_state *s, gs_text bytes, size_t at)
{
    for (; at + 8 <= bytes.size; at += 8)
        sip_absorb(s, word_at(bytes, at));
    uint64_t last = 0;
    if (bytes.size >= 8) /* In two shifts, since all of the word may have to go. */
        last = word_at(bytes, bytes.size - 8) >> 8 >> 8 * (7 - bytes.size % 8);
    else
        for (size_t i = 0; i < bytes.size; i++)
            last |= (uint64_t)(unsigned char)bytes.data[i] << 8 * i;
    sip_absorb(s, last | (uint64_t)bytes.size << 56);
}

GS_ALWAYS_INLINE uint64_t sip_squeeze(sip_state *s, uint64_t *marked, uint64_t mark)
{
    *marked ^= mark;
    for (int i = 0; i < 4; i++)
        sip_round(s);
    return s->v0 ^ s->v1 ^ s->v2 ^ s->v3;
}

gs_digest gs_siphash(gs_text bytes)
{
    gs_digest digest;
    sip_state s = sip_start();
    sip_absorb_rest(&s, bytes, 0);
    digest.words[0] = sip_squeeze(&s, &s.v2, 0xee);
    digest.words[1] = sip_squeeze(&s, &s.v1, 0xdd);
    return digest;
}

void gs_siphash_pair(gs_digest digests[2], gs_text first, gs_text second)
{
    sip_state a = sip_start(), b = a;
    size_t at = 0;
    for (size_t shared = first.size < second.size ? first.size : second.size; at + 8 <= shared; at += 8) {
        sip_absorb(&a, word_at(first, at));
        sip_absorb(&b, word_at(second, at));
    }
    sip_absorb_rest(&a, first, at);
    sip_absorb_rest(&b, second, at);
    digests[0].words[0] = sip_squeeze(&a, &a.v2, 0xee);
    digests[1].words[0] = sip_squeeze(&b, &b.v2, 0xee);
    digests[0].words[1] = sip_squeeze(&a, &a.v1, 0xdd);
    digests[1].words[1] = sip_squeeze(&b, &b.v1, 0xdd);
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
    /* By arithmetic and not from a table, so that the compiler does all bytes at once. */
    unsigned char bytes[sizeof digest], past_nine = upper_case ? 'A' - '9' - 1 : 'a' - '9' - 1;
    memcpy(bytes, &digest, sizeof bytes);
    for (size_t i = 0; i < sizeof bytes; i++) {
        unsigned char high = bytes[i] >> 4, low = bytes[i] & 15;
        out[2 * i] = (char)('0' + high + (high > 9 ? past_nine : 0));
        out[2 * i + 1] = (char)('0' + low + (low > 9 ? past_nine : 0));
    }
}

/* Two independent chains, each of which multiplies a pair of words and folds the product's halves together. */

static uint64_t secret[8];

__attribute__((constructor)) static void choose_secret(void)
{
    struct {
        int64_t now, round;
        char random[16];
    } seed = {.now = gs_clock_now()};
    (void)!getentropy(seed.random, sizeof seed.random); /* If that fails, the clock alone makes the secret. */
    for (; seed.round < (int64_t)GS_COUNT(secret); seed.round++)
        secret[seed.round] = gs_siphash((gs_text){(const char *)&seed, sizeof seed}).words[0];
}

static inline uint64_t fold(uint64_t a, uint64_t b)
{
    unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline void absorb_pair(gs_digest *state, uint64_t a, uint64_t b)
{
    state->words[0] = fold(a ^ secret[0], b ^ state->words[0]);
    state->words[1] = fold(b ^ secret[1], a ^ state->words[1]);
}

gs_digest gs_digest_in_process(gs_text bytes)
{
    gs_digest state = {{secret[2], secret[3]}};
    size_t size = bytes.size, at = 0;
    for (; at + 16 < size; at += 16)
        absorb_pair(&state, word_at(bytes, at), word_at(bytes, at + 8));
    /* The last words overlap earlier ones. With the size, they still determine every byte. */
    if (size >= 8) {
        absorb_pair(&state, word_at(bytes, size >= 16 ? size - 16 : 0), word_at(bytes, size - 8));
    } else {
        uint64_t word = 0;
        for (size_t i = 0; i < size; i++)
            word |= (uint64_t)(unsigned char)bytes.data[i] << 8 * i;
        absorb_pair(&state, word, 0);
    }
    return (gs_digest){
        {fold(state.words[0] ^ secret[4], size ^ secret[5]), fold(state.words[1] ^ secret[6], size ^ secret[7])}};
}

#define LEAST_ENTRIES 64
#define MOST_FILTERED_ENTRIES ((size_t)1 << 18)
#define FILTER_BITS_AN_ENTRY 32
#define PAGE_BYTES 4096

typedef struct gs_digest_entry {
    gs_digest digest;
    int64_t number_plus_one;
} entry;

/* Scales the digest to the capacity, which then need not be rounded up to a power of two. */
static size_t first_place(const gs_digest_map *map, gs_digest digest)
{
    return (size_t)((unsigned __int128)digest.words[0] * map->capacity >> 64);
}

static size_t filter_bit(const gs_digest_map *map, gs_digest digest)
{
    return (size_t)((unsigned __int128)digest.words[1] * (map->capacity * FILTER_BITS_AN_ENTRY) >> 64);
}

static bool may_hold(const gs_digest_map *map, gs_digest digest)
{
    size_t bit = filter_bit(map, digest);
    return map->count > 0 && (!map->filter || map->filter[bit / 8] >> bit % 8 & 1);
}

static void fill_entry(gs_digest_map *map, entry *place, entry value)
{
    size_t bit = filter_bit(map, value.digest);
    if (map->filter)
        map->filter[bit / 8] |= (uint8_t)(1u << bit % 8);
    *place = value;
}

static entry *find_entry(const gs_digest_map *map, gs_digest digest)
{
    size_t at = first_place(map, digest);
    while (map->entries[at].number_plus_one && !gs_digest_equal(map->entries[at].digest, digest))
        at = at + 1 < map->capacity ? at + 1 : 0;
    return &map->entries[at];
}

gs_status gs_digest_map_reserve(gs_digest_map *map, size_t count, gs_error *error)
{
    if (count <= map->capacity / 3 * 2)
        return GS_OK;
    gs_digest_map grown = {.capacity = 2 * map->capacity + LEAST_ENTRIES, .count = map->count};
    if (count > grown.capacity / 3 * 2)
        grown.capacity = (count / 2 + 1) * 3;
    size_t filter_size = grown.capacity <= MOST_FILTERED_ENTRIES ? grown.capacity * FILTER_BITS_AN_ENTRY / 8 : 0;
    GS_TRY(gs_allocate(grown.entries, grown.capacity + filter_size / sizeof(entry) + 1, error));
    grown.filter = filter_size ? (uint8_t *)(grown.entries + grown.capacity) : NULL;
    /* A fresh page that is read before it is written costs two faults. */
    for (size_t at = 0; at < grown.capacity * sizeof(entry); at += PAGE_BYTES)
        ((volatile char *)grown.entries)[at] = 0;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].number_plus_one)
            fill_entry(&grown, find_entry(&grown, map->entries[i].digest), map->entries[i]);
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
    fill_entry(map, found, (entry){digest, number + 1});
    return GS_OK;
}

void gs_digest_map_add_all(gs_digest_map *map, const gs_digest_map *more)
{
    gs_error unused;
    for (size_t i = 0; i < more->capacity; i++)
        if (more->entries[i].number_plus_one)
            gs_digest_map_put(NULL, map, more->entries[i].digest, more->entries[i].number_plus_one - 1, &unused);
}

int64_t gs_digest_map_get(const gs_digest_map *map, gs_digest digest)
{
    return may_hold(map, digest) ? find_entry(map, digest)->number_plus_one - 1 : -1;
}

void gs_digest_map_prefetch(const gs_digest_map *map, gs_digest digest)
{
    if (map->entries && !map->filter)
        __builtin_prefetch(&map->entries[first_place(map, digest)]);
}

void gs_digest_map_free(gs_digest_map *map)
{
    free(map->entries);
    *map = (gs_digest_map){0};
}
