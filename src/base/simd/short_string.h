/* Quoting short text for JSON with no loop. Inline, and in the compiler's own vectors, which every processor has. */
#ifndef GS_BASE_SIMD_SHORT_STRING_H
#define GS_BASE_SIMD_SHORT_STRING_H

#include "base/simd/simd.h"

#define GS_SHORT_STRING_BYTES 32

/* Copies text of at most that size between quotes and returns the end, or returns NULL if it needs an escape.
 * It reads that many bytes whatever the size, and writes two more. */
GS_ALWAYS_INLINE char *gs_quote_short_string(char *out, gs_text text)
{
    typedef uint8_t half __attribute__((vector_size(GS_SHORT_STRING_BYTES / 2)));
    static const uint64_t ones_then_zeros[2 * GS_SHORT_STRING_BYTES / 8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                                                            UINT64_MAX};
    half bytes[2], kept[2];
    memcpy(bytes, text.data, sizeof bytes);
    memcpy(kept, (const char *)ones_then_zeros + GS_SHORT_STRING_BYTES - text.size, sizeof kept);
    half escapes = ((half)GS_NEEDS_ESCAPE(bytes[0]) & kept[0]) | ((half)GS_NEEDS_ESCAPE(bytes[1]) & kept[1]);
    uint64_t words[2];
    memcpy(words, &escapes, sizeof words);
    if (GS_UNLIKELY(words[0] | words[1]))
        return NULL;
    out[0] = '"';
    memcpy(out + 1, bytes, sizeof bytes);
    out[1 + text.size] = '"';
    return out + text.size + 2;
}

#endif
