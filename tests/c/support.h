/* What the tests of whole calls share: a scratch job folder, and files in it. */
#ifndef GS_TESTS_SUPPORT_H
#define GS_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "gluestick.h"

#include "base/text.h"

/* A test that runs in an empty working directory of its own. */
#define job_test(function) cmocka_unit_test_setup_teardown(function, enter_job, leave_job)
int enter_job(void **state);
int leave_job(void **state);

/* Fails with the message of the `error` in scope. */
#define assert_ok(call)                                                                                                \
    do {                                                                                                               \
        if ((call) != GS_OK)                                                                                           \
            fail_msg("%s", error.message);                                                                             \
    } while (0)

void assert_contains(const char *text, const char *part);

/* These create the folders on the way. */
void put_bytes(const char *path, gs_text bytes);
void put_file(const char *path, const char *text);

/* The file's text until the next call, or NULL if there is no such file. */
const char *file_text(const char *path);

/* Takes the rows, and returns them as JSON Lines until the next call of this or file_text. */
const char *rows_as_lines(struct ArrowArrayStream *rows);

/* The rows of CSV text, with inferred types. */
struct ArrowArrayStream rows_of_csv(const char *text);

#endif
