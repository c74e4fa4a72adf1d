/* What a transaction keeps on disk in each folder that it changes, and how that is settled, also after a kill.
 *
 *     .gluestick-jobs/{id}/lock        held while the owner lives
 *                          new/        files that will take the place of their namesakes in the folder
 *                          add/        lines that will be appended to them
 *                          gone/       empty files whose namesakes will be removed
 *                          locks/      claims: empty files whose namesakes no other writer may change
 *                          waits       while the owner waits for another's claim: that one's stage
 *                          peers       once the commit starts: all of the transaction's folders, relative to this one
 *                          committed   in any one of those folders, it decides for all
 *
 * Each step of settling can be repeated, so anyone who finds a stage without an owner finishes the work. */
#ifndef GS_PUBLISH_STAGE_H
#define GS_PUBLISH_STAGE_H

#include "base/files/path.h"
#include "publish/lock.h"

#define GS_STAGE_NEW "new"
#define GS_STAGE_ADD "add"
#define GS_STAGE_GONE "gone"
#define GS_STAGE_CLAIMS "locks"
#define GS_STAGE_WAITS "waits"

/* The path of `name` in a `part` of the stage. Either may be "". */
gs_short_path gs_stage_path(const char *folder, const char *id, const char *part, const char *name);

gs_status gs_stage_create(gs_lock *lock, const char *folder, const char *id, gs_error *error);

/* The functions below take real, absolute folders, in the order in which they are to change. */

/* Makes the stages last, and tells each of the others. Readers wait from here on. */
gs_status gs_stages_prepare(const gs_strings *folders, const char *id, gs_error *error);

/* The commit point, when it is called for the first folder. */
gs_status gs_stage_mark_committed(const char *folder, const char *id, gs_error *error);

/* Carries out or drops what the stages hold, and removes them. `locks` has the owner's lock of each, and they are
 * released; others pass NULL. */
gs_status gs_stages_settle(const gs_strings *folders, const char *id, gs_lock *locks, const gs_host *host,
                           gs_error *error);

/* Settles the folder's stages that have no owner, and waits for those that are being committed. */
gs_status gs_stages_recover(const char *folder, const gs_host *host, gs_error *error);

/* The id of a stage, other than `own_id`, that has claimed `name`, or "". */
gs_status gs_stages_find_claim(gs_unique_name *holder, const char *folder, const char *name, const char *own_id,
                               gs_error *error);

#endif
