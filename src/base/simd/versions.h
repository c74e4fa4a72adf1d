/* What the versions of the kernels share with each other and with the code that chooses among them. */
#ifndef GS_BASE_SIMD_VERSIONS_H
#define GS_BASE_SIMD_VERSIONS_H

#include "base/simd/simd.h"

#if defined(__x86_64__)
#define GS_SIMD_X86 1
#elif defined(__aarch64__) && defined(__ARM_NEON) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define GS_SIMD_NEON 1
#endif

/* Each is defined only for its own architecture. */
extern const gs_simd gs_simd_scalar, gs_simd_sse2, gs_simd_avx2, gs_simd_neon;

/* A piece is eight bytes of text, followed in its register by eight copies of a filler. */
#define GS_PIECE_BYTES 8

/* Byte orders that rearrange a piece, indexed by a bit for each of its bytes. Filled before a version is handed out. */
typedef struct gs_piece_orders {
    _Alignas(64) uint8_t insert[256][2 * GS_PIECE_BYTES]; /* Puts the filler before each marked byte. */
    uint8_t remove[256][2 * GS_PIECE_BYTES];              /* Leaves each marked byte out. */
} gs_piece_orders;

extern gs_piece_orders gs_simd_orders;

/* For each control character, the letter of its two-byte escape, or 0 if JSON has none. */
static const char gs_escape_letters[' '] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f', ['\r'] = 'r'};

/* Writes the JSON escape of a quote, a backslash or a control character, and returns its end. */
static inline char *gs_escape_byte(char *out, unsigned char byte)
{
    out[0] = '\\';
    out[1] = (char)(byte < ' ' ? gs_escape_letters[byte] : (char)byte);
    if (GS_LIKELY(out[1]))
        return out + 2;
    memcpy(out + 1, "u00", 3);
    out[4] = (char)('0' + (byte >> 4));
    out[5] = "0123456789abcdef"[byte & 0xf];
    return out + 6;
}

#endif
