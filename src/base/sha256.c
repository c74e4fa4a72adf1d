#include "base/sha256.h"

#define BLOCK_BYTES 64

/* The first bits of the fractions of the square roots of the first primes, and of their cube roots. */
static const gs_sha256 initial = {
    .words = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}};
static const uint32_t round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static inline uint32_t rotate(uint32_t word, int bits)
{
    return word >> bits | word << (32 - bits);
}

static void portable_kernel(uint32_t words[8], const uint8_t *block, const uint32_t constants[64])
{
    uint32_t w[16], v[8];
    for (int i = 0; i < 16; i++, block += 4)
        w[i] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 | (uint32_t)block[2] << 8 | block[3];
    memcpy(v, words, sizeof v);
    /* Unrolled, the eight variables stay in registers and trade names instead of values. */
#pragma GCC unroll 64
    for (unsigned t = 0; t < 64; t++) {
        if (t >= 16) {
            uint32_t early = w[(t - 15) % 16], late = w[(t - 2) % 16];
            w[t % 16] += (rotate(early, 7) ^ rotate(early, 18) ^ early >> 3) + w[(t - 7) % 16] +
                         (rotate(late, 17) ^ rotate(late, 19) ^ late >> 10);
        }
        uint32_t a = v[(0 - t) % 8], b = v[(1 - t) % 8], c = v[(2 - t) % 8];
        uint32_t e = v[(4 - t) % 8], f = v[(5 - t) % 8], g = v[(6 - t) % 8], *h = &v[(7 - t) % 8];
        *h += (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (g ^ (e & (f ^ g))) + constants[t] + w[t % 16];
        v[(3 - t) % 8] += *h;
        *h += (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) | (c & (a | b)));
    }
    for (int i = 0; i < 8; i++)
        words[i] += v[i];
}

static void add_block(gs_sha256 *hash, const uint8_t *block)
{
    hash->kernel(hash->words, block, round_constants);
    hash->size += BLOCK_BYTES;
}

static void finish(uint8_t digest[GS_SHA256_BYTES], gs_sha256 hash, gs_text text)
{
    uint64_t bits = 8 * (hash.size + text.size);
    for (; text.size >= BLOCK_BYTES; text = gs_text_from(text, BLOCK_BYTES))
        add_block(&hash, (const uint8_t *)text.data);
    uint8_t block[BLOCK_BYTES] = {0};
    memcpy(block, text.data, text.size);
    block[text.size] = 0x80;
    if (text.size >= BLOCK_BYTES - sizeof bits) {
        add_block(&hash, block);
        memset(block, 0, sizeof block);
    }
    for (int i = 0; i < 8; i++)
        block[BLOCK_BYTES - 1 - i] = (uint8_t)(bits >> 8 * i);
    add_block(&hash, block);
    for (int i = 0; i < GS_SHA256_BYTES; i++)
        digest[i] = (uint8_t)(hash.words[i / 4] >> (24 - 8 * (i % 4)));
}

static gs_sha256 start_with_key(gs_sha256 hash, const uint8_t key[BLOCK_BYTES], uint8_t pad)
{
    uint8_t block[BLOCK_BYTES];
    for (int i = 0; i < BLOCK_BYTES; i++)
        block[i] = key[i] ^ pad;
    add_block(&hash, block);
    return hash;
}

gs_hasher gs_hasher_new(const char *key)
{
    gs_sha256 empty = initial;
    gs_sha256_kernel *kernel = gs_sha256_find_kernel();
    empty.kernel = kernel ? kernel : portable_kernel;
    if (!key)
        return (gs_hasher){.inner = empty};
    uint8_t block[BLOCK_BYTES] = {0};
    gs_text text = gs_text_of(key);
    if (text.size > BLOCK_BYTES)
        finish(block, empty, text);
    else
        memcpy(block, text.data, text.size);
    return (gs_hasher){start_with_key(empty, block, 0x36), start_with_key(empty, block, 0x5c), true};
}

void gs_hasher_write_hex(char hex[2 * GS_SHA256_BYTES], const gs_hasher *hasher, gs_text text)
{
    uint8_t digest[GS_SHA256_BYTES];
    finish(digest, hasher->inner, text);
    if (hasher->has_key)
        finish(digest, hasher->outer, (gs_text){(const char *)digest, sizeof digest});
    for (size_t i = 0; i < sizeof digest; i++) {
        hex[2 * i] = "0123456789abcdef"[digest[i] >> 4];
        hex[2 * i + 1] = "0123456789abcdef"[digest[i] & 15];
    }
}
