#include "base/simd/simd.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/simd/versions.h"

gs_piece_orders gs_simd_orders;

static pthread_once_t prepared = PTHREAD_ONCE_INIT;
static const gs_simd *available[4];
static _Atomic(const gs_simd *) best;

static void fill_orders(void)
{
    for (unsigned marks = 0; marks < GS_COUNT(gs_simd_orders.insert); marks++) {
        uint8_t *insert = gs_simd_orders.insert[marks];
        uint8_t *remove = gs_simd_orders.remove[marks];
        for (uint8_t i = 0; i < GS_PIECE_BYTES; i++) {
            if (marks >> i & 1)
                *insert++ = GS_PIECE_BYTES;
            else
                *remove++ = i;
            *insert++ = i;
        }
    }
}

static void prepare(void)
{
    fill_orders();
    size_t count = 0;
    available[count++] = &gs_simd_scalar;
#if defined(GS_SIMD_X86)
    available[count++] = &gs_simd_sse2;
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
        __builtin_cpu_supports("popcnt"))
        available[count++] = &gs_simd_avx2;
#elif defined(GS_SIMD_NEON)
    available[count++] = &gs_simd_neon;
#endif
    atomic_store_explicit(&best, available[count - 1], memory_order_release);
}

const gs_simd *gs_simd_best(void)
{
    if (GS_UNLIKELY(!atomic_load_explicit(&best, memory_order_acquire)))
        pthread_once(&prepared, prepare);
    return atomic_load_explicit(&best, memory_order_relaxed);
}

const gs_simd *const *gs_simd_available(void)
{
    pthread_once(&prepared, prepare);
    return available;
}
