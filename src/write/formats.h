/* The writer of each format. None takes its input, and `options` is never NULL. */
#ifndef GS_WRITE_FORMATS_H
#define GS_WRITE_FORMATS_H

#include "gluestick/write.h"

#include "arrow/stream.h"
#include "publish/publish.h"
#include "text/json/json.h"

typedef enum gs_export_format {
    GS_EXPORT_SINGER,
    GS_EXPORT_CSV,
    GS_EXPORT_JSON,
    GS_EXPORT_JSONL,
    GS_EXPORT_PARQUET,
    GS_EXPORT_FORMAT_COUNT,
} gs_export_format;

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

typedef struct gs_singer_stream {
    const char *name;
    const char *source; /* The name to look up in the catalog under USE_CATALOG_SCHEMA, if it lacks the other. */
    const gs_strings *keys;
} gs_singer_stream;

gs_status gs_write_singer(const char *path, gs_singer_stream stream, gs_input *input, const gs_export_options *options,
                          gs_error *error);

/* Appends a STATE and its line feed. False if the value holds an infinity. */
bool gs_write_state_message(gs_buffer *out, const gs_json *value);

/* These fill an open draft. `path` names the file in errors. */
gs_status gs_write_file(const gs_draft *draft, const char *path, gs_export_format format, gs_input *input,
                        const gs_strings *keys, const gs_export_options *options, gs_error *error);
gs_status gs_write_json(const gs_draft *draft, const char *path, gs_input *input, bool as_lines,
                        const gs_export_options *options, gs_error *error);
gs_status gs_write_csv(const gs_draft *draft, const char *path, gs_input *input, const gs_export_options *options,
                       gs_error *error);
/* These two take what is left of the input. The first gives the file an export's metadata. */
gs_status gs_export_parquet(const gs_draft *draft, const char *path, gs_input *input, const gs_strings *keys,
                            const gs_export_options *options, gs_error *error);
gs_status gs_write_parquet(const gs_draft *draft, const char *path, gs_input *input,
                           const gs_parquet_write_options *file, const gs_export_options *options, gs_error *error);

#endif
