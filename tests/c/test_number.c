#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "random.h"
#include "text/number/number.h"

#define LONGEST_TEXT 1200

/* A copy followed by bytes that would change the number if they were read as part of it. */
static gs_text padded(const char *string)
{
    static const char *const fillers = "7.,0-e";
    static char room[LONGEST_TEXT + GS_SLACK];
    static size_t turn;
    gs_text text = gs_text_of(string);
    memcpy(room, text.data, text.size);
    memset(room + text.size, fillers[turn++ % strlen(fillers)], GS_SLACK);
    return (gs_text){room, text.size};
}

static void check_integer(const char *text, gs_number_result expected, int64_t expected_value)
{
    int64_t plain = 0, fast = 0;
    if (gs_int64_parse(&plain, gs_text_of(text)) != expected || gs_int64_parse_padded(&fast, padded(text)) != expected)
        fail_msg("wrong result for %s", text);
    if (expected == GS_NUMBER_OK && (plain != expected_value || fast != expected_value))
        fail_msg("%s read as %" PRId64 " and %" PRId64, text, plain, fast);
}

static void check_double(const char *text, gs_number_result expected)
{
    double plain = 0, fast = 0, reference = strtod(text, NULL);
    if (gs_double_parse(&plain, gs_text_of(text)) != expected ||
        gs_double_parse_padded(&fast, padded(text)) != expected)
        fail_msg("wrong result for %s", text);
    if (expected != GS_NUMBER_INVALID &&
        (memcmp(&plain, &reference, sizeof plain) != 0 || memcmp(&fast, &reference, sizeof fast) != 0))
        fail_msg("%s read as %a and %a, not %a", text, plain, fast, reference);
}

static void empty_text_does_not_borrow_a_sign_from_what_follows(void **state)
{
    (void)state;
    char *padding = memset(malloc(GS_SLACK), '-', GS_SLACK);
    assert_int_equal(gs_double_parse_padded(&(double){0}, (gs_text){padding, 0}), GS_NUMBER_INVALID);
    assert_int_equal(gs_int64_parse_padded(&(int64_t){0}, (gs_text){padding, 0}), GS_NUMBER_INVALID);
    free(padding);
}

static double random_double(uint64_t *seed)
{
    double value;
    do {
        uint64_t bits = test_random(seed);
        memcpy(&value, &bits, sizeof value);
    } while (!isfinite(value));
    return value;
}

static void malformed_text_is_invalid(void **state)
{
    (void)state;
    static const char *const texts[] = {"",
                                        "-",
                                        "+",
                                        ".",
                                        "-.",
                                        "e5",
                                        "1e",
                                        "1e+",
                                        ".e1",
                                        "--1",
                                        "+-1",
                                        "1-",
                                        "1.2.3",
                                        "1,5",
                                        " 1",
                                        "1 ",
                                        "0x10",
                                        "inf",
                                        "nan",
                                        "1_000",
                                        "1:",
                                        "1/2",
                                        "1e1.0",
                                        "1\xB1",
                                        "0.1234567890123456x",
                                        "12345678901234567x"};
    for (size_t i = 0; i < GS_COUNT(texts); i++) {
        check_integer(texts[i], GS_NUMBER_INVALID, 0);
        check_double(texts[i], GS_NUMBER_INVALID);
    }
}

static void integers_are_read_in_any_notation(void **state)
{
    (void)state;
    static const char *const sevens[] = {
        "7", "+7", "007", "7.0", "7.", "7e0", "0.7e1", "700E-2", "0000000000000000000007"};
    for (size_t i = 0; i < GS_COUNT(sevens); i++)
        check_integer(sevens[i], GS_NUMBER_OK, 7);
    check_integer("-0", GS_NUMBER_OK, 0);
    check_integer("0.0e-99999999999999999999", GS_NUMBER_OK, 0);
    check_integer("9e18", GS_NUMBER_OK, INT64_C(9000000000000000000));
    check_integer("9223372036854775807", GS_NUMBER_OK, INT64_MAX);
    check_integer("-9223372036854775808", GS_NUMBER_OK, INT64_MIN);
    check_integer("9223372036854775808", GS_NUMBER_TOO_LONG, 0);
    check_integer("-9223372036854775809", GS_NUMBER_TOO_LONG, 0);
    check_integer("18446744073709551616.0", GS_NUMBER_TOO_LONG, 0);
    check_integer("18446744073709551616.5", GS_NUMBER_INVALID, 0);
    check_integer("7.5", GS_NUMBER_INVALID, 0);
    check_integer("1e19", GS_NUMBER_INVALID, 0);
    check_integer("1e99999999999999999999", GS_NUMBER_INVALID, 0);
}

static void integers_match_libc(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        int64_t value = (int64_t)test_random(&seed) >> (i % 64);
        char text[GS_NUMBER_ROOM], expected[GS_NUMBER_ROOM];
        *gs_int64_format(text, value) = '\0';
        snprintf(expected, sizeof expected, "%" PRId64, value);
        assert_string_equal(text, expected);
        check_integer(text, GS_NUMBER_OK, value);

        *gs_uint64_format(text, (uint64_t)value) = '\0';
        snprintf(expected, sizeof expected, "%" PRIu64, (uint64_t)value);
        assert_string_equal(text, expected);
    }
}

static void doubles_are_read_to_the_ends_of_their_range(void **state)
{
    (void)state;
    static const char *const fitting[] = {"-0",
                                          ".00",
                                          "5.",
                                          "+.5",
                                          "0e999999999999999999999",
                                          "1e23",
                                          "5e-324",
                                          "2.2250738585072011e-308",
                                          "1.7976931348623158e308",
                                          "9007199254740992",
                                          "9007199254740994",
                                          "9007199254740993.0",
                                          "4503599627370497.5",
                                          "18446744073709551616",
                                          "10000000000000000000000",
                                          "0.00000000000000000000",
                                          "1.8446744073709551616"};
    for (size_t i = 0; i < GS_COUNT(fitting); i++)
        check_double(fitting[i], GS_NUMBER_OK);
    check_double("9007199254740993", GS_NUMBER_TOO_LONG);
    check_double("-18446744073709551615", GS_NUMBER_TOO_LONG);
    check_double("100000000000000000000000", GS_NUMBER_TOO_LONG);
    check_double("1.7976931348623159e308", GS_NUMBER_INVALID);
    check_double("2e-324", GS_NUMBER_INVALID);
    check_double("1e-999999999999999999999", GS_NUMBER_INVALID);

    char text[LONGEST_TEXT];
    snprintf(text, sizeof text, "1%0400d", 0);
    check_double(text, GS_NUMBER_TOO_LONG);

    /* A tie, broken by a digit far to the right. */
    snprintf(text, sizeof text, "9007199254740993.%01000d", 1);
    check_double(text, GS_NUMBER_OK);
}

static void random_digits_match_libc(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 200000; i++) {
        char text[64] = "-";
        size_t size = 2 + test_random(&seed) % 26, zeros = test_random(&seed) % 8;
        for (size_t at = 0; at < size; at++)
            text[1 + at] = (char)('0' + (at < zeros && i % 3 == 0 ? 0 : test_random(&seed) % 10));
        text[1 + test_random(&seed) % size] = '.';
        if (i % 5 == 0)
            snprintf(text + 1 + size, 8, "e%d", (int)(test_random(&seed) % 560) - 280);
        check_double(text + i % 2, GS_NUMBER_OK);
    }
}

static void printed_exponents_match_libc(void **state)
{
    (void)state;
    static const char *const mantissas[] = {
        "0", "0.0", "1", "-7", "5.", ".5", "1.5", "123456789012345", "9007199254740993", "1.2345678901234567890123"};
    for (size_t i = 0; i < GS_COUNT(mantissas); i++) {
        for (int exponent = -101; exponent <= 101; exponent++) {
            char text[64];
            snprintf(text, sizeof text, "%se%+03d", mantissas[i], exponent);
            check_double(text, GS_NUMBER_OK);
        }
    }
}

static void near_ties_match_libc(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < 20000; i++) {
        double value = random_double(&seed);
        char text[LONGEST_TEXT];
        long double tie = ((long double)value + nextafter(value, 0)) / 2;
        snprintf(text, sizeof text, "%.*Le", i % 50 == 0 ? 800 : 16 + i % 8, tie);
        check_double(text, GS_NUMBER_OK);
    }
}

static void check_double_text(double value, const char *expected)
{
    char text[GS_NUMBER_ROOM];
    *gs_double_format(text, value) = '\0';
    assert_string_equal(text, expected);
}

static void check_float_text(float value, const char *expected)
{
    char text[GS_NUMBER_ROOM];
    *gs_float_format(text, value) = '\0';
    assert_string_equal(text, expected);
}

static void floats_are_laid_out_as_in_python(void **state)
{
    (void)state;
    check_double_text(0, "0.0");
    check_double_text(-0.0, "-0.0");
    check_double_text(5, "5.0");
    check_double_text(1200, "1200.0");
    check_double_text(-12345.67, "-12345.67");
    check_double_text(0.1 + 0.2, "0.30000000000000004");
    check_double_text(9999999999999.99, "9999999999999.99");
    check_double_text(10000000000000.01, "10000000000000.01");
    check_double_text(1e-4, "0.0001");
    check_double_text(1e-5, "1e-05");
    check_double_text(1.5e-11, "1.5e-11");
    check_double_text(1e15, "1000000000000000.0");
    check_double_text(1e16, "1e+16");
    check_double_text(1e23, "1e+23");
    check_double_text(DBL_TRUE_MIN, "5e-324");
    check_double_text(DBL_MAX, "1.7976931348623157e+308");
    check_float_text(0.1f, "0.1");
    check_float_text(-16777216.f, "-16777216.0");
    check_float_text(FLT_TRUE_MIN, "1e-45");
    check_float_text(FLT_MAX, "3.4028235e+38");
}

static int significant_count(const char *text)
{
    int count = 0, seen = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        seen += *text != '.';
        if (*text > '0')
            count = seen;
    }
    return count;
}

static double read_back(const char *text, bool single)
{
    return single ? strtof(text, NULL) : strtod(text, NULL);
}

static void check_shortest(double value, bool single)
{
    char text[GS_NUMBER_ROOM], rival[GS_NUMBER_ROOM];
    *(single ? gs_float_format(text, (float)value) : gs_double_format(text, value)) = '\0';
    if (read_back(text, single) != value)
        fail_msg("%s does not read back as %a", text, value);

    int count = significant_count(text);
    snprintf(rival, sizeof rival, "%.*e", count - 2, value);
    if (count > 1 && read_back(rival, single) == value)
        fail_msg("%s is shorter than %s", rival, text);
    snprintf(rival, sizeof rival, "%.*e", count - 1, value);
    if (read_back(rival, single) == value && strtold(rival, NULL) != strtold(text, NULL))
        fail_msg("%s is nearer than %s", rival, text);
}

static void floats_are_shortest_and_nearest(void **state)
{
    (void)state;
    for (double power = DBL_TRUE_MIN; isfinite(power); power *= 2)
        check_shortest(power, false);
    for (float power = FLT_TRUE_MIN; isfinite(power); power *= 2)
        check_shortest(power, true);

    uint64_t seed = 4;
    for (int i = 0; i < 30000; i++) {
        check_shortest(random_double(&seed), false);
        check_shortest((double)(test_random(&seed) >> (i % 64)) / 100, false);
        check_shortest(ldexpf((float)(test_random(&seed) >> 40), i % 250 - 149), true);
    }
}

static void check_and_free(gs_buffer *buffer, const char *expected)
{
    gs_buffer_append_char(buffer, '\0');
    assert_string_equal(buffer->data, expected);
    gs_buffer_free(buffer);
}

static void text_is_rewritten_as_json(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"+007.50", "7.50"},     {".5", "0.5"},     {"7.", "7.0"},    {"000", "0"},
                                           {"-.5E+03", "-0.5E+03"}, {"1.e2", "1.0e2"}, {"-00e1", "-0e1"}};
    for (size_t i = 0; i < GS_COUNT(cases); i++) {
        gs_buffer out = {0};
        gs_number_write_json(&out, gs_text_of(cases[i][0]));
        check_and_free(&out, cases[i][1]);
    }
}

static void decimals_keep_every_digit(void **state)
{
    (void)state;
    static const struct {
        int64_t words[4];
        size_t width;
        int scale;
        const char *text;
    } cases[] = {
        {{150}, 4, 2, "1.50"},
        {{-5}, 8, 2, "-0.05"},
        {{12}, 16, -2, "1200"},
        {{0}, 16, -2, "0"},
        {{0}, 32, 3, "0.000"},
        {{INT32_MIN}, 4, 0, "-2147483648"},
        {{0, -1}, 16, 20, "-0.18446744073709551616"},
        {{0, 0, 0, INT64_MIN},
         32,
         1,
         "-5789604461865809771178549250434395392663499233282028201972879200395656481996.8"},
    };
    for (size_t i = 0; i < GS_COUNT(cases); i++) {
        gs_buffer out = {0};
        gs_decimal_write(&out, cases[i].words, cases[i].width, cases[i].scale);
        check_and_free(&out, cases[i].text);
    }
}

static void a_double_keeps_just_the_number_that_it_is_written_as(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        char text[64], shortest[GS_NUMBER_ROOM];
        double near = ldexp(i % 50 ? (double)(test_random(&seed) >> 11) : 0x1p52, i % 64 - 60);
        snprintf(text, sizeof text, "%#.*g", 15 + i % 7 % 4, near);
        double value = strtod(text, NULL);
        uint64_t given[4], written[4];
        assert_true(gs_decimal_parse(given, gs_text_of(text), 76, 40));
        assert_true(gs_decimal_parse(written, gs_text_between(shortest, gs_double_format(shortest, value)), 76, 40));
        if (gs_double_keeps(value, gs_text_of(text), 40) != (memcmp(given, written, sizeof given) == 0))
            fail_msg("%s is misjudged", text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(empty_text_does_not_borrow_a_sign_from_what_follows),
        cmocka_unit_test(malformed_text_is_invalid),
        cmocka_unit_test(integers_are_read_in_any_notation),
        cmocka_unit_test(integers_match_libc),
        cmocka_unit_test(doubles_are_read_to_the_ends_of_their_range),
        cmocka_unit_test(random_digits_match_libc),
        cmocka_unit_test(printed_exponents_match_libc),
        cmocka_unit_test(near_ties_match_libc),
        cmocka_unit_test(floats_are_laid_out_as_in_python),
        cmocka_unit_test(floats_are_shortest_and_nearest),
        cmocka_unit_test(text_is_rewritten_as_json),
        cmocka_unit_test(decimals_keep_every_digit),
        cmocka_unit_test(a_double_keeps_just_the_number_that_it_is_written_as),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
