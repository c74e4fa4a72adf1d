#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/utf8.h"

/* Adds to the message, cutting what does not fit. */
static void append(gs_error *error, const char *separator, const char *text)
{
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, "%s%s", separator, text);
}

void gs_error_set(gs_error *error, gs_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    error->system_code = 0;
}

void gs_error_set_errno(gs_error *error, const char *format, ...)
{
    error->status = GS_ERROR_IO;
    error->system_code = errno;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append(error, ": ", strerror(error->system_code));
}

gs_status gs_error_locate(gs_error *error, gs_status status, const char *format, ...)
{
    if (status == GS_OK || status == GS_ERROR_MEMORY || status == GS_ERROR_CANCELLED)
        return status;
    gs_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append(error, ": ", cause.message);
    return status;
}

gs_status gs_error_locate_cell(gs_error *error, gs_status status, int64_t row, const char *column)
{
    return gs_error_locate(error, status, "row %" PRId64 ", column %s", row, GS_QUOTE_STRING(column));
}

gs_quoted gs_quote(gs_text value)
{
    gs_quoted quoted = {"\""};
    char *out = quoted.text + 1;
    const char *limit = quoted.text + sizeof quoted.text - sizeof "\\xff...\"";
    while (value.size > 0 && out < limit) {
        unsigned char first = (unsigned char)value.data[0];
        size_t size = gs_utf8_character_size(value);
        if (size == 0 || first < ' ' || first == 0x7f) {
            out += snprintf(out, sizeof "\\xff", "\\x%02x", first);
            size = 1;
        } else {
            memcpy(out, value.data, size);
            out += size;
        }
        value = gs_text_from(value, size);
    }
    const char *ending = value.size > 0 ? "...\"" : "\"";
    memcpy(out, ending, strlen(ending) + 1);
    return quoted;
}
