/* Finding where the plain bytes of a JSON string end. Most strings are short, so this is inline and needs no dispatch.
 */
#ifndef GS_BASE_SIMD_JSON_STRING_H
#define GS_BASE_SIMD_JSON_STRING_H

#include <stdint.h>

#include "base/text.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* How many bytes a scan looks at in one step. */
#define GS_JSON_STEP 16

/* How many of the next GS_JSON_STEP bytes come before `quote` or a byte that JSON escapes. */
GS_ALWAYS_INLINE size_t gs_json_plain_size(const char *at, char quote)
{
    typedef uint8_t step __attribute__((vector_size(GS_JSON_STEP)));
    step text;
    memcpy(&text, at, sizeof text);
    step stops = (step)((text < ' ') | (text == '"') | (text == '\\') | (text == (uint8_t)quote));
#ifdef __SSE2__
    return (size_t)__builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)stops) | 1u << GS_JSON_STEP);
#else
    uint64_t halves[2];
    memcpy(halves, &stops, sizeof halves);
    uint64_t half = halves[0] ? halves[0] : halves[1];
    if (!half)
        return GS_JSON_STEP;
    int bit = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? __builtin_ctzll(half) : __builtin_clzll(half);
    return (size_t)(bit + (halves[0] ? 0 : 64)) / 8;
#endif
}

#endif
