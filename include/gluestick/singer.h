/* Reading Singer messages: loading a tap's output into a job folder, mapping it, and checking a file for a target.
 *
 * Each call reads the file at `path` or, if that is NULL, the options' `descriptor`, once, in parallel and in flat
 * memory. The host's `progress` is told of the bytes read, and `interrupted` is asked also while a pipe is silent. */
#ifndef GLUESTICK_SINGER_H
#define GLUESTICK_SINGER_H

#include "base.h"

/* Lent to the callback for the length of its call. */
typedef struct gs_singer_problem {
    int64_t line;        /* From 1. */
    const char *stream;  /* NULL if the line names none. */
    const char *field;   /* A path in the record, such as Line[2].Amount, or NULL. */
    const char *message; /* The cause, without the place. Unlike the names, it is free of control characters. */
    /* A warning of `check` troubles only some targets. `load` gives only warnings, since an error ends it. */
    bool is_warning;
} gs_singer_problem;

/* What the calls take. Zeroed reads standard input. */
typedef struct gs_singer_input_options {
    const gs_host *host;
    int descriptor; /* Read to its end from where it stands, and left open. */
    /* Called on the calling thread, in the order of the lines but for what only the end of the input shows.
     * If NULL, `load` and `map` tell the host's `warn` instead. */
    void (*on_problem)(void *context, const gs_singer_problem *problem);
    void *context;
    int64_t problem_limit; /* Problems past this many are only counted. 0 means no limit. */

    /* For gs_singer_load alone. */
    const char *root;   /* The job folder, which is created. Defaults to ROOT_DIR, else ".". */
    const char *format; /* csv (the default) or parquet, which needs the host's port. */
    bool replace;       /* Remove the data files of earlier syncs, also those that no export has sent. */

    /* For gs_singer_map alone. */
    /* The options of `gluestick map` without their dashes, such as {"drop", "users.tax_no"}. Those that name a file
     * there, "map" and "config", have its JSON here. docs/steps.md describes them. */
    const gs_pair *steps;
    size_t step_count;
    int output; /* The descriptor to write to. 0 means standard output. */
} gs_singer_input_options;

typedef struct gs_singer_tally {
    char *name;
    int64_t record_count;
    int64_t error_count, warning_count;
    char *path; /* The file that `load` wrote. NULL if there were no records. */
} gs_singer_tally;

/* Zeroed is empty. */
typedef struct gs_singer_report {
    gs_singer_tally *streams; /* In the order of their first messages. */
    size_t stream_count;
    int64_t byte_count, line_count, record_count, state_count;
    int64_t skipped_count; /* Lines of plain text, and messages of unknown types. */
    int64_t error_count, warning_count;
} gs_singer_report;

GS_API void gs_singer_report_free(gs_singer_report *report);

/* Writes each stream's records to sync-output/{stream}-{stamp}.{format} under the root, their schemas and keys to
 * catalog.json, whose other streams are kept, and the last STATE, if there is one, to state.json.
 *
 * Earlier files that gs_sync_export has sent are removed. The others stay, and the new rows follow theirs. A broken
 * line, input that ends inside a line or a BATCH that cannot be read is GS_ERROR_DATA with its line. Any failure leaves
 * the job folder as it was. Inside a job (gs_job_begin), the files are held back with the job's others. */
GS_API gs_status gs_singer_load(gs_singer_report *report, const char *path, const gs_singer_input_options *options,
                                gs_error *error);

/* Takes the steps on each message, and writes it on as soon as those before it are. What no step touches is written as
 * it came. A broken line is GS_ERROR_DATA with its line, and nothing after it is written. */
GS_API gs_status gs_singer_map(gs_singer_report *report, const char *path, const gs_singer_input_options *options,
                               gs_error *error);

/* Finds what would make a target refuse the input or lose part of it. Problems are no failure of the call:
 * the input is acceptable if the report's `error_count` is 0. */
GS_API gs_status gs_singer_check(gs_singer_report *report, const char *path, const gs_singer_input_options *options,
                                 gs_error *error);

#endif
