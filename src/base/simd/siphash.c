#include "base/simd/siphash.h"

#include "base/simd/versions.h"

#ifdef GS_SIMD_X86
#include <immintrin.h>

#define PRIMITIVE GS_ALWAYS_INLINE __attribute__((target("avx2")))
#define WORDS 4
/* Each step waits for the last, so the processor has room for a second vector. */
#define GROUPS (GS_SIPHASH_TEXTS / WORDS)

typedef uint64_t words __attribute__((vector_size(8 * WORDS)));
typedef int64_t counts __attribute__((vector_size(8 * WORDS)));

typedef struct state {
    words v0, v1, v2, v3;
} state;

PRIMITIVE words rotate(words w, int bits)
{
    return bits == 32 ? (words)_mm256_shuffle_epi32((__m256i)w, 0xb1) : w << bits | w >> (64 - bits);
}

PRIMITIVE state round_twice(state s)
{
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        s.v0 += s.v1;
        s.v2 += s.v3;
        s.v1 = rotate(s.v1, 13) ^ s.v0;
        s.v3 = rotate(s.v3, 16) ^ s.v2;
        s.v2 += s.v1;
        s.v0 = rotate(s.v0, 32) + s.v3;
        s.v1 = rotate(s.v1, 17) ^ s.v2;
        s.v3 = rotate(s.v3, 21) ^ s.v0;
        s.v2 = rotate(s.v2, 32);
    }
    return s;
}

PRIMITIVE state absorb(state s, words word)
{
    s.v3 ^= word;
    s = round_twice(s);
    s.v0 ^= word;
    return s;
}

/* The next four words of four texts, so that each vector has one of each. A text that has ended gives any. */
PRIMITIVE void load(words loaded[WORDS], const gs_text *texts, size_t at)
{
    __m256i of[WORDS];
#pragma GCC unroll 4
    for (int i = 0; i < WORDS; i++)
        of[i] = _mm256_loadu_si256((const void *)(texts[i].data + (at < texts[i].size ? at : 0)));
    __m256i even01 = _mm256_unpacklo_epi64(of[0], of[1]), odd01 = _mm256_unpackhi_epi64(of[0], of[1]);
    __m256i even23 = _mm256_unpacklo_epi64(of[2], of[3]), odd23 = _mm256_unpackhi_epi64(of[2], of[3]);
    loaded[0] = (words)_mm256_permute2x128_si256(even01, even23, 0x20);
    loaded[1] = (words)_mm256_permute2x128_si256(odd01, odd23, 0x20);
    loaded[2] = (words)_mm256_permute2x128_si256(even01, even23, 0x31);
    loaded[3] = (words)_mm256_permute2x128_si256(odd01, odd23, 0x31);
}

PRIMITIVE state choose(counts is_first, state first, state second)
{
    words m = (words)is_first;
    return (state){(first.v0 & m) | (second.v0 & ~m), (first.v1 & m) | (second.v1 & ~m),
                   (first.v2 & m) | (second.v2 & ~m), (first.v3 & m) | (second.v3 & ~m)};
}

/* The bytes after the whole words, and the count of all. */
PRIMITIVE uint64_t last_word(gs_text text)
{
    uint64_t word;
    memcpy(&word, text.data + text.size / 8 * 8, sizeof word);
    return (word & ((UINT64_C(1) << 8 * (text.size % 8)) - 1)) | (uint64_t)text.size << 56;
}

PRIMITIVE void finish(uint64_t digests[WORDS][2], state s, const gs_text *texts)
{
    s = absorb(s, (words){last_word(texts[0]), last_word(texts[1]), last_word(texts[2]), last_word(texts[3])});
    s.v2 ^= 0xee;
    s = round_twice(round_twice(s));
    words first = s.v0 ^ s.v1 ^ s.v2 ^ s.v3;
    s.v1 ^= 0xdd;
    s = round_twice(round_twice(s));
    words second = s.v0 ^ s.v1 ^ s.v2 ^ s.v3;
    for (int i = 0; i < WORDS; i++) {
        digests[i][0] = first[i];
        digests[i][1] = second[i];
    }
}

PRIMITIVE void hash_texts(uint64_t digests[GS_SIPHASH_TEXTS][2], const gs_text texts[GS_SIPHASH_TEXTS])
{
    const words k0 = (words){0} + UINT64_C(0x0706050403020100), k1 = (words){0} + UINT64_C(0x0f0e0d0c0b0a0908);
    state s[GROUPS];
    counts sizes[GROUPS];
    size_t shortest = SIZE_MAX, longest = 0;
    for (int i = 0; i < GS_SIPHASH_TEXTS; i++) {
        sizes[i / WORDS][i % WORDS] = (int64_t)texts[i].size;
        shortest = texts[i].size < shortest ? texts[i].size : shortest;
        longest = texts[i].size > longest ? texts[i].size : longest;
    }
    s[0] = s[1] = (state){k0 ^ UINT64_C(0x736f6d6570736575), k1 ^ UINT64_C(0x646f72616e646f6d) ^ 0xee,
                          k0 ^ UINT64_C(0x6c7967656e657261), k1 ^ UINT64_C(0x7465646279746573)};
    for (size_t at = 0; at + 8 <= longest;) {
        words loaded[GROUPS][WORDS];
        load(loaded[0], texts, at);
        load(loaded[1], texts + WORDS, at);
        for (int i = 0; i < WORDS && at + 8 <= longest; i++, at += 8) {
#pragma GCC unroll 2
            for (int group = 0; group < GROUPS; group++) {
                state next = absorb(s[group], loaded[group][i]);
                s[group] = at + 8 <= shortest ? next : choose(sizes[group] >= (int64_t)at + 8, next, s[group]);
            }
        }
    }
    finish(digests, s[0], texts);
    finish(digests + WORDS, s[1], texts + WORDS);
}

__attribute__((target("avx2"))) static void with_avx2(uint64_t digests[GS_SIPHASH_TEXTS][2],
                                                      const gs_text texts[GS_SIPHASH_TEXTS])
{
    hash_texts(digests, texts);
}

/* The same vectors, but a rotation is one instruction. */
__attribute__((target("avx2,avx512f,avx512vl"))) static void with_avx512(uint64_t digests[GS_SIPHASH_TEXTS][2],
                                                                         const gs_text texts[GS_SIPHASH_TEXTS])
{
    hash_texts(digests, texts);
}

gs_siphash_kernel *const *gs_siphash_kernels(void)
{
    static gs_siphash_kernel *const kernels[] = {with_avx512, with_avx2, NULL};
    bool has_avx2 = gs_simd_best() == &gs_simd_avx2;
    return kernels + (!has_avx2 ? 2 : !__builtin_cpu_supports("avx512vl"));
}

#else

gs_siphash_kernel *const *gs_siphash_kernels(void)
{
    static gs_siphash_kernel *const none[] = {NULL};
    return none;
}

#endif
