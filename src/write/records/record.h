/* Rows as JSON objects: the encoder behind Singer, JSON and JSON Lines. */
#ifndef GS_WRITE_RECORDS_RECORD_H
#define GS_WRITE_RECORDS_RECORD_H

#include "write/records/conform.h"
#include "write/rows.h"

/* What becomes of a value that does not fit the schema of its stream. */
typedef enum gs_schema_use {
    GS_SCHEMA_IS_HINT,  /* Its field is described as if there were no schema. */
    GS_SCHEMA_CONVERTS, /* It is converted, or refused. */
    GS_SCHEMA_WIDENS,   /* The schema gives way, no more than it must. */
} gs_schema_use;

typedef struct gs_record_field {
    gs_encoding encoding;
    bool objects_as_text;
    const gs_shape *wanted, *declared; /* See gs_place. */
    gs_notation notation;
    /* What a hint says of the values, and their type does not. */
    gs_format hinted_format;
    bool is_hinted_whole;
    size_t key_start, key_size; /* In the format's `keys`, where "name": is followed by null and a comma. */
} gs_record_field;

typedef struct gs_record_format {
    /* Set by the caller. The texts are followed by GS_SLACK readable bytes. */
    gs_text opening; /* Up to and with the record's brace. */
    gs_text closing; /* From its closing brace on. */
    const gs_shape *shape;
    gs_schema_use use;
    gs_date_order date_order;
    bool keep_nulls, objects_as_text, trim_nulls, null_booleans_as_false, omit_point_zero;
    bool collects_stats;

    gs_record_field *fields;
    size_t field_count;
    gs_buffer keys;
    size_t row_room; /* Enough for any row, but for its text and nested values. */
} gs_record_format;

/* Marks in the type how its numbers are written. Is called again for each further chunk.
 * Free the format also after a failure. */
gs_status gs_record_format_prepare(gs_record_format *format, gs_type *type, gs_error *error);
void gs_record_format_free(gs_record_format *format);

/* The state of an encoding task, and what the task's rows were. Whoever reads the counts and stats clears them. */
typedef struct gs_record_state {
    size_t field_count;
    struct gs_column_encoder *columns;
    uint64_t *present; /* Which fields the rows at hand have values for. */
    gs_buffer pieces;  /* Their formatted values. */
    int64_t row_count;
    int64_t *null_counts;
    gs_stats *stats; /* Of conformed and hinted fields, nulls that are omitted left out. */
    gs_conformer conformer;
    gs_json_parser parser;
    gs_buffer formatted;
} gs_record_state;

/* Encodes the table at hand, and gives each task's text and gs_record_state to `consume`. The context starts with the
 * format. */
gs_status gs_encode_records(gs_export_rows *rows, void *context, gs_task_step consume, gs_error *error);

/* Appends a value of a field whose encoding has no loop of its own. */
gs_status gs_record_write_value(gs_buffer *out, const gs_record_format *format, size_t field, gs_cell cell,
                                gs_record_state *state, gs_error *error);

/* Adds to the stats of a task's fields where their values are not what a hint says. */
void gs_record_check_hints(const gs_record_format *format, const gs_task *task, gs_stats *stats);

#endif
