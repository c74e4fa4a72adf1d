/* When held-back files and pending fingerprints become final. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/host.h"
#include "base/memory.h"
#include "publish/stage.h"
#include "publish/transaction.h"
#include "state/changes/pending.h"

/* Guarded by the lock of the pending fingerprints. */
static struct {
    unsigned depth;
    bool is_doomed;
    pid_t process;
    pthread_t thread;
} job;

static bool is_in_job(void)
{
    return job.depth > 0 && job.process == getpid();
}

static gs_status begin(const char *root, const gs_host *host, gs_error *error)
{
    static const char *const folders[] = {".", "sync-output", "etl-output", "snapshots"};
    if (is_in_job()) {
        if (!pthread_equal(job.thread, pthread_self()))
            return gs_fail(error, GS_ERROR_ARGUMENT,
                           "another thread has begun a job, and a process runs one at a time");
        job.depth++;
        return GS_OK;
    }
    for (size_t i = 0; i < GS_COUNT(folders); i++)
        GS_TRY(gs_stages_recover(gs_path_format("%s/%s", *root ? root : ".", folders[i]).text, host, error));
    GS_TRY(gs_pending_save(error));
    GS_TRY(gs_transaction_begin(GS_SCOPE_PROCESS, error));
    job.depth = 1;
    job.is_doomed = false;
    job.process = getpid();
    job.thread = pthread_self();
    return GS_OK;
}

gs_status gs_job_begin(const char *root, const gs_host *host, gs_error *error)
{
    gs_pending_lock();
    gs_status status = begin(gs_root(root), host, error);
    gs_pending_unlock();
    return status;
}

/* Ends the open transaction, with the pending fingerprints in it. */
static gs_status publish(bool *is_committed, gs_scope scope, const gs_host *host, gs_error *error)
{
    *is_committed = false;
    gs_status status = gs_pending_write(host, error);
    gs_transaction *transaction = gs_transaction_close(scope);
    if (status == GS_OK)
        status = gs_transaction_commit(is_committed, transaction, host, error);
    else
        gs_transaction_abort(transaction);
    if (*is_committed)
        gs_pending_finish();
    return status;
}

static void take_back(void)
{
    gs_transaction_abort(gs_transaction_close(GS_SCOPE_PROCESS));
    gs_pending_restore();
}

static gs_status commit(const gs_host *host, gs_error *error)
{
    bool is_committed = false;
    if (!is_in_job())
        return gs_fail(error, GS_ERROR_ARGUMENT, "this process has begun no job");
    if (--job.depth > 0)
        return GS_OK;
    gs_status status =
        job.is_doomed ? gs_fail(error, GS_ERROR_ARGUMENT, "a job inside this one failed, so none of it is published")
                      : publish(&is_committed, GS_SCOPE_PROCESS, host, error);
    if (!is_committed)
        take_back();
    return status;
}

gs_status gs_job_commit(const gs_host *host, gs_error *error)
{
    gs_pending_lock();
    gs_status status = commit(host, error);
    gs_pending_unlock();
    return status;
}

void gs_job_abort(void)
{
    gs_pending_lock();
    job.is_doomed = true;
    if (is_in_job() && --job.depth == 0)
        take_back();
    gs_pending_unlock();
}

gs_status gs_job_path(char **current, const char *path, gs_error *error)
{
    GS_TRY(gs_transaction_find(current, path, error));
    return *current ? GS_OK : gs_fail(error, GS_ERROR_NOT_FOUND, "the job has removed %s", path);
}

gs_status gs_fingerprints_commit(const gs_host *host, gs_error *error)
{
    gs_status status = GS_OK;
    gs_pending_lock();
    if (!is_in_job() && (status = gs_transaction_begin(GS_SCOPE_THREAD, error)) == GS_OK)
        status = publish(&(bool){false}, GS_SCOPE_THREAD, host, error);
    gs_pending_unlock();
    return status;
}

#ifdef __GLIBC__

/* The host is gone by now, so this only moves files. */
static void end_at_exit(int exit_status, void *transaction)
{
    gs_error error;
    if (getpid() != job.process)
        return;
    /* Whoever empties or removes the folder, as a later exit handler may, means to forget its fingerprints. */
    gs_transaction_forget_removed(transaction);
    if ((exit_status & 0xff) != 0)
        gs_transaction_abort(transaction);
    else if (gs_transaction_commit(&(bool){false}, transaction, NULL, &error) != GS_OK)
        fprintf(stderr, "gluestick: %s\n", error.message);
}

static gs_status write_for_exit(const gs_host *host, gs_error *error)
{
    GS_TRY(gs_transaction_begin(GS_SCOPE_THREAD, error));
    gs_status status = gs_pending_write(host, error);
    gs_transaction *transaction = gs_transaction_close(GS_SCOPE_THREAD);
    job.depth = 0;
    job.process = getpid();
    if (status == GS_OK && on_exit(end_at_exit, transaction) != 0)
        status = gs_fail_memory(error);
    if (status != GS_OK)
        gs_transaction_abort(transaction);
    gs_pending_finish();
    return status;
}

gs_status gs_fingerprints_commit_at_exit(const gs_host *host, gs_error *error)
{
    gs_pending_lock();
    gs_status status = is_in_job() ? GS_OK : write_for_exit(host, error);
    gs_pending_unlock();
    return status;
}

#else

gs_status gs_fingerprints_commit_at_exit(const gs_host *host, gs_error *error)
{
    return gs_fingerprints_commit(host, error);
}

#endif
