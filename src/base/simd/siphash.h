/* SipHash-2-4 with 128 bits of output, as in state/digest.h, of several texts side by side. */
#ifndef GS_BASE_SIMD_SIPHASH_H
#define GS_BASE_SIMD_SIPHASH_H

#include <stdint.h>

#include "base/text.h"

#define GS_SIPHASH_TEXTS 8

/* Each text is followed by 64 bytes that may be read. */
typedef void gs_siphash_kernel(uint64_t digests[GS_SIPHASH_TEXTS][2], const gs_text texts[GS_SIPHASH_TEXTS]);

/* The versions that this processor runs, the fastest first and NULL last. Vectors of two words would gain nothing over
 * plain registers, so there may be none. */
gs_siphash_kernel *const *gs_siphash_kernels(void);

#endif
