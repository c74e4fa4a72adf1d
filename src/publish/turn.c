#include "publish/turn.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/host.h"
#include "publish/publish.h"

#define QUEUE_NANOS 2000000000
#define PAUSES_BETWEEN_SEARCHES 50
#define LONGEST_CYCLE 64
/* A job of this process or of its parent may well be waiting for this very call, and no file shows that. */
#define FAMILY_PATIENCE 30

/* Tells those who wait for the transaction whose stage it waits for in turn, or with NULL that it no longer does. */
static void announce_wait(const gs_transaction *t, const char *stage)
{
    gs_transactions_lock();
    for (size_t i = 0; t->state != GS_TRANSACTION_ENDED && i < t->folders.count; i++) {
        gs_short_path path = gs_stage_path(t->folders.items[i], t->id.text, "", GS_STAGE_WAITS);
        if (stage)
            gs_file_create(path.text, (gs_text){stage, strlen(stage) + 1}, &(gs_error){0});
        else
            unlink(path.text);
    }
    gs_transactions_unlock(GS_OK);
}

/* Whether the waits that start at `stage` lead back to `own_id`, and that is the one in the cycle to give way. */
static bool must_give_way(gs_short_path stage, const char *own_id)
{
    gs_buffer next = {0};
    int order = -1;
    for (int i = 0; i < LONGEST_CYCLE && (order = strcmp(gs_path_name(stage.text), own_id)) < 0; i++) {
        next.size = 0;
        if (gs_file_read_whole(&next, gs_path_format("%s/" GS_STAGE_WAITS, stage.text).text, &(gs_error){0}) != GS_OK ||
            !memchr(next.data, '\0', next.size))
            break;
        stage = gs_path_format("%s", next.data);
    }
    gs_buffer_free(&next);
    return order == 0;
}

static gs_status wait_for_claim(gs_wait *wait, const char *target, const char *holder, const gs_transaction *waiter,
                                const gs_host *host, gs_error *error)
{
    char folder[PATH_MAX];
    long process = gs_unique_name_process(holder);
    if (waiter && wait->pauses % PAUSES_BETWEEN_SEARCHES == 1 && realpath(gs_path_parent(target).text, folder)) {
        gs_short_path stage = gs_stage_path(folder, holder, "", "");
        stage.text[strlen(stage.text) - 1] = '\0'; /* Its last slash. */
        announce_wait(waiter, stage.text);
        if (must_give_way(stage, waiter->id.text)) {
            errno = EDEADLK;
            return gs_fail_errno(error, "cannot lock %s: a job of process %ld has it, and waits for a file of this job",
                                 target, process);
        }
    }
    bool is_family = process == getpid() || process == getppid();
    return gs_wait_pause(wait, target, holder, is_family ? FAMILY_PATIENCE : GS_LONG_PATIENCE, host, error);
}

static gs_status add_claim(gs_transaction *t, const char *target, gs_error *error)
{
    size_t stage;
    if (t->state == GS_TRANSACTION_ENDED)
        return gs_fail(error, GS_ERROR_ARGUMENT, "the job ended while one of its threads waited for %s", target);
    GS_TRY(gs_transaction_stage(&stage, t, gs_path_parent(target).text, error));
    gs_short_path claim = gs_stage_path(t->folders.items[stage], t->id.text, GS_STAGE_CLAIMS, gs_path_name(target));
    return gs_file_create(claim.text, GS_TEXT(""), error);
}

static gs_status wait_for_turn(gs_lock *lock, gs_wait *wait, const char *target, const gs_transaction *waiter,
                               const gs_host *host, gs_error *error)
{
    const char *name = gs_path_name(target);
    gs_short_path folder = gs_path_parent(target),
                  path = gs_path_format("%.*s.%s.lock", (int)(name - target), target, name);
    for (;;) {
        gs_unique_name holder;
        GS_TRY(gs_stages_recover(folder.text, host, error));
        GS_TRY(gs_lock_take(lock, path.text, host, error));
        /* A killed job keeps its claims until it is settled, so none can change the file from here on. */
        GS_TRY(gs_stages_find_claim(&holder, folder.text, name, waiter ? waiter->id.text : "", error));
        if (!*holder.text)
            return GS_OK;
        gs_lock_release(lock);
        GS_TRY(wait_for_claim(wait, target, holder.text, waiter, host, error));
    }
}

gs_status gs_turn_take(gs_lock *lock, const char *target, gs_transaction *claimant, const gs_host *host,
                       gs_error *error)
{
    gs_wait wait = {0};
    *lock = (gs_lock){0};
    gs_status status = wait_for_turn(lock, &wait, target, claimant, host, error);
    if (claimant && wait.pauses > 0)
        announce_wait(claimant, NULL);
    if (claimant && status == GS_OK) {
        gs_transactions_lock();
        status = gs_transactions_unlock(add_claim(claimant, target, error));
    }
    if (status != GS_OK)
        gs_lock_release(lock);
    return status;
}

/* Sets `path` to the lock of the folder's queue if the transaction has yet to wait for it, else to "". */
static gs_status prepare_folder(gs_short_path *path, gs_transaction *t, const char *target, gs_error *error)
{
    size_t stage, known = t->queued.count;
    GS_TRY(gs_transaction_stage(&stage, t, gs_path_parent(target).text, error));
    const char *folder = t->folders.items[stage];
    /* Folders that hold state change last, so that no row counts as sent before its export is in place. */
    gs_transaction_move_last(t, stage);
    GS_TRY(gs_names_add(NULL, &t->queued, gs_text_of(folder), error));
    if (t->is_a_job && t->queued.count > known)
        *path = gs_path_format("%s/.gluestick-job.lock", folder);
    return GS_OK;
}

/* Of two jobs that claim the same files in different orders, one must fail. So a job lets the one before it in the
 * folder finish first, but only for a moment: that one may use other files, or be waiting for this one. */
static gs_status queue(gs_transaction *t, const char *path, const gs_host *host, gs_error *error)
{
    gs_lock lock;
    for (int64_t started = gs_clock_now();;) {
        GS_TRY(gs_lock_try(&lock, path, error));
        if (lock.path)
            break;
        if (gs_clock_now() - started > QUEUE_NANOS || gs_unique_name_is_this_threads(gs_lock_holder(path).text))
            return GS_OK;
        GS_TRY(gs_wait_pause(&(gs_wait){0}, path, "", GS_LONG_PATIENCE, host, error));
    }
    if (gs_transactions_lock() && gs_buffer_reserve(&t->queue_locks, sizeof lock))
        gs_buffer_append(&t->queue_locks, &lock, sizeof lock);
    else
        gs_lock_release(&lock);
    return gs_transactions_unlock(GS_OK);
}

gs_status gs_publish_lock(gs_lock *lock, const char *target, const gs_host *host, gs_error *error)
{
    gs_short_path path = {""};
    *lock = (gs_lock){0};
    GS_TRY(gs_path_make_folders(target, error));
    gs_transaction *t = gs_transactions_lock();
    GS_TRY(gs_transactions_unlock(t ? prepare_folder(&path, t, target, error) : GS_OK));
    if (t && *path.text)
        GS_TRY(queue(t, path.text, host, error));
    return gs_turn_take(lock, target, t, host, error);
}
