/* The parts of gs_sync_export. */
#ifndef GS_COMMANDS_EXPORT_H
#define GS_COMMANDS_EXPORT_H

#include "gluestick/changes.h"
#include "gluestick/commands.h"
#include "gluestick/snapshot.h"
#include "gluestick/write.h"

#include "arrow/table.h"
#include "catalog/document.h"
#include "read/reader.h"
#include "singer/map/plan.h"

/* What all streams of a run share. */
typedef struct gs_sync_run {
    const gs_sync_export_options *options; /* Its host has no log, since one line is to tell of a stream. */
    const gs_host *logging_host;
    gs_reader *reader;
    gs_sync_report *report;
    gs_steps steps;
    char *output, *snapshots; /* Folders. */
    char *first_file;         /* Where the first stream goes. */
    bool is_singer;
    int64_t bytes_done;
    gs_names merged; /* The streams whose snapshots have this sync's rows by now. */

    gs_document state;     /* The tap's, if there is one to pass on. */
    bool has_tap;          /* The output is a tap's, so it has no STATE but that. */
    gs_names taken_ids;    /* Of the ledger's entries that this run sends. */
    gs_names taken_files;  /* The same for files that no load wrote, */
    gs_strings file_marks; /* and how each was before it was read. */
} gs_sync_run;

/* A run of rows that go out under one SCHEMA: a section of the ledger, or neighbouring files that no load wrote. */
typedef struct gs_section {
    const char *const *paths; /* None if it has no rows. */
    size_t path_count;
    int64_t row_count; /* INT64_MAX for all that is left of the files. */
    bool starts_files;

    bool is_loaded;
    const gs_json *schema_message; /* The ledger's "schema". These four may be NULL. */
    const gs_json *version;        /* That its records came with. */
    const gs_json *activated;
    const gs_json *owner; /* The version that decides whether its rows outlast an ACTIVATE_VERSION. */
} gs_section;

/* The export of one stream. Zeroed but for the first three, and freed also after a failure. */
typedef struct gs_sync_stream {
    gs_sync_run *run;
    gs_sync_tally *tally;
    bool is_picked; /* It is read for another's mapping, which does not make its rows sent. */
    gs_stream_steps steps;
    gs_buffer sections;       /* At least one. */
    const gs_json *activated; /* The last version that one of them activates, or NULL. */
    size_t activated_after;   /* Which one. */
    bool has_new_version;     /* Among those that they activate. */
    gs_input files;           /* Those of the section at hand. */
} gs_sync_stream;

static inline size_t gs_section_count(const gs_sync_stream *stream)
{
    return stream->sections.size / sizeof(gs_section);
}

static inline gs_section *gs_section_at(const gs_sync_stream *stream, size_t index)
{
    return (gs_section *)(void *)stream->sections.data + index;
}

/* Rows on their way out, with what the steps may change of their description. Zeroed is safe to free. */
typedef struct gs_outgoing {
    struct ArrowArrayStream rows;
    gs_strings keys;
    bool is_keyless;    /* Unless it has `keys`: after the steps, those of the stream of its name are not its own. */
    char *schema;       /* NULL if the columns are to describe themselves. */
    bool widens_schema; /* To fit the values, which are otherwise converted to it. */
    const gs_json *version, *activated; /* To pass on, or NULL. */
} gs_outgoing;

void gs_outgoing_free(gs_outgoing *out);

/* export_plan.c: what a folder has to send. */

/* Opens the run's reader and reads the tap's state, both as one load left them. */
gs_status gs_sync_open_folder(gs_sync_run *run, gs_error *error);

/* Names the report's streams, and adds up their bytes. */
gs_status gs_sync_choose_streams(gs_sync_report *report, const gs_sync_run *run, gs_error *error);

/* Lists the stream's sections, notes in the run that it takes them, and gives the keys of the last one. */
gs_status gs_sync_plan_stream(gs_strings *keys, gs_sync_stream *stream, gs_error *error);
void gs_sync_stream_free(gs_sync_stream *stream);

/* export_sent.c: what it has sent. */

/* Ends Singer output with the tap's STATE, unless that covers rows which this run leaves behind. */
gs_status gs_sync_send_state(gs_sync_run *run, gs_error *error);

/* Has the job mark in the ledger what the run took. */
gs_status gs_sync_mark_sent(const gs_sync_run *run, gs_error *error);

/* export_read.c */

gs_read_options gs_sync_read_options(const gs_sync_export_options *options, const gs_stream_steps *steps);

/* Gives a section's keys and schema, and no rows. */
gs_status gs_section_describe(gs_outgoing *out, const gs_sync_stream *stream, const gs_section *section,
                              gs_error *error);

/* Adds the names of a schema's fields. */
gs_status gs_sync_list_fields(gs_names *names, const char *schema, gs_error *error);

/* Also gives its rows, which borrow the stream's `files`. Sections are read in their order.
 *
 * A caller that can start over after GS_ERROR_DATA may pass `is_guess`. That is set if a short cut was taken. */
gs_status gs_section_read(gs_outgoing *out, bool *is_guess, gs_sync_stream *stream, const gs_section *section,
                          gs_error *error);

/* export_versions.c: stored rows, and the deletes that reach them. */

gs_snapshot_options gs_sync_snapshot_options(const gs_sync_run *run, const gs_strings *keys);

/* Merges the rows into a snapshot, each with the version of its section. Takes them. */
gs_status gs_sync_store(const gs_sync_stream *stream, const char *name, struct ArrowArrayStream *rows,
                        const gs_strings *keys, const gs_section *section, gs_error *error);

/* Merges all of the stream's sections into its own snapshot, once in a run. `keys` serve those that have none. */
gs_status gs_sync_merge(gs_sync_stream *stream, const gs_strings *keys, gs_error *error);

/* Zeroed is safe to free. */
typedef struct gs_pruned {
    gs_table kept;     /* It has no columns if there is no snapshot. */
    gs_table vanished; /* Rows of versions that the stream's activations end. */
} gs_pruned;

/* Removes those from a snapshot, and the rows that have a _sdc_deleted_at. With `shows_deleted`, the latter stay in
 * `kept`. */
gs_status gs_sync_prune(gs_pruned *pruned, const gs_sync_stream *stream, const char *name, const gs_strings *keys,
                        bool shows_deleted, gs_error *error);
void gs_pruned_free(gs_pruned *pruned);

#define GS_VERSION_COLUMN "_gluestick_version"

/* Replaces `rows` with their keys and the time of their deletion. They borrow `input`. */
gs_status gs_rows_as_deletions(struct ArrowArrayStream *rows, gs_input *input, const gs_strings *keys, gs_error *error);

/* export_stream.c */

/* Exports the tally's stream, and fills in its counts. */
gs_status gs_sync_export_stream(gs_sync_tally *tally, gs_sync_run *run, gs_error *error);

/* export_steps.c */

gs_status gs_sync_open_steps(gs_sync_run *run, gs_error *error);
gs_status gs_sync_open_stream_steps(gs_sync_stream *stream, gs_error *error);

/* Changes the rows, their keys and their schema. The rows of an earlier call for the stream must be released. */
gs_status gs_sync_take_steps(gs_outgoing *out, gs_sync_stream *stream, gs_error *error);

/* Takes the values out of a failure's message. */
void gs_sync_hide_values(gs_error *error);

#endif
