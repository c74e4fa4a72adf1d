#include "support.h"

#include "arrow/cell.h"
#include "arrow/table.h"
#include "base/buffer.h"

#define PEOPLE "id,name,phone,mobile,cf_1,cf_2\n1,Ada,p1,m1,7,x\n2,,,m2,,\n3,,,,,y\n"
#define ACCOUNTS "code,firm,title\n1,a,Cash\n2,a,Bank\n1,b,Till\n,a,Lost\n"
#define PICK(options) "{\"pick\": {\"objects\": \"accounts\", \"id_field\": \"code\", " options "}}"
#define PATTERN(pattern) "{\"m\": {\"pickregex\": {\"regex_field\": \"" pattern "\"}}}"

static gs_error error;

/* The same file is read for each table, so each is taken in before the next is written. */
static struct ArrowArrayStream table_of(const char *csv)
{
    struct ArrowArrayStream rows = rows_of_csv(csv);
    gs_table table = {0};
    assert_ok(gs_table_collect(&table, &rows, &error));
    assert_ok(gs_table_stream(&rows, &table, &error));
    gs_table_free(&table);
    return rows;
}

static gs_status try_map(struct ArrowArrayStream *mapped, const char *csv, const char *mapping, bool keep_columns)
{
    struct ArrowArrayStream rows = table_of(csv), accounts = table_of(ACCOUNTS);
    gs_map_options options = {
        .tables = &(gs_lookup_table){"accounts", &accounts}, .table_count = 1, .keep_columns = keep_columns};
    gs_status status = gs_map_rows(mapped, &rows, mapping, &options, &error);
    assert_null(rows.release);
    assert_null(accounts.release);
    return status;
}

static const char *map(const char *csv, const char *mapping, bool keep_columns)
{
    struct ArrowArrayStream mapped;
    assert_ok(try_map(&mapped, csv, mapping, keep_columns));
    return rows_as_lines(&mapped);
}

static void assert_refused(const char *mapping, gs_status status, const char *message)
{
    struct ArrowArrayStream mapped;
    assert_int_equal(try_map(&mapped, PEOPLE, mapping, true), status);
    assert_contains(error.message, message);
}

static void objects_leave_out_their_nulls(void **state)
{
    (void)state;
    assert_string_equal(
        map(PEOPLE, "{\"who\": {\"n\": \"name\", \"m\": \"mobile\"}, \"no\": \"absent\", \"ref\": \"id\"}", false),
        "{\"who\":{\"n\":\"Ada\",\"m\":\"m1\"},\"ref\":1}\n"
        "{\"who\":{\"m\":\"m2\"},\"ref\":2}\n"
        "{\"who\":null,\"ref\":3}\n");
}

static void lists_hold_values_of_any_types(void **state)
{
    (void)state;
    assert_string_equal(
        map(PEOPLE, "{\"a\": [{\"home\": \"phone\"}, {\"cell\": \"mobile\"}], \"b\": [\"cf_1\", \"cf_2\"]}", false),
        "{\"a\":[{\"home\":\"p1\"},{\"cell\":\"m1\"}],\"b\":[7,\"x\"]}\n"
        "{\"a\":[{\"cell\":\"m2\"}],\"b\":null}\n"
        "{\"a\":null,\"b\":[\"y\"]}\n");
}

static void kept_columns_can_be_swapped_and_added_to(void **state)
{
    (void)state;
    assert_string_equal(map("a,b\n1,x\n", "{\"o\": {\"v\": \"c\"}, \"a\": \"b\", \"b\": \"a\", \"c\": \"a\"}", true),
                        "{\"a\":\"x\",\"b\":1,\"c\":1,\"o\":{\"v\":1}}\n");
}

static void picks_join_by_value(void **state)
{
    (void)state;
#define LAST PICK("\"filter_ids\": \"rec.id\", \"target_fields\": \"title\"")
#define OWN PICK("\"filter_ids\": \"id\", \"target_fields\": [\"title\"], \"partition_key\": \"firm\"")
#define ALL PICK("\"filter_ids\": \"rec.id\", \"target_fields\": \"title\", \"is_list\": true")
#define FIXED PICK("\"filter_ids\": \"2\", \"target_fields\": \"title\"")
    assert_string_equal(map("id\n1\n2\n", "{\"all\": " ALL ", \"listed\": [" ALL "]}", false),
                        "{\"all\":[\"Cash\",\"Till\"],\"listed\":[\"Cash\",\"Till\"]}\n"
                        "{\"all\":\"Bank\",\"listed\":[\"Bank\"]}\n");
    const char *mapping = "{\"last\": " LAST ", \"own\": " OWN ", \"all\": " ALL ", \"fixed\": " FIXED "}";
    assert_string_equal(
        map("id,firm\n1.0,a\n1.5,a\n,a\n", mapping, false),
        "{\"last\":\"Till\",\"own\":{\"title\":\"Cash\"},\"all\":[\"Cash\",\"Till\"],\"fixed\":\"Bank\"}\n"
        "{\"last\":null,\"own\":null,\"all\":null,\"fixed\":\"Bank\"}\n"
        "{\"last\":null,\"own\":null,\"all\":null,\"fixed\":\"Bank\"}\n");
}

static void paths_and_constants_keep_their_digits(void **state)
{
    (void)state;
    const char *mapping = "{\"n\": \"o.n\", \"c\": {\"const\": 1.10},"
                          "\"l\": {\"lookup\": {\"src\": \"b\", \"map\": {\"True\": 1, \"False\": 2.50}}}}";
    assert_string_equal(map("o,b\n{'n': 99999999999999.990},true\n{'n': '7'},false\nplain,\n", mapping, false),
                        "{\"n\":99999999999999.990,\"c\":1.10,\"l\":1}\n"
                        "{\"n\":\"7\",\"c\":1.10,\"l\":2.50}\n"
                        "{\"n\":null,\"c\":1.10,\"l\":null}\n");
}

static void patterns_match_the_start_of_names(void **state)
{
    (void)state;
    const char *csv = "cf_1,cf_d,my_cf_2,a.b\n1,,3,4\n";
    assert_string_equal(map(csv, PATTERN("cf_"), false), "{\"m\":{\"cf_1\":1,\"cf_d\":null}}\n");
    assert_string_equal(map(csv, PATTERN("cf_\\\\d+$|a\\\\."), false), "{\"m\":{\"cf_1\":1,\"a.b\":4}}\n");
    assert_string_equal(map(csv, PATTERN("[\\\\w]{2}_c"), false), "{\"m\":{\"my_cf_2\":3}}\n");
    assert_string_equal(map(csv, "{\"m\": {\"pickregex\": {\"regex_field\": \"cf\", \"return_as_cf\": true}}}", false),
                        "{\"m\":[{\"name\":\"cf_1\",\"value\":1}]}\n");
}

static void malformed_mappings_name_their_place(void **state)
{
    (void)state;
    assert_refused("{\"a\": ", GS_ERROR_ARGUMENT, "mapping: ");
    assert_refused("{\"a\": \"\xff\"}", GS_ERROR_ARGUMENT, "UTF-8");
    assert_refused("{\"a\": [{\"b\": true}]}", GS_ERROR_ARGUMENT, "at \"a[0].b\": a source must be");
    assert_refused("{\"a\": \"id\\u0000\"}", GS_ERROR_ARGUMENT, "cannot be \"id\\x00\"");
    assert_refused("{\"a\": " PICK("\"filter_ids\": \"rec.id\", \"target_fields\": \"x\"") "}", GS_ERROR_ARGUMENT,
                   "at \"a\": table \"accounts\": there is no column \"x\"");
    assert_refused(PATTERN("("), GS_ERROR_ARGUMENT, "at \"m\": pattern \"(\"");
    assert_refused(PATTERN("\\\\bcf"), GS_ERROR_ARGUMENT, "the escape \"\\b\"");
    assert_refused(PATTERN("cf.+?"), GS_ERROR_ARGUMENT, "repeat");
    assert_refused(PATTERN("((a{200}){200}){200}"), GS_ERROR_LIMIT, "too many repeats");
}

static void tables_are_listed_once(void **state)
{
    (void)state;
    gs_strings names;
#define TITLE PICK("\"filter_ids\": \"id\", \"target_fields\": \"title\"")
    assert_ok(gs_mapping_tables(&names, "{\"a\": " TITLE ", \"b\": [" TITLE "]}", &error));
    assert_int_equal(names.count, 1);
    assert_string_equal(names.items[0], "accounts");
    gs_strings_free(&names);
    assert_int_equal(gs_mapping_tables(&names, "[]", &error), GS_ERROR_ARGUMENT);
}

static bool is_set(void *flag)
{
    return *(bool *)flag;
}

static void rows_are_mapped_a_batch_at_a_time(void **state)
{
    (void)state;
    gs_buffer csv = {0};
    gs_buffer_append_string(&csv, "id\n");
    for (int i = 0; i < 200000; i++)
        gs_buffer_printf(&csv, "%d\n", i);
    gs_buffer_append_char(&csv, 0);
    struct ArrowArrayStream rows = rows_of_csv(csv.data), mapped;
    gs_buffer_free(&csv);

    bool stop = false;
    gs_host host = {.context = &stop, .interrupted = is_set};
    assert_ok(gs_map_rows(&mapped, &rows, "{\"a\": [{\"b\": \"id\"}]}", &(gs_map_options){.host = &host}, &error));
    gs_input input;
    struct ArrowArray batch;
    assert_ok(gs_input_open_table(&input, &mapped, &error));
    for (int64_t first = 0; first < 70000; first += batch.length, gs_array_release(&batch)) {
        assert_ok(gs_input_take(&batch, &input, INT64_MAX, &error));
        gs_cell list = gs_cell_field(gs_cell_at(&input.type, &batch, 0), 0);
        assert_int_equal(gs_cell_int(gs_cell_field(gs_cell_item(list, gs_cell_span(list).start), 0)), first);
    }
    stop = true;
    assert_int_equal(gs_input_take(&batch, &input, INT64_MAX, &error), GS_ERROR_CANCELLED);
    gs_input_close(&input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        job_test(objects_leave_out_their_nulls),
        job_test(lists_hold_values_of_any_types),
        job_test(kept_columns_can_be_swapped_and_added_to),
        job_test(picks_join_by_value),
        job_test(paths_and_constants_keep_their_digits),
        job_test(patterns_match_the_start_of_names),
        job_test(malformed_mappings_name_their_place),
        job_test(tables_are_listed_once),
        job_test(rows_are_mapped_a_batch_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
