/* Fails, or kills the process at, each file operation of a write in turn. What is found afterwards must be the state
 * before the write or the state after it. The linker sends the library's system calls through the wrappers below. */
#include "csv_port.h"
#include "support.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/path.h"
#include "parquet/footer.h"
#include "write/formats.h"

typedef enum fault { NO_FAULT, FAILS_ONCE, FAILS_FROM_THEN_ON, KILLS } fault;
typedef enum outcome { NOT_REACHED = 10, SUCCEEDED, FAILED, KILLED } outcome;

static fault armed;
static int countdown;

static bool strikes(void)
{
    if (!armed || --countdown > 0 || (countdown < 0 && armed == FAILS_ONCE))
        return false;
    if (armed == KILLS)
        _exit(KILLED); /* To the files, that is what a kill is. */
    errno = ENOSPC;
    return true;
}

#define WRAP(type, name, failure, parameters, arguments)                                                               \
    type __real_##name parameters;                                                                                     \
    type __wrap_##name parameters                                                                                      \
    {                                                                                                                  \
        return strikes() ? failure : __real_##name arguments;                                                          \
    }

WRAP(int, open64, -1, (const char *path, int flags, mode_t mode), (path, flags, mode))
WRAP(int, ftruncate64, -1, (int fd, off_t size), (fd, size))
WRAP(int, rename, -1, (const char *from, const char *to), (from, to))
WRAP(int, unlink, -1, (const char *path), (path))
WRAP(int, mkdir, -1, (const char *path, mode_t mode), (path, mode))
WRAP(int, rmdir, -1, (const char *path), (path))
WRAP(int, flock, -1, (int fd, int operation), (fd, operation))
WRAP(DIR *, opendir, NULL, (const char *path), (path))

/* No power is cut here, so a real sync would only take time. */
int __wrap_fsync(int fd)
{
    (void)fd;
    return strikes() ? -1 : 0;
}

/* A write that is struck is torn. */
ssize_t __real_write(int fd, const void *bytes, size_t size);
ssize_t __wrap_write(int fd, const void *bytes, size_t size)
{
    if (armed && countdown == 1 && __real_write(fd, bytes, size / 2) < 0)
        return -1;
    return strikes() ? -1 : __real_write(fd, bytes, size);
}

static struct ArrowArrayStream rows_of(const char *csv)
{
    fault was = armed;
    armed = NO_FAULT;
    struct ArrowArrayStream rows = rows_of_csv(csv);
    armed = was;
    return rows;
}

static const gs_host host = {
    .parquet = {.context = &(csv_port){rows_of}, .read = csv_port_read, .write = csv_port_write}, .threads = 1};
static const char *const keys[] = {"id"};
static const char old_rows[] = "id,v\n1,a\n2,b\n", new_rows[] = "id,v\n2,B\n3,c\n";

static gs_status merge(const char *name, const char *csv, bool use_csv, gs_error *error)
{
    struct ArrowArrayStream rows = rows_of(csv);
    gs_snapshot_options options = {.host = &host, .keys = keys, .key_count = 1, .use_csv = use_csv};
    return gs_snapshot_merge(NULL, "snapshots", name, &rows, &options, error);
}

static gs_status export(const char *format, const char *csv, gs_error *error)
{
    struct ArrowArrayStream rows = rows_of(csv);
    return gs_export("etl-output", "items", &rows, &(gs_export_options){.host = &host, .format = format}, error);
}

static gs_status take_fingerprints(const char *csv, gs_error *error)
{
    struct ArrowArrayStream rows = rows_of(csv), changed;
    gs_snapshot_options options = {.host = &host, .keys = keys, .key_count = 1, .use_csv = true};
    GS_TRY(gs_drop_redundant(&changed, "snapshots", "items", &rows, false, &options, error));
    changed.release(&changed);
    return GS_OK;
}

static gs_status merge_in_place(gs_error *error)
{
    return merge("table", new_rows, false, error);
}

/* In groups of two rows, of which the first and the third are copied. */
static gs_status merge_groups(const char *csv, gs_error *error)
{
    struct ArrowArrayStream rows = rows_of(csv);
    gs_snapshot_options options = {.host = &host, .keys = keys, .key_count = 1, .row_group_size = 2};
    return gs_snapshot_merge(NULL, "snapshots", "groups", &rows, &options, error);
}

static gs_status merge_by_copying(gs_error *error)
{
    return merge_groups("id,v\n3,C\n7,g\n", error);
}

static gs_status merge_into_csv(gs_error *error)
{
    return merge("table", new_rows, true, error);
}

static gs_status merge_into_parquet(gs_error *error)
{
    return merge("text", new_rows, false, error);
}

static gs_status append(gs_error *error)
{
    return export("singer", new_rows, error);
}

static gs_status commit_fingerprints(gs_error *error)
{
    GS_TRY(take_fingerprints(new_rows, error));
    return gs_fingerprints_commit(&host, error);
}

static gs_status fill_job(gs_error *error)
{
    GS_TRY(merge_into_csv(error));
    GS_TRY(append(error));
    struct ArrowArrayStream rows = rows_of(new_rows);
    GS_TRY(gs_singer_append("etl-output", "first.singer", "items", &rows, &(gs_export_options){.host = &host}, error));
    GS_TRY(export("csv", new_rows, error));
    return take_fingerprints(new_rows, error);
}

static gs_status run_job(gs_error *error)
{
    gs_job *job;
    GS_TRY(gs_job_begin(&job, NULL, &host, error));
    return gs_job_end(job, fill_job(error), &host, error);
}

static gs_status recover(gs_error *error)
{
    gs_snapshot snapshot;
    GS_TRY(gs_snapshot_read(&snapshot, "snapshots", "text", &(gs_snapshot_options){.host = &host}, error));
    gs_snapshot_free(&snapshot);
    return GS_OK;
}

typedef gs_status (*action)(gs_error *error);

static outcome run_with_fault(action act, fault kind, int operation)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        armed = kind;
        countdown = operation;
        bool has_failed = act(&(gs_error){0}) != GS_OK;
        _exit(has_failed ? FAILED : countdown > 0 ? NOT_REACHED : SUCCEEDED);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_in_range(WEXITSTATUS(status), NOT_REACHED, KILLED);
    return WEXITSTATUS(status);
}

static int remove_below_top(const char *path, const struct stat *found, int type, struct FTW *place)
{
    (void)found, (void)type;
    return place->level > 0 ? remove(path) : 0;
}

static void start_over(void)
{
    assert_int_equal(nftw(".", remove_below_top, 16, FTW_DEPTH | FTW_PHYS), 0);
    put_file("snapshots/text.snapshot.csv", old_rows);
    gs_error error;
    struct ArrowArrayStream rows = rows_of(old_rows);
    assert_ok(csv_port_write(NULL, "snapshots/table.snapshot.parquet", &rows, &(gs_parquet_write_options){0}, &error));
    put_file("snapshots/items.hash.snapshot.csv", "id,hash\n1,A\n");
    assert_ok(merge_groups("id,v\n1,a\n2,b\n3,c\n4,d\n5,e\n6,f\n", &error));
    put_file("etl-output/items.csv", old_rows);
    put_file("etl-output/data.singer", "{\"type\":\"STATE\",\"value\":{}}\n");
}

/* All that the next run sees. It starts with a snapshot, or with an export. */
static char *observe(bool exports_first)
{
    static const char *const snapshots[] = {"table", "groups", "text", "items.hash"};
    static const char *const exports[] = {"etl-output/data.singer", "etl-output/first.singer", "etl-output/items.csv"};
    gs_buffer seen = {0};
    gs_error error;
    assert_ok(exports_first ? export("singer", "id\n9\n", &error) : recover(&error));
    for (size_t i = 0; i < GS_COUNT(snapshots); i++) {
        char *path;
        assert_ok(gs_snapshot_path(&path, "snapshots", snapshots[i], &host, &error));
        gs_buffer_printf(&seen, "%s: %s", path, file_text(path));
        gs_free(path);
    }
    if (!exports_first)
        assert_ok(export("singer", "id\n9\n", &error));
    for (size_t i = 0; i < GS_COUNT(exports); i++) {
        const char *text = file_text(exports[i]);
        gs_buffer_printf(&seen, "%s: %s", exports[i], text ? text : "none\n");
    }
    char *text;
    assert_ok(gs_buffer_take_string(&text, &seen, &error));
    return text;
}

/* With `strikes_recovery`, each run that follows a kill is killed too, at a later operation than the last. */
static void check_every_operation(action act, int least_operations, bool strikes_recovery)
{
    start_over();
    char *before = observe(false);
    start_over();
    assert_int_equal(run_with_fault(act, NO_FAULT, 1), NOT_REACHED);
    char *after = observe(false);
    assert_string_not_equal(before, after);

    for (fault kind = FAILS_ONCE; kind <= KILLS; kind++) {
        int operation = 0;
        for (outcome result = FAILED; result != NOT_REACHED;) {
            start_over();
            result = run_with_fault(act, kind, ++operation);
            for (int next = 1; strikes_recovery && result == KILLED && operation % 12 == 0; next += 3)
                if (run_with_fault(recover, KILLS, next) != KILLED)
                    break;
            char *found = observe(operation % 2);
            bool may_be_old = result == FAILED || result == KILLED;
            if (strcmp(found, after) != 0 && !(may_be_old && strcmp(found, before) == 0))
                fail_msg("fault %d at operation %d gave outcome %d and left:\n%s", kind, operation, result, found);
            free(found);
        }
        assert_in_range(operation, least_operations, 1000);
    }
    free(before);
    free(after);
}

static void a_snapshot_is_old_or_new(void **state)
{
    (void)state;
    check_every_operation(merge_in_place, 15, false);
    check_every_operation(merge_by_copying, 30, false);

    /* The last run met no fault. A whole rewrite would have filled the second group. */
    gs_error error;
    gs_footer footer;
    assert_ok(gs_footer_read(&footer, "snapshots/groups.snapshot.parquet", &error));
    assert_int_equal(footer.groups[1].row_count, 1);
    gs_footer_free(&footer);
}

static void a_snapshot_that_changes_format_is_old_or_new(void **state)
{
    (void)state;
    check_every_operation(merge_into_csv, 15, false);
    check_every_operation(merge_into_parquet, 15, false);
}

static void an_append_is_all_or_nothing(void **state)
{
    (void)state;
    check_every_operation(append, 8, false);
}

static void fingerprints_are_old_or_new(void **state)
{
    (void)state;
    check_every_operation(commit_fingerprints, 40, false);
}

static void a_job_is_all_or_nothing(void **state)
{
    (void)state;
    check_every_operation(run_job, 150, true);
}

/* A platform may keep the snapshots alone, and never run a recovery in the folder of the exports. */
static void no_row_counts_as_sent_before_its_export_is_in_place(void **state)
{
    (void)state;
    gs_error error;
    int sent_count = 0;
    outcome result = KILLED;
    for (int operation = 1; result == KILLED; operation++) {
        start_over();
        result = run_with_fault(run_job, KILLS, operation);
        assert_int_equal(mkdir("next", 0777) || rename("snapshots", "next/snapshots") || chdir("next"), 0);
        assert_ok(recover(&error));
        bool is_sent = strstr(file_text("snapshots/items.hash.snapshot.csv"), "\n3,") != NULL;
        assert_int_equal(is_sent, file_text("snapshots/table.snapshot.parquet") == NULL);
        assert_int_equal(chdir(".."), 0);
        if (is_sent) {
            assert_string_equal(file_text("etl-output/items.csv"), new_rows);
            assert_contains(file_text("etl-output/first.singer"), "\"STATE\"");
            assert_contains(file_text("etl-output/data.singer"), "{\"id\":3,\"v\":\"c\"}");
        }
        sent_count += is_sent;
    }
    assert_true(sent_count > 10);
}

/* The sync of a number has that as its version, its only row and its state. */
static void put_sync(int number)
{
    gs_short_path text = gs_path_format("{\"type\":\"RECORD\",\"stream\":\"t\",\"record\":{\"id\":%d},\"version\":%d}\n"
                                        "{\"type\":\"ACTIVATE_VERSION\",\"stream\":\"t\",\"version\":%d}\n"
                                        "{\"type\":\"STATE\",\"value\":%d}\n",
                                        number, number, number, number);
    put_file("tap.singer", text.text);
}

static gs_status load_sync(gs_error *error)
{
    gs_singer_report report;
    GS_TRY(gs_singer_load(&report, "tap.singer", &(gs_singer_input_options){.host = &host}, error));
    gs_singer_report_free(&report);
    return GS_OK;
}

static gs_status export_sync(gs_error *error)
{
    return gs_sync_export(NULL, &(gs_sync_export_options){.host = &host}, error);
}

static gs_status load_and_export(gs_error *error)
{
    GS_TRY(load_sync(error));
    return export_sync(error);
}

static int count_sent(const char *pattern, int number)
{
    gs_short_path wanted = gs_path_format("%s%d}", pattern, number);
    int count = 0;
    for (const char *at = file_text("etl-output/data.singer"); (at = strstr(at, wanted.text)); at++)
        count++;
    return count;
}

/* A tap starts again from state.json, so the sync that this names must arrive, and no other. */
static void a_sync_is_sent_once_or_not_loaded(void **state)
{
    (void)state;
    gs_error error;
    for (fault kind = FAILS_ONCE; kind <= KILLS; kind += KILLS - FAILS_ONCE) {
        int operation = 0;
        for (outcome result = FAILED; result != NOT_REACHED;) {
            assert_int_equal(nftw(".", remove_below_top, 16, FTW_DEPTH | FTW_PHYS), 0);
            put_sync(1);
            assert_ok(load_and_export(&error));
            put_sync(2);
            result = run_with_fault(load_and_export, kind, ++operation);
            bool has_advanced = strcmp(file_text("state.json"), "2\n") == 0;
            put_sync(3);
            assert_ok(load_and_export(&error));
            int count = count_sent("{\"id\":", 2);
            if (count > 1 || (has_advanced && count == 0) || count_sent("{\"id\":", 1) != 1 ||
                count_sent("{\"id\":", 3) != 1 || count_sent("\"version\":", 2) < count)
                fail_msg("fault %d at operation %d left:\n%s", kind, operation, file_text("etl-output/data.singer"));
        }
        assert_in_range(operation, 50, 1000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        job_test(a_snapshot_is_old_or_new),          job_test(a_snapshot_that_changes_format_is_old_or_new),
        job_test(an_append_is_all_or_nothing),       job_test(fingerprints_are_old_or_new),
        job_test(a_job_is_all_or_nothing),           job_test(no_row_counts_as_sent_before_its_export_is_in_place),
        job_test(a_sync_is_sent_once_or_not_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
