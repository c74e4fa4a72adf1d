#include <stdio.h>
#include <stdlib.h>

#include "support.h"

#define ROWS 40

static const gs_read_options options = {.catalog_types = true, .parse_nested = true, .dialect = GS_DIALECT_POLARS};

/* Only the last row shows that `n` holds integers that a double would round, and what `more` holds. */
static gs_reader *open_job(void)
{
    char text[64 * ROWS] = "n,note,more\n";
    for (int i = 1; i < ROWS; i++)
        snprintf(text + strlen(text), 64, "%d,\"two\nlines\",{'a': 1}\n", i);
    snprintf(text + strlen(text), 64, "9007199254740993,,{'b': [true]}");
    put_file("sync-output/s.csv", text);
    put_file("catalog.json", "{\"streams\":[{\"stream\":\"s\",\"schema\":{\"properties\":{\"n\":{\"type\":\"number\"},"
                             "\"more\":{\"type\":\"object\"}}}}]}");
    gs_reader *reader;
    gs_error error;
    assert_ok(gs_reader_open(&reader, NULL, NULL, NULL, &error));
    return reader;
}

static void infer_round(gs_partitioned_stream **stream, const gs_reader *reader, const gs_partition *partitions,
                        size_t count)
{
    gs_error error;
    char *parts[ROWS + 1], *stats;
    for (size_t i = 0; i < count; i++)
        assert_ok(gs_partitioned_infer(&parts[i], *stream, partitions[i], &error));
    assert_ok(gs_partitioned_merge(&stats, *stream, (const char *const *)parts, count, &error));
    gs_partitioned_free(*stream);
    assert_ok(gs_partitioned_open(stream, reader, "s", &options, stats, &error));
    gs_free(stats);
    for (size_t i = 0; i < count; i++)
        gs_free(parts[i]);
}

static struct ArrowArrayStream rows_of(const gs_partitioned_stream *stream, const gs_partition *partition)
{
    gs_error error;
    gs_scan *scan;
    struct ArrowArrayStream rows;
    assert_ok(gs_partitioned_scan(&scan, stream, partition, &error));
    assert_ok(gs_scan_rows(&rows, scan, NULL, 0, &error));
    gs_scan_free(scan);
    return rows;
}

static void partitions_written_twice_give_the_bytes_of_one_export(void **state)
{
    (void)state;
    gs_error error;
    gs_reader *reader = open_job();
    gs_partitioned_stream *stream;
    gs_partition *partitions;
    size_t count, rounds = 0;
    assert_ok(gs_partitioned_open(&stream, reader, "s", &options, NULL, &error));
    assert_ok(gs_partitioned_split(&partitions, &count, stream, 0, 100, &error));
    assert_true(count >= 5 && count <= ROWS);
    assert_int_equal(gs_partitioned_scan(&(gs_scan *){0}, stream, partitions, &error), GS_ERROR_ARGUMENT);
    for (; !gs_partitioned_is_settled(stream); rounds++)
        infer_round(&stream, reader, partitions, count);
    assert_int_equal(rounds, 1);

    gs_partitioned_export *begun;
    char *receipts[ROWS + 1] = {0};
    struct ArrowArrayStream rows = rows_of(stream, NULL);
    assert_ok(gs_partitioned_export_begin(&begun, "parts", NULL, "s", &rows, NULL, &error));
    for (size_t attempt = 2 * count; attempt-- > 0;) {
        size_t i = attempt % count;
        rows = rows_of(stream, &partitions[i]);
        gs_free(receipts[i]);
        assert_ok(
            gs_partitioned_export_write(&receipts[i], gs_partitioned_export_ticket(begun), i, &rows, NULL, &error));
    }
    assert_null(file_text("parts/data.singer"));
    assert_ok(gs_partitioned_export_commit(begun, (const char *const *)receipts, count, &error));
    gs_partitioned_export_free(begun);

    assert_ok(gs_read(&rows, reader, "s", &options, &error));
    assert_ok(gs_export("whole", "s", &rows, NULL, &error));
    char *whole = strdup(file_text("whole/data.singer"));
    assert_contains(whole, "\"n\":9007199254740993,");
    assert_string_equal(file_text("parts/data.singer"), whole);

    free(whole);
    for (size_t i = 0; i < count; i++)
        gs_free(receipts[i]);
    gs_free(partitions);
    gs_partitioned_free(stream);
    gs_reader_free(reader);
}

static void wrong_messages_are_refused(void **state)
{
    (void)state;
    gs_error error;
    gs_partitioned_export *begun;
    char *receipt;
    struct ArrowArrayStream rows = rows_of_csv("a\n1\n");
    assert_ok(gs_partitioned_export_begin(&begun, "out", NULL, "s", &rows, NULL, &error));
    rows = rows_of_csv("a\n1\n");
    assert_int_equal(gs_partitioned_export_write(&receipt, "[\"0.0.1\"]", 0, &rows, NULL, &error), GS_ERROR_ARGUMENT);
    rows = rows_of_csv("a\n1\n");
    assert_ok(gs_partitioned_export_write(&receipt, gs_partitioned_export_ticket(begun), 0, &rows, NULL, &error));

    assert_int_equal(gs_partitioned_export_commit(begun, (const char *[]){receipt, receipt}, 2, &error),
                     GS_ERROR_ARGUMENT);
    assert_contains(error.message, "partition 1: the receipt is that of partition 0");
    assert_int_equal(gs_partitioned_export_commit(begun, (const char *[]){"{}"}, 1, &error), GS_ERROR_ARGUMENT);
    assert_null(file_text("out/data.singer"));
    gs_partitioned_export_free(begun);
    gs_free(receipt);

    gs_reader *reader = open_job();
    gs_partitioned_stream *stream;
    assert_int_equal(gs_partitioned_open(&stream, reader, "s", &options, "[[1]]", &error), GS_ERROR_DATA);
    gs_reader_free(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        job_test(partitions_written_twice_give_the_bytes_of_one_export),
        job_test(wrong_messages_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
