/* The kernels for 64-bit Arm processors. */
#include "base/simd/versions.h"

#ifdef GS_SIMD_NEON
#include <arm_neon.h>

#define TARGET
#define VECTOR_BYTES 16
#define CAN_SHUFFLE 1
#include "base/simd/vector.h"

/* NEON cannot gather a bit from each byte, so each mark gets its bit's weight and neighbours are added. */
PRIMITIVE uint64_t block_bits(const vector marks[BLOCK_VECTORS])
{
    const vector weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t low = vpaddq_u8((uint8x16_t)(marks[0] & weights), (uint8x16_t)(marks[1] & weights));
    uint8x16_t high = vpaddq_u8((uint8x16_t)(marks[2] & weights), (uint8x16_t)(marks[3] & weights));
    uint8x16_t sums = vpaddq_u8(low, high);
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

PRIMITIVE uint32_t vector_bits(vector marks)
{
    return (uint16_t)block_bits((vector[]){marks, marks, marks, marks});
}

PRIMITIVE bool lane_any(lane marks)
{
    return vmaxvq_u32((uint32x4_t)marks) != 0;
}

PRIMITIVE lane lane_shuffle(lane bytes, lane order)
{
    return (lane)vqtbl1q_u8((uint8x16_t)bytes, (uint8x16_t)order);
}

PRIMITIVE vector vector_look_up(lane table, vector nibbles)
{
    return lane_shuffle(table, nibbles);
}

PRIMITIVE void vector_split(lane pieces[VECTOR_PIECES], vector bytes, vector filler)
{
    pieces[0] = (lane)vzip1q_u64((uint64x2_t)bytes, (uint64x2_t)filler);
    pieces[1] = (lane)vzip2q_u64((uint64x2_t)bytes, (uint64x2_t)filler);
}

PRIMITIVE void vector_look_back(vector back[3], vector previous, vector current)
{
    back[0] = (vector)vextq_u8((uint8x16_t)previous, (uint8x16_t)current, 15);
    back[1] = (vector)vextq_u8((uint8x16_t)previous, (uint8x16_t)current, 14);
    back[2] = (vector)vextq_u8((uint8x16_t)previous, (uint8x16_t)current, 13);
}

#include "base/simd/escape.h"
#include "base/simd/scan.h"

const gs_simd gs_simd_neon = {"neon", match_blocks, utf8_is_valid, escape_json, quote_csv, halve_quotes};
#endif
