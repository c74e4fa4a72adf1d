/* What the parts of gs_singer_map share. */
#ifndef GS_SINGER_MAP_H
#define GS_SINGER_MAP_H

#include "arrow/builder.h"
#include "arrow/stream.h"
#include "singer/map/plan.h"
#include "singer/reader.h"

/* Records that wait for the mapping engine, which takes a table: a column of JSON for each field. */
typedef struct gs_waiting_records {
    gs_names names;
    gs_type type;
    gs_builder rows;
    gs_buffer envelopes; /* The start of each one's line, up to its record, and a line feed. */
    gs_input mapped;     /* The engine's result. Each batch of it is the records that then wait. */
    gs_host host;        /* The engine's. */
    gs_singer_reader *reader;
} gs_waiting_records;

typedef struct gs_mapped_stream {
    gs_tap_stream stream;
    gs_stream_steps steps;
    char *new_name; /* In quotes, or NULL if it keeps its own. */
    bool is_bound;
    gs_document schema_message; /* The tap's last. Its root is NULL for a stream that has sent none. */
    gs_waiting_records waiting;
} gs_mapped_stream;

typedef struct gs_mapper {
    gs_singer_reader reader;
    gs_steps steps;
    int output;
    gs_buffer pending; /* Whole lines that are still to be written. */
    gs_buffer text;
    gs_skimmer skimmer;
    gs_json_parser parser;
} gs_mapper;

/* messages.c */

gs_status gs_mapper_flush(gs_mapper *mapper, gs_error *error);

/* Sends text that is whole lines, but for the line feed if `needs_feed`. */
gs_status gs_mapper_send(gs_mapper *mapper, gs_text lines, bool needs_feed, gs_error *error);

/* Appends a message of the stream under its new name, without the closing brace and the members that `omitted` lists,
 * up to a NULL. */
void gs_mapper_write_envelope(gs_buffer *out, const gs_mapped_stream *stream, const gs_json *message,
                              const char *const *omitted);

/* Sends the stream's SCHEMA as its steps now stand, if it has one. */
gs_status gs_mapper_send_schema(gs_mapper *mapper, gs_mapped_stream *stream, gs_error *error);

/* Takes the last steps on the record in the mapper's `text`, and sends it after `envelope`. */
gs_status gs_mapper_send_record(gs_mapper *mapper, gs_mapped_stream *stream, gs_text envelope, gs_error *error);

/* mapping.c */

/* Binds the last steps to what the mapping makes of the fields before it. */
gs_status gs_mapper_bind_mapping(gs_mapper *mapper, gs_mapped_stream *stream, gs_error *error);

/* Maps and sends RECORD messages that have had the steps before the mapping. */
gs_status gs_mapper_map_lines(gs_mapper *mapper, gs_mapped_stream *stream, gs_text lines, gs_error *error);

/* Lets the engine see the end of the stream, when it warns of sources that no record had. */
gs_status gs_mapper_end_mapping(gs_mapped_stream *stream, gs_error *error);

void gs_waiting_records_free(gs_waiting_records *waiting);

#endif
