/* The writer of each format. None takes its input, and `options` is never NULL. */
#ifndef GS_WRITE_FORMATS_H
#define GS_WRITE_FORMATS_H

#include "gluestick/write.h"

#include "arrow/stream.h"
#include "base/draft.h"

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

/* These fill an open draft. `path` names the file in errors. */
gs_status gs_write_json(const gs_draft *draft, const char *path, gs_input *input, bool as_lines,
                        const gs_export_options *options, gs_error *error);
gs_status gs_write_csv(const gs_draft *draft, const char *path, gs_input *input, const gs_export_options *options,
                       gs_error *error);
/* This one takes what is left of the input. */
gs_status gs_write_parquet(const gs_draft *draft, const char *path, gs_input *input, const gs_pair *metadata,
                           size_t metadata_count, const gs_export_options *options, gs_error *error);

#endif
