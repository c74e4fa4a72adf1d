/* Dates and times to and from text, in the proleptic Gregorian calendar, years 1 to 9999. */
#ifndef GS_TEXT_DATETIME_H
#define GS_TEXT_DATETIME_H

#include "gluestick/base.h"

#include "base/text.h"

#define GS_SECONDS_PER_DAY 86400
#define GS_FIRST_SECOND INT64_C(-62135596800) /* 0001-01-01T00:00:00Z */
#define GS_LAST_SECOND INT64_C(253402300799)  /* 9999-12-31T23:59:59Z */

/* Seconds since 1970 in UTC, rounded down, and the nanoseconds after them. */
typedef struct gs_instant {
    int64_t seconds;
    int32_t nanos;
} gs_instant;

typedef struct gs_civil_date {
    int year, month, day;
} gs_civil_date;

typedef struct gs_datetime {
    gs_instant at; /* Text with no zone is taken as UTC. */
    bool has_zone;
    gs_date_order shows; /* Set where the text can be read in one order only, as 25/04/2024 can. */
} gs_datetime;

typedef enum gs_datetime_result {
    GS_DATETIME_OK,
    GS_DATETIME_INVALID,
    GS_DATETIME_AMBIGUOUS, /* It needs an order, and none was given. */
    GS_DATETIME_ZERO,      /* A database's "no date": 0000-00-00 or 0-00-00, with or without a zero time. */
} gs_datetime_result;

/* Reads the whole text, which has no outer spaces: ISO 8601 from a bare date to nanoseconds, and dates as people
 * write them. Text that contradicts a given `order` is invalid. */
gs_datetime_result gs_datetime_parse(gs_datetime *value, gs_text text, gs_date_order order);

/* Whether the text is an ISO 8601 time of day: 12:30, 12:30:00.25, 12:30:00Z, 12:30:00+02:00. */
bool gs_time_is_valid(gs_text text);

/* Days count from 1970-01-01. */
int64_t gs_days_from_civil(gs_civil_date date);
gs_civil_date gs_civil_from_days(int64_t days);

/* Formatters return the end of the text. They may write anywhere in GS_DATETIME_ROOM bytes. */
#define GS_DATETIME_ROOM 48

/* 2024-03-01T12:00:00.250000Z, with digits past microseconds cut. `at` is within years 1 to 9999. */
char *gs_instant_format(char *out, gs_instant at);
/* 2024-03-01, within the same years. */
char *gs_date_format(char *out, int64_t days);
/* 12:30:00, or 12:30:00.250000 where there are microseconds. `since_midnight` is less than a day. */
char *gs_time_format(char *out, gs_instant since_midnight);
/* An ISO 8601 duration in seconds: PT90S, -PT0.25S. */
char *gs_duration_format(char *out, gs_instant length);

#endif
