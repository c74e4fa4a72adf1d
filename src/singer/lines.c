#include "singer/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

/* With what is made of it, a chunk fits a core's own cache. */
#define CHUNK_BYTES ((size_t)256 << 10)
#define PROBE_BYTES ((size_t)2 << 10)
#define MILLISECONDS_OF_PATIENCE 50

gs_status gs_lines_open(gs_lines *lines, const char *path, int descriptor, gs_error *error)
{
    *lines = (gs_lines){.name = path ? path : descriptor == STDIN_FILENO ? "standard input" : "the input"};
    /* Opening a named pipe would otherwise wait for its writer, deaf to interrupts. */
    lines->fd = path ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : descriptor;
    lines->owns_fd = path && lines->fd >= 0;
    struct stat file;
    if ((path && lines->fd < 0) || fstat(lines->fd, &file) != 0)
        return gs_fail_errno(error, "cannot read %s", lines->name);
    lines->may_block = !S_ISREG(file.st_mode);
    lines->is_pipe = S_ISFIFO(file.st_mode);
    return GS_OK;
}

/* Reads what there is after waiting at most `patience` milliseconds. Fails with EAGAIN if there is nothing yet. */
static ssize_t read_when_ready(const gs_lines *lines, char *into, size_t size, int patience)
{
    int ready = lines->may_block ? poll(&(struct pollfd){.fd = lines->fd, .events = POLLIN}, 1, patience) : 1;
    if (ready != 0)
        return ready > 0 ? read(lines->fd, into, size) : -1;
    /* On macOS poll misses the end of a named pipe, so only a read shows it. One that we opened also reads as ended
     * until its writer has come. */
    errno = EAGAIN;
    if (!lines->is_pipe || patience == 0 || (lines->owns_fd && lines->byte_count == 0))
        return -1;
    int flags = fcntl(lines->fd, F_GETFL);
    if (flags < 0 || fcntl(lines->fd, F_SETFL, flags | O_NONBLOCK) != 0)
        return -1;
    ssize_t got = read(lines->fd, into, size);
    int cause = errno;
    fcntl(lines->fd, F_SETFL, flags);
    errno = cause;
    return got;
}

/* Appends a chunk's worth or, so that a slow tap holds nothing up, what has come so far. */
static gs_status read_more(gs_lines *lines, gs_error *error)
{
    gs_buffer *into = &lines->rest;
    if (!gs_buffer_reserve(into, CHUNK_BYTES + 1))
        return gs_fail_memory(error);
    for (size_t wanted = CHUNK_BYTES; wanted > 0 && !lines->is_done;) {
        int patience = wanted == CHUNK_BYTES ? MILLISECONDS_OF_PATIENCE : 0;
        ssize_t got = read_when_ready(lines, into->data + into->size, wanted, patience);
        if (got < 0 && (errno == EINTR || errno == EAGAIN))
            break;
        if (got < 0)
            return gs_fail_errno(error, "cannot read %s", lines->name);
        lines->is_done = got == 0;
        lines->byte_count += got;
        into->size += (size_t)got;
        wanted -= (size_t)got;
    }
    return GS_OK;
}

static void end_chunk(gs_buffer *chunk, size_t size)
{
    chunk->size = size;
    chunk->data[size] = '\n';
    memset(chunk->data + size + 1, 0, GS_SLACK);
}

gs_status gs_lines_next(gs_buffer *chunk, gs_lines *lines, gs_error *error)
{
    size_t searched = lines->rest.size;
    chunk->size = 0;
    if (searched > GS_MAX_ROW_BYTES - CHUNK_BYTES)
        return gs_fail(error, GS_ERROR_LIMIT, "the line is longer than the limit of %zu MiB", GS_MAX_ROW_BYTES >> 20);
    GS_TRY(read_more(lines, error));

    gs_text all = gs_buffer_text(&lines->rest);
    size_t whole = all.size;
    if (!lines->is_done && !memchr(all.data + searched, '\n', all.size - searched))
        return GS_OK;
    while (!lines->is_done && all.data[whole - 1] != '\n')
        whole--;

    gs_buffer emptied = *chunk;
    *chunk = lines->rest;
    lines->rest = emptied;
    gs_buffer_append_text(&lines->rest, gs_text_from(all, whole));
    end_chunk(chunk, whole);
    return gs_buffer_check(&lines->rest, error);
}

/* The size of the whole lines in a chunk's worth of a file. 0 also after a failure, which reading will then report. */
static size_t size_of_whole_lines(int fd, off_t start)
{
    char probe[PROBE_BYTES];
    for (size_t size = CHUNK_BYTES; size > 0; size--) {
        if (size % PROBE_BYTES == 0 &&
            pread(fd, probe, PROBE_BYTES, start + (off_t)(size - PROBE_BYTES)) != PROBE_BYTES)
            break;
        if (probe[(size - 1) % PROBE_BYTES] == '\n')
            return size;
    }
    return 0;
}

gs_line_span gs_lines_claim(gs_lines *lines)
{
    off_t start = lines->may_block || lines->rest.size > 0 ? -1 : lseek(lines->fd, 0, SEEK_CUR);
    size_t size = start < 0 ? 0 : size_of_whole_lines(lines->fd, start);
    if (size == 0 || lseek(lines->fd, (off_t)size, SEEK_CUR) < 0)
        return (gs_line_span){0};
    lines->byte_count += (int64_t)size;
    return (gs_line_span){start, size};
}

gs_status gs_lines_fetch(gs_buffer *chunk, const gs_lines *lines, gs_line_span span, gs_error *error)
{
    chunk->size = 0;
    if (!gs_buffer_reserve(chunk, CHUNK_BYTES + 1))
        return gs_fail_memory(error);
    for (size_t done = 0; done < span.size;) {
        ssize_t got = pread(lines->fd, chunk->data + done, span.size - done, span.start + (off_t)done);
        if (got == 0)
            return gs_fail(error, GS_ERROR_DATA, "the file was cut short while it was being read");
        if (got < 0 && errno != EINTR)
            return gs_fail_errno(error, "cannot read %s", lines->name);
        done += got > 0 ? (size_t)got : 0;
    }
    end_chunk(chunk, span.size);
    return GS_OK;
}

void gs_lines_close(gs_lines *lines)
{
    if (lines->owns_fd)
        close(lines->fd);
    gs_buffer_free(&lines->rest);
    *lines = (gs_lines){0};
}
