#include "base/files/decoder.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/files/file.h"

static bool starts_as_gzip(int fd)
{
    unsigned char magic[2];
    return pread(fd, magic, sizeof magic, 0) == sizeof magic && magic[0] == 0x1f && magic[1] == 0x8b;
}

gs_status gs_decoder_open(gs_decoder *decoder, const char *path, const gs_pin *pin, const char *encoding,
                          const gs_host *host, gs_error *error)
{
    *decoder = (gs_decoder){0};
    int fd = open(pin ? pin->path : path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return gs_fail_errno(error, "cannot read %s", path);
    *decoder = (gs_decoder){.path = path, .pin = pin, .fd = fd, .bytes_left = INT64_MAX};
    bool is_gzip = starts_as_gzip(fd);
    if (encoding && gs_text_equal_any_case(gs_text_of(encoding), GS_TEXT("utf-8")))
        encoding = NULL;
    if (!is_gzip && !encoding)
        return GS_OK;
    gs_byte_source source;
    gs_status status = host && host->decode ? host->decode(&source, host->context, fd, is_gzip, encoding, error)
                                            : gs_system_decode(&source, NULL, fd, is_gzip, encoding, error);
    if (status == GS_OK)
        decoder->source = source;
    return gs_error_locate(error, status, "%s", path);
}

gs_status gs_decoder_confine(gs_decoder *decoder, int64_t start, int64_t end, gs_error *error)
{
    decoder->bytes_left = end - start;
    return lseek(decoder->fd, start, SEEK_SET) < 0 ? gs_fail_errno(error, "cannot read %s", decoder->path) : GS_OK;
}

static gs_status read_from_host(gs_buffer *into, gs_decoder *decoder, size_t size, gs_error *error)
{
    for (size_t end = into->size + size; into->size < end && !decoder->at_end && !into->failed;) {
        gs_text piece;
        gs_status status = decoder->source.next(&piece.data, &piece.size, decoder->source.state, error);
        GS_TRY(gs_error_locate(error, status, "%s", decoder->path));
        decoder->at_end = piece.size == 0;
        gs_buffer_append_text(into, decoder->at_end ? GS_TEXT("") : piece);
    }
    gs_buffer_reserve(into, 0);
    return gs_buffer_check(into, error);
}

static gs_status read_as_it_is(gs_buffer *into, gs_decoder *decoder, size_t size, gs_error *error)
{
    size_t before = into->size;
    size_t most = (int64_t)size < decoder->bytes_left ? size : (size_t)decoder->bytes_left;
    GS_TRY(gs_file_read(into, decoder->fd, most, decoder->path, error));
    decoder->bytes_left -= (int64_t)(into->size - before);
    decoder->at_end = into->size - before < size;
    return GS_OK;
}

gs_status gs_decoder_read(gs_buffer *into, gs_decoder *decoder, size_t size, gs_error *error)
{
    GS_TRY((decoder->source.next ? read_from_host : read_as_it_is)(into, decoder, size, error));
    /* After the read, so that no byte written since the file was pinned gets through. */
    return decoder->pin ? gs_pin_check(decoder->pin, decoder->fd, error) : GS_OK;
}

void gs_decoder_close(gs_decoder *decoder)
{
    if (decoder->source.close)
        decoder->source.close(decoder->source.state);
    if (decoder->path)
        close(decoder->fd);
    *decoder = (gs_decoder){0};
}
