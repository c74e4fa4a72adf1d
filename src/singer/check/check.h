/* What the parts of the check share. An error is what some target stops at or loses data by. A warning is for what
 * the Singer specification allows and exports may write on purpose; each is given once. */
#ifndef GS_SINGER_CHECK_H
#define GS_SINGER_CHECK_H

#include "catalog/document.h"
#include "singer/check/rules.h"
#include "singer/reader.h"

typedef struct gs_checked_stream {
    gs_tap_stream stream;
    gs_buffer schema_text; /* The schema and keys of the last SCHEMA. Empty before the first. */
    gs_document schema;
    gs_shape shape;
    gs_schema_rule rule; /* Without a shape, records are not looked into. */
    size_t mark_count;
    bool was_told_of_schema;

    /* A hash of the first record's fields in their order, or 0. */
    uint64_t layout;
    bool is_layout_free;
} gs_checked_stream;

#define GS_EMPTY_LAYOUT UINT64_C(1)

static inline uint64_t gs_layout_add(uint64_t layout, size_t field)
{
    return (layout ^ (field + 2) * 2) * UINT64_C(0x9e3779b97f4a7c15); /* Stays odd. */
}

/* Reports the faults of a SCHEMA, and makes it the stream's. */
gs_status gs_check_schema(gs_singer_reader *reader, gs_checked_stream *stream, const gs_json *message, gs_error *error);

/* Reports each fault of a record. */
gs_status gs_check_record(gs_singer_reader *reader, gs_checked_stream *stream, const gs_json *record, gs_error *error);

/* Passes only a record in which gs_check_record would find nothing. */
const char *gs_check_skim(const gs_tap_stream *stream, const char *at, const char *limit, gs_skimmer *skimmer);

/* The path of a value or a schema within a record, as a list from the inside out. NULL is the record itself. */
typedef struct gs_field_path {
    const struct gs_field_path *outer;
    gs_text name; /* With no data for an item. */
    size_t item;  /* GS_NO_INDEX for any item. */
} gs_field_path;

/* Written as Line[2].Amount, and cut at a character if it is too long. */
typedef struct gs_field_name {
    char text[1024];
} gs_field_name;

gs_field_name gs_field_path_format(const gs_field_path *path);

#define GS_FIELD(path) ((path) ? gs_field_path_format(path).text : NULL)

#endif
