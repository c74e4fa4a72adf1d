/* Making one Parquet file from row groups of others. Their pages are copied as bytes, and only the footer is new.
 *
 * Statistics are kept. Page indexes and bloom filters, which are optional and lie outside the groups, are left out. */
#ifndef GS_PARQUET_JOIN_H
#define GS_PARQUET_JOIN_H

#include "parquet/footer.h"

/* Set `fd` and `path`, and leave the rest zeroed. Free it also after a failure. */
typedef struct gs_join {
    int fd;              /* An empty file, open for writing. */
    const char *path;    /* Names it in errors. */
    const gs_host *host; /* May be NULL. */
    int64_t size, flushed, row_count;
    size_t group_count;
    gs_buffer groups; /* Encoded for the footer. */
    gs_buffer block;
} gs_join;

/* Whether groups of both may share a file: one program wrote them, with one Parquet schema. That does not settle
 * their Arrow types, of which some are stored alike, such as a duration and an integer. */
bool gs_join_is_possible(const gs_footer *a, const gs_footer *b);

/* Adds `count` groups from `first` on, of the open file `from` whose footer this is. Empty groups are left out. */
gs_status gs_join_add(gs_join *join, const gs_footer *footer, int from, const char *from_path, size_t first,
                      size_t count, gs_error *error);

/* Ends the file with the schema and the pairs of `model`, and with further pairs, which replace those of their keys.
 *
 * pyarrow repeats a file's pairs inside the pair ARROW:schema, and prefers those. So what it is to see, such as
 * pandas' metadata, must be written with the model. Does not sync. */
gs_status gs_join_finish(gs_join *join, const gs_footer *model, const gs_pair *pairs, size_t pair_count,
                         gs_error *error);

void gs_join_free(gs_join *join);

#endif
