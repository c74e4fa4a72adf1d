/* A period is stored as its number, counted in its own unit from the one that holds the start of 1970. */
#include "arrow/types/period.h"

#include <inttypes.h>
#include <stdio.h>

#include "arrow/types/metadata.h"

#define MOST_DAYS (GS_LAST_SECOND / GS_SECONDS_PER_DAY)

/* The units of a day or less, by their names since pandas 2.2 and before it. */
static const struct {
    const char *name, *old_name;
    int64_t seconds, per_second;
    size_t size; /* Of the text. */
} clock_units[] = {
    {"D", "D", GS_SECONDS_PER_DAY, 1, 10},
    {"h", "H", 3600, 1, 16},
    {"min", "T", 60, 1, 16},
    {"s", "S", 1, 1, 19},
    {"ms", "L", 1, 1000, 23},
    {"us", "U", 1, GS_MICROS_PER_SECOND, 26},
    {"ns", "N", 1, GS_NANOS_PER_SECOND, 29},
};

/* Out of {"freq": "2W-SUN"}, the W-SUN. A multiple changes neither the number nor the text. */
static gs_text unit_of(const gs_type *type)
{
    gs_text text = gs_metadata_get(type->metadata, GS_EXTENSION_PARAMETERS);
    while (text.size > 0 && text.data[0] != ':')
        text = gs_text_from(text, 1);
    while (text.size > 0 && (gs_is_digit(text.data[0]) || strchr(": \"", text.data[0])))
        text = gs_text_from(text, 1);
    const char *end = text.size > 0 ? memchr(text.data, '"', text.size) : NULL;
    return end ? gs_text_between(text.data, end) : GS_TEXT("");
}

static int64_t floor_divide(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

static gs_status write_instant(gs_buffer *out, gs_instant at, size_t size, gs_error *error)
{
    if (!gs_instant_is_writable(at))
        return gs_fail_far_date(error);
    char text[GS_DATETIME_ROOM];
    snprintf(gs_instant_format(text, at) - 1, sizeof "000", "%03u", (unsigned)at.nanos % 1000);
    text[sizeof "YYYY-MM-DD" - 1] = ' ';
    gs_buffer_append(out, text, size);
    return GS_OK;
}

static gs_status write_day(gs_buffer *out, int64_t day, gs_error *error)
{
    return write_instant(out, (gs_instant){day * GS_SECONDS_PER_DAY, 0}, sizeof "YYYY-MM-DD" - 1, error);
}

static gs_status write_week(gs_buffer *out, int64_t number, gs_text unit, gs_error *error)
{
    static const char *const ends[] = {"W-SUN", "W-MON", "W-TUE", "W-WED", "W-THU", "W-FRI", "W-SAT"};
    int64_t last_day = 7 * number - 4; /* Week 0 ends on Sunday, 1969-12-28, or in the six days after it. */
    for (size_t i = 0; i < GS_COUNT(ends); i++)
        last_day += gs_text_is(unit, ends[i]) ? (int64_t)i : 0;
    GS_TRY(write_day(out, last_day - 6, error));
    gs_buffer_append_char(out, '/');
    return write_day(out, last_day, error);
}

gs_status gs_period_write(gs_buffer *out, gs_cell cell, gs_error *error)
{
    gs_text unit = unit_of(cell.type);
    int64_t number = gs_cell_int(cell), ticks;
    for (size_t i = 0; i < GS_COUNT(clock_units); i++) {
        if (!gs_text_is(unit, clock_units[i].name) && !gs_text_is(unit, clock_units[i].old_name))
            continue;
        if (__builtin_mul_overflow(number, clock_units[i].seconds, &ticks))
            return gs_fail_far_date(error);
        return write_instant(out, gs_instant_from_ticks(ticks, clock_units[i].per_second), clock_units[i].size, error);
    }
    if (number > MOST_DAYS || number < -MOST_DAYS)
        return gs_fail_far_date(error);
    switch (unit.data[0]) {
    case 'A':
    case 'Y':
        gs_buffer_printf(out, "%" PRId64, 1970 + number);
        return GS_OK;
    case 'Q':
        gs_buffer_printf(out, "%" PRId64 "Q%d", 1970 + floor_divide(number, 4), (int)(number & 3) + 1);
        return GS_OK;
    case 'M':
        gs_buffer_printf(out, "%" PRId64 "-%02d", 1970 + floor_divide(number, 12), (int)(number % 12 + 12) % 12 + 1);
        return GS_OK;
    case 'W':
        return write_week(out, number, unit, error);
    case 'B': /* Business days. 1970 began on a Thursday. */
        return write_day(out, number + 2 * floor_divide(number + 3, 5), error);
    default:
        return gs_fail(error, GS_ERROR_DATA, "a period has the unknown frequency %s", GS_QUOTE(unit));
    }
}
