/* Comparing what two runs wrote. docs/diff.md has the rules and the layout of the report. */
#ifndef GLUESTICK_DIFF_H
#define GLUESTICK_DIFF_H

#include "base.h"

/* A zeroed struct gives the defaults. */
typedef struct gs_diff_options {
    const gs_host *host;
    /* Fields to leave out, and fields that identify a row: STREAM.FIELD, or for every stream *.FIELD or FIELD. */
    const char *const *ignored;
    size_t ignored_count;
    const char *const *keys;
    size_t key_count;
    bool null_is_absent;
    /* How many examples to keep of each kind in a stream, and of each field. Without `has_example_limit`, three. */
    bool has_example_limit;
    int64_t example_limit;
} gs_diff_options;

/* Zeroed is empty. */
typedef struct gs_diff_report {
    bool agree;
    char *json; /* Counts, examples and changes of schema, by stream. */
    char *text; /* The same for people. It holds names and values as they are, control characters included. */
} gs_diff_report;

GS_API void gs_diff_report_free(gs_diff_report *report);

/* Compares two files, two folders of outputs and snapshots, or two job folders. A difference is no failure; a path
 * that is missing, or a file that cannot be read to its end, is one.
 *
 * Memory follows the number of rows, not their size. Rows that differ wait in a file in TMPDIR. */
GS_API gs_status gs_diff(gs_diff_report *report, const char *old_path, const char *new_path,
                         const gs_diff_options *options, gs_error *error);

#endif
