/* Comparing text with a short prefix, with no loop over its bytes. */
#ifndef GS_BASE_SIMD_PREFIX_H
#define GS_BASE_SIMD_PREFIX_H

#include <stdint.h>

#include "base/text.h"

#define GS_PREFIX_BYTES 32

/* Whether the first `size` bytes are equal. Reads GS_PREFIX_BYTES of both. */
GS_ALWAYS_INLINE bool gs_simd_has_prefix(const char *text, const char prefix[GS_PREFIX_BYTES], size_t size)
{
    typedef uint64_t words __attribute__((vector_size(GS_PREFIX_BYTES / 2)));
    static const uint64_t window[2 * GS_PREFIX_BYTES / 8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    words differences = {0};
    for (size_t half = 0; half < GS_PREFIX_BYTES; half += sizeof(words)) {
        words found, wanted, mask;
        memcpy(&found, text + half, sizeof found);
        memcpy(&wanted, prefix + half, sizeof wanted);
        memcpy(&mask, (const char *)window + GS_PREFIX_BYTES - size + half, sizeof mask);
        differences |= (found ^ wanted) & mask;
    }
    return !(differences[0] | differences[1]);
}

#endif
