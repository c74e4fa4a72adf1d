/* Snapshots in a build that has no Parquet port. */
#include "csv_port.h"
#include "support.h"

static const gs_snapshot_options by_id = {.keys = (const char *const[]){"id"}, .key_count = 1};

static gs_status merge(const char *csv, const gs_snapshot_options *options, gs_error *error)
{
    struct ArrowArrayStream rows = rows_of_csv(csv);
    return gs_snapshot_merge(NULL, "snapshots", "t", &rows, options, error);
}

static void snapshots_and_fingerprints_are_csv(void **state)
{
    (void)state;
    gs_error error;
    assert_ok(merge("id,v\n1,a\n2,b\n", &by_id, &error));
    assert_ok(merge("id,v\n1,A\n", &by_id, &error));
    assert_string_equal(file_text("snapshots/t.snapshot.csv"), "id,v\n2,b\n1,A\n");

    struct ArrowArrayStream rows = rows_of_csv("id\n7\n"), changed;
    assert_ok(gs_drop_redundant(&changed, "snapshots", "t", &rows, false, &by_id, &error));
    changed.release(&changed);
    assert_ok(gs_fingerprints_commit(NULL, &error));
    assert_contains(file_text("snapshots/t.hash.snapshot.csv"), "\n7,");
}

static void a_stored_parquet_file_is_named_and_kept(void **state)
{
    (void)state;
    gs_error error;
    gs_snapshot_options with_port = by_id;
    with_port.host =
        &(gs_host){.parquet = {.context = &(csv_port){rows_of_csv}, .read = csv_port_read, .write = csv_port_write}};
    assert_ok(merge("id\n1\n", &with_port, &error));
    assert_int_equal(merge("id\n2\n", &by_id, &error), GS_ERROR_ARGUMENT);
    assert_contains(error.message, "t.snapshot.parquet");
    assert_non_null(file_text("snapshots/t.snapshot.parquet"));
    assert_null(file_text("snapshots/t.snapshot.csv"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        job_test(snapshots_and_fingerprints_are_csv),
        job_test(a_stored_parquet_file_is_named_and_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
