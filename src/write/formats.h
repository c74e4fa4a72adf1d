/* The writer of each format. None takes its input, and `options` is never NULL. */
#ifndef GS_WRITE_FORMATS_H
#define GS_WRITE_FORMATS_H

#include "gluestick/write.h"

#include "publish/publish.h"
#include "write/rows.h"

typedef enum gs_export_format {
    GS_EXPORT_SINGER,
    GS_EXPORT_CSV,
    GS_EXPORT_JSON,
    GS_EXPORT_JSONL,
    GS_EXPORT_PARQUET,
    GS_EXPORT_FORMAT_COUNT,
} gs_export_format;

/* Fills in what the options leave to the environment. */
gs_status gs_export_options_resolve(gs_export_options *options, gs_error *error);

/* Where an export goes, and as what. Zeroed is empty. */
typedef struct gs_export_target {
    gs_export_format format;
    char *name; /* With its prefix. */
    char *path;
    gs_strings keys;
} gs_export_target;

/* For gs_singer_append with `filename`, else for gs_export. Free the target also after a failure. */
gs_status gs_export_target_find(gs_export_target *target, const char *folder, const char *filename, const char *name,
                                gs_input *input, const gs_export_options *options, gs_error *error);
void gs_export_target_free(gs_export_target *target);

/* The file that gs_export writes, for free(). */
gs_status gs_export_path(char **path, const char *folder, const char *name, const gs_export_options *options,
                         gs_error *error);

/* Logs an export that has succeeded. `count` includes the rejected rows. */
void gs_export_report(const char *name, const char *path, int64_t count, int64_t rejected, int64_t started,
                      const gs_host *host);

typedef struct gs_singer_stream {
    const char *name;
    const char *source; /* As the caller gave it, before any prefix. */
    const gs_strings *keys;
} gs_singer_stream;

gs_status gs_export_singer(const char *path, gs_singer_stream stream, gs_export_rows *rows, gs_error *error);

/* Appends a STATE and its line feed. False if the value holds an infinity. */
bool gs_write_state_message(gs_buffer *out, const gs_json *value);

/* These fill an open draft. `path` names the file in errors. */
gs_status gs_export_file(const gs_draft *draft, const char *path, gs_export_format format, gs_export_rows *rows,
                         gs_error *error);
gs_status gs_export_json(const gs_draft *draft, const char *path, gs_export_rows *rows, bool as_lines, gs_error *error);
gs_status gs_export_csv(const gs_draft *draft, const char *path, gs_export_rows *rows, gs_error *error);
gs_status gs_export_parquet(const gs_draft *draft, const char *path, gs_export_rows *rows, gs_error *error);

/* The same for a table that is no export. The second writes no header.
 */
gs_status gs_write_csv(const gs_draft *draft, const char *path, gs_input *input, const gs_export_options *options,
                       gs_error *error);
gs_status gs_write_csv_rows(const gs_draft *draft, const char *path, gs_input *input, const gs_export_options *options,
                            gs_error *error);

#endif
