/* A text file's bytes as UTF-8. */
#ifndef GS_READ_CSV_DECODER_H
#define GS_READ_CSV_DECODER_H

#include <iconv.h>

#include "base/buffer.h"

/* Zeroed is closed. */
typedef struct gs_decoder {
    const char *path;
    const char *encoding; /* NULL for a file that is UTF-8 already. */
    int fd;
    iconv_t converter;
    gs_buffer raw;
    int64_t raw_offset;
    int64_t bytes_left; /* Before the end that gs_decoder_confine set. */
    bool at_end;
} gs_decoder;

static inline bool gs_encoding_is_utf8(const char *encoding)
{
    return !encoding || gs_text_equal_any_case(gs_text_of(encoding), GS_TEXT("utf-8"));
}

/* Borrows the strings. `encoding` may be NULL. */
gs_status gs_decoder_open(gs_decoder *decoder, const char *path, const char *encoding, gs_error *error);

/* Has a UTF-8 file, just opened, read as if it held only these bytes. */
gs_status gs_decoder_confine(gs_decoder *decoder, int64_t start, int64_t end, gs_error *error);

/* Appends what the next `size` bytes of the file hold, and sets `at_end` if there were fewer. */
gs_status gs_decoder_read(gs_buffer *into, gs_decoder *decoder, size_t size, gs_error *error);

void gs_decoder_close(gs_decoder *decoder);

#endif
