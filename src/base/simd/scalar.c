/* The kernels a byte at a time: the reference for the other versions, and the fallback for other processors. */
#include "base/simd/versions.h"
#include "base/utf8.h"

static void match_blocks(gs_block_matches *matches, const char *bytes, size_t block_count, const char wanted[4])
{
    for (size_t block = 0; block < block_count; block++, bytes += GS_BLOCK_BYTES) {
        for (size_t k = 0; k < GS_COUNT(matches->of); k++) {
            uint64_t bits = 0;
            for (size_t i = 0; i < GS_BLOCK_BYTES; i++)
                bits |= (uint64_t)(bytes[i] == wanted[k]) << i;
            matches[block].of[k] = bits;
        }
    }
}

static bool utf8_is_valid(const char *bytes, size_t size)
{
    return gs_utf8_valid_size((gs_text){bytes, size}) == size;
}

static char *escape_json(char *out, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (GS_NEEDS_ESCAPE(byte))
            out = gs_escape_byte(out, byte);
        else
            *out++ = bytes[i];
    }
    return out;
}

static char *quote_csv(char *out, const char *bytes, size_t size)
{
    bool needs_quotes = false;
    for (size_t i = 0; i < size; i++)
        needs_quotes |= GS_NEEDS_QUOTES(bytes[i]);
    *out = '"';
    out += needs_quotes;
    for (size_t i = 0; i < size; i++) {
        out[0] = out[1] = bytes[i];
        out += 1 + (bytes[i] == '"');
    }
    *out = '"';
    return out + needs_quotes;
}

static char *halve_quotes(char *out, const char *bytes, size_t size, char quote)
{
    for (size_t i = 0; i < size; i += bytes[i] == quote ? 2 : 1)
        *out++ = bytes[i];
    return out;
}

const gs_simd gs_simd_scalar = {"scalar", match_blocks, utf8_is_valid, escape_json, quote_csv, halve_quotes};
