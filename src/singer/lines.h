/* Cutting a file or a pipe into chunks of whole lines. */
#ifndef GS_SINGER_LINES_H
#define GS_SINGER_LINES_H

#include "base/buffer.h"

/* Zeroed is closed. */
typedef struct gs_lines {
    const char *name; /* For errors. */
    int fd;
    bool owns_fd, may_block, is_pipe;
    gs_buffer rest; /* The start of a line whose end is still to come. */
    int64_t byte_count;
    bool is_done;
} gs_lines;

/* Reads the file at `path`, which it borrows, or else `descriptor`. */
gs_status gs_lines_open(gs_lines *lines, const char *path, int descriptor, gs_error *error);

/* Replaces the chunk with the next lines, then a line feed that its size leaves out, then GS_SLACK zeros. Only the
 * last line of all may lack its own line feed. It returns soon, so the chunk may be empty before `is_done`. */
gs_status gs_lines_next(gs_buffer *chunk, gs_lines *lines, gs_error *error);

/* Whole lines of a file that are yet to be read. */
typedef struct gs_line_span {
    int64_t start;
    size_t size;
} gs_line_span;

/* Passes over the next lines of a file without reading them, so that many threads can. The span is empty where only
 * gs_lines_next will do: in a pipe, near the end, and after a very long line. */
gs_line_span gs_lines_claim(gs_lines *lines);

/* Replaces the chunk with a span's lines, as gs_lines_next would. Runs on any thread. */
gs_status gs_lines_fetch(gs_buffer *chunk, const gs_lines *lines, gs_line_span span, gs_error *error);

void gs_lines_close(gs_lines *lines);

#endif
