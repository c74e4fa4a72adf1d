/* The parts of gs_sync_export. */
#ifndef GS_COMMANDS_EXPORT_H
#define GS_COMMANDS_EXPORT_H

#include "gluestick/commands.h"
#include "gluestick/write.h"

#include "catalog/document.h"

/* What all streams of a run share. */
typedef struct gs_sync_run {
    const gs_sync_export_options *options;
    gs_reader *reader;
    gs_document mappings;
    char *output, *snapshots; /* Folders. */
    char *first_file;         /* Where the first stream goes. */
    bool is_singer;
    int64_t bytes_done, bytes_in_all;
} gs_sync_run;

/* export_stream.c */

/* Exports the tally's stream, and fills in its counts. */
gs_status gs_sync_export_stream(gs_sync_tally *tally, const gs_sync_run *run, gs_error *error);

/* export_mapping.c */

/* Parses and checks the options' mappings. */
gs_status gs_sync_read_mappings(gs_sync_run *run, gs_error *error);

/* NULL if the stream has none. */
const gs_json *gs_sync_mapping(const gs_sync_run *run, const char *stream);

/* Replaces `rows` with the mapped rows, and the stream's `keys` with the fields that hold them, or with none.
 * Leaves `rows` released on failure. */
gs_status gs_sync_map(struct ArrowArrayStream *rows, gs_strings *keys, const gs_sync_run *run, const char *stream,
                      gs_error *error);

/* export_send.c */

/* Creates a private folder to encode into. The job leaves it empty. */
gs_status gs_scratch_folder_create(char **folder, gs_error *error);

/* Moves what the job holds back for the first file to the options' descriptor. Singer then gets the tap's STATE. */
gs_status gs_sync_send(const gs_sync_run *run, bool has_file, gs_error *error);

#endif
