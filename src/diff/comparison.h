/* What the files of a comparison share.
 *
 * It takes up to three passes. The first counts the old side's rows by their digests. The second strikes out those
 * that the new side has too, and sets its other rows aside. If any are left on either side, the third reads the old
 * side again, and pairs what is left of it with those rows by key. So only rows that differ are ever kept. */
#ifndef GS_DIFF_COMPARISON_H
#define GS_DIFF_COMPARISON_H

#include "gluestick/diff.h"

#include "base/files/pin.h"
#include "diff/row.h"
#include "diff/spool.h"

#define GS_SNAPSHOT_SUFFIX ".snapshot"

typedef enum gs_side { GS_OLD, GS_NEW } gs_side;
typedef enum gs_diff_pass { GS_PASS_COUNT, GS_PASS_MATCH, GS_PASS_PAIR } gs_diff_pass;
typedef enum gs_diff_format { GS_DIFF_SINGER, GS_DIFF_RECORDS, GS_DIFF_CSV, GS_DIFF_PARQUET } gs_diff_format;

typedef struct gs_diff_file {
    char *path;
    struct gs_diff_stream *stream; /* NULL for Singer, which names its own. */
    gs_diff_format format;
    gs_pin pin;
    gs_buffer digests; /* Of each row, for a table of the old side. */
} gs_diff_file;

/* How a field, or a path within one, is declared on each side. NULL where it is not, and "" if it has no type. */
typedef struct gs_declared {
    char *as[2];
} gs_declared;

typedef struct gs_field_tally {
    int64_t changed, null_or_absent;
} gs_field_tally;

typedef struct gs_diff_stream {
    char *name;
    gs_row_shape shape;
    gs_buffer tallies; /* Of gs_field_tally, for each field. */

    bool is_on[2], is_in_singer;
    gs_diff_format formats[2];
    gs_strings declared_keys[2];
    gs_names paths;
    gs_buffer declared; /* Of gs_declared, for each path. */

    gs_digest_map old_rows; /* How many rows of each digest are yet to be matched. */
    bool has_chosen_key;
    gs_buffer key;         /* The numbers of its fields. */
    gs_buffer unmatched;   /* Of the new side's rows that were set aside. */
    gs_digest_map waiting; /* From a key to the last of those that has it, plus one. */

    int64_t rows[2], same, changed, null_or_absent, removed, added;
    gs_buffer examples; /* JSON objects, with commas between. */
} gs_diff_stream;

typedef struct gs_comparison {
    gs_diff_options options;
    const char *roots[2];
    gs_buffer files[2]; /* Of gs_diff_file. */
    gs_diff_pass pass;
    gs_names names;
    gs_buffer streams; /* A gs_diff_stream pointer for each name. */
    gs_diff_spool spool;
    gs_buffer scratch;
} gs_comparison;

static inline gs_side gs_side_of(const gs_comparison *c)
{
    return c->pass == GS_PASS_MATCH ? GS_NEW : GS_OLD;
}

static inline gs_diff_stream *gs_diff_stream_at(const gs_comparison *c, size_t index)
{
    return ((gs_diff_stream *const *)(const void *)c->streams.data)[index];
}

/* files.c */

/* Lists the files of both sides. */
gs_status gs_diff_list_files(gs_comparison *c, const char *const paths[2], gs_error *error);

/* streams.c */

/* Finds the stream or adds it. */
gs_status gs_diff_stream_of(gs_diff_stream **stream, gs_comparison *c, gs_text name, gs_error *error);

/* The same for a field. No other thread may be skimming. */
gs_status gs_diff_field_of(size_t *field, const gs_comparison *c, gs_diff_stream *stream, gs_text name,
                           gs_error *error);

/* Whether an item of `ignored` or `keys` means this field. */
bool gs_diff_selects(const char *selector, const gs_diff_stream *stream, gs_text field);
bool gs_diff_ignores(const gs_comparison *c, const gs_diff_stream *stream, gs_text field);

/* Settles which fields identify a row, unless that is done. */
gs_status gs_diff_choose_key(const gs_comparison *c, gs_diff_stream *stream, gs_error *error);

void gs_diff_stream_free(gs_diff_stream *stream);

/* schema.c */

gs_status gs_diff_declare(gs_diff_stream *stream, gs_side side, gs_text path, const char *type, gs_error *error);
gs_status gs_diff_declare_properties(const gs_comparison *c, gs_diff_stream *stream, const gs_json *schema,
                                     gs_error *error);

/* Appends the changes as JSON objects, with commas between. */
void gs_diff_write_schema_changes(gs_buffer *out, const gs_diff_stream *stream);

/* match.c */

/* Takes what a row writer made, as the pass requires. */
gs_status gs_diff_take_rows(gs_comparison *c, gs_diff_stream *stream, gs_text rows, gs_error *error);

/* The same for one parsed record, whose fields may be new. No other thread may be skimming. */
gs_status gs_diff_take_record(gs_comparison *c, gs_diff_stream *stream, const gs_json *record, gs_skimmer *skimmer,
                              gs_error *error);

/* Counts the rows that were set aside and found no partner. */
gs_status gs_diff_count_added(gs_comparison *c, gs_diff_stream *stream, gs_error *error);

/* read_singer.c, read_records.c and read_table.c each give a file's rows to those. */

gs_status gs_diff_read_singer(gs_comparison *c, const gs_diff_file *file, gs_error *error);
gs_status gs_diff_read_records(gs_comparison *c, const gs_diff_file *file, gs_error *error);
gs_status gs_diff_read_table(gs_comparison *c, gs_diff_file *file, gs_error *error);

/* report.c and report_text.c */

gs_status gs_diff_write_report(gs_diff_report *report, const gs_comparison *c, gs_error *error);
gs_status gs_diff_write_text(char **text, const char *json, gs_error *error);

#endif
