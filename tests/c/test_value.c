#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "text/number/number.h"
#include "value/choose.h"

#define CELLS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const gs_declaration undeclared, numbers = {.kinds = GS_HAS(GS_JSON_NUMBER)};

static gs_stats stats_of(const char *const *cells, const gs_declaration *declared, bool allows_decimal_comma)
{
    gs_stats merged = {0};
    for (; *cells; cells++) {
        gs_stats one = {0};
        gs_stats_add_text(&one, gs_text_of(*cells), declared, allows_decimal_comma);
        assert_int_equal(gs_stats_merge(&merged, &one, NULL), GS_OK);
    }
    return merged;
}

static gs_value_type type_of(const char *const *cells, const gs_declaration *declared)
{
    gs_stats stats = stats_of(cells, declared, false);
    return gs_choose_type(&stats, declared, gs_dialect_rules_of(GS_DIALECT_POLARS));
}

static void check_number(const char *text, gs_notation notation, gs_conversion expected, double expected_value)
{
    double value = 0;
    gs_conversion result = gs_text_to_double(&value, gs_text_of(text), GS_USUAL_PLACES, notation);
    if (result != expected || (result == GS_CONVERTED && value != expected_value))
        fail_msg("\"%s\" gave result %d and %g", text, result, value);
}

static void numbers_are_read_as_people_write_them(void **state)
{
    (void)state;
    const gs_notation plain = {0};
    check_number(" 7 ", plain, GS_CONVERTED, 7);
    check_number("1,234.5", plain, GS_CONVERTED, 1234.5);
    check_number("\u22121 234 567", plain, GS_CONVERTED, -1234567);
    check_number("1.234", plain, GS_CONVERTED, 1.234);
    check_number("1,234", plain, GS_AMBIGUOUS_MARK, 0);
    check_number("1,5", plain, GS_NOT_A_NUMBER, 0);
    check_number("12,34,567", plain, GS_NOT_A_NUMBER, 0);
    check_number("NA", plain, GS_CONVERTED_TO_NULL, 0);
    check_number("", plain, GS_CONVERTED_TO_NULL, 0);
    check_number("0.33333333333333333333", plain, GS_CONVERTED, 1.0 / 3);
    check_number("99999999999999.99", plain, GS_PAST_DOUBLE, 0);
    check_number("9007199254740993.0", plain, GS_PAST_DOUBLE, 0);
    check_number("999999999999.99999999", plain, GS_CONVERTED, 1e12);
    check_number("1.5e300", plain, GS_CONVERTED, 1.5e300);
}

static void check_in_column(const char *const *cells, gs_conversion expected, double expected_value)
{
    gs_notation notation = {.facts = stats_of(cells, &numbers, true).facts, .allows_decimal_comma = true};
    check_number(cells[0], notation, expected, expected_value);
}

static void a_column_has_one_decimal_mark(void **state)
{
    (void)state;
    check_in_column(CELLS("1,234"), GS_CONVERTED, 1.234);
    check_in_column(CELLS("1,234", "2,5"), GS_CONVERTED, 1.234);
    check_in_column(CELLS("1,234", "1,234,567"), GS_CONVERTED, 1234);
    check_in_column(CELLS("1.234", "1.234,5"), GS_CONVERTED, 1234);
    check_in_column(CELLS("1.234,5", "7"), GS_CONVERTED, 1234.5);
    check_in_column(CELLS("1.234", "2,5"), GS_AMBIGUOUS_MARK, 0);
    check_in_column(CELLS("1.234", "1,234"), GS_AMBIGUOUS_MARK, 0);
    check_in_column(CELLS("1.5", "2,5"), GS_MIXED_MARKS, 0);
}

static void decimals_keep_every_digit(void **state)
{
    (void)state;
    static const char *const cases[] = {
        "0.00", "-0.05", "99999999999999.99", "-18446744073709551616.00",
        "-12345678901234567890123456789012345678901234567890123456789012345678901234.56"};
    gs_decimal value;
    for (size_t i = 0; i < GS_COUNT(cases); i++) {
        gs_buffer out = {0};
        assert_int_equal(gs_text_to_decimal(&value, gs_text_of(cases[i]), 76, 2, (gs_notation){0}), GS_CONVERTED);
        gs_decimal_write(&out, &value, sizeof value, 2);
        assert_true(gs_text_is(gs_buffer_text(&out), cases[i]));
        gs_buffer_free(&out);
    }
    assert_int_equal(gs_text_to_decimal(&value, GS_TEXT("1.005"), 38, 2, (gs_notation){0}), GS_PAST_DECIMAL);
    assert_int_equal(gs_text_to_decimal(&value, GS_TEXT("1e3"), 5, 2, (gs_notation){0}), GS_PAST_DECIMAL);
}

static gs_conversion read_date(const char *text, unsigned facts, gs_date_order order)
{
    return gs_text_to_instant(&(gs_instant){0}, gs_text_of(text), (gs_notation){.facts = facts, .order = order});
}

static void a_column_has_one_order_of_day_and_month(void **state)
{
    (void)state;
    assert_int_equal(read_date("03/04/2024", 0, GS_ORDER_UNKNOWN), GS_AMBIGUOUS_ORDER);
    assert_int_equal(read_date("03/04/2024", GS_FACT_MONTH_FIRST, GS_ORDER_UNKNOWN), GS_CONVERTED);
    assert_int_equal(read_date("03/04/2024", 0, GS_DAY_FIRST), GS_CONVERTED);
    assert_int_equal(read_date("25/04/2024", GS_FACT_MONTH_FIRST, GS_ORDER_UNKNOWN), GS_MIXED_ORDERS);
    assert_int_equal(read_date("25/04/2024", 0, GS_MONTH_FIRST), GS_OTHER_ORDER);
    assert_int_equal(read_date("0000-00-00", 0, GS_ORDER_UNKNOWN), GS_CONVERTED_TO_NULL);
    assert_int_equal(read_date("25/25/2024", 0, GS_DAY_FIRST), GS_NOT_A_DATETIME);
}

static void the_chosen_type_changes_no_value(void **state)
{
    (void)state;
    assert_int_equal(type_of(CELLS("1", "NA"), &undeclared).kind, GS_VALUE_INTEGER);
    assert_int_equal(type_of(CELLS("1", "2.5"), &undeclared).kind, GS_VALUE_DOUBLE);
    assert_int_equal(type_of(CELLS("1", "007"), &undeclared).kind, GS_VALUE_TEXT);
    assert_int_equal(type_of(CELLS("1", "true"), &undeclared).kind, GS_VALUE_TEXT);
    assert_int_equal(type_of(CELLS("1,234.5"), &undeclared).kind, GS_VALUE_TEXT);
    gs_value_type decimal = type_of(CELLS("0.125", "99999999999999.99"), &undeclared);
    assert_true(decimal.kind == GS_VALUE_DECIMAL && decimal.scale == 3);
    assert_int_equal(type_of(CELLS("1e-30", "99999999999999.99"), &numbers).kind, GS_VALUE_DIGITS);

    gs_declaration declared = numbers;
    assert_int_equal(type_of(CELLS("0.12345678901234567891"), &declared).kind, GS_VALUE_DOUBLE);
    declared.has_places = true;
    declared.places = 20;
    assert_int_equal(type_of(CELLS("0.12345678901234567891"), &declared).kind, GS_VALUE_DECIMAL);

    declared.is_hint = true;
    assert_int_equal(type_of(CELLS(NULL), &declared).kind, GS_VALUE_DOUBLE);
    assert_int_equal(type_of(CELLS("1"), &declared).kind, GS_VALUE_INTEGER);

    declared =
        (gs_declaration){.kinds = GS_HAS(GS_JSON_STRING), .format = GS_FORMAT_DATE_TIME, .allows_any_text = true};
    assert_int_equal(type_of(CELLS("2024-03-01"), &declared).kind, GS_VALUE_DATETIME);
    assert_int_equal(type_of(CELLS("2024-03-01", "on receipt"), &declared).kind, GS_VALUE_TEXT);
}

static void a_declaration_widens_only_for_what_does_not_fit(void **state)
{
    (void)state;
    gs_declaration declared = {.kinds = GS_HAS(GS_JSON_INTEGER)};
    gs_stats stats = stats_of(CELLS("7.0"), &undeclared, false);
    assert_false(gs_declaration_widen(&declared, &stats));
    stats = stats_of(CELLS("7.5"), &undeclared, false);
    assert_true(gs_declaration_widen(&declared, &stats));
    assert_int_equal(declared.kinds, GS_HAS(GS_JSON_NUMBER));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_as_people_write_them),
        cmocka_unit_test(a_column_has_one_decimal_mark),
        cmocka_unit_test(decimals_keep_every_digit),
        cmocka_unit_test(a_column_has_one_order_of_day_and_month),
        cmocka_unit_test(the_chosen_type_changes_no_value),
        cmocka_unit_test(a_declaration_widens_only_for_what_does_not_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
