/* A transaction: the files of a job and of all jobs inside it, which wait in its stages (publish/stage.h). */
#ifndef GS_PUBLISH_FILES_H
#define GS_PUBLISH_FILES_H

#include "base/buffer.h"
#include "base/names.h"
#include "publish/stage.h"

typedef struct gs_transaction {
    gs_unique_name id;
    long process;
    /* While it is closed, its commit claims the files to append to. Once it has ended, no other thread touches it. */
    enum { GS_TRANSACTION_OPEN, GS_TRANSACTION_CLOSED, GS_TRANSACTION_ENDED } state;
    bool is_a_job;         /* It is the user's, and may last. */
    gs_strings folders;    /* Real paths, in the order in which they are to change. */
    gs_buffer stage_locks; /* A gs_lock for each folder. */
    gs_names queued;       /* Folders in which it has queued behind other jobs. */
    gs_buffer queue_locks; /* Of gs_lock. */
} gs_transaction;

/* Sets the transaction that this thread's calls join while it is open. */
void gs_transaction_enter(gs_transaction *transaction);

/* Guards all transactions and jobs, and returns this thread's open one, or NULL. The host is never called under it. */
gs_transaction *gs_transactions_lock(void);
/* Returns `status`. */
gs_status gs_transactions_unlock(gs_status status);

/* The index of the folder's stage, which is created. Needs the lock. */
gs_status gs_transaction_stage(size_t *index, gs_transaction *transaction, const char *folder, gs_error *error);

/* Has the stage change after the others. Needs the lock. */
void gs_transaction_move_last(gs_transaction *transaction, size_t stage);

/* The file to append to in place of `target`, or NULL outside a transaction, and the lock by which its threads take
 * turns there. Sets `is_synced_later` if the commit sees to it that the lines last. */
gs_status gs_transaction_redirect(char **staged, gs_short_path *lock, bool *is_synced_later, const char *target,
                                  gs_error *error);

static inline gs_lock *gs_locks_in(const gs_buffer *buffer)
{
    return (gs_lock *)(void *)buffer->data;
}

#endif
