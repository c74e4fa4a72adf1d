/* One column on its way into JSON records.
 *
 * Rows go in blocks. First each column's short values are formatted one after another, in a loop that keeps to one
 * type. Then the rows are put together from those pieces, in a loop that knows no types. Either is free of the
 * unpredictable branches that a single pass over the rows would take. */
#ifndef GS_WRITE_RECORDS_COLUMN_ENCODER_H
#define GS_WRITE_RECORDS_COLUMN_ENCODER_H

#include "base/simd/short_string.h"
#include "write/encode.h"

#define GS_BLOCK_ROWS 64

/* A piece is a byte that gives its size, then a value and a comma. Size 0 leaves the value to the row's loop. */
#define GS_PIECE_SIZE GS_SHORT_STRING_BYTES

typedef struct gs_column_encoder {
    const char *piece; /* The next one. */
    const char *key;
    uint32_t key_size;
    gs_encoding encoding;
    int64_t null_count;
    gs_cell first; /* Of the task. Unset for the encodings that have no loop of their own. */
    const uint8_t *validity;
} gs_column_encoder;

/* Writes a piece for each bit of `rows`, which count from `first_row` of the task, and returns their end.
 * `out` has room for GS_PIECE_SIZE + 1 bytes each, and GS_SLACK more. */
char *gs_column_encoder_run(char *out, gs_column_encoder *column, int64_t first_row, uint64_t rows);

#endif
