/* Changing several files together. While a transaction is open, drafts and appends go to its stages (publish/stage.h).
 *
 * The calls that change a file work with or without one, so their callers need not know. */
#ifndef GS_PUBLISH_TRANSACTION_H
#define GS_PUBLISH_TRANSACTION_H

#include "publish/lock.h"

typedef struct gs_transaction gs_transaction;

typedef enum gs_scope { GS_SCOPE_THREAD, GS_SCOPE_PROCESS } gs_scope;

/* A thread's own comes before that of the process. A forked child has neither. */
gs_status gs_transaction_begin(gs_scope scope, gs_error *error);

/* Whether this thread has one to join. */
bool gs_transaction_is_open(void);

/* Takes the open transaction, so that nothing more joins it, for one of the two calls below. */
gs_transaction *gs_transaction_close(gs_scope scope);

/* Leaves out the folders whose stages someone has removed. Otherwise they would fail the commit. */
void gs_transaction_forget_removed(gs_transaction *transaction);

/* These free it. `is_committed` says whether a failure came after the commit point, and left the rest to recovery. */
gs_status gs_transaction_commit(bool *is_committed, gs_transaction *transaction, const gs_host *host, gs_error *error);
void gs_transaction_abort(gs_transaction *transaction);

/* Renames `from`, which is on the same file system, to `target`. */
gs_status gs_transaction_replace(const char *from, const char *target, gs_error *error);

/* Removes the file, if there is one. */
gs_status gs_transaction_remove(const char *target, gs_error *error);

/* The file to append to in place of `target`, or NULL if no transaction is open. Sets `is_synced_later` if the commit
 * sees to it that the lines last. */
gs_status gs_transaction_redirect(char **staged, bool *is_synced_later, const char *target, gs_error *error);

/* Where `target` is as the transaction sees it, or NULL if it was removed. The file need not exist. */
gs_status gs_transaction_find(char **current, const char *target, gs_error *error);

/* The folder of the files that the transaction will move into `folder`, or NULL. */
gs_status gs_transaction_new_files(char **staged, const char *folder, gs_error *error);

/* Takes the turn to read and rewrite `target`, and settles what killed writers left in its folder, which is created.
 * A transaction keeps other processes waiting until it ends, and changes this folder after its others. */
gs_status gs_transaction_lock(gs_lock *lock, const char *target, const gs_host *host, gs_error *error);

/* A name that no other process or earlier run has used. */
typedef struct gs_unique_name {
    char text[48];
} gs_unique_name;

gs_unique_name gs_unique_name_new(void);

#endif
