/* Rows as JSON objects: the encoder behind Singer, JSON and JSON Lines. */
#ifndef GS_WRITE_RECORD_H
#define GS_WRITE_RECORD_H

#include "write/conform.h"
#include "write/encode.h"

typedef struct gs_record_field {
    gs_encoding way;
    bool objects_as_text;
    const gs_shape *shape;
    size_t key_start, key_size; /* In the format's `keys`, where "name": is followed by null and a comma. */
} gs_record_field;

typedef struct gs_record_format {
    /* Set by the caller. The texts are followed by GS_SLACK readable bytes. */
    gs_text opening; /* Up to and with the record's brace. */
    gs_text closing; /* From its closing brace on. */
    const gs_shape *shape;
    bool keep_nulls, objects_as_text, trim_nulls, null_booleans_as_false;
    bool notes_values;

    gs_record_field *fields;
    size_t field_count;
    gs_buffer keys;
    size_t row_room; /* Enough for any row, but for its text and nested values. */
} gs_record_format;

/* Free the format also after a failure. */
gs_status gs_record_format_prepare(gs_record_format *format, const gs_type *type, gs_error *error);
void gs_record_format_free(gs_record_format *format);

/* The state of an encoding task, and what the task's rows were. */
typedef struct gs_record_state {
    size_t field_count;
    struct gs_column_encoder *lanes;
    uint64_t *present; /* Which fields the rows at hand have values for. */
    gs_buffer pieces;  /* Their staged values. */
    int64_t *null_counts;
    gs_json_stats *seen; /* Of conformed fields, nulls that are omitted left out. Whoever reads one frees it. */
    gs_conformer conformer;
    gs_json_parser cell_parser, text_parser;
    gs_buffer spelled;
} gs_record_state;

/* Encodes the input's rows, and hands each task's text and gs_record_state to `consume`. The context starts with the
 * format. */
gs_status gs_encode_records(gs_input *input, void *context, gs_task_step consume, const gs_host *host, gs_error *error);

/* Appends a value of a spelled or conformed field. */
gs_status gs_record_write_value(gs_buffer *out, const gs_record_format *format, size_t field, gs_cell cell,
                                gs_record_state *state, gs_error *error);

#endif
