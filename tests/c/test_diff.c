/* Comparing runs, and the system's decoders, which only C programs use. */
#include <stdio.h>

#include "base/error.h"
#include "faults.h"

#define SCHEMA(type)                                                                                                   \
    "{\"type\":\"SCHEMA\",\"stream\":\"a\",\"key_properties\":[\"k\"],\"schema\":{\"properties\":{\"k\":{\"type\":"    \
    "\"" type "\"}}}}\n"
#define RECORD(fields) "{\"type\":\"RECORD\",\"stream\":\"a\",\"record\":{" fields "}}\n"

/* "name\n\xc5se\n", which is Latin-1. */
static const char gzipped[] = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\xcb\x4b\xcc\x4d\xe5"
                              "\x3a\x5a\x9c\xca\x05\x00\x11\xfb\x7a\x79\x09\x00\x00\x00";

static void put_sides(void)
{
    put_file("old/data.singer", SCHEMA("integer") RECORD("\"k\":1,\"v\":{\"b\":null,\"a\":1e1}")
                                    RECORD("\"k\":2,\"v\":\"[1]\"") RECORD("\"k\":3"));
    put_file("new/data.singer",
             SCHEMA("number") RECORD("\"v\":{\"a\":10},\"k\":1.0") RECORD("\"k\":2,\"v\":\"[2]\"") RECORD("\"k\":4"));
    put_file("old/b.csv", "id,at\n1,2024-03-01 12:00:00\n2,x\n");
    put_file("new/b.json", "[{\"at\": \"2024-03-01T12:00:00Z\", \"id\": 1},\n {\"id\": 2, \"at\": \"\\u00e9\"}]");
}

static void differences_are_reported(void **state)
{
    (void)state;
    gs_error error;
    gs_diff_report report;
    put_sides();
    assert_ok(gs_diff(&report, "old", "new", NULL, &error));
    assert_false(report.agree);
    assert_string_equal(report.text, "b: 1 same, 1 changed\n"
                                     "  at: 1 changed\n"
                                     "    {\"id\":2}: \"x\" -> \"é\"\n"
                                     "a: 1 changed, 1 null against absent, 1 removed, 1 added\n"
                                     "  schema of k: integer -> number\n"
                                     "  v: 1 changed, 1 null against absent\n"
                                     "    {\"k\":1}: {\"a\":10,\"b\":null} -> {\"a\":10}\n"
                                     "    {\"k\":2}: \"[1]\" -> \"[2]\"\n"
                                     "  removed: {\"k\":3}\n"
                                     "  added: {\"k\":4}\n"
                                     "Differences in 2 of 2 streams.");
    gs_diff_report_free(&report);
    assert_ok(gs_diff(&report, "new", "new", NULL, &error));
    assert_true(report.agree);
    gs_diff_report_free(&report);
}

/* Its file is no work of the library's, so it needs no allocation. */
static void save_text(const char *text)
{
    FILE *file = fopen("text", "w");
    fputs(text, file);
    fclose(file);
}

static gs_status attempt_diff(size_t variant, gs_error *error)
{
    (void)variant;
    gs_diff_report report;
    put_sides();
    start_faults();
    GS_TRY(gs_diff(&report, "old", "new", NULL, error));
    save_text(report.json);
    gs_diff_report_free(&report);
    return GS_OK;
}

static gs_status read_gzipped(struct ArrowArrayStream *rows, const char *encoding, gs_error *error)
{
    gs_read_options options = {.paths = (const char *[]){"t.csv.gz"}, .path_count = 1, .encoding = encoding};
    return gs_read(rows, NULL, NULL, &options, error);
}

static void skip_without_zlib(void)
{
    gs_error error;
    struct ArrowArrayStream rows;
    put_bytes("t.csv.gz", (gs_text){gzipped, sizeof gzipped - 1});
    if (read_gzipped(&rows, "ascii", &error) == GS_ERROR_HOST)
        skip();
}

static void the_system_inflates_and_converts(void **state)
{
    (void)state;
    gs_error error;
    struct ArrowArrayStream rows;
    skip_without_zlib();
    assert_ok(read_gzipped(&rows, "latin1", &error));
    assert_contains(rows_as_lines(&rows), "Åse");
    assert_int_equal(read_gzipped(&rows, "ascii", &error), GS_ERROR_DATA);
    assert_contains(error.message, "t.csv.gz: byte 5 is not ascii");
    assert_int_equal(read_gzipped(&rows, "no such", &error), GS_ERROR_ARGUMENT);
    put_bytes("t.csv.gz", (gs_text){gzipped, sizeof gzipped - 5});
    assert_int_equal(read_gzipped(&rows, "latin1", &error), GS_ERROR_DATA);
    assert_contains(error.message, "the gzip data is broken");
}

static gs_status attempt_decoding(size_t variant, gs_error *error)
{
    (void)variant;
    struct ArrowArrayStream rows;
    put_bytes("t.csv.gz", (gs_text){gzipped, sizeof gzipped - 1});
    start_faults();
    GS_TRY(read_gzipped(&rows, "latin1", error));
    return gs_export("out", "t", &rows, &(gs_export_options){.format = "jsonl"}, error);
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    fail_each_allocation(attempt_diff, 1);
    skip_without_zlib();
    fail_each_allocation(attempt_decoding, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        job_test(differences_are_reported),
        job_test(the_system_inflates_and_converts),
        job_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
