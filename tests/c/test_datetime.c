#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <cmocka.h>

#include "random.h"
#include "text/datetime/datetime.h"

/* Parses a copy with nothing after it, so that a sanitizer sees any read past the end. */
static gs_datetime check_result(const char *text, gs_date_order order, gs_datetime_result expected)
{
    size_t size = strlen(text);
    char *copy = malloc(size > 0 ? size : 1);
    assert_non_null(copy);
    memcpy(copy, text, size);
    gs_datetime value;
    gs_datetime_result result = gs_datetime_parse(&value, (gs_text){copy, size}, order);
    free(copy);
    if (result != expected)
        fail_msg("\"%s\" gave result %d, not %d", text, result, expected);
    return value;
}

static gs_datetime check_reads_as(const char *text, gs_date_order order, const char *expected_start)
{
    gs_datetime value = check_result(text, order, GS_DATETIME_OK);
    char formatted[GS_DATETIME_ROOM];
    *gs_instant_format(formatted, value.at) = '\0';
    if (!gs_text_starts_with(gs_text_of(formatted), gs_text_of(expected_start)))
        fail_msg("\"%s\" read as %s, not %s", text, formatted, expected_start);
    return value;
}

static void every_date_goes_with_every_time(void **state)
{
    (void)state;
    static const char *const dates[] = {
        "2024-03-01",           "20240301",     "2024/03/01",  "2024.03.01",   "2024-3-1",       "1 Mar 2024",
        "01-MAR-2024",          "1 March 2024", "Mar 1, 2024", "Mar. 1, 2024", "March 1st 2024", "Fri, 01 Mar 2024",
        "Friday March 1, 2024", "01/03/2024",   "1-3-2024",    "01.03.2024"};
    static const struct {
        const char *text, *in_utc;
        bool has_zone;
    } times[] = {
        {"", "2024-03-01T00:00:00.000000Z", false},
        {"T12", "2024-03-01T12:00:00.000000Z", false},
        {"T12:30", "2024-03-01T12:30:00.000000Z", false},
        {" 12:30:45", "2024-03-01T12:30:45.000000Z", false},
        {"t12:30:45,25z", "2024-03-01T12:30:45.250000Z", true},
        {"T12:30:45.9999999999999Z", "2024-03-01T12:30:45.999999Z", true},
        {"T123045Z", "2024-03-01T12:30:45.000000Z", true},
        {"T01:00:00+02:00", "2024-02-29T23:00:00.000000Z", true},
        {" 12:00:00 -0800", "2024-03-01T20:00:00.000000Z", true},
        {" 12:00:00.5+00", "2024-03-01T12:00:00.500000Z", true},
        {" 12:00:00 GMT", "2024-03-01T12:00:00.000000Z", true},
        {" 9:05UTC", "2024-03-01T09:05:00.000000Z", true},
        {"T24:00:00", "2024-03-02T00:00:00.000000Z", false},
        {" 12:15 AM", "2024-03-01T00:15:00.000000Z", false},
        {" 12:15 PM", "2024-03-01T12:15:00.000000Z", false},
        {", 3:04:05pm +01:00", "2024-03-01T14:04:05.000000Z", true},
        {" 3 PM", "2024-03-01T15:00:00.000000Z", false},
    };
    for (size_t i = 0; i < GS_COUNT(dates); i++) {
        for (size_t j = 0; j < GS_COUNT(times); j++) {
            char text[80];
            snprintf(text, sizeof text, "%s%s", dates[i], times[j].text);
            assert_int_equal(check_reads_as(text, GS_DAY_FIRST, times[j].in_utc).has_zone, times[j].has_zone);
        }
    }
}

static void doubtful_text_is_invalid(void **state)
{
    (void)state;
    static const char *const texts[] = {"",
                                        "2024",
                                        "2024-03",
                                        "240301",
                                        "01/03/24",
                                        "1 Mar 24",
                                        "24-03-01",
                                        "2024-03/01",
                                        "2024-02-30",
                                        "1900-02-29",
                                        "2024-13-01",
                                        "2024-00-10",
                                        "2024-04-31",
                                        "0000-01-01",
                                        "10000-01-01",
                                        "13/13/2024",
                                        "1 Ma 2024",
                                        "1 Marx 2024",
                                        "March 1nd 2024",
                                        "Mon, 01 Mar 2024",
                                        "2024-03-01T",
                                        "2024-03-01Z",
                                        "2024-03-01 12",
                                        "2024-03-01 1230",
                                        "2024-03-01T12:3",
                                        "2024-03-01T12:60:00",
                                        "2024-03-01T23:59:60Z",
                                        "2024-03-01T24:00:01",
                                        "2024-03-01T24:00:00.1",
                                        "2024-03-01T12:00:00.",
                                        "2024-03-01T12:00:00.Z",
                                        "2024-03-01T12:00:00 EST",
                                        "2024-03-01T12:00:00+24:00",
                                        "2024-03-01T12:00:00+02:60",
                                        "2024-03-01T12:00:00+2",
                                        "2024-03-01T12:00:00+02:",
                                        "2024-03-01T12:00:00ZZ",
                                        "2024-03-01 13:00 PM",
                                        "2024-03-01 0:30 AM",
                                        "0001-01-01T00:00:00+00:01",
                                        "9999-12-31T23:59:59-00:01",
                                        "9999-12-31T24:00:00",
                                        "0000-00-00 00:00:01"};
    for (size_t i = 0; i < GS_COUNT(texts); i++)
        check_result(texts[i], GS_ORDER_UNKNOWN, GS_DATETIME_INVALID);
}

static void zero_dates_are_told_apart(void **state)
{
    (void)state;
    static const char *const texts[] = {"0000-00-00", "0-00-00", "0000-00-00 00:00:00", "0-00-00T00:00:00.000000Z"};
    for (size_t i = 0; i < GS_COUNT(texts); i++)
        check_result(texts[i], GS_ORDER_UNKNOWN, GS_DATETIME_ZERO);
}

static void the_order_is_never_guessed(void **state)
{
    (void)state;
    check_result("03/04/2024", GS_ORDER_UNKNOWN, GS_DATETIME_AMBIGUOUS);
    check_result("25/04/2024", GS_MONTH_FIRST, GS_DATETIME_INVALID);
    check_result("04/25/2024", GS_DAY_FIRST, GS_DATETIME_INVALID);
    assert_int_equal(check_reads_as("03/04/2024", GS_DAY_FIRST, "2024-04-03").shows, GS_ORDER_UNKNOWN);
    assert_int_equal(check_reads_as("03/04/2024", GS_MONTH_FIRST, "2024-03-04").shows, GS_ORDER_UNKNOWN);
    assert_int_equal(check_reads_as("04/04/2024", GS_ORDER_UNKNOWN, "2024-04-04").shows, GS_ORDER_UNKNOWN);
    assert_int_equal(check_reads_as("25/04/2024", GS_ORDER_UNKNOWN, "2024-04-25").shows, GS_DAY_FIRST);
    assert_int_equal(check_reads_as("04/25/2024", GS_ORDER_UNKNOWN, "2024-04-25").shows, GS_MONTH_FIRST);
    assert_int_equal(check_reads_as("25 Apr 2024", GS_MONTH_FIRST, "2024-04-25").shows, GS_ORDER_UNKNOWN);
}

static void every_day_matches_libc(void **state)
{
    (void)state;
    for (time_t second = GS_FIRST_SECOND; second <= GS_LAST_SECOND; second += GS_SECONDS_PER_DAY) {
        struct tm parts;
        gmtime_r(&second, &parts);
        int64_t days = second / GS_SECONDS_PER_DAY;
        gs_civil_date date = gs_civil_from_days(days);
        if (date.year != parts.tm_year + 1900 || date.month != parts.tm_mon + 1 || date.day != parts.tm_mday ||
            gs_days_from_civil(date) != days)
            fail_msg("day %lld is not %d-%d-%d", (long long)days, date.year, date.month, date.day);
    }
}

static int print_with_libc(char *out, size_t room, time_t second)
{
    struct tm parts;
    gmtime_r(&second, &parts);
    return snprintf(out, room, "%04d-%02d-%02dT%02d:%02d:%02d", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
                    parts.tm_hour, parts.tm_min, parts.tm_sec);
}

static void random_instants_match_libc(void **state)
{
    (void)state;
    check_reads_as("0001-01-01T00:00:00Z", GS_ORDER_UNKNOWN, "0001-01-01T00:00:00.000000Z");
    check_reads_as("9999-12-31T23:59:59.999999999Z", GS_ORDER_UNKNOWN, "9999-12-31T23:59:59.999999Z");

    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        int64_t second = GS_FIRST_SECOND + (int64_t)(test_random(&seed) % (GS_LAST_SECOND - GS_FIRST_SECOND));
        int minutes_ahead = i % 3 == 0 ? (int)(test_random(&seed) % 2879) - 1439 : 0;
        int digits = i % 10, unit = 1;
        for (int place = digits; place < 9; place++)
            unit *= 10;
        int nanos = (int)(test_random(&seed) % 1000000000) / unit * unit;

        char text[80], expected[80];
        int size = print_with_libc(text, sizeof text, second + 60 * minutes_ahead);
        if (digits > 0)
            size += snprintf(text + size, 16, ".%0*d", digits, nanos / unit);
        if (i % 3 == 0)
            snprintf(text + size, 16, "%c%02d:%02d", minutes_ahead < 0 ? '-' : '+', abs(minutes_ahead) / 60,
                     abs(minutes_ahead) % 60);
        else if (i % 3 == 1)
            strcat(text, "Z");
        snprintf(expected + print_with_libc(expected, sizeof expected, second), 16, ".%06dZ", nanos / 1000);

        gs_datetime value = check_reads_as(text, GS_ORDER_UNKNOWN, expected);
        assert_int_equal(value.at.seconds, second);
        assert_int_equal(value.at.nanos, nanos);
        assert_int_equal(value.has_zone, i % 3 != 2);
    }
}

static void times_of_day_are_strict(void **state)
{
    (void)state;
    static const char *const valid[] = {"12:30", "12:30:00.25", "12:30:00Z", "23:59:59+02:00"};
    static const char *const invalid[] = {"", "12", "9:30", "24:00", "12:60", "12:30:60", "12:30 PM", "12:30:00+"};
    for (size_t i = 0; i < GS_COUNT(valid); i++)
        assert_true(gs_time_is_valid(gs_text_of(valid[i])));
    for (size_t i = 0; i < GS_COUNT(invalid); i++)
        assert_false(gs_time_is_valid(gs_text_of(invalid[i])));
}

static void check_format(char *(*format)(char *, gs_instant), int64_t seconds, int32_t nanos, const char *expected)
{
    char text[GS_DATETIME_ROOM];
    *format(text, (gs_instant){seconds, nanos}) = '\0';
    assert_string_equal(text, expected);
}

static void dates_times_and_durations_are_formatted(void **state)
{
    (void)state;
    char text[GS_DATETIME_ROOM];
    *gs_date_format(text, -1) = '\0';
    assert_string_equal(text, "1969-12-31");

    check_format(gs_time_format, 45000, 999, "12:30:00");
    check_format(gs_time_format, 45000, 250000000, "12:30:00.250000");
    check_format(gs_duration_format, 0, 0, "PT0S");
    check_format(gs_duration_format, 90, 0, "PT90S");
    check_format(gs_duration_format, -90, 0, "-PT90S");
    check_format(gs_duration_format, -1, 750000000, "-PT0.25S");
    check_format(gs_duration_format, 0, 1, "PT0.000000001S");
    check_format(gs_duration_format, INT64_MIN, 1, "-PT9223372036854775807.999999999S");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_date_goes_with_every_time), cmocka_unit_test(doubtful_text_is_invalid),
        cmocka_unit_test(zero_dates_are_told_apart),       cmocka_unit_test(the_order_is_never_guessed),
        cmocka_unit_test(every_day_matches_libc),          cmocka_unit_test(random_instants_match_libc),
        cmocka_unit_test(times_of_day_are_strict),         cmocka_unit_test(dates_times_and_durations_are_formatted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
