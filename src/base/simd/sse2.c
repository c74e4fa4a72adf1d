/* The kernels for any x86-64 processor. SSE2 cannot shuffle bytes. */
#include "base/simd/versions.h"

#ifdef GS_SIMD_X86
#include <emmintrin.h>

#define TARGET
#define VECTOR_BYTES 16
#define CAN_SHUFFLE 0
#include "base/simd/vector.h"

PRIMITIVE uint32_t vector_bits(vector marks)
{
    return (uint32_t)_mm_movemask_epi8((__m128i)marks);
}

PRIMITIVE bool lane_any(lane marks)
{
    return vector_bits(marks) != 0;
}

PRIMITIVE uint64_t block_bits(const vector marks[BLOCK_VECTORS])
{
    uint64_t low = vector_bits(marks[0]) | vector_bits(marks[1]) << 16;
    uint64_t high = vector_bits(marks[2]) | vector_bits(marks[3]) << 16;
    return low | high << 32;
}

#include "base/simd/escape.h"
#include "base/simd/scan.h"

const gs_simd gs_simd_sse2 = {"sse2", match_blocks, utf8_is_valid, escape_json, quote_csv, halve_quotes};
#endif
