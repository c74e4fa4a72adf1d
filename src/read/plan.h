/* The plan for reading a stream: its parts, its columns united by name, and what each column is to become. */
#ifndef GS_READ_PLAN_H
#define GS_READ_PLAN_H

#include <stdatomic.h>

#include "arrow/table.h"
#include "catalog/ledger.h"
#include "read/column.h"
#include "read/csv/file.h"

typedef enum gs_part_kind { GS_PART_CSV, GS_PART_PARQUET, GS_PART_TABLE } gs_part_kind;

typedef struct gs_part {
    gs_part_kind kind;
    char *path; /* NULL for a table. */
    gs_pin pin;
    gs_csv_file csv;
    gs_table stored; /* The rows of a table, or just the type of a Parquet file. */
    bool is_adapted; /* Of that file: it has types that a frame library would misread by itself. */
    /* Of a file that `load` wrote: the columns that hold only text, and those in which text is a JSON string. */
    gs_names text_columns, json_columns;
    /* For each column of the plan, its place in this part. Those past `place_count`, or at GS_NO_INDEX, are absent. */
    size_t *places;
    size_t place_count;
    /* Unless `group_end` is 0, the only row groups to read, and the row that they start at. */
    int64_t group_start, group_end, first_row;
} gs_part;

/* A scan is a plan whose types are settled. It does not change after that. */
struct gs_scan {
    atomic_size_t references;
    gs_scan *whole; /* For a view, the plan that owns all that the members point to. */
    gs_host host;
    unsigned threads;
    gs_dialect dialect;
    gs_bad_cell on_bad_cell;
    bool hides_bad_cells;
    gs_date_order date_order;
    int64_t row_limit;
    bool is_projected;
    bool is_whole;  /* All batches go to the host at once, so they can be small enough for the cache. */
    bool is_lean;   /* Batches are small, and are not cut from slabs. */
    char *stream;   /* For the log. NULL for files of no stream. */
    int64_t opened; /* When, by gs_clock_now. */
    char *encoding;
    char *rejects_path;

    gs_part *parts;
    size_t part_count;
    gs_names names;
    gs_column *columns;
    gs_type type;
};

/* Reads the headers, and decides all that can be without looking at cells. With `table`, which it takes, that is
 * the one part. */
gs_status gs_plan_open(gs_scan **plan, const gs_reader *reader, const char *stream, const gs_read_options *options,
                       gs_table *table, bool infer_text, gs_error *error);

/* A plan like `whole`, but with just a copy of this part, or with none for NULL. */
gs_status gs_plan_view(gs_scan **view, gs_scan *whole, const gs_part *part, gs_error *error);

/* Sets the type from the columns' stats so far. */
gs_status gs_plan_choose_types(gs_scan *plan, gs_error *error);

/* Opens the rows of a part that is not CSV. `columns` may be NULL. Close the input also after a failure. */
gs_status gs_part_open_rows(gs_input *input, const gs_scan *plan, const gs_part *part, const char *const *columns,
                            size_t column_count, gs_error *error);

/* The caller's schema, and the catalog's with its keys. Each may be NULL. */
typedef struct gs_declarations {
    const struct gs_shape *given, *catalog;
    const gs_strings *keys;
} gs_declarations;

/* Reads each part's header and unites their columns. */
gs_status gs_plan_unite_columns(gs_scan *plan, gs_declarations declared, const gs_read_options *options,
                                gs_error *error);

gs_status gs_plan_declare_column(gs_scan *plan, size_t index, gs_declarations schemas, const gs_read_options *options,
                                 bool infer_text, gs_error *error);

/* Looks the part's file up in the ledger, and sets `csv.is_loaded` and the lists of columns, whatever its format. */
gs_status gs_part_find_loaded(gs_part *part, const gs_ledger *ledger, gs_error *error);

static inline size_t gs_part_place(const gs_part *part, size_t column)
{
    return column < part->place_count ? part->places[column] : GS_NO_INDEX;
}

#endif
