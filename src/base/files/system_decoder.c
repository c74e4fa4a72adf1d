/* Decoding for a host that has no way of its own: the system's zlib and iconv. */
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/memory.h"

#define PIECE_BYTES ((size_t)64 << 10)

typedef struct system_source {
    int fd;
    struct gzFile_s *inflater;
    const char *encoding;
    iconv_t converter; /* If there is an encoding. */
    gs_buffer raw, converted;
    int64_t raw_offset;
} system_source;

#ifdef GS_HAS_ZLIB
/* As in zlib.h. Node lends its zlib to addons, but npm brings no header for it. */
struct gzFile_s *gzdopen(int fd, const char *mode);
int gzread(struct gzFile_s *file, void *into, unsigned size);
const char *gzerror(struct gzFile_s *file, int *code);
int gzclose(struct gzFile_s *file);

static gs_status open_inflater(system_source *s, gs_error *error)
{
    int own = fcntl(s->fd, F_DUPFD_CLOEXEC, 0); /* zlib closes what it is given. */
    if (own < 0)
        return gs_fail_errno(error, "cannot read the file");
    if ((s->inflater = gzdopen(own, "rb")))
        return GS_OK;
    close(own);
    return gs_fail_memory(error);
}

static gs_status inflate_piece(system_source *s, gs_error *error)
{
    char *room = gs_buffer_reserve(&s->raw, PIECE_BYTES);
    if (!room)
        return gs_fail_memory(error);
    int size = gzread(s->inflater, room, PIECE_BYTES), code;
    const char *cause = gzerror(s->inflater, &code), *colon = strrchr(cause, ':');
    if (code != 0) /* Also for a file that was cut short, whose last read succeeds. */
        return gs_fail(error, GS_ERROR_DATA, "the gzip data is broken%s", colon ? colon : "");
    s->raw.size += (size_t)size;
    return GS_OK;
}
#else
static gs_status open_inflater(system_source *s, gs_error *error)
{
    (void)s;
    return gs_fail(error, GS_ERROR_HOST, "the file is gzipped, and this gluestick was built without zlib");
}
#define inflate_piece(s, error) GS_OK
#define gzclose(file) (void)0
#endif

static gs_status convert(system_source *s, bool at_end, gs_error *error)
{
    char *in = s->raw.data;
    size_t in_left = s->raw.size, out_left = 4 * in_left + GS_SLACK;
    char *out = gs_buffer_reserve(&s->converted, out_left);
    if (!out)
        return gs_fail_memory(error);
    bool is_whole = iconv(s->converter, &in, &in_left, &out, &out_left) != (size_t)-1;
    s->raw_offset += in - s->raw.data;
    /* EINVAL is a character that the next piece completes. */
    if (!is_whole && (errno != EINVAL || at_end))
        return gs_fail(error, GS_ERROR_DATA, "byte %" PRId64 " is not %s; pass the right encoding=", s->raw_offset,
                       s->encoding);
    if (at_end) /* Some converters hold a character back, in case an accent follows. */
        iconv(s->converter, NULL, NULL, &out, &out_left);
    gs_buffer_commit(&s->converted, out);
    memmove(s->raw.data, in, in_left);
    s->raw.size = in_left;
    return GS_OK;
}

static gs_status next_piece(const char **bytes, size_t *size, void *state, gs_error *error)
{
    system_source *s = state;
    gs_buffer *piece = s->encoding ? &s->converted : &s->raw;
    piece->size = 0;
    for (bool at_end = false; piece->size == 0 && !at_end;) {
        size_t before = s->raw.size;
        GS_TRY(s->inflater ? inflate_piece(s, error) : gs_file_read(&s->raw, s->fd, PIECE_BYTES, "the file", error));
        at_end = s->raw.size == before;
        if (s->encoding)
            GS_TRY(convert(s, at_end, error));
    }
    *bytes = piece->data;
    *size = piece->size;
    return GS_OK;
}

static void close_source(void *state)
{
    system_source *s = state;
    if (s->inflater)
        gzclose(s->inflater);
    if (s->encoding)
        iconv_close(s->converter);
    gs_buffer_free(&s->raw);
    gs_buffer_free(&s->converted);
    free(s);
}

gs_status gs_system_decode(gs_byte_source *source, void *context, int descriptor, bool is_gzip, const char *encoding,
                           gs_error *error)
{
    (void)context;
    system_source *s;
    GS_TRY(gs_allocate(s, 1, error));
    s->fd = descriptor;
    gs_status status = is_gzip ? open_inflater(s, error) : GS_OK;
    if (status == GS_OK && encoding) {
        s->converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)s->converter == -1)
            status = gs_fail(error, GS_ERROR_ARGUMENT, "the encoding %s is unknown", GS_QUOTE_STRING(encoding));
        else
            s->encoding = encoding;
    }
    if (status == GS_OK)
        *source = (gs_byte_source){s, next_piece, close_source};
    else
        close_source(s);
    return status;
}
