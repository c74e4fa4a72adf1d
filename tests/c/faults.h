/* Making each of the library's allocations fail in turn. */
#ifndef GS_TESTS_FAULTS_H
#define GS_TESTS_FAULTS_H

#include "support.h"

/* Prepares its input, calls start_faults, and then makes the calls under test, on one thread. */
typedef gs_status attempt_fn(size_t variant, gs_error *error);

/* For a job_test. Makes the attempt once for each of its allocations, each time in a new job folder. It must give
 * GS_ERROR_MEMORY and leave the files as they were, or succeed with the files that it writes when nothing fails.
 * The test is skipped where the linker cannot redirect calls. */
void fail_each_allocation(attempt_fn *attempt, size_t variant_count);

void start_faults(void);

/* Around a test's own work in the middle of a call. */
void pause_faults(bool pauses);

/* For a call that can fail after its work is safe on the disk: the attempt may then leave all of its files too. */
void allow_finished_files(void);

#endif
