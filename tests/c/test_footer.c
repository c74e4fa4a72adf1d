/* Parquet footers. Files of the real libraries are joined in the Python and Node tests. */
#include <fcntl.h>
#include <unistd.h>

#include "base/files/file.h"
#include "csv_port.h"
#include "parquet/join.h"
#include "parquet/port.h"
#include "support.h"

static const gs_host host = {
    .parquet = {.context = &(csv_port){rows_of_csv}, .read = csv_port_read, .write = csv_port_write}};

static void put_parquet(const char *path, const char *csv, const char *keys)
{
    gs_error error;
    struct ArrowArrayStream rows = rows_of_csv(csv);
    gs_parquet_write_options options = {(gs_pair[]){{"key_properties", keys}, {"kept", path}}, 2, .group_rows = 2};
    assert_ok(gs_parquet_write(path, path, &rows, &options, &host, &error));
}

static const char *lines_of(const char *path, gs_parquet_read_options options)
{
    gs_error error;
    gs_input input;
    struct ArrowArrayStream rows;
    assert_ok(gs_parquet_read(&input, path, NULL, options, &host, &error));
    assert_ok(gs_input_to_stream(&rows, &input, &error));
    return rows_as_lines(&rows);
}

/* The bytes follow the examples and the tables of the compact protocol's specification. */
static void every_type_of_value_is_passed_over(void **state)
{
    (void)state;
    gs_text bytes = GS_TEXT("\x11"                     /* 1: true */
                            "\x13\x7f"                 /* 2: i8 */
                            "\x17\0\0\0\0\0\0\xf0\x3f" /* 3: double */
                            "\x19\x21\x01\x02"         /* 4: list of two booleans */
                            "\x1b\x01\x85\x01k\x02"    /* 5: map of a string to an i32 */
                            "\x1b\x00"                 /* 6: empty map */
                            "\x1d"
                            "0123456789abcdef"     /* 7: UUID */
                            "\x1c\x12\x00"         /* 8: struct with false */
                            "\x08\xc8\x01\x02hi"   /* 100: string, with its id in full */
                            "\x06\x12\xdf\x89\x03" /* 9: i64, varint 50399 */
                            "\x00more");
    gs_thrift value = gs_thrift_parse(bytes), fields[101];
    assert_int_equal(value.bytes.size, bytes.size - 4);
    gs_thrift_unpack(fields, GS_COUNT(fields), value);
    assert_true(gs_text_is(gs_thrift_text(fields[100]), "hi"));
    assert_true(gs_thrift_integer(fields[9]) == -25200);
    for (size_t size = 0; size < value.bytes.size; size++)
        assert_int_equal(gs_thrift_parse((gs_text){bytes.data, size}).type, GS_THRIFT_NONE);

    gs_buffer out = {0};
    gs_thrift_writer writer = {&out, 0};
    for (gs_thrift_cursor field = gs_thrift_fields(value); gs_thrift_next_field(&field);)
        gs_thrift_write(&writer, field.id, field.value);
    gs_thrift_end(&writer);
    assert_true(gs_text_equal(gs_buffer_text(&out), value.bytes));
    gs_buffer_free(&out);
}

static void endless_nesting_and_false_counts_are_refused(void **state)
{
    (void)state;
    static char nested[1 << 20];
    memset(nested, 0x1c, sizeof nested);
    assert_int_equal(gs_thrift_parse((gs_text){nested, sizeof nested}).type, GS_THRIFT_NONE);
    assert_int_equal(gs_thrift_parse(GS_TEXT("\x19\xf1\xff\xff\xff\xff\xff\xff\xff\x7f\x00")).type, GS_THRIFT_NONE);
}

static void chosen_groups_of_two_files_are_joined(void **state)
{
    (void)state;
    gs_error error;
    gs_footer old, new, other, joined;
    put_parquet("old", "id\n1\n2\n3\n4\n5\n", "[]");
    put_parquet("new", "id\n6\n", "[]");
    put_parquet("other", "key\n6\n", "[]");
    int old_fd = open("old", O_RDONLY), new_fd = open("new", O_RDONLY);
    assert_ok(gs_footer_read_open(&old, old_fd, "old", &error));
    assert_ok(gs_footer_read_open(&new, new_fd, "new", &error));
    assert_ok(gs_footer_read(&other, "other", &error));
    assert_true(gs_join_is_possible(&old, &new) && !gs_join_is_possible(&old, &other));

    gs_join join = {.fd = open("joined", O_WRONLY | O_CREAT, 0666), .path = "joined"};
    assert_ok(gs_join_add(&join, &old, old_fd, "old", 1, 2, &error));
    for (int i = 0; i < 20; i++) /* Past 14, a list has another header. */
        assert_ok(gs_join_add(&join, &new, new_fd, "new", 0, 1, &error));
    assert_ok(gs_join_finish(&join, &new, &(gs_pair){"key_properties", "[\"id\"]"}, 1, &error));

    assert_ok(gs_footer_read(&joined, "joined", &error));
    assert_int_equal(joined.group_count, 22);
    assert_int_equal(joined.row_count, 23);
    assert_int_equal(joined.groups[21].first_row, 22);
    assert_true(gs_text_is(gs_footer_value(&joined, "key_properties"), "[\"id\"]"));
    assert_true(gs_text_is(gs_footer_value(&joined, "kept"), "new"));
    gs_row_group chosen[] = {joined.groups[0], joined.groups[1], joined.groups[21]};
    assert_string_equal(lines_of("joined", (gs_parquet_read_options){.groups = chosen, .group_count = 3}),
                        "{\"id\":3}\n{\"id\":4}\n{\"id\":5}\n{\"id\":6}\n");

    assert_int_equal(truncate("old", 6), 0);
    assert_int_equal(gs_join_add(&join, &old, old_fd, "old", 0, 1, &error), GS_ERROR_DATA);
    assert_contains(error.message, "old: the file is cut short");
    assert_int_equal(close(old_fd) | close(new_fd) | close(join.fd), 0);
    gs_join_free(&join);
    gs_footer *footers[] = {&old, &new, &other, &joined};
    for (size_t i = 0; i < GS_COUNT(footers); i++)
        gs_footer_free(footers[i]);
}

static void keys_and_metadata_need_no_port(void **state)
{
    (void)state;
    gs_error error;
    gs_reader *reader;
    gs_strings keys;
    char *json;
    put_parquet("t.parquet", "id\n1\n", "['id']");
    assert_ok(gs_reader_open(&reader, ".", ".", NULL, &error));
    assert_ok(gs_reader_keys(&keys, reader, "t", &error));
    assert_true(keys.count == 1 && strcmp(keys.items[0], "id") == 0);
    assert_ok(gs_reader_metadata(&json, reader, "t", &error));
    assert_string_equal(json, "{\"key_properties\":\"['id']\",\"kept\":\"t.parquet\"}");
    gs_free(json);
    gs_strings_free(&keys);
    gs_reader_free(reader);
}

static void a_broken_file_is_refused_by_name(void **state)
{
    (void)state;
    const struct {
        gs_text bytes;
        const char *cause;
    } cases[] = {
        {GS_TEXT("PAR1"), "bad: the file is cut short"},
        {GS_TEXT("id,name\n1,a long enough row\n"), "or is not Parquet"},
        {GS_TEXT("PARE\0\0\0\0PARE"), "bad: the Parquet file is encrypted"},
        {GS_TEXT("PAR1\xff\xff\xff\xffPAR1"), "bad: the Parquet footer is malformed"},
        {GS_TEXT("PAR1\0\x01\0\0\0PAR1"), "malformed"},
    };
    for (size_t i = 0; i < GS_COUNT(cases); i++) {
        gs_error error;
        gs_footer footer;
        put_bytes("bad", cases[i].bytes);
        assert_int_equal(gs_footer_read(&footer, "bad", &error), GS_ERROR_DATA);
        assert_contains(error.message, cases[i].cause);
        gs_footer_free(&footer);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_of_value_is_passed_over),
        cmocka_unit_test(endless_nesting_and_false_counts_are_refused),
        job_test(chosen_groups_of_two_files_are_joined),
        job_test(keys_and_metadata_need_no_port),
        job_test(a_broken_file_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
