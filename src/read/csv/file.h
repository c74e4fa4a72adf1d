/* A CSV file: how it is laid out, and its rows in checked chunks. */
#ifndef GS_READ_CSV_FILE_H
#define GS_READ_CSV_FILE_H

#include "base/files/decoder.h"
#include "read/csv/layout.h"

typedef struct gs_csv_file {
    const char *path;
    const gs_pin *pin; /* May be NULL, as may the encoding. */
    const char *encoding;
    bool is_decoded; /* By the host, so that it can be read only from its start, and on the calling thread. */
    /* Written by `load`, so nothing is guessed: it is UTF-8 with commas, its first line is the header, and with one
     * column an empty line is a null. */
    bool is_loaded;
    char separator;
    gs_strings names;   /* The header's cells, one for each of a row's. None for a file without rows. */
    size_t blank_count; /* How many of the last have no name and no values, as when every line ends with a separator. */
    size_t header_size; /* The decoded bytes before the first row of data, and the line that is on. */
    int64_t first_line;
    int64_t start, end; /* Unless `end` is 0, the only bytes to read. Then `first_line` is that of `start`. */
} gs_csv_file;

/* Finds the header, and the separator if that is 0, of a file whose path and encoding are set. `known` holds the
 * names to expect, folded by gs_fold_name; it may be empty. Free `names` also after a failure. */
gs_status gs_csv_read_header(gs_csv_file *file, const gs_names *known, const gs_host *host, gs_error *error);

/* Cuts a file into chunks of whole rows. Zeroed is closed. */
typedef struct gs_csv_splitter {
    const gs_csv_file *file;
    gs_decoder decoder;
    gs_buffer rest; /* Read, but not yet in a chunk. */
    int64_t line;
    bool is_done;
} gs_csv_splitter;

gs_status gs_csv_splitter_open(gs_csv_splitter *splitter, const gs_csv_file *file, const gs_host *host,
                               gs_error *error);

/* Fills and marks the next chunk, of about `size` bytes. The last one sets `is_done`. */
gs_status gs_csv_split(gs_csv_chunk *chunk, gs_csv_splitter *splitter, size_t size, gs_error *error);

void gs_csv_splitter_close(gs_csv_splitter *splitter);

/* Indexes a chunk, keeps at most `most_rows`, and checks that they are as wide as the header. */
gs_status gs_csv_check_rows(gs_csv_chunk *chunk, const gs_csv_file *file, int64_t most_rows, gs_error *error);

/* Checks that the cells of those rows are UTF-8, and within the limit. */
gs_status gs_csv_check_text(const gs_csv_chunk *chunk, const gs_csv_file *file, gs_error *error);

/* The error for a marked chunk that has no whole row and never will, or GS_OK if more bytes could give it one. */
gs_status gs_csv_check_stuck(const gs_csv_chunk *chunk, const gs_csv_file *file, gs_error *error);

#define GS_NOT_UTF8 "is not UTF-8; pass the file's own with encoding=, such as \"cp1252\" or \"utf-16\""

#endif
