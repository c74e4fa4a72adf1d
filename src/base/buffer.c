#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

char *gs_buffer_grow(gs_buffer *buffer, size_t more)
{
    size_t needed = buffer->size + more + 1;
    size_t doubled = buffer->capacity < 32 ? 64 : 2 * buffer->capacity;
    size_t capacity = needed > doubled ? needed : doubled;
    char *data = more < SIZE_MAX / 4 ? realloc(buffer->data, capacity + GS_SLACK) : NULL;
    if (!data) {
        buffer->failed = true;
        return NULL;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return data + buffer->size;
}

void *gs_buffer_append_zeros(gs_buffer *buffer, size_t size)
{
    void *room = gs_buffer_extend(buffer, size);
    return room ? memset(room, 0, size) : NULL;
}

void gs_buffer_printf(gs_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *room = gs_buffer_extend(buffer, size);
    if (!room)
        return;
    va_start(arguments, format);
    vsnprintf(room, size + 1, format, arguments);
    va_end(arguments);
}

gs_status gs_buffer_take_string(char **string, gs_buffer *buffer, gs_error *error)
{
    gs_buffer_append_char(buffer, '\0');
    if (buffer->failed) {
        gs_buffer_free(buffer);
        return gs_fail_memory(error);
    }
    *string = buffer->data;
    *buffer = (gs_buffer){0};
    return GS_OK;
}

void gs_buffer_free(gs_buffer *buffer)
{
    free(buffer->data);
    *buffer = (gs_buffer){0};
}
