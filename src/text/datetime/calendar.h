/* Calendar arithmetic, inline for the parsers and formatters.
 *
 * After Neri and Schneider, "Euclidean Affine Functions and Their Application to Calendar Algorithms", 2022. Years
 * start in March, which puts the leap day last, and count from year 0, which keeps every step unsigned. */
#ifndef GS_TEXT_DATETIME_CALENDAR_H
#define GS_TEXT_DATETIME_CALENDAR_H

#include "text/datetime/datetime.h"

enum {
    GS_DAYS_PER_4_YEARS = 1461,
    GS_DAYS_PER_400_YEARS = 146097,
    GS_DAYS_BEFORE_1970 = 719468, /* From 0000-03-01. */
};

/* The year has at most four digits. */
static inline bool gs_calendar_has(gs_civil_date date)
{
    static const uint8_t month_lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (GS_UNLIKELY(date.year < 1 || date.month < 1 || date.month > 12 || date.day < 1))
        return false;
    if (GS_LIKELY(date.day <= month_lengths[date.month - 1]))
        return true;
    return date.day == 29 && date.year % (date.year % 100 == 0 ? 400 : 4) == 0;
}

static inline int64_t gs_calendar_days(gs_civil_date date)
{
    uint32_t before_march = date.month < 3;
    uint32_t year = (uint32_t)date.year - before_march;
    uint32_t month = (uint32_t)date.month + 12 * before_march;
    uint32_t century = year / 100;
    uint32_t days_before_year = GS_DAYS_PER_4_YEARS * year / 4 - century + century / 4;
    uint32_t days_before_month = (979 * month - 2919) / 32;
    return (int64_t)(days_before_year + days_before_month) + date.day - 1 - GS_DAYS_BEFORE_1970;
}

static inline gs_civil_date gs_calendar_date(int64_t days)
{
    uint32_t quarter_days = 4 * ((uint32_t)days + GS_DAYS_BEFORE_1970) + 3;
    uint32_t century = quarter_days / GS_DAYS_PER_400_YEARS;

    /* With the leap days that centuries skip put back, every fourth year is long. */
    quarter_days += 4 * (century - century / 4);
    uint32_t year = quarter_days / GS_DAYS_PER_4_YEARS;
    uint32_t day_of_year = quarter_days % GS_DAYS_PER_4_YEARS / 4;

    uint32_t months = 2141 * day_of_year + 197913; /* With 16 bits of fraction. */
    uint32_t month = months >> 16;
    uint32_t before_march = month > 12;
    return (gs_civil_date){(int)(year + before_march), (int)(month - 12 * before_march),
                           (int)((months & 0xFFFF) / 2141 + 1)};
}

static inline bool gs_calendar_has_second(int64_t seconds)
{
    return seconds >= GS_FIRST_SECOND && seconds <= GS_LAST_SECOND;
}

#endif
