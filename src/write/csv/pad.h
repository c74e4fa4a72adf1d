/* Widening a CSV draft whose later chunks brought more columns than its header has. */
#ifndef GS_WRITE_CSV_PAD_H
#define GS_WRITE_CSV_PAD_H

#include "base/buffer.h"
#include "publish/publish.h"

/* How many cells the rows have had, in the order they were written. Zeroed is empty. */
typedef struct gs_csv_widths {
    gs_buffer runs;
} gs_csv_widths;

/* Adds `size` bytes of whole rows. A lack of memory sticks. */
void gs_csv_widths_add(gs_csv_widths *widths, size_t width, size_t size);

/* Replaces the header, and gives each row empty cells up to `width`. */
gs_status gs_csv_pad(const gs_draft *draft, const char *path, size_t old_header_size, gs_text header, size_t width,
                     const gs_csv_widths *widths, gs_error *error);

#endif
