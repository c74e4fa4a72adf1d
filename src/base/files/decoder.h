/* A text file's bytes as UTF-8. The host inflates gzip, which is known by its first bytes, and converts encodings. */
#ifndef GS_BASE_FILES_DECODER_H
#define GS_BASE_FILES_DECODER_H

#include "base/buffer.h"
#include "base/files/pin.h"

/* Zeroed is closed. */
typedef struct gs_decoder {
    const char *path;
    const gs_pin *pin;
    int fd;
    gs_byte_source source; /* Has `next` if the host decodes the file. Then only the calling thread may read. */
    int64_t bytes_left;    /* Before the end that gs_decoder_confine set. */
    bool at_end;
} gs_decoder;

/* Borrows its arguments, of which `pin`, `encoding` and `host` may be NULL. With a pin, that is the file to open, and
 * each read checks it. Close the decoder also after a failure. */
gs_status gs_decoder_open(gs_decoder *decoder, const char *path, const gs_pin *pin, const char *encoding,
                          const gs_host *host, gs_error *error);

/* Has a file that needs no decoding, just opened, read as if it held only these bytes. */
gs_status gs_decoder_confine(gs_decoder *decoder, int64_t start, int64_t end, gs_error *error);

/* Appends the next `size` bytes or somewhat more, and sets `at_end` if there were fewer. */
gs_status gs_decoder_read(gs_buffer *into, gs_decoder *decoder, size_t size, gs_error *error);

void gs_decoder_close(gs_decoder *decoder);

#endif
