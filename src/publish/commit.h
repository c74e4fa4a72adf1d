/* Ending a transaction that is closed. */
#ifndef GS_PUBLISH_COMMIT_H
#define GS_PUBLISH_COMMIT_H

#include "publish/files.h"

/* `is_committed` says whether a failure came after the commit point, and left the rest to recovery. */
gs_status gs_transaction_commit(bool *is_committed, gs_transaction *transaction, const gs_host *host, gs_error *error);

void gs_transaction_abort(gs_transaction *transaction);

/* Leaves out the folders whose stages someone has removed. Otherwise they would fail the commit. */
void gs_transaction_forget_removed(gs_transaction *transaction);

#endif
