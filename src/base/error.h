/* Filling a gs_error. Each function returns the status that it stored, so `return gs_fail(...)` ends a call. */
#ifndef GS_BASE_ERROR_H
#define GS_BASE_ERROR_H

#include "gluestick/base.h"

#include "base/text.h"

/* Returns a failure at once. For use only while nothing is held. */
#define GS_TRY(call)                                                                                                   \
    do {                                                                                                               \
        gs_status tried_ = (call);                                                                                     \
        if (GS_UNLIKELY(tried_ != GS_OK))                                                                              \
            return tried_;                                                                                             \
    } while (0)

void gs_error_set(gs_error *error, gs_status status, const char *format, ...) GS_PRINTF(3, 4);
void gs_error_set_errno(gs_error *error, const char *format, ...) GS_PRINTF(2, 3);

/* Macros, so that compilers and analysers see that the result is never GS_OK. */
#define gs_fail(error, status, ...) (gs_error_set(error, status, __VA_ARGS__), (gs_status)(status))
#define gs_fail_memory(error) gs_fail(error, GS_ERROR_MEMORY, "out of memory")
/* `more` is a literal that ends the message. */
#define gs_fail_long_cell(error, more)                                                                                 \
    gs_fail(error, GS_ERROR_LIMIT, "the cell is longer than the limit of %zu MiB" more, GS_MAX_CELL_BYTES >> 20)
/* Adds ": " and the description of errno. */
#define gs_fail_errno(error, ...) (gs_error_set_errno(error, __VA_ARGS__), (gs_status)GS_ERROR_IO)

/* Puts a place, then ": ", before the message of a failure that `status` reports. GS_OK, a lack of memory and a
 * cancellation have no place and pass through. */
gs_status gs_error_locate(gs_error *error, gs_status status, const char *format, ...) GS_PRINTF(3, 4);
/* The same for a cell of a table. */
gs_status gs_error_locate_cell(gs_error *error, gs_status status, int64_t row, const char *column);

/* A user's value, fit for a message: quoted, shortened, valid UTF-8 and free of control characters. */
typedef struct gs_quoted {
    char text[200];
} gs_quoted;

gs_quoted gs_quote(gs_text value);

/* For use among the arguments of gs_fail. */
#define GS_QUOTE(value) (gs_quote(value).text)
#define GS_QUOTE_STRING(string) GS_QUOTE(gs_text_of(string))

#endif
