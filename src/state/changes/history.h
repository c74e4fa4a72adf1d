/* Looking rows up among the stored fingerprints of a name.
 *
 * The file streams through, so memory follows the batch. A loop over chunks would then read it once for each, so after
 * as many passes as it has millions of rows, it is indexed in memory for as long as it stays the same. */
#ifndef GS_STATE_CHANGES_HISTORY_H
#define GS_STATE_CHANGES_HISTORY_H

#include "gluestick/snapshot.h"

#include "state/changes/prints.h"
#include "state/snapshot/stored.h"

/* What was learnt of the file, for one key. Zeroed is nothing. */
typedef struct gs_history {
    bool is_shared; /* It came from hotglue's package, for which `hash` has to stay valid. */
    bool has_keyless;
    bool lacks_keys; /* It was kept without a key so far, and has no such columns. */

    gs_stamp stamp;
    gs_type asked, united; /* The type of the last batch's fingerprints, and the one that holds the stored ones too. */
    int64_t row_count, pass_count;
    gs_digest_map marks;
    bool is_indexed;
} gs_history;

typedef struct gs_history_query {
    const char *folder, *name;          /* Of the snapshot. */
    const gs_snapshot_options *options; /* For the host and the key. */
    const gs_table *table;              /* The batch's fingerprints. */
    const gs_prints *prints;            /* Read from that, or of rows without a key. */
    const gs_digest_map *last_rows;     /* Of `prints`. */
    gs_unmatched *unmatched;            /* Unless NULL, zeroed, and filled if the search shows any. */
} gs_history_query;

/* Sets the stored mark, or GS_NO_MARK, for each of the query's prints. */
gs_status gs_history_find(gs_mark *found, gs_history *history, gs_history_query query, gs_error *error);

void gs_history_free(gs_history *history);

#endif
