#include "support.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "publish/publish.h"

static void add(const char *text, bool commits)
{
    gs_append append;
    gs_error error;
    assert_ok(gs_append_open(&append, "out/file", (gs_text){text, 2}, NULL, &error));
    assert_ok(gs_append_write(&append, gs_text_of(text), &error));
    if (commits)
        assert_ok(gs_append_commit(&append, &error));
    gs_append_close(&append);
}

static void add_and_die(const char *text)
{
    pid_t child = fork();
    if (child == 0) {
        gs_append append;
        gs_error error;
        _exit(gs_append_open(&append, "out/file", (gs_text){text, 2}, NULL, &error) != GS_OK ||
              gs_append_write(&append, gs_text_of(text), &error) != GS_OK);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void what_is_not_committed_is_taken_back(void **state)
{
    (void)state;
    add("first\n", false);
    assert_null(file_text("out/file"));
    put_file("out/file", "no line end");
    add("second\n", false);
    assert_string_equal(file_text("out/file"), "no line end");
    add("third\n", true);
    assert_string_equal(file_text("out/file"), "no line end\nthird\n");
    assert_null(file_text("out/.file.undo"));
}

static void the_next_writer_removes_a_killed_ones_tail(void **state)
{
    (void)state;
    add("first\n", true);
    add_and_die("torn li");
    assert_string_equal(file_text("out/file"), "first\ntorn li");
    add("third\n", true);
    assert_string_equal(file_text("out/file"), "first\nthird\n");
}

static void a_file_rewritten_since_the_kill_is_left_alone(void **state)
{
    (void)state;
    add_and_die("torn li");
    put_file("out/file", "someone else's\n");
    add("next\n", true);
    assert_string_equal(file_text("out/file"), "someone else's\nnext\n");
}

static void the_head_can_grow_and_shrink(void **state)
{
    (void)state;
    static const char *const heads[] = {"", "hea", "HEAD", "a much longer head"};
    gs_buffer body = {0};
    for (int i = 0; i < 200000; i++)
        gs_buffer_printf(&body, "%d\n", i);
    for (size_t i = 0; i < GS_COUNT(heads); i++) {
        gs_append append;
        gs_error error;
        put_file("file", "old\n");
        assert_ok(gs_append_open(&append, "file", GS_TEXT("he"), NULL, &error));
        assert_ok(gs_append_write(&append, GS_TEXT("head"), &error));
        assert_ok(gs_append_write(&append, gs_buffer_text(&body), &error));
        assert_ok(gs_append_replace_head(&append, 4, gs_text_of(heads[i]), &error));
        assert_ok(gs_append_write(&append, GS_TEXT("end\n"), &error));
        assert_ok(gs_append_commit(&append, &error));
        gs_append_close(&append);

        gs_buffer expected = {0};
        gs_buffer_printf(&expected, "old\n%s%send\n", heads[i], body.data);
        assert_true(strcmp(file_text("file"), expected.data) == 0);
        gs_buffer_free(&expected);
    }
    gs_buffer_free(&body);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        job_test(what_is_not_committed_is_taken_back),
        job_test(the_next_writer_removes_a_killed_ones_tail),
        job_test(a_file_rewritten_since_the_kill_is_left_alone),
        job_test(the_head_can_grow_and_shrink),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
