/* Writers of one file take turns.
 *
 * A call holds the file's lock while it writes. A transaction then keeps the file by a claim in its stage, which costs
 * no descriptor and counts for as long as the stage is there. */
#ifndef GS_PUBLISH_TURN_H
#define GS_PUBLISH_TURN_H

#include "publish/files.h"

/* Waits until no other call has the file's lock and no other transaction a claim, and settles what killed writers left
 * in its folder. `claimant`, unless NULL, gets the claim. */
gs_status gs_turn_take(gs_lock *lock, const char *target, gs_transaction *claimant, const gs_host *host,
                       gs_error *error);

#endif
