/* One block of SHA-256, by the instructions that some processors have for it. */
#ifndef GS_BASE_SIMD_SHA256_H
#define GS_BASE_SIMD_SHA256_H

#include <stdint.h>

/* Adds 64 bytes to the eight words of a hash. */
typedef void gs_sha256_kernel(uint32_t words[8], const uint8_t *block, const uint32_t round_constants[64]);

/* NULL if this processor has none. Asking is slow in a virtual machine, so keep the answer. */
gs_sha256_kernel *gs_sha256_find_kernel(void);

#endif
