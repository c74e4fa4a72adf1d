/* Jobs: handles on a transaction, which nest, and the hooks on their ends. */
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <unistd.h>

#include "base/host.h"
#include "base/memory.h"
#include "publish/commit.h"
#include "publish/publish.h"

typedef struct state {
    struct state *next;
    char *key;
    void (*release)(void *bytes);
    max_align_t bytes[];
} state;

/* Guarded by the lock of the transactions. */
struct gs_job {
    gs_job *outermost; /* Itself, unless it is nested. */
    size_t references; /* The caller's, and one for each job inside it. */
    gs_job *previous;  /* What the thread had entered at the beginning. */
    bool has_ended;

    /* Only the outermost has these. */
    gs_transaction transaction;
    size_t uncommitted_count; /* Of the jobs inside it. */
    state *states;
};

static _Thread_local gs_job *entered;
static const gs_publish_hooks *_Atomic hooks;

void gs_publish_set_hooks(const gs_publish_hooks *given)
{
    hooks = given;
}

gs_job *gs_job_enter(gs_job *job)
{
    gs_job *previous = entered;
    entered = job;
    gs_transaction_enter(job ? &job->outermost->transaction : NULL);
    return previous;
}

const void *gs_job_identity(void)
{
    const gs_transaction *t = gs_transactions_lock();
    gs_transactions_unlock(GS_OK);
    return t;
}

static gs_status begin(gs_job **begun, bool is_a_job, gs_error *error)
{
    gs_job *job;
    GS_TRY(gs_allocate(job, 1, error));
    job->references = 1;
    job->outermost = job;
    job->transaction = (gs_transaction){.id = gs_unique_name_new(), .process = getpid(), .is_a_job = is_a_job};
    if (gs_transactions_lock()) {
        job->outermost = entered->outermost;
        job->outermost->references++;
        job->outermost->uncommitted_count++;
    }
    gs_transactions_unlock(GS_OK);
    job->previous = gs_job_enter(job);
    if (job->outermost == job)
        job->previous = NULL; /* It has ended, and may be freed before this one. */
    *begun = job;
    return GS_OK;
}

gs_status gs_job_begin_files(gs_job **job, gs_error *error)
{
    return begin(job, false, error);
}

gs_status gs_job_begin(gs_job **job, const char *root, const gs_host *host, gs_error *error)
{
    static const char *const folders[] = {".", "sync-output", "etl-output", "snapshots"};
    root = gs_root(root);
    for (size_t i = 0; i < GS_COUNT(folders); i++)
        GS_TRY(gs_stages_recover(gs_path_format("%s/%s", *root ? root : ".", folders[i]).text, host, error));
    return begin(job, true, error);
}

/* A forked child has a copy of the handle, but the files are its parent's. */
static bool is_inherited(const gs_job *job)
{
    return job->outermost->transaction.process != getpid();
}

/* Lets nothing more join the transaction. */
static gs_status close_transaction(gs_job *job, gs_status status, gs_error *error)
{
    gs_transactions_lock();
    job->transaction.state = GS_TRANSACTION_CLOSED;
    if (status == GS_OK && job->uncommitted_count > 0)
        status = gs_fail(error, GS_ERROR_ARGUMENT,
                         "a job inside this one failed or has not ended, so none of it is published");
    return gs_transactions_unlock(status);
}

/* Commits the outermost job if `status` is GS_OK, else aborts it. */
static gs_status finish(gs_job *job, gs_status status, const gs_host *host, gs_error *error)
{
    bool is_committed = false;
    gs_transaction *t = &job->transaction;
    if (status == GS_OK && t->is_a_job && hooks) {
        gs_job *previous = gs_job_enter(job);
        status = hooks->write(host, error);
        gs_job_enter(previous);
    }
    if ((status = close_transaction(job, status, error)) == GS_OK)
        status = gs_transaction_commit(&is_committed, t, host, error);
    else
        gs_transaction_abort(t);
    if (t->is_a_job && hooks)
        hooks->end(t, is_committed);
    return status;
}

/* Returns whether it had ended before. */
static bool mark_ended(gs_job *job)
{
    gs_transactions_lock();
    bool had_ended = job->has_ended;
    job->has_ended = true;
    gs_transactions_unlock(GS_OK);
    return had_ended;
}

gs_status gs_job_commit(gs_job *job, const gs_host *host, gs_error *error)
{
    if (mark_ended(job))
        return gs_fail(error, GS_ERROR_ARGUMENT, "the job has ended already");
    if (is_inherited(job))
        return GS_OK;
    if (job->outermost == job)
        return finish(job, GS_OK, host, error);
    gs_transactions_lock();
    job->outermost->uncommitted_count--;
    if (job->outermost->transaction.state == GS_TRANSACTION_OPEN)
        return gs_transactions_unlock(GS_OK);
    return gs_transactions_unlock(
        gs_fail(error, GS_ERROR_ARGUMENT, "the job around this one ended first, and dropped its files"));
}

void gs_job_abort(gs_job *job)
{
    if (!mark_ended(job) && job->outermost == job && !is_inherited(job))
        finish(job, GS_ERROR_CANCELLED, NULL, &(gs_error){0});
}

static void release(gs_job *job)
{
    gs_transactions_lock();
    bool is_last = --job->references == 0;
    gs_transactions_unlock(GS_OK);
    if (!is_last)
        return;
    for (state *s; (s = job->states); free(s)) {
        job->states = s->next;
        s->release(s->bytes);
        free(s->key);
    }
    free(job);
}

static void leave(const gs_job *job)
{
    if (entered == job)
        gs_job_enter(job->previous);
}

void gs_job_free(gs_job *job)
{
    if (!job)
        return;
    gs_job *outermost = job->outermost;
    gs_job_abort(job);
    leave(job);
    if (outermost != job)
        release(job);
    release(outermost);
}

gs_status gs_job_end(gs_job *job, gs_status status, const gs_host *host, gs_error *error)
{
    if (status == GS_OK)
        status = gs_job_commit(job, host, error);
    gs_job_free(job);
    return status;
}

#ifdef __GLIBC__

/* The host is gone by now, so this only moves files. */
static void end_at_exit(int exit_status, void *ending)
{
    gs_error error;
    gs_job *job = ending;
    /* Whoever empties or removes a folder, as a later exit handler may, means to forget its files. */
    if (!is_inherited(job))
        gs_transaction_forget_removed(&job->transaction);
    if ((exit_status & 0xff) == 0 && gs_job_commit(job, NULL, &error) != GS_OK)
        fprintf(stderr, "gluestick: %s\n", error.message);
    gs_job_free(job);
}

gs_status gs_job_end_at_exit(gs_job *job, gs_error *error)
{
    leave(job);
    return on_exit(end_at_exit, job) == 0 ? GS_OK : gs_job_end(job, gs_fail_memory(error), NULL, error);
}

#else

gs_status gs_job_end_at_exit(gs_job *job, gs_error *error)
{
    return gs_job_end(job, GS_OK, NULL, error);
}

#endif

static gs_status find_state(void **bytes, gs_job *job, const char *key, size_t size, void (*release_bytes)(void *),
                            gs_error *error)
{
    state *s = job->states;
    while (s && strcmp(s->key, key) != 0)
        s = s->next;
    if (!s) {
        if (!(s = calloc(1, sizeof *s + size)) || gs_string_copy(&s->key, key, error) != GS_OK) {
            free(s);
            return gs_fail_memory(error);
        }
        s->release = release_bytes;
        s->next = job->states;
        job->states = s;
    }
    *bytes = s->bytes;
    return GS_OK;
}

gs_status gs_job_state(void **bytes, const char *key, size_t size, void (*release_bytes)(void *), gs_error *error)
{
    *bytes = NULL;
    bool is_in_job = gs_transactions_lock() != NULL;
    return gs_transactions_unlock(is_in_job ? find_state(bytes, entered->outermost, key, size, release_bytes, error)
                                            : GS_OK);
}

gs_status gs_job_path(char **current, const char *path, gs_error *error)
{
    GS_TRY(gs_publish_resolve(current, path, NULL, error));
    return *current ? GS_OK : gs_fail(error, GS_ERROR_NOT_FOUND, "the job has removed %s", path);
}

void gs_job_finish_share(gs_job *job)
{
    gs_job *previous = gs_job_enter(job);
    if (hooks)
        hooks->finish_share();
    gs_job_enter(previous);
}

void gs_publish_note_export(const gs_export_outcome *outcome, gs_status status, const gs_host *host)
{
    if (hooks)
        hooks->note_export(outcome, status, host);
}

void gs_publish_note_skipped(const char *name, const gs_table *rows, const gs_host *host)
{
    if (hooks)
        hooks->note_skipped(name, rows, host);
}
