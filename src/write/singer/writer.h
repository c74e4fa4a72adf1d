/* The steps of a Singer export, for one whose records are encoded apart from where they are appended. */
#ifndef GS_WRITE_SINGER_WRITER_H
#define GS_WRITE_SINGER_WRITER_H

#include "publish/publish.h"
#include "write/formats.h"
#include "write/records/record.h"
#include "write/stream_shape.h"

/* What the environment decides. */
typedef struct gs_singer_settings {
    bool uses_catalog;
    bool includes_all_unified_fields;
} gs_singer_settings;

gs_singer_settings gs_singer_settings_read(void);

typedef struct gs_singer_column {
    int64_t value_count;
    gs_stats of_type; /* What the chunk at hand adds to the field's stats with its first value. It holds no memory. */
} gs_singer_column;

/* The caller sets `stream`, `options` and `settings`, and zeroes the rest. */
typedef struct gs_singer_writer {
    gs_record_format format; /* First, since the encoder gets its address. */
    gs_singer_stream stream;
    const gs_export_options *options;
    gs_singer_settings settings;
    gs_document x_hotglue, state;
    gs_stream_shape shape;

    gs_buffer opening, closing;
    gs_stats records;
    gs_buffer columns; /* A gs_singer_column for each of their fields. */
    gs_append append;
    gs_buffer head; /* The SCHEMA in the file, once there is one. */
    gs_buffer held;
} gs_singer_writer;

static inline gs_singer_column *gs_singer_column_at(const gs_singer_writer *writer, size_t index)
{
    return (gs_singer_column *)(void *)writer->columns.data + index;
}

/* Loads the schema, chooses the format, and adds to `records` what the columns' types say. */
gs_status gs_singer_prepare(gs_singer_writer *writer, gs_type *type, gs_error *error);

/* Encodes the rows that it was prepared for. `take_text` gets the writer and each task, and calls gs_singer_add_rows.
 */
gs_status gs_singer_encode(gs_singer_writer *writer, gs_export_rows *rows, gs_task_step take_text, gs_error *error);

/* stats.c. Prepares the format for a chunk, and adds to `records` what its type says. */
gs_status gs_singer_take_type(gs_singer_writer *writer, gs_type *type, gs_error *error);

/* Adds some encoded rows to `records` and `columns`. */
gs_status gs_singer_add_rows(gs_singer_writer *writer, gs_record_state *state, gs_error *error);

gs_status gs_singer_open(gs_singer_writer *writer, const char *path, gs_error *error);

/* Appends the SCHEMA that fits `records`, and any records that were held back. */
gs_status gs_singer_write_head(gs_singer_writer *writer, gs_error *error);

/* Makes the SCHEMA fit, appends the STATE and commits. */
gs_status gs_singer_finish(gs_singer_writer *writer, gs_error *error);

void gs_singer_warn_of_null_key(const gs_singer_writer *writer, const char *key, int64_t null_count);

/* Takes back what was not committed. */
void gs_singer_writer_free(gs_singer_writer *writer);

#endif
