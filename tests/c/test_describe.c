#include "support.h"

static void a_value_gives_a_schema_that_fits_all_items(void **state)
{
    (void)state;
    char *schema;
    gs_error error;
    assert_ok(gs_schema_of_value(&schema, "[1, 2.5, null]", &error));
    assert_string_equal(schema, "{\"type\":[\"array\",\"null\"],\"items\":{\"type\":[\"number\",\"null\"]}}");
    gs_free(schema);
    assert_int_equal(gs_schema_of_value(&schema, "[1,", &error), GS_ERROR_DATA);
}

static void rows_give_the_schema_of_their_export(void **state)
{
    (void)state;
    put_file("sync-output/t.csv", "id,tags\n1,[]\n2,\"[{'a': 1}]\"\n");
    gs_reader *reader;
    gs_error error;
    gs_read_options options = {.parse_nested = true, .schema = "{\"properties\":{\"tags\":{\"type\":\"array\"}}}"};
    struct ArrowArrayStream rows;
    char *schema;
    assert_ok(gs_reader_open(&reader, "sync-output", ".", NULL, &error));
    assert_ok(gs_read(&rows, reader, "t", &options, &error));
    assert_ok(gs_schema_of_rows(&schema, &rows, NULL, &error));
    assert_contains(schema, "\"a\":{\"type\":[\"integer\",\"null\"]}");

    assert_ok(gs_read(&rows, reader, "t", &options, &error));
    assert_ok(gs_singer_append("out", "data.singer", "t", &rows, NULL, &error));
    assert_contains(file_text("out/data.singer"), schema);
    gs_free(schema);
    gs_reader_free(reader);
}

static void unwrapping_inlines_and_merges(void **state)
{
    (void)state;
    char *plain;
    gs_error error;
    assert_ok(gs_schema_unwrap(&plain,
                               "{\"$defs\":{\"N\":{\"title\":\"N\",\"type\":\"integer\"}},"
                               "\"anyOf\":[{\"$ref\":\"#/$defs/N\"},{\"type\":\"null\"}]}",
                               &error));
    assert_string_equal(plain, "{\"type\":[\"integer\",\"null\"]}");
    gs_free(plain);
    assert_int_equal(gs_schema_unwrap(&plain, "[]", &error), GS_ERROR_ARGUMENT);
}

static void types_are_sorted_and_listed_once(void **state)
{
    (void)state;
    gs_strings types;
    gs_error error;
    assert_ok(gs_schema_combine_types(&types, "[{\"type\":[\"string\",\"null\"]},{},{\"type\":\"null\"}]", &error));
    assert_int_equal(types.count, 2);
    assert_string_equal(types.items[0], "null");
    assert_string_equal(types.items[1], "string");
    gs_strings_free(&types);
    assert_int_equal(gs_schema_combine_types(&types, "[{\"type\":[\"null\",1]}]", &error), GS_ERROR_DATA);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_gives_a_schema_that_fits_all_items),
        job_test(rows_give_the_schema_of_their_export),
        cmocka_unit_test(unwrapping_inlines_and_merges),
        cmocka_unit_test(types_are_sorted_and_listed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
