/* Which row of a CSV file is its header, and which separator cuts it. */
#ifndef GS_READ_CSV_LAYOUT_H
#define GS_READ_CSV_LAYOUT_H

#include "base/names.h"
#include "read/csv/chunk.h"

/* The header is among the first rows, and is judged by a few below it. */
#define GS_MOST_TITLE_ROWS 12
#define GS_ROWS_COMPARED 8

/* The start of a file. */
typedef struct gs_csv_sample {
    gs_csv_chunk chunk;
    bool at_end;
    const gs_names *known; /* The names to expect, folded by gs_fold_name. May be empty. */
    gs_buffer scratch;
} gs_csv_sample;

typedef struct gs_csv_layout {
    char separator;
    size_t row, width; /* Of the header. The width is 0 if the sample shows none. */
    size_t row_width;  /* Differs where a separator ends only the header, or only the rows. */
} gs_csv_layout;

/* `separator` may be 0. Leaves the sample indexed by the one that it found. */
gs_status gs_csv_find_layout(gs_csv_layout *layout, gs_csv_sample *sample, char separator, gs_error *error);

/* A name without outer spaces and in lower case, in a buffer that it replaces the contents of. */
gs_text gs_fold_name(gs_buffer *folded, gs_text name);

#endif
