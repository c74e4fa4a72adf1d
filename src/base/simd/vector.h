/* The vectors over which scan.h and escape.h are written once for every instruction set.
 *
 * A version defines TARGET (its function attribute), VECTOR_BYTES and CAN_SHUFFLE, includes this file, defines the
 * primitives declared here, then includes the kernels. Comparisons and logic are the compiler's own vector operators.
 * "Marks" are what a comparison gives: bytes of all ones or all zeros. */
#ifndef GS_BASE_SIMD_VECTOR_H
#define GS_BASE_SIMD_VECTOR_H

#include "base/simd/versions.h"

#define PRIMITIVE GS_ALWAYS_INLINE TARGET
#define UNROLLED _Pragma("GCC unroll 4")

#define LANE_BYTES 16
#define BLOCK_VECTORS (GS_BLOCK_BYTES / VECTOR_BYTES)
#define VECTOR_PIECES (VECTOR_BYTES / GS_PIECE_BYTES)

typedef uint8_t vector __attribute__((vector_size(VECTOR_BYTES)));
typedef uint8_t lane __attribute__((vector_size(LANE_BYTES)));

/* A bit for each mark, the first lowest. */
PRIMITIVE uint32_t vector_bits(vector marks);
PRIMITIVE uint64_t block_bits(const vector marks[BLOCK_VECTORS]);
PRIMITIVE bool lane_any(lane marks);

#if CAN_SHUFFLE
PRIMITIVE lane lane_shuffle(lane bytes, lane order);
PRIMITIVE vector vector_look_up(lane table, vector nibbles);
PRIMITIVE void vector_split(lane pieces[VECTOR_PIECES], vector bytes, vector filler);
/* The bytes that lie one, two and three places before those of `current`. */
PRIMITIVE void vector_look_back(vector back[3], vector previous, vector current);
#endif

PRIMITIVE vector vector_of(char byte)
{
    return (vector){0} + (uint8_t)byte;
}

PRIMITIVE vector vector_load(const void *bytes)
{
    vector loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

PRIMITIVE void vector_store(void *out, vector bytes)
{
    memcpy(out, &bytes, sizeof bytes);
}

PRIMITIVE lane lane_load(const void *bytes)
{
    lane loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

PRIMITIVE void lane_store(void *out, lane bytes)
{
    memcpy(out, &bytes, sizeof bytes);
}

/* The lowest `count` bits, for a count below 64. */
PRIMITIVE uint64_t low_bits(size_t count)
{
    return (UINT64_C(1) << count) - 1;
}

#endif
