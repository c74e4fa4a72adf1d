/* The byte-scanning kernels, in one version for each instruction set. */
#ifndef GS_BASE_SIMD_H
#define GS_BASE_SIMD_H

#include <stdint.h>

#include "base/text.h"

#define GS_BLOCK_BYTES 64

/* Whether JSON escapes a byte, and whether CSV quotes a cell for it. Macros, to serve unsigned bytes and vectors. */
#define GS_NEEDS_ESCAPE(text) (((text) < ' ') | ((text) == '"') | ((text) == '\\'))
#define GS_NEEDS_QUOTES(text) (((text) == ',') | ((text) == '"') | ((text) == '\n') | ((text) == '\r'))

/* Where a block has each of four wanted bytes: bit i of `of[k]` is set if byte i is `wanted[k]`. */
typedef struct gs_block_matches {
    uint64_t of[4];
} gs_block_matches;

typedef struct gs_simd {
    const char *name;
    /* Reads exactly `block_count` whole blocks. */
    void (*match_blocks)(gs_block_matches *matches, const char *bytes, size_t block_count, const char wanted[4]);
    bool (*utf8_is_valid)(const char *bytes, size_t size);
    /* Copies text as the inside of a JSON string and returns the end of the copy. Reads only `size` bytes.
     * `out` needs room for 6 * size + GS_BLOCK_BYTES. */
    char *(*escape_json)(char *out, const char *bytes, size_t size);
    /* Copies text as a cell of CSV: in quotes and with its own doubled, if it holds one, a comma or a line end.
     * Reads only `size` bytes. `out` needs room for 2 * size + GS_BLOCK_BYTES. */
    char *(*quote_csv)(char *out, const char *bytes, size_t size);
    /* Copies text with each pair of `quote` bytes halved, and returns the end of the copy. Quotes come only in
     * pairs. Reads and writes up to GS_BLOCK_BYTES past the text and the copy, which must not overlap. */
    char *(*halve_quotes)(char *out, const char *bytes, size_t size, char quote);
} gs_simd;

/* The fastest kernels that this processor runs. */
const gs_simd *gs_simd_best(void);

/* Every version that it runs, for tests: the scalar reference first, NULL last. */
const gs_simd *const *gs_simd_available(void);

#endif
