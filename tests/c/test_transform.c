#include "support.h"

#include "base/buffer.h"

static const char orders[] = "id,L\n"
                             "1,\"[{'ref': {'v': 'x'}, 'n': 1}, {'n': 2.5, 'ref': None}]\"\n"
                             "2,[]\n"
                             "3,\"{\"\"n\"\": 3}\"\n";

static void items_become_rows(void **state)
{
    (void)state;
    gs_error error;
    struct ArrowArrayStream rows = rows_of_csv(orders), result;
    assert_ok(gs_explode_to_rows(&result, &rows, "L", NULL, &error));
    assert_string_equal(rows_as_lines(&result), "{\"L:row\":0,\"L.n\":1.0,\"L.ref.v\":\"x\",\"L.ref\":null}\n"
                                                "{\"L:row\":0,\"L.n\":2.5,\"L.ref.v\":null,\"L.ref\":null}\n"
                                                "{\"L:row\":1,\"L.n\":null,\"L.ref.v\":null,\"L.ref\":null}\n"
                                                "{\"L:row\":2,\"L.n\":3.0,\"L.ref.v\":null,\"L.ref\":null}\n");
}

static void a_late_item_changes_the_columns(void **state)
{
    (void)state;
    gs_error error;
    gs_buffer csv = {0};
    gs_buffer_append_string(&csv, "L\n");
    for (int row = 0; row < 9000; row++)
        gs_buffer_append_string(&csv, "[{'n': 1}]\n");
    gs_buffer_append_string(&csv, "\"[{'n': [2]}, {'late': 3}]\"\n");
    gs_buffer_append_char(&csv, 0);
    struct ArrowArrayStream rows = rows_of_csv(csv.data), result;
    assert_ok(gs_explode_to_rows(&result, &rows, "L", NULL, &error));
    assert_contains(rows_as_lines(&result), "{\"L:row\":8999,\"L.n\":1,\"L.late\":null}\n"
                                            "{\"L:row\":9000,\"L.n\":[2],\"L.late\":null}\n"
                                            "{\"L:row\":9000,\"L.n\":null,\"L.late\":3}\n");
    gs_buffer_free(&csv);
}

static void pairs_become_columns(void **state)
{
    (void)state;
    gs_error error;
    struct ArrowArrayStream rows = rows_of_csv("F\n\"[{'k': 'a', 'v': 1}, {'k': 7, 'v': [2]}, {'k': 'a', 'v': 3}]\"\n"),
                            result;
    gs_transform_options options = {.reduce_arrays = true, .key_field = "k", .value_field = "v"};
    assert_ok(gs_explode_to_columns(&result, &rows, "F", &options, &error));
    assert_string_equal(rows_as_lines(&result), "{\"F.a\":3,\"F.7\":[2]}\n");
}

static void members_are_picked(void **state)
{
    (void)state;
    gs_error error;
    struct ArrowArrayStream rows = rows_of_csv(orders), result;
    assert_ok(gs_pick_to_columns(&result, &rows, "L", &(gs_pair){"n", "First"}, 1, NULL, &error));
    assert_string_equal(rows_as_lines(&result), "{\"First\":1}\n{\"First\":null}\n{\"First\":3}\n");
}

/* Long enough for several tasks, and through Arrow's own lists and structs on the way back. */
static void compressing_undoes_exploding(void **state)
{
    (void)state;
    gs_error error;
    gs_buffer csv = {0}, expected = {0};
    gs_buffer_append_string(&csv, "L\n");
    for (int i = 0; i < 5000; i++) {
        gs_buffer_printf(&csv, "\"[{'a': {'b': %d}}, {'a': {'b': 0}}]\"\n", i);
        gs_buffer_printf(&expected, "{\"L:row\":%d,\"L\":[{\"a\":{\"b\":%d}},{\"a\":{\"b\":0}}]}\n", 2 * i, i);
    }
    gs_buffer_append_char(&csv, '\0');
    gs_buffer_append_char(&expected, '\0');
    gs_transform_options options = {.host = &(gs_host){.threads = 3}, .dialect = GS_DIALECT_POLARS};
    struct ArrowArrayStream rows = rows_of_csv(csv.data), parsed, exploded, result;
    assert_ok(gs_parse_column(&parsed, &rows, "L", &options, &error));
    assert_ok(gs_explode_to_rows(&exploded, &parsed, "L", &options, &error));
    assert_ok(gs_compress_rows(&result, &exploded, "L", (const char *[]){"L:row"}, 1, &options, &error));
    assert_string_equal(rows_as_lines(&result), expected.data);
    gs_buffer_free(&csv);
    gs_buffer_free(&expected);
}

static bool always(void *context)
{
    (void)context;
    return true;
}

static void failures_release_the_rows(void **state)
{
    (void)state;
    gs_error error;
    struct ArrowArrayStream rows = rows_of_csv("L\n[]\n[{\n"), result;
    assert_int_equal(gs_explode_to_rows(&result, &rows, "L", NULL, &error), GS_ERROR_DATA);
    assert_contains(error.message, "row 1, column");
    assert_null(rows.release);

    rows = rows_of_csv(orders);
    assert_int_equal(gs_explode_to_columns(&result, &rows, "M", NULL, &error), GS_ERROR_ARGUMENT);
    assert_null(rows.release);

    rows = rows_of_csv(orders);
    gs_transform_options options = {.host = &(gs_host){.interrupted = always}};
    assert_int_equal(gs_compress_rows(&result, &rows, "L", (const char *[]){"id"}, 1, &options, &error),
                     GS_ERROR_CANCELLED);
    assert_null(rows.release);
}

static void the_catalog_types_paths(void **state)
{
    (void)state;
    gs_error error;
    put_file("catalog.json",
             "{\"streams\":[{\"stream\":\"t\",\"schema\":{\"properties\":{\"L\":{\"items\":{\"properties\":"
             "{\"s\":{\"type\":\"string\"},\"o\":{\"properties\":{\"n\":{\"type\":\"integer\"}}}}}}}}}]}");
    const char *columns[] = {"L", "L.o"};
    for (size_t i = 0; i < GS_COUNT(columns); i++) {
        char *json;
        assert_ok(gs_exploded_schema(&json, ".", "t", columns[i], &error));
        assert_string_equal(json, "{\"properties\":{\"L.o.n\":{\"type\":\"integer\"}}}");
        gs_free(json);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        job_test(items_become_rows),
        job_test(a_late_item_changes_the_columns),
        job_test(pairs_become_columns),
        job_test(members_are_picked),
        job_test(compressing_undoes_exploding),
        job_test(failures_release_the_rows),
        job_test(the_catalog_types_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
