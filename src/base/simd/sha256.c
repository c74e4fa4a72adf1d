#include "base/simd/sha256.h"

#include "base/simd/versions.h"

#ifdef GS_SIMD_X86
#include <cpuid.h>
#include <immintrin.h>

/* The instructions want the variables a to h in two vectors, from the highest word down. */
__attribute__((target("sha,sse4.1"))) static void with_sha_extensions(uint32_t words[8], const uint8_t *block,
                                                                      const uint32_t round_constants[64])
{
    const __m128i swap_bytes = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    const int *v = (const int *)words;
    __m128i abef = _mm_set_epi32(v[0], v[1], v[4], v[5]), cdgh = _mm_set_epi32(v[2], v[3], v[6], v[7]);
    __m128i w[4]; /* The last sixteen words of the message schedule. */
#pragma GCC unroll 16
    for (size_t i = 0; i < 16; i++) {
        if (i < 4) {
            w[i] = _mm_shuffle_epi8(_mm_loadu_si128((const void *)(block + 16 * i)), swap_bytes);
        } else {
            __m128i last = w[(i + 3) % 4], seven_back = _mm_alignr_epi8(last, w[(i + 2) % 4], 4);
            __m128i sum = _mm_add_epi32(_mm_sha256msg1_epu32(w[i % 4], w[(i + 1) % 4]), seven_back);
            w[i % 4] = _mm_sha256msg2_epu32(sum, last);
        }
        /* Two rounds turn a, b, e and f into c, d, g and h, so the vectors trade names and then trade back. */
        __m128i inputs = _mm_add_epi32(w[i % 4], _mm_loadu_si128((const void *)(round_constants + 4 * i)));
        cdgh = _mm_sha256rnds2_epu32(cdgh, abef, inputs);
        abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(inputs, inputs));
    }
    uint32_t results[8];
    _mm_storeu_si128((void *)results, _mm_shuffle_epi32(_mm_unpackhi_epi64(abef, cdgh), 0xb1));
    _mm_storeu_si128((void *)(results + 4), _mm_shuffle_epi32(_mm_unpacklo_epi64(abef, cdgh), 0xb1));
    for (size_t i = 0; i < 8; i++)
        words[i] += results[i];
}

gs_sha256_kernel *gs_sha256_find_kernel(void)
{
    unsigned a, b, c, d;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_SHA ? with_sha_extensions : NULL;
}

#else

gs_sha256_kernel *gs_sha256_find_kernel(void)
{
    return NULL;
}

#endif
