/* Powers of ten in binary, for both reading and writing doubles. */
#ifndef GS_TEXT_NUMBER_POWERS_OF_TEN_H
#define GS_TEXT_NUMBER_POWERS_OF_TEN_H

#include <stdint.h>

#define GS_FIRST_POWER_OF_TEN (-326) /* Below this, 19 digits cannot make a normal double. */
#define GS_LAST_POWER_OF_TEN 324     /* Scales the smallest double to a whole number. */

/* The first 128 bits, rounded down. The top one is always set. */
typedef struct gs_power_of_ten {
    uint64_t high, low;
} gs_power_of_ten;

extern const gs_power_of_ten gs_powers_of_ten[GS_LAST_POWER_OF_TEN - GS_FIRST_POWER_OF_TEN + 1];

static inline gs_power_of_ten gs_power_of_ten_at(int power)
{
    return gs_powers_of_ten[power - GS_FIRST_POWER_OF_TEN];
}

/* Exact for every power in the table, as its generator checks. */
static inline int gs_floor_log2_of_power_of_ten(int power)
{
    return (power * 1741647) >> 19;
}

#endif
