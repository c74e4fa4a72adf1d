#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "base/cores.h"
#include "base/host.h"
#include "base/pipeline.h"

typedef struct counter {
    int task_count, fail_produce_at, fail_work_from;
    int produced, consumed;
    atomic_int in_flight;
    int most_in_flight;
    bool out_of_order, left_caller;
    pthread_t caller;
} counter;

static gs_status produce(void *context, void *slot, bool *finished, gs_error *error)
{
    counter *c = context;
    c->left_caller |= !pthread_equal(pthread_self(), c->caller);
    if (c->produced == c->fail_produce_at)
        return gs_fail(error, GS_ERROR_IO, "produce %d", c->produced);
    *finished = c->produced == c->task_count;
    if (*finished)
        return GS_OK;
    *(int *)slot = c->produced++;
    int in_flight = ++c->in_flight;
    c->most_in_flight = in_flight > c->most_in_flight ? in_flight : c->most_in_flight;
    return GS_OK;
}

static gs_status work(void *context, void *slot, gs_error *error)
{
    int number = *(int *)slot;
    if (number % 7 == 0) /* So that later tasks overtake this one. */
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    return number >= ((counter *)context)->fail_work_from ? gs_fail(error, GS_ERROR_DATA, "work %d", number) : GS_OK;
}

static gs_status consume(void *context, void *slot, gs_error *error)
{
    (void)error;
    counter *c = context;
    c->out_of_order |= *(int *)slot != c->consumed++;
    c->in_flight--;
    return GS_OK;
}

static gs_status run(counter *c, unsigned threads, bool calls_host, const gs_host *host, gs_error *error)
{
    int slots[64];
    c->caller = pthread_self();
    gs_pipeline pipeline = {.host = host,
                            .threads = threads,
                            .context = c,
                            .slots = slots,
                            .slot_size = sizeof *slots,
                            .produce = produce,
                            .work = work,
                            .consume = consume,
                            .produce_calls_host = calls_host};
    return gs_pipeline_run(&pipeline, error);
}

static void tasks_are_consumed_in_order_and_few_at_a_time(void **state)
{
    (void)state;
    gs_error error;
    for (unsigned threads = 1; threads <= 8; threads++) {
        counter c = {.task_count = 300, .fail_produce_at = -1, .fail_work_from = 300};
        bool calls_host = threads % 2;
        assert_ok(run(&c, threads, calls_host, NULL, &error));
        assert_int_equal(c.consumed, 300);
        assert_false(c.out_of_order);
        assert_false(calls_host && c.left_caller);
        assert_in_range(c.most_in_flight, 1, gs_pipeline_slot_count(threads));
    }
}

static void the_earliest_failure_is_reported(void **state)
{
    (void)state;
    gs_error error;
    for (unsigned threads = 1; threads <= 8; threads++) {
        counter c = {.task_count = 300, .fail_produce_at = 44, .fail_work_from = 42};
        assert_int_equal(run(&c, threads, false, NULL, &error), GS_ERROR_DATA);
        assert_string_equal(error.message, "work 42");
        assert_int_equal(c.consumed, 42);
    }
}

static bool always(void *context)
{
    (void)context;
    return true;
}

static void the_host_can_stop_an_endless_run(void **state)
{
    (void)state;
    gs_error error;
    counter c = {.task_count = -1, .fail_produce_at = -1, .fail_work_from = INT32_MAX};
    assert_int_equal(run(&c, 3, false, &(gs_host){.interrupted = always}, &error), GS_ERROR_CANCELLED);
}

static void the_tightest_quota_above_a_group_counts(void **state)
{
    (void)state;
    put_file("v2/cpu.max", "max 100000\n");
    put_file("v2/jobs/cpu.max", "250000 100000\n");
    put_file("v2/jobs/one/cpu.max", "800000 100000\n");
    assert_int_equal(gs_cgroup_cores("v2", "/jobs/one"), 3);
    assert_int_equal(gs_cgroup_cores("v2", "/"), 0);
    put_file("v1/cpu/cpu.cfs_quota_us", "50000\n");
    put_file("v1/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(gs_cgroup_cores("v1", ""), 1);
}

static void the_thread_count_comes_from_the_host_then_the_environment(void **state)
{
    (void)state;
    unsigned threads;
    gs_error error;
    setenv("GLUESTICK_THREADS", "5", 1);
    assert_ok(gs_host_threads(&threads, NULL, &error));
    assert_int_equal(threads, 5);
    assert_ok(gs_host_threads(&threads, &(gs_host){.threads = 2}, &error));
    assert_int_equal(threads, 2);
    setenv("GLUESTICK_THREADS", "many", 1);
    assert_int_equal(gs_host_threads(&threads, NULL, &error), GS_ERROR_ARGUMENT);
    unsetenv("GLUESTICK_THREADS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_are_consumed_in_order_and_few_at_a_time),
        cmocka_unit_test(the_earliest_failure_is_reported),
        cmocka_unit_test(the_host_can_stop_an_endless_run),
        job_test(the_tightest_quota_above_a_group_counts),
        cmocka_unit_test(the_thread_count_comes_from_the_host_then_the_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
