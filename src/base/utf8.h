/* UTF-8 as RFC 3629 defines it: no overlong forms, no surrogates, nothing past U+10FFFF. */
#ifndef GS_BASE_UTF8_H
#define GS_BASE_UTF8_H

#include <stdint.h>

#include "base/text.h"

/* How many leading bytes are valid: `text.size` if all are. For long text, the SIMD kernel says faster whether it is
 * valid. */
size_t gs_utf8_valid_size(gs_text text);

/* The number of characters in valid text. */
size_t gs_utf8_length(gs_text text);

/* Writes a code point as up to four bytes and returns their end. */
char *gs_utf8_encode(char *out, uint32_t code_point);

static inline gs_text gs_utf8_without_bom(gs_text text)
{
    return gs_text_starts_with(text, GS_TEXT("\xef\xbb\xbf")) ? gs_text_from(text, 3) : text;
}

#endif
