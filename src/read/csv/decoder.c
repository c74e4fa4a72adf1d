#include "read/csv/decoder.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"

gs_status gs_decoder_open(gs_decoder *decoder, const char *path, const char *encoding, gs_error *error)
{
    *decoder = (gs_decoder){.bytes_left = INT64_MAX};
    GS_TRY(gs_file_open_to_read(&decoder->fd, path, error));
    decoder->path = path;
    if (gs_encoding_is_utf8(encoding))
        return GS_OK;
    decoder->converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)decoder->converter == -1) {
        gs_decoder_close(decoder);
        return gs_fail(error, GS_ERROR_ARGUMENT, "the encoding %s is unknown", GS_QUOTE_STRING(encoding));
    }
    decoder->encoding = encoding;
    return GS_OK;
}

gs_status gs_decoder_confine(gs_decoder *decoder, int64_t start, int64_t end, gs_error *error)
{
    decoder->bytes_left = end - start;
    return lseek(decoder->fd, start, SEEK_SET) < 0 ? gs_fail_errno(error, "cannot read %s", decoder->path) : GS_OK;
}

static gs_status convert(gs_buffer *into, gs_decoder *decoder, gs_error *error)
{
    char *in = decoder->raw.data;
    size_t in_left = decoder->raw.size, out_left = 4 * in_left + GS_SLACK;
    char *out = gs_buffer_reserve(into, out_left);
    if (!out)
        return gs_fail_memory(error);
    bool is_whole = iconv(decoder->converter, &in, &in_left, &out, &out_left) != (size_t)-1;
    decoder->raw_offset += in - decoder->raw.data;
    /* EINVAL is a character that the next read completes. */
    if (!is_whole && (errno != EINVAL || decoder->at_end))
        return gs_fail(error, GS_ERROR_DATA, "%s: byte %" PRId64 " is not %s; pass the right encoding=", decoder->path,
                       decoder->raw_offset, decoder->encoding);
    if (decoder->at_end) /* Some converters hold a character back, in case an accent follows. */
        iconv(decoder->converter, NULL, NULL, &out, &out_left);
    gs_buffer_commit(into, out);
    memmove(decoder->raw.data, in, in_left);
    decoder->raw.size = in_left;
    return GS_OK;
}

gs_status gs_decoder_read(gs_buffer *into, gs_decoder *decoder, size_t size, gs_error *error)
{
    gs_buffer *bytes = decoder->encoding ? &decoder->raw : into;
    size_t before = bytes->size;
    size_t most = (int64_t)size < decoder->bytes_left ? size : (size_t)decoder->bytes_left;
    GS_TRY(gs_file_read(bytes, decoder->fd, most, decoder->path, error));
    decoder->bytes_left -= (int64_t)(bytes->size - before);
    decoder->at_end = bytes->size - before < size;
    return decoder->encoding ? convert(into, decoder, error) : GS_OK;
}

void gs_decoder_close(gs_decoder *decoder)
{
    if (decoder->path)
        close(decoder->fd);
    if (decoder->encoding)
        iconv_close(decoder->converter);
    gs_buffer_free(&decoder->raw);
    *decoder = (gs_decoder){0};
}
