/* What shows only across chunks and threads: order, line numbers and the host's callbacks. */
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/files/file.h"
#include "support.h"

#define RECORD_COUNT 40000
#define LINES_A_FAULT 997
#define LINES_A_SCHEMA 7001

typedef struct watcher {
    pthread_t caller;
    bool left_the_thread;
    gs_buffer problems;
    int64_t bytes;
    int64_t bytes_before_interrupt;
} watcher;

static watcher *watch(void *context)
{
    watcher *w = context;
    w->left_the_thread |= !pthread_equal(w->caller, pthread_self());
    return w;
}

static void on_problem(void *context, const gs_singer_problem *problem)
{
    gs_buffer_printf(&watch(context)->problems, "%" PRId64 " %s\n", problem->line,
                     problem->field ? problem->field : "-");
}

static void on_progress(void *context, int64_t bytes)
{
    watch(context)->bytes += bytes;
}

static bool is_interrupted(void *context)
{
    watcher *w = watch(context);
    return w->bytes_before_interrupt > 0 && w->bytes >= w->bytes_before_interrupt;
}

/* Two streams take turns. Each SCHEMA of "a" adds a field and flips the type of "v"; a few records have the other. */
static void write_input(gs_buffer *faults, gs_buffer *rows_of_b)
{
    gs_buffer text = {0};
    int64_t line = 1;
    int version = 0;
    gs_buffer_append_string(&text, "{\"type\":\"SCHEMA\",\"stream\":\"b\",\"key_properties\":[\"n\"],"
                                   "\"schema\":{\"properties\":{\"n\":{\"type\":\"integer\"}}}}\n");
    gs_buffer_append_string(rows_of_b, "n\n");
    for (int n = 0; n < RECORD_COUNT; n++) {
        if (n % LINES_A_SCHEMA == 0) {
            version++;
            gs_buffer_printf(
                &text,
                "{\"type\":\"SCHEMA\",\"stream\":\"a\",\"key_properties\":[\"v\"],\"schema\":{\"properties\":"
                "{\"v\":{\"type\":\"%s\"},\"f%d\":{\"type\":\"null\"}}}}\n",
                version % 2 ? "integer" : "boolean", version);
            if (++line > 2)
                gs_buffer_printf(faults, "%" PRId64 " -\n", line);
        }
        line++;
        bool is_fault = n % LINES_A_FAULT == 0;
        if (n % 3 == 2) {
            gs_buffer_printf(&text, "{\"type\":\"RECORD\",\"stream\":\"b\",\"record\":{\"n\":%d}}\n", n);
            gs_buffer_printf(rows_of_b, "%d\n", n);
            continue;
        }
        gs_buffer_printf(&text, "{\"type\":\"RECORD\",\"stream\":\"a\",\"record\":{\"v\":%s}}\n",
                         version % 2 != is_fault ? "1" : "true");
        if (is_fault)
            gs_buffer_printf(faults, "%" PRId64 " v\n", line);
    }
    gs_buffer_append_string(&text, "{\"type\":\"STATE\",\"value\":{}}\n");
    put_bytes("tap.singer", gs_buffer_text(&text));
    gs_buffer_append_char(faults, '\0');
    gs_buffer_append_char(rows_of_b, '\0');
    gs_buffer_free(&text);
}

static gs_status run(gs_singer_report *report, watcher *w, unsigned threads, const char *root, gs_error *error)
{
    w->caller = pthread_self();
    gs_host host = {.context = w, .interrupted = is_interrupted, .progress = on_progress, .threads = threads};
    gs_singer_input_options options = {.host = &host, .on_problem = on_problem, .context = w, .root = root};
    gs_status status = (root ? gs_singer_load : gs_singer_check)(report, "tap.singer", &options, error);
    gs_buffer_append_char(&w->problems, '\0');
    assert_false(w->left_the_thread);
    return status;
}

static void check_tells_each_problem_in_order(void **state)
{
    (void)state;
    gs_buffer faults = {0}, rows = {0};
    write_input(&faults, &rows);
    for (unsigned threads = 1; threads <= 8; threads *= 2) {
        gs_error error;
        gs_singer_report report;
        watcher w = {0};
        assert_ok(run(&report, &w, threads, NULL, &error));
        assert_string_equal(w.problems.data, faults.data);
        assert_int_equal(report.record_count, RECORD_COUNT);
        assert_int_equal(report.streams[0].record_count, RECORD_COUNT / 3);
        assert_int_equal(w.bytes, strlen(file_text("tap.singer")));
        assert_int_equal(w.bytes, report.byte_count);
        gs_singer_report_free(&report);
        gs_buffer_free(&w.problems);
    }
    gs_buffer_free(&faults);
    gs_buffer_free(&rows);
}

static void load_is_the_same_for_any_threads(void **state)
{
    (void)state;
    gs_buffer faults = {0}, rows = {0};
    write_input(&faults, &rows);
    char *first = NULL;
    for (unsigned threads = 1; threads <= 8; threads *= 2) {
        gs_error error;
        gs_singer_report report;
        watcher w = {0};
        assert_ok(run(&report, &w, threads, "job", &error));
        assert_string_equal(file_text(report.streams[0].path), rows.data);
        const char *text = file_text(report.streams[1].path);
        assert_true(gs_text_starts_with(gs_text_of(text), GS_TEXT("v,f1,f2,f3,f4,f5,f6\ntrue,,,,,,\n1,,,,,,\n")));
        first = first ? first : strdup(text);
        assert_string_equal(text, first);
        gs_singer_report_free(&report);
        gs_buffer_free(&w.problems);
    }
    free(first);
    gs_buffer_free(&faults);
    gs_buffer_free(&rows);
}

static void a_line_may_span_chunks(void **state)
{
    (void)state;
    const size_t quote_count = 400000;
    gs_buffer text = {0};
    for (int line = 0; line < 3; line++) {
        gs_buffer_append_string(&text, "{\"type\":\"RECORD\",\"stream\":\"s\",\"record\":{\"v\":\"");
        for (size_t i = 0; i < quote_count; i++)
            gs_buffer_append_string(&text, "\\\"");
        gs_buffer_append_string(&text, "\"}}\n");
    }
    gs_error error;
    gs_singer_report report;
    watcher w = {0};
    put_bytes("tap.singer", gs_buffer_text(&text));
    assert_ok(run(&report, &w, 3, "job", &error));
    assert_int_equal(strlen(file_text(report.streams[0].path)), 2 + 3 * (2 * quote_count + 3));
    gs_singer_report_free(&report);

    put_bytes("tap.singer", (gs_text){text.data, text.size - 2});
    assert_int_equal(run(&report, &w, 3, "other", &error), GS_ERROR_DATA);
    assert_contains(error.message, "line 3: the input ends here");
    gs_buffer_free(&w.problems);
    gs_buffer_free(&text);
}

static void an_interrupt_leaves_nothing(void **state)
{
    (void)state;
    gs_error error;
    gs_singer_report report;
    watcher w = {.bytes_before_interrupt = 1};
    put_file("tap.singer", "{\"type\":\"RECORD\",\"stream\":\"s\",\"record\":{\"v\":1}}\n");
    assert_int_equal(run(&report, &w, 2, "job", &error), GS_ERROR_CANCELLED);
    assert_int_not_equal(access("job", F_OK), 0);
    gs_buffer_free(&w.problems);
}

static void a_broken_line_ends_a_pipe_that_stays_open(void **state)
{
    (void)state;
    gs_error error;
    gs_singer_report report;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_ok(gs_file_write(ends[1], GS_TEXT("text\n{broken\n"), "the pipe", &error));
    assert_int_equal(gs_singer_load(&report, NULL, &(gs_singer_input_options){.descriptor = ends[0]}, &error),
                     GS_ERROR_DATA);
    assert_contains(error.message, "line 2: the line is not valid JSON");
    assert_int_equal(close(ends[0]), 0);
    close(ends[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        job_test(check_tells_each_problem_in_order),
        job_test(load_is_the_same_for_any_threads),
        job_test(a_line_may_span_chunks),
        job_test(an_interrupt_leaves_nothing),
        job_test(a_broken_line_ends_a_pipe_that_stays_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
