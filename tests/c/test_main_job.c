/* Reading and exporting through the public API. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "csv_port.h"
#include "faults.h"
#include "random.h"

static const char catalog[] =
    "{'streams': [{'stream': 't', 'key_properties': ['id'], 'schema': {'properties': {"
    "'id': {'type': 'integer'}, 'name': {'type': 'string'}, 'x': {'type': 'number'}, 'ok': {'type': 'boolean'},"
    "'at': {'type': 'string', 'format': 'date-time'}, 'o': {'$ref': '#/definitions/o'}},"
    "'definitions': {'o': {'type': 'object', 'properties': {'n': {'type': 'integer', 'maximum': 99}}}}}}]}";

static gs_status run_job(const gs_host *host, gs_read_options read, gs_export_options export, bool streams,
                         gs_error *error)
{
    gs_reader *reader;
    gs_scan *scan = NULL;
    struct ArrowArrayStream rows;
    gs_status status = gs_reader_open(&reader, NULL, NULL, host, error);
    if (status != GS_OK)
        return status;
    status = streams ? gs_scan_open(&scan, reader, "t", &read, error) : gs_read(&rows, reader, "t", &read, error);
    if (status == GS_OK && streams)
        status = gs_scan_rows(&rows, scan, NULL, 0, error);
    gs_scan_free(scan);
    gs_reader_free(reader);
    export.host = host;
    return status == GS_OK ? gs_export("etl-output", "t", &rows, &export, error) : status;
}

static void a_typed_stream_becomes_singer(void **state)
{
    (void)state;
    gs_error error;
    put_file("catalog.json", catalog);
    put_file("sync-output/t-20240301T000000.csv",
             "ID,name,x,ok,at,o\r\n9007199254740993,\"a \"\"b\"\"\",5,yes,1 Mar 2024,{'n': 7.0}\r\n2,,,,,\r\n");
    assert_ok(run_job(NULL, (gs_read_options){.catalog_types = true}, (gs_export_options){.catalog_stream = "t"}, true,
                      &error));
    assert_contains(
        file_text("etl-output/data.singer"),
        "\"key_properties\":[\"id\"]}\n"
        "{\"type\":\"RECORD\",\"stream\":\"t\",\"record\":{\"id\":9007199254740993,\"name\":\"a \\\"b\\\"\","
        "\"x\":5.0,\"ok\":true,\"at\":\"2024-03-01T00:00:00.000000Z\",\"o\":{\"n\":7}}}\n"
        "{\"type\":\"RECORD\",\"stream\":\"t\",\"record\":{\"id\":2}}\n"
        "{\"type\":\"STATE\",\"value\":{}}\n");
}

static void put_random_stream(size_t row_count)
{
    static const char *const choices[][4] = {
        {"1", "", "7.0", "123456789012345678901234567890"},
        {"plain", "", "\"two\r\nlines, \"\"quoted\"\", and longer than a view\"", "12\" pipe é"},
        {"1.5e-11", "", "NaN", "0.30000000000000004"},
        {"True", "", "f", "maybe"},
        {"2024-03-01T12:00:00.123456789+02:00", "", "25/04/2024", "03/04/2024"},
        {"{'n': 1}", "", "\"{\"\"n\"\": null, \"\"more\"\": [1, 2.5]}\"", "{}"},
    };
    uint64_t seed = 1;
    gs_buffer text = {0};
    gs_buffer_append_string(&text, "id,name,x,ok,at,o\n");
    for (size_t cell = 0; cell < row_count * GS_COUNT(choices); cell++)
        gs_buffer_printf(&text, "%s%c", choices[cell % GS_COUNT(choices)][test_random(&seed) % 4],
                         (cell + 1) % GS_COUNT(choices) ? ',' : '\n');
    put_bytes("sync-output/t.csv", gs_buffer_text(&text));
    put_file("catalog.json", catalog);
    gs_buffer_free(&text);
}

static void threads_and_chunks_change_no_byte(void **state)
{
    (void)state;
    static const char *const formats[][2] = {
        {"singer", "etl-output/data.singer"}, {"csv", "etl-output/t.csv"}, {"json", "etl-output/t.json"}};
    static const char *const chunks[] = {"1000000", "1", "63", "64", "1000"};
    put_random_stream(1500);
    for (size_t variant = 0; variant < 6; variant++) {
        const char *const *format = formats[variant % 3];
        gs_read_options read = {.catalog_types = variant > 0,
                                .parse_nested = variant > 2,
                                .on_bad_cell = GS_BAD_CELL_NULL,
                                .dialect = (gs_dialect)(variant / 2)};
        char *reference = NULL;
        for (size_t i = 0; i < GS_COUNT(chunks); i++) {
            gs_error error;
            remove(format[1]);
            setenv("GLUESTICK_CHUNK_BYTES", chunks[i], 1);
            assert_ok(run_job(&(gs_host){.threads = (unsigned)i + 1}, read, (gs_export_options){.format = format[0]},
                              i % 2, &error));
            if (!reference)
                reference = strdup(file_text(format[1]));
            assert_true(strlen(reference) > 50000 && strcmp(file_text(format[1]), reference) == 0);
        }
        free(reference);
    }
    unsetenv("GLUESTICK_CHUNK_BYTES");
}

static void a_bad_cell_leaves_the_output_as_it_was(void **state)
{
    (void)state;
    gs_error error;
    put_random_stream(50);
    put_file("etl-output/data.singer", "before\n");
    assert_int_equal(run_job(NULL, (gs_read_options){.catalog_types = true}, (gs_export_options){0}, true, &error),
                     GS_ERROR_DATA);
    assert_contains(error.message, "column \"ok\": \"maybe\" is not a boolean");
    assert_string_equal(file_text("etl-output/data.singer"), "before\n");
}

static void parquet_without_a_port_is_refused(void **state)
{
    (void)state;
    gs_error error;
    put_file("sync-output/t.parquet", "PAR1");
    assert_int_equal(run_job(NULL, (gs_read_options){0}, (gs_export_options){0}, false, &error), GS_ERROR_ARGUMENT);
    assert_contains(error.message, "t.parquet");
}

static gs_status attempt_job(size_t variant, gs_error *error)
{
    static const char *const formats[][2] = {
        {"singer", "etl-output/data.singer"}, {"csv", "etl-output/t.csv"}, {"jsonl", "etl-output/t.jsonl"}};
    const char *const *format = formats[variant % 3];
    gs_read_options read = {.catalog_types = variant != 1,
                            .parse_nested = variant > 1,
                            .on_bad_cell = GS_BAD_CELL_NULL,
                            .dialect = variant == 2 ? GS_DIALECT_POLARS : GS_DIALECT_ARROW};
    gs_export_options export = {.format = format[0], .catalog_stream = variant ? NULL : "t", .prefix = ""};
    put_random_stream(12);
    put_file(format[1], "before\n");
    start_faults();
    return run_job(NULL, read, export, variant % 2, error);
}

static void each_allocation_can_fail(void **state)
{
    (void)state;
    fail_each_allocation(attempt_job, 4);
}

static gs_status attempt_sync(size_t variant, gs_error *error)
{
    (void)variant;
    gs_pair constants[] = {{"name", "more than twelve bytes"}, {"tenant", "acme"}};
    gs_sync_export_options options = {.mappings = "{'u': {'Id': 'id', 'x': {'pick': {'objects': 't', 'id_field': 'id',"
                                                  "'filter_ids': 'rec.id', 'target_fields': 'x'}}}}",
                                      .constants = constants,
                                      .constant_count = GS_COUNT(constants)};
    put_file("catalog.json", catalog);
    put_file("sync-output/t.csv", "id,name,x,at\n1,a,1.5,25/04/2024\n");
    put_file("sync-output/u.csv", "id\n1\n2\n");
    gs_sync_report report;
    allow_finished_files();
    start_faults();
    GS_TRY(gs_sync_export(&report, &options, error));
    assert_int_equal(report.stream_count, 2);
    assert_string_equal(report.streams[1].stream, "u");
    assert_int_equal(report.streams[1].exported_count, 2);
    gs_sync_report_free(&report);
    return GS_OK;
}

static void a_whole_sync_is_exported_or_left_alone_when_memory_runs_out(void **state)
{
    (void)state;
    fail_each_allocation(attempt_sync, 1);
    assert_contains(file_text("etl-output/data.singer"),
                    "{\"Id\":1,\"x\":1.5,\"name\":\"more than twelve bytes\",\"tenant\":\"acme\"}");
}

static gs_status load_text(const char *text, gs_error *error)
{
    gs_singer_report report;
    put_file("tap.singer", text);
    GS_TRY(gs_singer_load(&report, "tap.singer", NULL, error));
    gs_singer_report_free(&report);
    return GS_OK;
}

static struct ArrowArrayStream rows_without_faults(const char *csv)
{
    pause_faults(true);
    struct ArrowArrayStream rows = rows_of_csv(csv);
    assert_int_equal(remove("scratch/rows.csv"), 0);
    pause_faults(false);
    return rows;
}

#define LINE(type, members) "{\"type\":\"" type "\",\"stream\":\"t\"," members "}\n"

static gs_status attempt_loaded_sync(size_t variant, gs_error *error)
{
    gs_host host = {
        .parquet = {.context = &(csv_port){rows_without_faults}, .read = csv_port_read, .write = csv_port_write}};
    gs_sync_export_options options = {.host = &host, .snapshot = variant == 1};
    GS_TRY(load_text(LINE("SCHEMA", "\"key_properties\":[\"id\"],\"schema\":{\"properties\":{\"id\":{}}}")
                         LINE("RECORD", "\"version\":1,\"record\":{\"id\":1,\"v\":\"7\"}")
                             LINE("RECORD", "\"version\":2,\"record\":{\"id\":2,\"v\":7}")
                                 LINE("ACTIVATE_VERSION", "\"version\":2") LINE("STATE", "\"value\":1"),
                     error));
    allow_finished_files();
    start_faults();
    return gs_sync_export(NULL, &options, error);
}

static void versions_are_exported_or_left_alone_when_memory_runs_out(void **state)
{
    (void)state;
    fail_each_allocation(attempt_loaded_sync, 2);
    assert_contains(file_text("etl-output/data.singer"), "ACTIVATE_VERSION");
    assert_null(strstr(file_text("etl-output/data.singer"), "\"id\":1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        job_test(a_typed_stream_becomes_singer),
        job_test(threads_and_chunks_change_no_byte),
        job_test(a_bad_cell_leaves_the_output_as_it_was),
        job_test(parquet_without_a_port_is_refused),
        job_test(each_allocation_can_fail),
        job_test(a_whole_sync_is_exported_or_left_alone_when_memory_runs_out),
        job_test(versions_are_exported_or_left_alone_when_memory_runs_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
