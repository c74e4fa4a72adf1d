/* Each take_ function moves `rest` past what it reads. Those for a single token leave it alone if they fail. */
#include "text/datetime/grammar.h"

#include "text/datetime/calendar.h"

static const char *const month_names[] = {"january", "february", "march",     "april",   "may",      "june",
                                          "july",    "august",   "september", "october", "november", "december"};
static const char *const weekday_names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                            "friday", "saturday", "sunday"};

typedef struct written_date {
    gs_civil_date civil;
    int weekday;       /* From 1 for Monday, or 0 if none was written. */
    bool either_order; /* The day and the month were taken in that order, but may be the other way round. */
} written_date;

typedef struct written_time {
    int hour, minute, second;
    int32_t nanos;
    int offset; /* Seconds ahead of UTC. */
    bool has_zone;
} written_time;

/* Tokens */

static bool take_char(gs_text *rest, char lower_case)
{
    if (rest->size == 0 || gs_to_lower(rest->data[0]) != lower_case)
        return false;
    *rest = gs_text_from(*rest, 1);
    return true;
}

static bool take_spaces(gs_text *rest)
{
    size_t size = rest->size;
    while (take_char(rest, ' '))
        continue;
    return rest->size < size;
}

/* A comma, spaces, or both. */
static bool take_pause(gs_text *rest)
{
    bool comma = take_char(rest, ',');
    return take_spaces(rest) || comma;
}

static size_t digits_ahead(gs_text rest)
{
    size_t count = 0;
    while (count < rest.size && gs_is_digit(rest.data[count]))
        count++;
    return count;
}

static gs_text word_ahead(gs_text rest)
{
    size_t size = 0;
    while (size < rest.size && gs_to_lower(rest.data[size]) >= 'a' && gs_to_lower(rest.data[size]) <= 'z')
        size++;
    return (gs_text){rest.data, size};
}

static bool take_number(int *number, gs_text *rest, size_t least_digits, size_t most_digits)
{
    size_t count = 0;
    for (*number = 0; count < most_digits && count < rest->size && gs_is_digit(rest->data[count]); count++)
        *number = *number * 10 + (rest->data[count] - '0');
    if (count < least_digits)
        return false;
    *rest = gs_text_from(*rest, count);
    return true;
}

static bool take_word(gs_text *rest, const char *word)
{
    gs_text ahead = word_ahead(*rest);
    if (!gs_text_equal_any_case(ahead, gs_text_of(word)))
        return false;
    *rest = gs_text_from(*rest, ahead.size);
    return true;
}

/* Takes a name, or three or more of its first letters (Sep, Sept, Thurs), and gives its place from 1. */
static bool take_name(int *place, gs_text *rest, const char *const *names, size_t count)
{
    gs_text word = word_ahead(*rest);
    for (size_t i = 0; word.size >= 3 && i < count; i++) {
        if (word.size <= strlen(names[i]) && gs_text_equal_any_case(word, (gs_text){names[i], word.size})) {
            *rest = gs_text_from(*rest, word.size);
            *place = (int)i + 1;
            return true;
        }
    }
    return false;
}

/* Dates */

static bool take_separator(char *separator, gs_text *rest)
{
    *separator = *(rest->size > 0 ? rest->data : "");
    return take_char(rest, '-') || take_char(rest, '/') || take_char(rest, '.');
}

/* What stands beside a month's name: 1 Mar 2024, 01-Mar-2024, Mar. 1, 2024. */
static bool take_gap(gs_text *rest)
{
    char separator;
    bool separated = take_separator(&separator, rest);
    if (separated && separator != '.')
        return true;
    return take_pause(rest) || separated;
}

static bool take_month_name(int *month, gs_text *rest)
{
    return take_name(month, rest, month_names, GS_COUNT(month_names));
}

/* 1, 01 or 1st. */
static bool take_day(int *day, gs_text *rest)
{
    static const char *const suffixes[] = {"th", "st", "nd", "rd"};
    if (!take_number(day, rest, 1, 2))
        return false;
    take_word(rest, suffixes[*day % 10 > 3 || *day / 10 == 1 ? 0 : *day % 10]);
    return true;
}

static bool take_year(int *year, gs_text *rest)
{
    return take_number(year, rest, 4, 4);
}

/* 20240301 */
static bool take_compact_date(gs_civil_date *date, gs_text *rest)
{
    return take_year(&date->year, rest) && take_number(&date->month, rest, 2, 2) && take_number(&date->day, rest, 2, 2);
}

/* 2024-03-01, 2024/3/1 */
static bool take_year_first(gs_civil_date *date, gs_text *rest)
{
    char separator;
    return take_year(&date->year, rest) && take_separator(&separator, rest) && take_number(&date->month, rest, 1, 2) &&
           take_char(rest, separator) && take_number(&date->day, rest, 1, 2);
}

/* 03/04/2024, 3-4-2024 */
static bool take_year_last(gs_civil_date *date, gs_text *rest)
{
    char separator;
    return take_number(&date->day, rest, 1, 2) && take_separator(&separator, rest) &&
           take_number(&date->month, rest, 1, 2) && take_char(rest, separator) && take_year(&date->year, rest);
}

/* 1 Mar 2024, March 1st 2024 */
static bool take_named_date(gs_civil_date *date, gs_text *rest)
{
    bool taken = take_month_name(&date->month, rest)
                     ? take_gap(rest) && take_day(&date->day, rest)
                     : take_day(&date->day, rest) && take_gap(rest) && take_month_name(&date->month, rest);
    return taken && take_gap(rest) && take_year(&date->year, rest);
}

static bool take_date(written_date *date, gs_text *rest)
{
    const gs_text short_zero = GS_TEXT("0-00-00");
    if (gs_text_starts_with(*rest, short_zero)) {
        *rest = gs_text_from(*rest, short_zero.size);
        return true;
    }
    if (take_name(&date->weekday, rest, weekday_names, GS_COUNT(weekday_names)) && !take_pause(rest))
        return false;

    size_t digits = digits_ahead(*rest);
    if (digits == 8)
        return take_compact_date(&date->civil, rest);
    if (digits == 4)
        return take_year_first(&date->civil, rest);

    gs_text start = *rest;
    date->either_order = take_year_last(&date->civil, rest);
    if (date->either_order)
        return true;
    *rest = start;
    return take_named_date(&date->civil, rest);
}

/* Times */

/* Succeeds also where there is no fraction. */
static bool take_fraction(int32_t *nanos, gs_text *rest)
{
    if (!take_char(rest, '.') && !take_char(rest, ','))
        return true;
    size_t count = digits_ahead(*rest);
    for (size_t i = 0; i < 9; i++)
        *nanos = *nanos * 10 + (i < count ? rest->data[i] - '0' : 0);
    *rest = gs_text_from(*rest, count);
    return count > 0;
}

static bool take_seconds(written_time *time, gs_text *rest)
{
    return take_number(&time->second, rest, 2, 2) && take_fraction(&time->nanos, rest);
}

/* 9:30, 12:30:00.25 */
static bool take_clock(written_time *time, gs_text *rest)
{
    return take_number(&time->hour, rest, 1, 2) && take_char(rest, ':') && take_number(&time->minute, rest, 2, 2) &&
           (!take_char(rest, ':') || take_seconds(time, rest));
}

/* 1230, 123000.25 */
static bool take_compact_clock(written_time *time, gs_text *rest)
{
    return take_number(&time->hour, rest, 2, 2) && take_number(&time->minute, rest, 2, 2) &&
           (digits_ahead(*rest) == 0 || take_seconds(time, rest));
}

/* Takes AM or PM if the hour can have one, and puts the hour on the 24-hour clock. */
static bool take_half_of_day(int *hour, gs_text *rest)
{
    gs_text ahead = *rest;
    take_spaces(&ahead);
    bool afternoon = take_word(&ahead, "pm");
    if (*hour < 1 || *hour > 12 || (!afternoon && !take_word(&ahead, "am")))
        return false;
    *hour = *hour % 12 + (afternoon ? 12 : 0);
    *rest = ahead;
    return true;
}

/* Z, +02:00, -0800, +00 */
static bool take_offset(int *offset, gs_text *rest)
{
    if (take_char(rest, 'z'))
        return true;
    int hours, minutes = 0;
    bool behind = take_char(rest, '-');
    if ((!behind && !take_char(rest, '+')) || !take_number(&hours, rest, 2, 2))
        return false;
    if ((take_char(rest, ':') || rest->size > 0) && !take_number(&minutes, rest, 2, 2))
        return false;
    *offset = (behind ? -60 : 60) * (60 * hours + minutes);
    return hours < 24 && minutes < 60;
}

/* All that may follow a date. */
static bool take_time(written_time *time, gs_text *rest)
{
    bool marked = take_char(rest, 't');
    if (!marked && !take_pause(rest))
        return false;

    gs_text start = *rest;
    if (marked && digits_ahead(*rest) > 2) {
        if (!take_compact_clock(time, rest))
            return false;
    } else if (take_clock(time, rest)) {
        take_half_of_day(&time->hour, rest);
    } else { /* Only ISO 8601's T, or AM or PM, shows that a lone number is an hour. */
        *rest = start;
        bool is_iso = marked && digits_ahead(start) == 2;
        if (!take_number(&time->hour, rest, 1, 2) || !(take_half_of_day(&time->hour, rest) || is_iso))
            return false;
    }

    time->has_zone = rest->size > 0;
    take_spaces(rest);
    return !time->has_zone || take_word(rest, "utc") || take_word(rest, "gmt") || take_offset(&time->offset, rest);
}

/* Meaning */

static int seconds_since_midnight(const written_time *time)
{
    return 3600 * time->hour + 60 * time->minute + time->second;
}

/* 24:00:00 is the end of the day. */
static bool time_exists(const written_time *time)
{
    return time->minute < 60 && time->second < 60 &&
           seconds_since_midnight(time) + (time->nanos > 0) <= GS_SECONDS_PER_DAY;
}

static int weekday_of(int64_t days)
{
    return (int)((days - GS_FIRST_SECOND / GS_SECONDS_PER_DAY) % 7) + 1; /* Year 1 began on a Monday. */
}

/* Puts the day and the month of a date such as 03/04/2024 in their places. */
static gs_datetime_result settle_order(gs_date_order *shows, gs_civil_date *date, gs_date_order order)
{
    gs_civil_date swapped = {date->year, date->day, date->month};
    bool day_first = gs_calendar_has(*date), month_first = gs_calendar_has(swapped);
    if (!day_first && !month_first)
        return GS_DATETIME_INVALID;

    if (day_first != month_first) {
        *shows = day_first ? GS_DAY_FIRST : GS_MONTH_FIRST;
        if (order != GS_ORDER_UNKNOWN && order != *shows)
            return GS_DATETIME_INVALID;
        order = *shows;
    }
    if (order == GS_MONTH_FIRST)
        *date = swapped;
    else if (order != GS_DAY_FIRST && date->day != date->month)
        return GS_DATETIME_AMBIGUOUS;
    return GS_DATETIME_OK;
}

gs_datetime_result gs_datetime_parse_any(gs_datetime *value, gs_text text, gs_date_order order)
{
    written_date date = {0};
    written_time time = {0};
    *value = (gs_datetime){0};
    if (!take_date(&date, &text) || (text.size > 0 && !take_time(&time, &text)) || text.size > 0 || !time_exists(&time))
        return GS_DATETIME_INVALID;

    int clock = seconds_since_midnight(&time);
    if ((date.civil.year | date.civil.month | date.civil.day | date.weekday | clock | time.nanos) == 0)
        return GS_DATETIME_ZERO;

    if (date.either_order) {
        gs_datetime_result result = settle_order(&value->shows, &date.civil, order);
        if (result != GS_DATETIME_OK)
            return result;
    }
    if (!gs_calendar_has(date.civil))
        return GS_DATETIME_INVALID;
    int64_t days = gs_calendar_days(date.civil);
    if (date.weekday != 0 && date.weekday != weekday_of(days))
        return GS_DATETIME_INVALID;

    value->at = (gs_instant){days * GS_SECONDS_PER_DAY + clock - time.offset, time.nanos};
    value->has_zone = time.has_zone;
    return gs_calendar_has_second(value->at.seconds) ? GS_DATETIME_OK : GS_DATETIME_INVALID;
}

bool gs_time_is_valid(gs_text text)
{
    written_time time = {0};
    return digits_ahead(text) == 2 && take_clock(&time, &text) && time.hour < 24 && time_exists(&time) &&
           (text.size == 0 || take_offset(&time.offset, &text)) && text.size == 0;
}
