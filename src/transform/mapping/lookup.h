/* Finding the rows of a table by id, within a partition.
 *
 * Values match by their text, so 7, 7.0 and "7" are one id, and "007" is another. A null partition has no text. */
#ifndef GS_TRANSFORM_MAPPING_LOOKUP_H
#define GS_TRANSFORM_MAPPING_LOOKUP_H

#include "arrow/table.h"
#include "text/json/json.h"

/* Whether a cell gives a mapping no value. An arrow.json column has two ways to say so. */
static inline bool gs_cell_is_nothing(gs_cell cell)
{
    return gs_cell_is_missing(cell) ||
           (cell.type->kind == GS_KIND_JSON && gs_text_equal(gs_text_trim(gs_cell_text(cell)), GS_TEXT("null")));
}

/* These append the text of a value that is not missing. */
void gs_key_append_double(gs_buffer *key, double value);
gs_status gs_key_append_cell(gs_buffer *key, gs_cell cell, gs_error *error);
void gs_key_append_json(gs_buffer *key, const gs_json *value);

/* Either the table's rows are added first, to an index that serves any number of searches. Or, if it `scans`, the ids
 * of one search come first, and the table's rows are only compared with them. Zeroed is an empty index. */
typedef struct gs_lookup {
    bool scans;
    gs_buffer key;   /* The caller appends a partition's text, if there is one, and then each id's in turn. */
    gs_buffer found; /* Rows, as size_t. */

    size_t id_start, row_count;
    gs_names keys;
    gs_buffer last_rows;    /* A size_t for each key. */
    gs_buffer earlier_rows; /* A size_t for each row: the one before it with the same key, or GS_NO_INDEX. */
    bool has_repeats;
} gs_lookup;

static inline void gs_lookup_start_key(gs_lookup *lookup)
{
    lookup->key.size = lookup->id_start = 0;
}

static inline void gs_lookup_end_partition(gs_lookup *lookup)
{
    gs_buffer_append_char(&lookup->key, '\xff'); /* UTF-8 has no such byte. */
    lookup->id_start = lookup->key.size;
}

/* Starts a key with a cell, or with no partition for NULL. */
gs_status gs_lookup_start_partition(gs_lookup *lookup, const gs_cell *partition, gs_error *error);

/* Adds the table's next row under the key. One without an id is never found. */
gs_status gs_lookup_add_row(gs_lookup *lookup, bool has_id, gs_error *error);

/* Adds all rows of a table. `partitions` may be GS_NO_INDEX. */
gs_status gs_lookup_add_table(gs_lookup *lookup, const gs_table *table, size_t ids, size_t partitions,
                              const gs_host *host, gs_error *error);

/* Adds the key's id to the search, which starts when the caller empties `found`, and takes it off the key. */
gs_status gs_lookup_search(gs_lookup *lookup, gs_error *error);

/* The rows of a search, each once and in the table's order. */
typedef struct gs_picked {
    const size_t *rows;
    size_t count;
    bool is_list; /* Else it is the one row's value, or null for none. */
} gs_picked;

/* A list of ids gives a list of all their rows. One id gives its last row or, with `takes_all`, a list if it has
 * several. */
gs_status gs_lookup_finish(gs_picked *picked, gs_lookup *lookup, bool ids_are_list, bool takes_all, gs_error *error);

void gs_lookup_free(gs_lookup *lookup);

#endif
