/* Fingerprints that this process has made and that are not final yet. commit.c decides what becomes of them.
 *
 * They are held in memory. An empty, hidden file beside the snapshot only tells a later run that some were lost. */
#ifndef GS_STATE_CHANGES_PENDING_H
#define GS_STATE_CHANGES_PENDING_H

#include "publish/publish.h"
#include "state/changes/history.h"
#include "state/snapshot/stored.h"

#define GS_HASH_SUFFIX ".hash"

/* What one call has added. */
typedef struct gs_pending_batch {
    struct gs_pending_batch *next;
    gs_table rows;
    gs_prints prints; /* A row that was taken out since has GS_NO_MARK. */
    gs_unmatched unmatched;
    const void *job;      /* With which it stands or falls, or NULL. */
    const void *writer;   /* The job whose commit has taken it, or NULL. */
    unsigned thread;      /* Whose commit it waits for, or 0 if any thread of its job will do. */
    int64_t unsent_count; /* Of the rows that the call passed, so many have yet to be exported. */
    uint64_t file;        /* The first that was written whole with some of its rows, or 0. */
    bool is_exported;     /* Or withdrawn: either way, it is safe to store. */
    bool was_filtered;    /* It seems so: its thread has exported fewer rows under its name. */
    bool has_withdrawn_rows;
    bool is_removed;
} gs_pending_batch;

/* One name in one folder. */
typedef struct gs_pending {
    struct gs_pending *next; /* In the order of their files, which commits lock them in. */
    char *folder;            /* Its real path. */
    char *name;              /* Of the snapshot, as its file has it. */
    gs_strings keys;
    bool use_csv;
    gs_dialect dialect;
    gs_history history;

    gs_pending_batch *first, *last;
    gs_owner *owner;            /* While there are batches. */
    bool was_committed;         /* The last batch to go was not lost. */
    gs_digest_map marks;        /* Of the batches, up to... */
    gs_pending_batch *last_put; /* ...this one. */
} gs_pending;

/* Every other call here needs this lock. It may be held while the host is called, and taken again meanwhile, so
 * nothing is freed before its last release. It is never held while a file's turn is waited for. */
void gs_pending_lock(void);
void gs_pending_unlock(void);

gs_pending *gs_pending_first(void);

/* The snapshot's entry if it has batches, else NULL. */
gs_pending *gs_pending_find(const char *folder, const char *name);

/* Finds or makes the entry, with the key and format of the options. Warns if an earlier run lost its batches. */
gs_status gs_pending_open(gs_pending **pending, const char *folder, const char *name,
                          const gs_snapshot_options *options, gs_error *error);

/* Whether there are batches. Whoever has emptied or removed the folder meant to forget them, so then they go. */
bool gs_pending_has_batches(gs_pending *pending);

gs_short_path gs_pending_marker(const gs_pending *pending);

/* Takes the rows and their prints, on success, for this thread and its job. */
gs_status gs_pending_add(gs_pending *pending, gs_table *rows, gs_prints *prints, int64_t passed_count, gs_error *error);

void gs_pending_remove(gs_pending *pending, gs_pending_batch *batch, bool is_committed);

/* Takes one row out of a batch. */
void gs_pending_remove_row(gs_pending *pending, gs_pending_batch *batch, int64_t row);

/* For a row that may or may not have been sent. The target could have it or the stored one, so the key gets a
 * fingerprint that neither matches. A row that replaces none is taken out. Returns false if it was withdrawn before. */
bool gs_pending_withdraw_row(gs_pending *pending, gs_pending_batch *batch, int64_t row);

/* Frees what was learnt of the stored files, for the names that have no batches. */
void gs_pending_forget_histories(void);

/* The last pending mark of each identity. */
gs_status gs_pending_marks(const gs_digest_map **marks, gs_pending *pending, gs_error *error);

/* Fills a zeroed table with the rows of the batches that `writer` has taken, or with NULL of all. */
gs_status gs_pending_collect(gs_table *rows, const gs_pending *pending, const void *writer, const gs_host *host,
                             gs_error *error);

/* The options to merge such rows with. They borrow the entry's key. */
gs_snapshot_options gs_pending_options(const gs_pending *pending, const gs_table *rows, const gs_host *host);

#define GS_EACH_BATCH(batch, pending)                                                                                  \
    for (gs_pending_batch * (batch) = (pending)->first; (batch); (batch) = (batch)->next)                              \
        if (!(batch)->is_removed)

#endif
