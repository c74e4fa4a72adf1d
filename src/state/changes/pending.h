/* Fingerprints that this process has made and that are not final yet.
 *
 * They are held in memory. A hidden, locked file beside the snapshot only tells a later run that some were lost. */
#ifndef GS_STATE_CHANGES_PENDING_H
#define GS_STATE_CHANGES_PENDING_H

#include "state/snapshot/stored.h"

#define GS_HASH_COLUMN "hash"

/* Every other call here needs this lock. It may be held while the host is called, and taken again meanwhile. */
void gs_pending_lock(void);
void gs_pending_unlock(void);

bool gs_pending_exists(const char *folder, const char *name);

/* gs_stored_load, with the snapshot's pending rows merged in. This one takes the lock itself. */
gs_status gs_pending_load(gs_stored *stored, const char *folder, const char *name, const gs_table *batch,
                          const gs_snapshot_options *options, gs_error *error);

/* Adds fingerprints. The options give their keys and format. */
gs_status gs_pending_add(const char *folder, const char *name, const gs_table *rows, const gs_snapshot_options *options,
                         gs_error *error);

/* Makes a copy of `rows` the whole of a snapshot that has pending rows, as when a script prunes it. */
gs_status gs_pending_replace(const char *folder, const char *name, const gs_table *rows,
                             const gs_snapshot_options *options, gs_error *error);

/* Warns if a run has ended with pending rows of the snapshot since this was last asked. */
gs_status gs_pending_report_lost(const char *folder, const char *name, const gs_host *host, gs_error *error);

/* Merges all pending rows into their files, within the open transaction. They stay pending. */
gs_status gs_pending_write(const gs_host *host, gs_error *error);

/* Forgets them once they are final. */
void gs_pending_finish(void);

/* Remembers the present rows, and goes back to them. */
gs_status gs_pending_save(gs_error *error);
void gs_pending_restore(void);

#endif
