/* A column being read: what it is to become, and what its cells have shown. */
#ifndef GS_READ_COLUMN_H
#define GS_READ_COLUMN_H

#include "arrow/builder.h"
#include "value/json_stats.h"

typedef enum gs_target {
    GS_AS_INFERRED, /* Until a survey has chosen one of the others. */
    GS_AS_STORED,
    GS_AS_TEXT,
    GS_AS_INTEGER,
    GS_AS_NUMBER,
    GS_AS_BOOLEAN,
    GS_AS_DATETIME,
    GS_AS_NESTED,
} gs_target;

/* What a survey of the cells can find. */
enum gs_found {
    GS_FOUND_DAY_FIRST = GS_DAY_FIRST,
    GS_FOUND_MONTH_FIRST = GS_MONTH_FIRST,
    GS_FOUND_FINE_TIME = 1 << 2, /* Digits past microseconds. */
    GS_FOUND_FAR_TIME = 1 << 3,  /* Outside the range of nanoseconds. */
    GS_FOUND_GAP = 1 << 4,
    GS_FOUND_WORD = 1 << 5, /* NA or inf: a null or a number beside numbers, but text on its own. */
    GS_FOUND_BOOLEAN = 1 << 6,
    GS_FOUND_INTEGER = 1 << 7,
    GS_FOUND_FRACTION = 1 << 8,
    GS_FOUND_INFINITY = 1 << 9,
    GS_FOUND_TEXT = 1 << 10,
    GS_FOUND_PAST_DOUBLE = 1 << 11,
    GS_FOUND_PAST_INT64 = 1 << 12,
    GS_FOUND_DECIMAL_POINT = 1 << 13, /* These two only in files cut at semicolons. */
    GS_FOUND_DECIMAL_COMMA = 1 << 14,
};

typedef struct gs_findings {
    unsigned facts;
    gs_json_stats seen; /* Of nested cells. */
} gs_findings;

typedef struct gs_column {
    gs_target target;
    unsigned containers; /* The JSON kinds that a nested column allows. */
    gs_habits habits;
    bool needs_survey;
    bool needs_every_number; /* Its survey must not skip the cells that look harmless. */
    bool is_guessed;         /* Its target was inferred from the first rows, and the cast checks it on the rest. */
    gs_findings found;
} gs_column;

/* The cells of some rows of one column, nulls left out. Each is followed by GS_SLACK readable bytes. */
typedef struct gs_text_cell {
    const char *data;
    uint32_t size;
    uint32_t row;
} gs_text_cell;

typedef struct gs_text_cells {
    const gs_text_cell *items;
    size_t count;
    size_t row_count;
    size_t byte_count;
    bool may_have_decimal_commas;
} gs_text_cells;

static inline gs_text gs_text_of_cell(gs_text_cell cell)
{
    return (gs_text){cell.data, cell.size};
}

/* One thread's working memory for surveys and casts. Zeroed is ready. */
typedef struct gs_caster {
    gs_json_parser parser;
    gs_buffer number, ungrouped;
    /* Hears of each cell that does not fit, which becomes null. `problem` follows the value in a sentence. */
    void (*on_bad_cell)(void *context, gs_text_cell cell, const char *problem);
    void *context;
} gs_caster;

void gs_caster_free(gs_caster *caster);

/* Respells a number of a file cut at semicolons with a decimal point: 1,5 and 1.234,5. Adds the mark it had to
 * `facts`. Returns false for 1.234 or 1,234 where that could be thousands: in an integer column, or beside cells with
 * the other mark. */
bool gs_respell_number(gs_text *text, unsigned *facts, gs_caster *caster, const gs_column *column);

/* Takes out marks between thousands that can be nothing else, as in 1,234.5 or 1 234, and makes U+2212 a minus. */
gs_text gs_ungroup_number(gs_text text, gs_caster *caster);

/* Adds what the cells show to `found`. Cells that do not fit are left for the cast to report. */
gs_status gs_column_survey(gs_findings *found, const gs_column *column, const gs_text_cells *cells, gs_caster *caster,
                           gs_error *error);

/* The target for a column that no schema decides, if these are the facts of all its cells. */
gs_target gs_column_infer(const gs_column *column, unsigned facts);

/* Settles an inferred target, and fills a zeroed type for the column from what was found. */
gs_status gs_column_choose_type(gs_type *type, gs_column *column, gs_error *error);

/* Appends a row for each of the cells' rows. Before its survey, a column reports as bad any cell that would change
 * its type. */
gs_status gs_column_cast(gs_builder *builder, const gs_column *column, const gs_text_cells *cells, gs_caster *caster,
                         gs_error *error);

#endif
