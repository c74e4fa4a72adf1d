/* What the parts of loading share.
 *
 * A later line may add a column or change a type. So each stream's records are spooled as CSV, which holds any value
 * as it was written, while its columns learn what they hold. Types are settled when the input has ended. */
#ifndef GS_SINGER_LOAD_H
#define GS_SINGER_LOAD_H

#include "catalog/catalog.h"
#include "singer/key_index.h"
#include "singer/load/spool.h"
#include "singer/reader.h"

/* What a value can be, after the gs_json_kind that it is. A set of both has a GS_HAS bit for each. A number that is
 * whole, such as 7.0, has the kind of a number but not the trait of a fraction. */
typedef enum gs_trait {
    GS_TRAIT_FRACTION = GS_JSON_OBJECT + 1,
    GS_TRAIT_EMPTY,
    GS_TRAIT_NO_TIME, /* A string, not empty, that is no date-time. */
    /* These matter to Parquet alone, whose types would change the value. */
    GS_TRAIT_PAST_INT64,
    GS_TRAIT_PAST_DOUBLE,
    GS_TRAIT_PAST_TIMESTAMP,
    GS_TRAIT_COUNT,
} gs_trait;

#define GS_KIND_TRAITS (GS_HAS(GS_TRAIT_FRACTION) - 1)
#define GS_PARQUET_TRAITS (GS_HAS(GS_TRAIT_PAST_INT64) | GS_HAS(GS_TRAIT_PAST_DOUBLE) | GS_HAS(GS_TRAIT_PAST_TIMESTAMP))

/* These may leave out the traits that are `known`. */
unsigned gs_string_traits(gs_text text, unsigned known);
unsigned gs_number_traits(gs_text text, gs_json_kind kind, unsigned known);

typedef enum gs_storage {
    GS_STORE_TEXT,
    GS_STORE_INT64,
    GS_STORE_DOUBLE,
    GS_STORE_BOOLEAN,
    GS_STORE_TIMESTAMP
} gs_storage;

typedef struct gs_loaded_column {
    unsigned traits;
    int64_t first_lines[GS_TRAIT_COUNT];
    gs_buffer definition; /* Its schema as last declared, if it was; once settled, as the catalog gets it. */
    bool was_redefined;   /* After it had values. */
    gs_storage storage;   /* Once settled. */
} gs_loaded_column;

typedef struct gs_loaded_stream {
    gs_tap_stream stream;
    gs_names names;
    gs_key_index key_index;
    gs_buffer columns; /* A gs_loaded_column for each name. */
    bool is_for_parquet;
    bool has_earlier_files;
    gs_spool spool;

    gs_buffer schema_line; /* The last SCHEMA. */
    gs_buffer keywords;    /* Its schema without the fields, as an object that is not closed. */
    gs_strings keys;
    bool has_keys;
    gs_buffer version; /* The last that was activated. */
} gs_loaded_stream;

typedef struct gs_load {
    gs_singer_reader reader;
    const char *root;
    char *folder;
    bool parquet;
    gs_buffer state;
    gs_buffer scratch;
    gs_skimmer skimmer;
} gs_load;

static inline gs_loaded_stream *gs_load_stream(const gs_load *load, size_t index)
{
    return (gs_loaded_stream *)gs_singer_reader_stream(&load->reader, index);
}

static inline gs_loaded_column *gs_loaded_column_at(const gs_loaded_stream *stream, size_t index)
{
    return (gs_loaded_column *)(void *)stream->columns.data + index;
}

/* Appends a record as a row of the spool, unless it has a field or a trait that is new to the stream. */
const char *gs_load_skim(const gs_tap_stream *stream, const char *at, const char *limit, gs_skimmer *skimmer);

/* load_stream.c */

gs_status gs_load_schema(gs_load *load, gs_loaded_stream *stream, const gs_message *message, gs_error *error);

/* Has the columns learn what is new in a record, and spools it. */
gs_status gs_load_record(gs_load *load, gs_loaded_stream *stream, const gs_json *record, gs_error *error);

gs_status gs_load_rows(gs_load *load, gs_loaded_stream *stream, gs_text rows, gs_error *error);

void gs_loaded_stream_free(gs_tap_stream *stream);

/* Gives each column a definition and a storage that all of its values fit, and warns of what a reader will notice.
 * The catalog defines the columns that no SCHEMA did. */
gs_status gs_load_settle_types(gs_load *load, gs_loaded_stream *stream, const gs_catalog *catalog, gs_error *error);

/* Replaces the draft of a stream's spool with a Parquet file of its settled types. */
gs_status gs_load_write_parquet(gs_load *load, gs_loaded_stream *stream, gs_error *error);

/* Gives the finished drafts, the catalog and the state their names, all or none. Fills the report only then. */
gs_status gs_load_publish(gs_singer_report *report, gs_load *load, gs_error *error);

/* Appends the `old` catalog, which may be NULL, with the entries of the loaded streams added or brought up to date. */
gs_status gs_load_write_catalog(gs_buffer *out, const gs_load *load, const gs_json *old, gs_error *error);

#endif
