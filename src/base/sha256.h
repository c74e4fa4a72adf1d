/* SHA-256 (FIPS 180-4), and its HMAC (RFC 2104). */
#ifndef GS_BASE_SHA256_H
#define GS_BASE_SHA256_H

#include <stdint.h>

#include "base/simd/sha256.h"
#include "base/text.h"

#define GS_SHA256_BYTES 32

typedef struct gs_sha256 {
    uint32_t words[8];
    uint64_t size; /* Of the whole blocks taken in. */
    gs_sha256_kernel *kernel;
} gs_sha256;

/* The two hashes of an HMAC, each past its block of the key. */
typedef struct gs_hasher {
    gs_sha256 inner, outer;
    bool has_key;
} gs_hasher;

/* Plain SHA-256 if `key` is NULL. */
gs_hasher gs_hasher_new(const char *key);

void gs_hasher_write_hex(char hex[2 * GS_SHA256_BYTES], const gs_hasher *hasher, gs_text text);

#endif
