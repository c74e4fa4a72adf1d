/* What the parts of loading share.
 *
 * A later line may add a column or change a type. So each stream's records are spooled as CSV, which holds any value
 * as it was written, while its columns learn what they hold. Types are settled when the input has ended. */
#ifndef GS_SINGER_LOAD_H
#define GS_SINGER_LOAD_H

#include "catalog/catalog.h"
#include "singer/key_index.h"
#include "singer/load/ledger_writer.h"
#include "singer/load/spool.h"
#include "singer/reader.h"
#include "value/choose.h"

/* A column's stats in one word, so that one test tells whether a value is news: its kinds, this flag, and its facts. */
#define GS_TEXT_AS_JSON GS_HAS(GS_JSON_OBJECT + 1)
#define GS_KIND_BITS (GS_TEXT_AS_JSON - 1)
#define GS_FACT_SHIFT (GS_JSON_OBJECT + 2)
#define GS_FACT_BITS(facts) ((unsigned)(facts) << GS_FACT_SHIFT)

/* The bits of one value. These may leave out those that are `known`. */
unsigned gs_string_bits(gs_text text, unsigned known);
unsigned gs_number_bits(gs_text text, gs_json_kind kind, unsigned known);

typedef struct gs_loaded_column {
    unsigned known; /* The bits that a skimmed value may have. None while the column is outside the stream's section. */
    unsigned shown;
    int64_t first_lines[sizeof(unsigned) * 8]; /* Of each bit. */

    gs_buffer definition;  /* Its schema as last declared, if it was; once settled, as the catalog gets it. */
    gs_format format;      /* As last declared. */
    bool is_typed;         /* By the last SCHEMA. */
    bool is_in_section;    /* The last SCHEMA has it, or a record since then. */
    bool was_redefined;    /* After it had values. */
    gs_value_kind storage; /* In Parquet, once settled. */
} gs_loaded_column;

typedef struct gs_loaded_stream {
    gs_tap_stream stream;
    gs_names names;
    gs_key_index key_index;
    gs_buffer columns;                        /* A gs_loaded_column for each name. */
    bool has_earlier_files, has_others_files; /* That stay. The latter were not loaded, or by an older release. */
    gs_spool spool;

    gs_buffer schema_line; /* The last SCHEMA. */
    gs_buffer keywords;    /* Its schema without the fields, as an object that is not closed. */
    gs_strings keys;
    bool has_keys;
    gs_buffer version;   /* That of the last record. */
    gs_buffer activated; /* The last version that was. */

    gs_buffer sections;     /* Those that have ended. */
    gs_names section_texts; /* What they refer to. */
    int64_t section_start;
    bool has_new_schema;     /* No section that has ended has the last SCHEMA. */
    gs_buffer active_before; /* The version that earlier loads left active. */
} gs_loaded_stream;

typedef struct gs_load {
    gs_singer_reader reader;
    const char *root;
    char *folder;
    bool is_parquet;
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

/* skim.c */

/* Appends a record as a row of the spool, unless it has a field or a bit that is new to the stream. */
const char *gs_load_skim(const gs_tap_stream *stream, const char *at, const char *limit, gs_skimmer *skimmer);

/* stream.c */

gs_status gs_load_schema(gs_load *load, gs_loaded_stream *stream, const gs_message *message, gs_error *error);

/* Has the columns learn what is new in a record, and spools it. */
gs_status gs_load_record(gs_load *load, gs_loaded_stream *stream, const gs_message *message, gs_error *error);

gs_status gs_load_rows(gs_load *load, gs_loaded_stream *stream, gs_text rows, gs_error *error);

void gs_loaded_stream_free(gs_tap_stream *stream);

/* sections.c */

/* Ends the run of records that share a SCHEMA and a version, if there are any or a version is `activated` after them.
 * That may be NULL. The last section may be empty, to hold a SCHEMA that no other has. */
gs_status gs_load_end_section(gs_load *load, gs_loaded_stream *stream, const gs_json *activated, bool is_last,
                              gs_error *error);

/* Adds the members of the ledger's entry for a stream whose types are settled and whose file has its name. */
gs_status gs_load_write_entry(gs_ledger_writer *ledger, gs_load *load, const gs_loaded_stream *stream, gs_error *error);

/* Adds a whole entry for the stream's last schema, unless this load gave it no fields. */
gs_status gs_load_write_last_schema(gs_ledger_writer *ledger, gs_load *load, const gs_loaded_stream *stream,
                                    gs_error *error);

/* types.c */

/* Gives each column a definition and a storage that all of its values fit, and warns of what a reader will notice.
 * The catalog defines the columns that no SCHEMA gave a type. */
gs_status gs_load_settle_types(gs_load *load, gs_loaded_stream *stream, const gs_catalog *catalog, gs_error *error);

/* parquet.c */

/* Replaces the draft of a stream's finished spool with a Parquet file of its settled types. */
gs_status gs_load_write_parquet(gs_load *load, gs_loaded_stream *stream, gs_error *error);

/* publish.c */

/* Whether the load is to remove a file that the folder had before it. */
bool gs_load_retires(const gs_load *load, const gs_reader *folder, const char *path);

/* Gives the finished drafts, the ledger, the catalog and the state their names and retires earlier files, all or none.
 * Fills the report only then. */
gs_status gs_load_publish(gs_singer_report *report, gs_load *load, gs_error *error);

/* catalog.c */

/* Appends the `old` catalog, which may be NULL, with the entries of the loaded streams added or brought up to date. */
gs_status gs_load_write_catalog(gs_buffer *out, const gs_load *load, const gs_json *old, gs_error *error);

/* The version that a catalog's entry has as the active one, or NULL. */
const gs_json *gs_load_active_version(const gs_json *entry);

#endif
