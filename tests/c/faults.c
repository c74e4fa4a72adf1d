#include "faults.h"

#include <ftw.h>
#include <stdlib.h>

#define NEVER (-1)

static _Atomic long allocations_left = NEVER;
static long failing_allocation;
static uint64_t files_before, digest;
static bool is_attempting, may_finish;

#ifdef GS_WRAPS_CALLS
#define WRAP(type, failure, name, parameters, arguments)                                                               \
    type __real_##name parameters;                                                                                     \
    type __wrap_##name parameters;                                                                                     \
    type __wrap_##name parameters                                                                                      \
    {                                                                                                                  \
        return allocations_left == NEVER || allocations_left-- > 0 ? __real_##name arguments : (failure);              \
    }

/* clang-format off */
WRAP(void *, NULL, malloc, (size_t size), (size))
WRAP(void *, NULL, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, NULL, realloc, (void *old, size_t size), (old, size))
WRAP(void *, NULL, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP(char *, NULL, strdup, (const char *string), (string))
WRAP(int, -1, vasprintf, (char **string, const char *format, va_list arguments), (string, format, arguments))
/* clang-format on */

/* Thousands of attempts would spend their time waiting for the disk. */
int __real_fsync(int fd);
int __wrap_fsync(int fd);
int __wrap_fsync(int fd)
{
    return is_attempting ? 0 : __real_fsync(fd);
}
#endif

static int add_to_digest(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file, (void)walk;
    /* Rejects are kept also when a call fails, and a lock names its holder. */
    if (kind != FTW_F || strstr(path, "etl-rejects") || strstr(path, ".owner"))
        return 0;
    uint64_t hash = 0;
    /* A ledger holds ids and times, so only its structure counts. */
    bool is_ledger = strstr(path, ".loads.json") != NULL;
    for (const char *byte = file_text(path); *byte; byte++)
        if (!is_ledger || strchr("{}:,", *byte))
            hash = hash * 1000003 + (uint8_t)*byte;
    digest += hash;
    return 0;
}

/* Of the text of all files in the job folder. Names do not count, since some hold the time. */
static uint64_t digest_of_files(void)
{
    digest = 0;
    assert_int_equal(nftw(".", add_to_digest, 16, FTW_PHYS), 0);
    return digest;
}

void start_faults(void)
{
    files_before = digest_of_files();
    allocations_left = failing_allocation;
}

void pause_faults(bool pauses)
{
    static long left;
    long now = allocations_left;
    allocations_left = pauses ? NEVER : left;
    left = now;
}

void allow_finished_files(void)
{
    may_finish = true;
}

static void start_over(long allocation)
{
    assert_int_equal(leave_job(NULL), 0);
    assert_int_equal(enter_job(NULL), 0);
    failing_allocation = allocation;
    may_finish = false;
}

static long count_failures(attempt_fn *attempt, size_t variant)
{
    gs_error error;
    start_over(NEVER);
    assert_ok(attempt(variant, &error));
    uint64_t finished = digest_of_files();
    assert_true(finished != files_before);

    for (long allocation = 0;; allocation++) {
        start_over(allocation);
        gs_status status = attempt(variant, &error);
        bool has_failed = allocations_left == NEVER;
        allocations_left = NEVER;
        if (status != GS_OK && status != GS_ERROR_MEMORY)
            fail_msg("variant %zu, allocation %ld: %s", variant, allocation, error.message);
        if (status != GS_OK && may_finish) {
            /* This settles what the attempt left. */
            gs_job *job;
            assert_ok(gs_job_begin(&job, NULL, NULL, &error));
            gs_job_free(job);
        }
        uint64_t files = digest_of_files();
        if (files != (status == GS_OK ? finished : files_before) && !(may_finish && files == finished))
            fail_msg("variant %zu, allocation %ld: wrong files after status %d", variant, allocation, status);
        if (!has_failed)
            return allocation;
    }
}

void fail_each_allocation(attempt_fn *attempt, size_t variant_count)
{
#ifndef GS_WRAPS_CALLS
    skip();
#endif
    long total = 0;
    setenv("GLUESTICK_THREADS", "1", 1);
    is_attempting = true;
    for (size_t variant = 0; variant < variant_count; variant++) {
        long failures = count_failures(attempt, variant);
        assert_true(failures > 0);
        total += failures;
    }
    is_attempting = false;
    unsetenv("GLUESTICK_THREADS");
    print_message("%ld allocations failed in turn\n", total);
}
