/* Clocks and file times, in nanoseconds. */
#ifndef GS_BASE_CLOCK_H
#define GS_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline int64_t gs_nanos_of(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline int64_t gs_clock_nanos(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return gs_nanos_of(time);
}

/* For measuring how long something takes. */
static inline int64_t gs_clock_now(void)
{
    return gs_clock_nanos(CLOCK_MONOTONIC);
}

#endif
