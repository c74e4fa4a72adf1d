/* Thrift's compact protocol, in which a Parquet footer is written. A value is read in place, from its encoded bytes. */
#ifndef GS_PARQUET_THRIFT_H
#define GS_PARQUET_THRIFT_H

#include "base/buffer.h"

/* The protocol's own numbers. A boolean field has its value in its type. */
typedef enum gs_thrift_type {
    GS_THRIFT_NONE,
    GS_THRIFT_TRUE,
    GS_THRIFT_FALSE,
    GS_THRIFT_I8,
    GS_THRIFT_I16,
    GS_THRIFT_I32,
    GS_THRIFT_I64,
    GS_THRIFT_DOUBLE,
    GS_THRIFT_BINARY,
    GS_THRIFT_LIST,
    GS_THRIFT_SET,
    GS_THRIFT_MAP,
    GS_THRIFT_STRUCT,
    GS_THRIFT_UUID,
} gs_thrift_type;

/* A well-formed value. Zeroed is one that is absent. */
typedef struct gs_thrift {
    gs_thrift_type type;
    gs_text bytes;
} gs_thrift;

/* The struct that `bytes` start with, or an absent value if that is malformed. */
gs_thrift gs_thrift_parse(gs_text bytes);

/* A place among the fields of a struct or the items of a list. Any other value has none. */
typedef struct gs_thrift_cursor {
    gs_text rest;
    uint64_t items_left;
    int id; /* Of the field. */
    gs_thrift value;
} gs_thrift_cursor;

gs_thrift_cursor gs_thrift_fields(gs_thrift value);
bool gs_thrift_next_field(gs_thrift_cursor *cursor);
gs_thrift_cursor gs_thrift_items(gs_thrift value);
bool gs_thrift_next_item(gs_thrift_cursor *cursor);

/* Fills `fields` by id, in one pass. Higher ids are passed over. */
void gs_thrift_unpack(gs_thrift *fields, size_t count, gs_thrift value);

/* -1 for a value that is no integer. */
int64_t gs_thrift_integer(gs_thrift value);
/* Empty for a value that is no string. */
gs_text gs_thrift_text(gs_thrift value);

/* A struct that is being written. Start with a `last_id` of 0. */
typedef struct gs_thrift_writer {
    gs_buffer *out;
    int last_id;
} gs_thrift_writer;

/* Writes nothing for a value that is absent. */
void gs_thrift_write(gs_thrift_writer *writer, int id, gs_thrift value);
void gs_thrift_write_i64(gs_thrift_writer *writer, int id, int64_t number);
void gs_thrift_write_text(gs_thrift_writer *writer, int id, gs_text text);
/* These two start a field, and the caller goes on to write its one struct, or `count` of them. */
void gs_thrift_start_struct(gs_thrift_writer *writer, int id);
void gs_thrift_start_list(gs_thrift_writer *writer, int id, size_t count);
void gs_thrift_end(gs_thrift_writer *writer);

#endif
