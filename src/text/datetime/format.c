/* Dates and times as text. */
#include "text/datetime/datetime.h"

#include "text/datetime/calendar.h"
#include "text/number/digits.h"
#include "text/number/number.h"

#define NANOS_PER_SECOND 1000000000

GS_ALWAYS_INLINE char *format_date(char *out, int64_t days)
{
    gs_civil_date date = gs_calendar_date(days);
    gs_pair_store(out, (uint32_t)date.year / 100);
    gs_pair_store(out + 2, (uint32_t)date.year % 100);
    out[4] = '-';
    gs_pair_store(out + 5, (uint32_t)date.month);
    out[7] = '-';
    gs_pair_store(out + 8, (uint32_t)date.day);
    return out + 10;
}

GS_ALWAYS_INLINE char *format_clock(char *out, uint32_t seconds)
{
    uint32_t minutes = seconds / 60, hours = seconds / 3600;
    gs_pair_store(out, hours);
    out[2] = ':';
    gs_pair_store(out + 3, minutes - 60 * hours);
    out[5] = ':';
    gs_pair_store(out + 6, seconds - 60 * minutes);
    return out + 8;
}

GS_ALWAYS_INLINE char *format_microseconds(char *out, uint32_t nanos)
{
    uint32_t two_digits = nanos / 10000000, four_digits = nanos / 100000, six_digits = nanos / 1000;
    out[0] = '.';
    gs_pair_store(out + 1, two_digits);
    gs_pair_store(out + 3, four_digits - 100 * two_digits);
    gs_pair_store(out + 5, six_digits - 100 * four_digits);
    return out + 7;
}

char *gs_instant_format(char *out, gs_instant at)
{
    /* Counted from year 1, so that division rounds down. */
    uint64_t seconds = (uint64_t)(at.seconds - GS_FIRST_SECOND);
    out = format_date(out, (int64_t)(seconds / GS_SECONDS_PER_DAY) + GS_FIRST_SECOND / GS_SECONDS_PER_DAY);
    *out++ = 'T';
    out = format_clock(out, (uint32_t)(seconds % GS_SECONDS_PER_DAY));
    out = format_microseconds(out, (uint32_t)at.nanos);
    *out++ = 'Z';
    return out;
}

char *gs_date_format(char *out, int64_t days)
{
    return format_date(out, days);
}

char *gs_time_format(char *out, gs_instant since_midnight)
{
    out = format_clock(out, (uint32_t)since_midnight.seconds);
    return since_midnight.nanos >= 1000 ? format_microseconds(out, (uint32_t)since_midnight.nanos) : out;
}

char *gs_duration_format(char *out, gs_instant length)
{
    uint64_t seconds = (uint64_t)length.seconds;
    uint32_t nanos = (uint32_t)length.nanos;
    if (length.seconds < 0) {
        *out++ = '-';
        seconds = -seconds - (nanos > 0);
        nanos = (NANOS_PER_SECOND - nanos) % NANOS_PER_SECOND;
    }
    *out++ = 'P';
    *out++ = 'T';

    char digits[GS_NUMBER_ROOM];
    gs_text whole = gs_text_between(digits, gs_uint64_format(digits, seconds));
    memcpy(out, whole.data, whole.size);
    out += whole.size;

    if (nanos > 0)
        *out++ = '.';
    for (uint32_t unit = NANOS_PER_SECOND / 10; nanos > 0; nanos %= unit, unit /= 10)
        *out++ = (char)('0' + nanos / unit);
    *out++ = 'S';
    return out;
}
