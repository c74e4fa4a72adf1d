#include "faults.h"

#include <errno.h>
#include <pthread.h>

#include "base/error.h"

static const gs_snapshot_options by_id = {.keys = (const char *const[]){"id"}, .key_count = 1, .use_csv = true};

/* Takes the rows, and exports those that have changed as the CSV file `output`. */
static gs_status send_changes(struct ArrowArrayStream *rows, const char *output, const gs_snapshot_options *options,
                              gs_error *error)
{
    struct ArrowArrayStream changed;
    GS_TRY(gs_drop_redundant(&changed, "snapshots", "t", rows, false, options, error));
    return gs_export("out", output, &changed, &(gs_export_options){.format = "csv"}, error);
}

typedef struct share {
    gs_job *job;
    struct ArrowArrayStream rows;
    const char *output;
    gs_status status;
} share;

static void *do_share(void *argument)
{
    share *s = argument;
    gs_job_enter(s->job);
    s->status = send_changes(&s->rows, s->output, &by_id, &(gs_error){0});
    if (s->job)
        gs_job_finish_share(s->job);
    gs_job_enter(NULL);
    return NULL;
}

static void a_job_has_the_threads_that_enter_it(void **state)
{
    (void)state;
    gs_job *job;
    gs_error error;
    assert_ok(gs_job_begin(&job, NULL, NULL, &error));
    share shares[] = {{job, rows_of_csv("id\n1\n"), "inside", GS_OK}, {NULL, rows_of_csv("id\n2\n"), "outside", GS_OK}};
    pthread_t threads[GS_COUNT(shares)];
    for (size_t i = 0; i < GS_COUNT(shares); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, do_share, &shares[i]), 0);
    for (size_t i = 0; i < GS_COUNT(shares); i++)
        assert_int_equal(pthread_join(threads[i], NULL) || shares[i].status, 0);
    assert_null(file_text("out/inside.csv"));
    assert_string_equal(file_text("out/outside.csv"), "id\n2\n");

    assert_ok(gs_job_commit(job, NULL, &error));
    assert_int_equal(gs_job_commit(job, NULL, &error), GS_ERROR_ARGUMENT);
    gs_job_free(job);
    assert_string_equal(file_text("out/inside.csv"), "id\n1\n");
    /* The other thread's row went out under another name, so no commit of this thread can know that it did. */
    assert_ok(gs_fingerprints_commit(NULL, &error));
    assert_contains(file_text("snapshots/t.hash.snapshot.csv"), "\n1,");
    assert_null(strstr(file_text("snapshots/t.hash.snapshot.csv"), "\n2,"));
    gs_fingerprints_withdraw(GS_WITHDRAW_ALL, NULL, "the test has ended", NULL);
}

static void jobs_on_one_thread_are_separate_unless_they_are_nested(void **state)
{
    (void)state;
    gs_job *first, *second, *inner;
    gs_error error;
    struct ArrowArrayStream rows = rows_of_csv("id\n1\n");
    assert_ok(gs_job_begin(&first, NULL, NULL, &error));
    assert_ok(gs_snapshot_merge(NULL, "snapshots", "rows", &rows, &by_id, &error));

    assert_ptr_equal(gs_job_enter(NULL), first);
    assert_ok(gs_job_begin(&second, NULL, NULL, &error));
    rows = rows_of_csv("id\n2\n");
    assert_int_equal(gs_snapshot_merge(NULL, "snapshots", "rows", &rows, &by_id, &error), GS_ERROR_IO);
    assert_int_equal(error.system_code, EDEADLK);

    assert_ok(gs_job_begin(&inner, NULL, NULL, &error));
    assert_int_equal(gs_job_commit(second, NULL, &error), GS_ERROR_ARGUMENT);
    assert_int_equal(gs_job_commit(inner, NULL, &error), GS_ERROR_ARGUMENT);
    gs_job_free(inner);
    gs_job_free(second);

    assert_ok(gs_job_commit(first, NULL, &error));
    gs_job_free(first);
    assert_string_equal(file_text("snapshots/rows.snapshot.csv"), "id\n1\n");
}

enum { WITHOUT_A_KEY, WITH_A_KEY, VARIANT_COUNT };

/* The MD5 of "1a" and of "2b", as hotglue's package leaves them. */
static void put_history(size_t variant)
{
    put_file("snapshots/t.hash.snapshot.csv",
             variant == WITH_A_KEY ? "id,hash\n1,efaa153b0f682ae5170a3184fa0df28c\n2,f8bc2fbe2c937ea5b5e8839cbea69491\n"
                                   : "hash\nefaa153b0f682ae5170a3184fa0df28c\nf8bc2fbe2c937ea5b5e8839cbea69491\n");
    put_file("snapshots/ids.snapshot.csv", "InputId,RemoteId\n1,x\n");
}

static gs_status attempt_retry(size_t variant, gs_error *error)
{
    gs_job *job;
    gs_snapshot_options options = by_id;
    options.acknowledged = "ids";
    put_history(variant);
    struct ArrowArrayStream rows = rows_of_csv("id,v\n1,a\n2,b\n3,c\n");
    assert_int_equal(gs_job_begin(&job, NULL, NULL, error), GS_OK);
    allow_finished_files();
    start_faults();
    gs_status status = send_changes(&rows, "t", &options, error);
    if (status == GS_OK)
        status = gs_job_commit(job, NULL, error);
    gs_job_free(job);
    if (status == GS_OK)
        assert_string_equal(file_text("out/t.csv"), "id,v\n2,b\n3,c\n");
    return status;
}

static gs_status attempt_forgetting(size_t variant, gs_error *error)
{
    gs_snapshot_options options = by_id;
    options.key_count = variant == WITH_A_KEY;
    put_history(variant);
    struct ArrowArrayStream rows = rows_of_csv("id,v\n1,a\n");
    start_faults();
    return gs_forget_rows("snapshots", "t", &rows, &options, error);
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    fail_each_allocation(attempt_retry, 1);
    fail_each_allocation(attempt_forgetting, VARIANT_COUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        job_test(a_job_has_the_threads_that_enter_it),
        job_test(jobs_on_one_thread_are_separate_unless_they_are_nested),
        job_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
