/* A growing run of bytes. A zeroed buffer is empty and safe to free.
 *
 * A failed allocation sticks, so a writer appends freely and asks gs_buffer_check once at the end. */
#ifndef GS_BASE_BUFFER_H
#define GS_BASE_BUFFER_H

#include "base/error.h"
#include "base/text.h"

/* This many bytes past any reserved room may be read or overwritten, so hot loops can move whole vectors. */
#define GS_SLACK 64

typedef struct gs_buffer {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} gs_buffer;

char *gs_buffer_grow(gs_buffer *buffer, size_t more);

/* Makes room for `more` bytes and returns where they start, or NULL. The size stays. */
static inline char *gs_buffer_reserve(gs_buffer *buffer, size_t more)
{
    if (GS_LIKELY(more < buffer->capacity - buffer->size))
        return buffer->data + buffer->size;
    return gs_buffer_grow(buffer, more);
}

/* Takes in the bytes written into reserved room, up to `end`. */
static inline void gs_buffer_commit(gs_buffer *buffer, const char *end)
{
    buffer->size = (size_t)(end - buffer->data);
}

/* Adds `size` unwritten bytes and returns them, or NULL. */
static inline void *gs_buffer_extend(gs_buffer *buffer, size_t size)
{
    char *room = gs_buffer_reserve(buffer, size);
    if (GS_LIKELY(room))
        buffer->size += size;
    return room;
}

static inline void gs_buffer_append(gs_buffer *buffer, const void *bytes, size_t size)
{
    void *room = gs_buffer_extend(buffer, size);
    if (GS_LIKELY(room) && size > 0)
        memcpy(room, bytes, size);
}

static inline void gs_buffer_append_text(gs_buffer *buffer, gs_text text)
{
    gs_buffer_append(buffer, text.data, text.size);
}

static inline void gs_buffer_append_string(gs_buffer *buffer, const char *string)
{
    gs_buffer_append(buffer, string, strlen(string));
}

static inline void gs_buffer_append_char(gs_buffer *buffer, char c)
{
    gs_buffer_append(buffer, &c, 1);
}

/* Adds `size` zero bytes and returns them, or NULL. This is how a buffer serves as an array of structs. */
void *gs_buffer_append_zeros(gs_buffer *buffer, size_t size);

void gs_buffer_printf(gs_buffer *buffer, const char *format, ...) GS_PRINTF(2, 3);

static inline gs_text gs_buffer_text(const gs_buffer *buffer)
{
    return (gs_text){buffer->data ? buffer->data : "", buffer->size};
}

static inline gs_status gs_buffer_check(const gs_buffer *buffer, gs_error *error)
{
    return GS_UNLIKELY(buffer->failed) ? gs_fail_memory(error) : GS_OK;
}

/* Hands the bytes over as a string for free(), and leaves the buffer empty, also on failure. */
gs_status gs_buffer_take_string(char **string, gs_buffer *buffer, gs_error *error);

void gs_buffer_free(gs_buffer *buffer);

#endif
