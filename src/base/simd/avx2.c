/* The kernels for x86-64 processors with AVX2. */
#include "base/simd/versions.h"

#ifdef GS_SIMD_X86
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define VECTOR_BYTES 32
#define CAN_SHUFFLE 1
#include "base/simd/vector.h"

PRIMITIVE uint32_t vector_bits(vector marks)
{
    return (uint32_t)_mm256_movemask_epi8((__m256i)marks);
}

PRIMITIVE bool lane_any(lane marks)
{
    return _mm_movemask_epi8((__m128i)marks) != 0;
}

PRIMITIVE uint64_t block_bits(const vector marks[BLOCK_VECTORS])
{
    return vector_bits(marks[0]) | (uint64_t)vector_bits(marks[1]) << 32;
}

PRIMITIVE lane lane_shuffle(lane bytes, lane order)
{
    return (lane)_mm_shuffle_epi8((__m128i)bytes, (__m128i)order);
}

PRIMITIVE vector vector_look_up(lane table, vector nibbles)
{
    return (vector)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256((__m128i)table), (__m256i)nibbles);
}

PRIMITIVE void vector_split(lane pieces[VECTOR_PIECES], vector bytes, vector filler)
{
    __m256i even = _mm256_unpacklo_epi64((__m256i)bytes, (__m256i)filler);
    __m256i odd = _mm256_unpackhi_epi64((__m256i)bytes, (__m256i)filler);
    pieces[0] = (lane)_mm256_castsi256_si128(even);
    pieces[1] = (lane)_mm256_castsi256_si128(odd);
    pieces[2] = (lane)_mm256_extracti128_si256(even, 1);
    pieces[3] = (lane)_mm256_extracti128_si256(odd, 1);
}

PRIMITIVE void vector_look_back(vector back[3], vector previous, vector current)
{
    __m256i straddling = _mm256_permute2x128_si256((__m256i)previous, (__m256i)current, 0x21);
    back[0] = (vector)_mm256_alignr_epi8((__m256i)current, straddling, 15);
    back[1] = (vector)_mm256_alignr_epi8((__m256i)current, straddling, 14);
    back[2] = (vector)_mm256_alignr_epi8((__m256i)current, straddling, 13);
}

#include "base/simd/escape.h"
#include "base/simd/scan.h"

const gs_simd gs_simd_avx2 = {"avx2", match_blocks, utf8_is_valid, escape_json, quote_csv, halve_quotes};
#endif
