/* A column being read: what it is declared to be, what its cells have shown, and the type that follows. */
#ifndef GS_READ_COLUMN_H
#define GS_READ_COLUMN_H

#include "arrow/builder.h"
#include "value/choose.h"

typedef struct gs_column {
    gs_declaration declared;
    gs_buffer schema; /* The catalog's, if that decides the column. Its type carries it on. */
    const gs_dialect_rules *dialect;
    bool is_stored; /* Its Arrow cells already have the right type, so they pass through. */
    /* Its type depends on cells that `stats` lacks. A cast then tries `type` as a guess, and reports as bad any cell
     * that could change it. */
    bool needs_stats;
    gs_stats stats;
    gs_value_type type;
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
    bool allows_decimal_comma;
} gs_text_cells;

static inline gs_text gs_text_of_cell(gs_text_cell cell)
{
    return (gs_text){cell.data, cell.size};
}

/* One thread's working memory for inference and casts. Zeroed is ready. */
typedef struct gs_caster {
    gs_json_parser parser;
    /* Hears of each cell that does not fit, which becomes null. `problem` follows the value in a sentence. */
    void (*on_bad_cell)(void *context, gs_text_cell cell, const char *problem, bool may_be_null);
    void *context;
} gs_caster;

/* Adds what the cells show to `stats`. Cells that do not fit are left for the cast to report. */
gs_status gs_column_infer(gs_stats *stats, const gs_column *column, const gs_text_cells *cells, gs_caster *caster,
                          gs_error *error);

/* Whether an undeclared column has shown itself to be text, which no further cell can change. */
static inline bool gs_column_is_surely_text(const gs_stats *stats)
{
    return stats->facts & GS_FACT_INFERRED && stats->kinds & GS_HAS(GS_JSON_STRING);
}

/* Appends a row for each of the cells' rows. */
gs_status gs_column_cast(gs_builder *builder, const gs_column *column, const gs_text_cells *cells, gs_caster *caster,
                         gs_error *error);

#endif
