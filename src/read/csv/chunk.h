/* The structure of a piece of CSV that starts at the start of a row.
 *
 * Marking finds the separators and line ends that are outside quotes, 64 bytes at a time (after Langdale and Lemire,
 * "Parsing gigabytes of JSON per second", 2019). It shows where the last whole row ends, so it is the serial step.
 * Indexing turns the marks into rows and cells. A quote opens a cell only at that cell's start; elsewhere it is text.
 */
#ifndef GS_READ_CSV_CHUNK_H
#define GS_READ_CSV_CHUNK_H

#include "base/buffer.h"

typedef enum gs_csv_fault { GS_CSV_SOUND, GS_CSV_TEXT_AFTER_QUOTE, GS_CSV_UNCLOSED_QUOTE } gs_csv_fault;

typedef struct gs_csv_row {
    uint32_t first; /* Its first cell, as an index into `ends`. */
    uint32_t width;
} gs_csv_row;

/* Zeroed is empty. All buffers are kept for the next piece. */
typedef struct gs_csv_chunk {
    gs_buffer bytes;
    int64_t first_line;
    bool keeps_empty_lines; /* As rows. Only where lines end with LF alone. */

    /* From marking. */
    size_t whole_size;  /* The bytes of the whole rows before any fault. */
    int64_t line_count; /* Of those. */
    gs_csv_fault fault; /* What is wrong with the row after them. */
    bool has_doubled_quotes;
    gs_buffer marks;

    /* From indexing. */
    gs_buffer ends; /* Of uint32_t: the position of the byte after each cell. */
    gs_buffer rows; /* Of gs_csv_row, blank ones left out. */
} gs_csv_chunk;

/* With `at_end`, the bytes are the last of their file, and get a line end if they lack one. */
gs_status gs_csv_mark(gs_csv_chunk *chunk, char separator, bool at_end, gs_error *error);

/* Where the marks stop after the whole rows: the start of the cell that is broken or unfinished, and its column. */
void gs_csv_find_last_cell(size_t *start, size_t *column, const gs_csv_chunk *chunk);

gs_status gs_csv_index(gs_csv_chunk *chunk, gs_error *error);

/* The number of line ends, where CR LF is one. */
int64_t gs_csv_count_lines(gs_text text);

void gs_csv_chunk_free(gs_csv_chunk *chunk);

static inline size_t gs_csv_row_count(const gs_csv_chunk *chunk)
{
    return chunk->rows.size / sizeof(gs_csv_row);
}

static inline gs_csv_row *gs_csv_rows(const gs_csv_chunk *chunk)
{
    return (gs_csv_row *)(void *)chunk->rows.data;
}

/* A cell as it stands in the file, with any quotes. */
static inline gs_text gs_csv_raw_cell(const gs_csv_chunk *chunk, gs_csv_row row, size_t column)
{
    const uint32_t *end = (const uint32_t *)(const void *)chunk->ends.data + row.first + column;
    uint32_t start = end[-1] + 1;
    return (gs_text){chunk->bytes.data + start, *end - start};
}

/* Without the outer quotes. Inner ones are still doubled. */
static inline gs_text gs_csv_unquote(gs_text raw)
{
    size_t quoted = raw.data[0] == '"'; /* An empty cell's first byte is the separator after it. */
    return (gs_text){raw.data + quoted, raw.size - 2 * quoted};
}

#endif
