/* Changing files so that no failure, kill or second writer leaves one half done.
 *
 * These calls work in the job that the thread has entered, if there is one, so their callers need not know of it.
 * Other folders include this header alone. */
#ifndef GS_PUBLISH_PUBLISH_H
#define GS_PUBLISH_PUBLISH_H

#include "gluestick/job.h"

#include "arrow/table.h"
#include "publish/append.h"
#include "publish/draft.h"
#include "publish/lock.h"
#include "publish/owner.h"

/* Reading. Both first settle what killed jobs left in the folder. */

/* Where the file is as this thread's job sees it, for free(), or NULL if the job has removed it. It need not exist. */
gs_status gs_publish_resolve(char **current, const char *path, const gs_host *host, gs_error *error);

/* Adds the same for all that the folder holds, in no order. A missing folder holds nothing. */
gs_status gs_publish_list(gs_strings *paths, const char *folder, const gs_host *host, gs_error *error);

/* Whether the job has changes for the folder, which its times then do not show. */
bool gs_publish_holds_back(const char *folder);

/* Writing, beside drafts and appends. */

/* Renames `from`, which is synced and on the same file system, to `target`. */
gs_status gs_publish_replace(const char *from, const char *target, gs_error *error);

/* Removes the file, if there is one. */
gs_status gs_publish_remove(const char *target, gs_error *error);

/* Takes the turn to read and rewrite `target`, whose folder is created. A job keeps other writers of the file waiting
 * until it ends, and changes this folder after its others. A wait that could not end is an error. */
gs_status gs_publish_lock(gs_lock *lock, const char *target, const gs_host *host, gs_error *error);

/* Jobs. */

/* gs_job_begin for the library's own files: the hooks are not called. */
gs_status gs_job_begin_files(gs_job **job, gs_error *error);

/* Commits the job if `status` is GS_OK, and frees it. Returns the first failure. */
gs_status gs_job_end(gs_job *job, gs_status status, const gs_host *host, gs_error *error);

/* Ends and frees a job of gs_job_begin_files, which is committed if the process exits with 0. Where the C library does
 * not show the status, it is committed now. */
gs_status gs_job_end_at_exit(gs_job *job, gs_error *error);

/* Tells this thread's job from others, for as long as it lasts. Nested ones are the same. NULL outside a job. */
const void *gs_job_identity(void);

/* `size` bytes, zeroed at first, that this thread's job keeps under `key`, or NULL outside a job. At the job's end,
 * `release` frees what they hold. The caller keeps the job's threads apart. */
gs_status gs_job_state(void **state, const char *key, size_t size, void (*release)(void *state), gs_error *error);

/* What became of rows. `name` is the output's, as the user gave it. */

typedef struct gs_export_outcome {
    const char *name;
    int64_t row_count; /* With those that were left out. */
    uint64_t file;     /* A hash of the file that it wrote whole, or 0. */
    bool has_replaced; /* That file was there before. */
} gs_export_outcome;

void gs_publish_note_export(const gs_export_outcome *outcome, gs_status status, const gs_host *host);

/* Rows that an export has left out, or NULL if they cannot be had. */
void gs_publish_note_skipped(const char *name, const gs_table *rows, const gs_host *host);

/* How change detection learns of all this. */
typedef struct gs_publish_hooks {
    /* Adds to this thread's job, as the first step of its commit. */
    gs_status (*write)(const gs_host *host, gs_error *error);
    void (*end)(const void *job, bool is_committed);
    void (*finish_share)(void);
    void (*note_export)(const gs_export_outcome *outcome, gs_status status, const gs_host *host);
    void (*note_skipped)(const char *name, const gs_table *rows, const gs_host *host);
} gs_publish_hooks;

/* They must last as long as the process. */
void gs_publish_set_hooks(const gs_publish_hooks *hooks);

#endif
