/* All-or-nothing jobs. docs/jobs.md has the promises.
 *
 *     gs_job *job;
 *     if (gs_job_begin(&job, NULL, host, &error) == GS_OK) {
 *         if (gs_export("etl-output", "users", &rows, NULL, &error) == GS_OK)
 *             gs_job_commit(job, host, &error);
 *         gs_job_free(job);
 *     }
 *
 * Every file that the library replaces or appends to on a thread of a job is held back until the job's commit; pipes
 * and etl-rejects are not. The job's own calls see those files meanwhile. Jobs on different threads are separate, and
 * a forked child is in none. */
#ifndef GLUESTICK_JOB_H
#define GLUESTICK_JOB_H

#include "base.h"

typedef struct gs_job gs_job;

/* Begins a job and enters it on this thread. First settles what killed jobs left in the folders of `root`, which
 * defaults to ROOT_DIR, else ".".
 *
 * If the thread is in a job already, the new one is part of that: the outer one publishes for both, and fails to if
 * the inner one was not committed. */
GS_API gs_status gs_job_begin(gs_job **job, const char *root, const gs_host *host, gs_error *error);

/* Makes this thread's calls part of `job`, or with NULL of none. Returns the job that it had entered before.
 * A job that has ended counts as the one around it. It must not be freed while another thread has entered it. */
GS_API gs_job *gs_job_enter(gs_job *job);

/* For another thread that has done its share of a job without a failure: lets the job's commit make this thread's
 * fingerprints final, even those that it has not exported under their name. */
GS_API void gs_job_finish_share(gs_job *job);

/* Publishes the job's files and fingerprints. The job has ended also after a failure. After that or a kill, the next
 * call that uses one of its folders finds all of the files or none. */
GS_API gs_status gs_job_commit(gs_job *job, const gs_host *host, gs_error *error);

/* Ends the job, unless it has ended, and drops its files and fingerprints. */
GS_API void gs_job_abort(gs_job *job);

/* Aborts the job, and leaves it on this thread. */
GS_API void gs_job_free(gs_job *job);

/* Where this thread can read what it wrote to `path`: the file that its job holds back, else `path` itself.
 * For a file that the job appends to, that holds the job's lines alone. */
GS_API gs_status gs_job_path(char **current, const char *path, gs_error *error);

#endif
