/* Finding the rows of a lookup table by id, within a partition.
 *
 * A key is the text of a partition and then that of an id, so values match as they are spelled: 7, 7.0 and "7" are
 * one id, and "007" is another. A null partition is spelled as no text. */
#ifndef GS_TRANSFORM_MAPPING_INDEX_H
#define GS_TRANSFORM_MAPPING_INDEX_H

#include "arrow/cell.h"
#include "base/buffer.h"
#include "base/names.h"
#include "text/json/json.h"

/* These append the text of a value that is not missing. */
void gs_lookup_spell_double(gs_buffer *key, double value);
gs_status gs_lookup_spell_cell(gs_buffer *key, gs_cell cell, gs_error *error);
void gs_lookup_spell_json(gs_buffer *key, const gs_json *value);

/* Drops the zeros that end the fraction of the decimal from `start` on, and then a bare point. */
void gs_lookup_trim_decimal(gs_buffer *key, size_t start);

/* Goes between the partition and the id. UTF-8 has no such byte. */
static inline void gs_lookup_end_partition(gs_buffer *key)
{
    gs_buffer_append_char(key, '\xff');
}

/* Zeroed is empty. */
typedef struct gs_lookup_index {
    gs_names keys;
    gs_buffer last_rows;    /* A size_t for each key. */
    gs_buffer earlier_rows; /* A size_t for each row: the one before it with the same key, or GS_NO_INDEX. */
} gs_lookup_index;

/* Adds the next row. One whose id is missing has a NULL key, and is never found. */
gs_status gs_lookup_add(gs_lookup_index *index, const gs_buffer *key, gs_error *error);

/* The last row with the key, or GS_NO_INDEX. */
static inline size_t gs_lookup_last(const gs_lookup_index *index, const gs_buffer *key)
{
    size_t at = gs_names_find(&index->keys, gs_buffer_text(key));
    return at == GS_NO_INDEX ? at : ((const size_t *)(const void *)index->last_rows.data)[at];
}

/* Notes the last row with the key, if there is one, in a buffer of size_t. */
void gs_lookup_note(gs_buffer *rows, const gs_lookup_index *index, const gs_buffer *key);

/* Turns the noted rows into all the rows of their keys, each once and in the table's order. */
void gs_lookup_complete(gs_buffer *rows, const gs_lookup_index *index);

void gs_lookup_free(gs_lookup_index *index);

#endif
