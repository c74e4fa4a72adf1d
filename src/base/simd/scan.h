/* The kernels that reading needs, over the primitives of vector.h. */
#ifndef GS_BASE_SIMD_SCAN_H
#define GS_BASE_SIMD_SCAN_H

#include "base/simd/vector.h"

PRIMITIVE void block_load(vector block[BLOCK_VECTORS], const char *bytes)
{
    UNROLLED
    for (size_t i = 0; i < BLOCK_VECTORS; i++)
        block[i] = vector_load(bytes + i * VECTOR_BYTES);
}

PRIMITIVE uint64_t block_match(const vector block[BLOCK_VECTORS], vector wanted)
{
    vector marks[BLOCK_VECTORS];
    UNROLLED
    for (size_t i = 0; i < BLOCK_VECTORS; i++)
        marks[i] = (vector)(block[i] == wanted);
    return block_bits(marks);
}

PRIMITIVE bool block_is_ascii(const vector block[BLOCK_VECTORS])
{
    vector merged = {0};
    UNROLLED
    for (size_t i = 0; i < BLOCK_VECTORS; i++)
        merged |= block[i];
    return vector_bits((vector)(merged >= 0x80)) == 0;
}

static TARGET void match_blocks(gs_block_matches *matches, const char *bytes, size_t block_count, const char wanted[4])
{
    const vector sought[] = {vector_of(wanted[0]), vector_of(wanted[1]), vector_of(wanted[2]), vector_of(wanted[3])};
    for (size_t i = 0; i < block_count; i++) {
        vector block[BLOCK_VECTORS];
        block_load(block, bytes + i * GS_BLOCK_BYTES);
        UNROLLED
        for (size_t k = 0; k < GS_COUNT(sought); k++)
            matches[i].of[k] = block_match(block, sought[k]);
    }
}

#if CAN_SHUFFLE

/* Keiser and Lemire, "Validating UTF-8 In Less Than One Instruction Per Byte" (2021). Three nibbles of a pair of bytes
 * each look up the faults that they could be part of, and the pair has those on which all three agree. */
enum {
    CUT_SHORT = 1 << 0,       /* c0..ff, then no continuation */
    STRAY = 1 << 1,           /* 00..7f 80..bf */
    OVERLONG_TWO = 1 << 2,    /* c0..c1 80..bf */
    OVERLONG_THREE = 1 << 3,  /* e0 80..9f */
    SURROGATE = 1 << 4,       /* ed a0..bf */
    BAD_FOUR_LOW = 1 << 5,    /* f0 or f5..ff, then 80..8f */
    BAD_FOUR_HIGH = 1 << 6,   /* f4..ff 90..bf */
    CONTINUED_TWICE = 1 << 7, /* 80..bf 80..bf, which only a character's third or fourth byte may end */

    ANY_LOW_NIBBLE = CUT_SHORT | STRAY | CONTINUED_TWICE,
    PAST_F4 = ANY_LOW_NIBBLE | BAD_FOUR_LOW | BAD_FOUR_HIGH,
    ANY_CONTINUATION = STRAY | OVERLONG_TWO | CONTINUED_TWICE,
};

PRIMITIVE vector utf8_faults(vector previous, vector current)
{
    /* clang-format off */
    const lane by_first_high = {
        STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY,
        CONTINUED_TWICE, CONTINUED_TWICE, CONTINUED_TWICE, CONTINUED_TWICE,
        CUT_SHORT | OVERLONG_TWO,
        CUT_SHORT,
        CUT_SHORT | OVERLONG_THREE | SURROGATE,
        CUT_SHORT | BAD_FOUR_LOW | BAD_FOUR_HIGH,
    };
    const lane by_first_low = {
        ANY_LOW_NIBBLE | OVERLONG_TWO | OVERLONG_THREE | BAD_FOUR_LOW,
        ANY_LOW_NIBBLE | OVERLONG_TWO,
        ANY_LOW_NIBBLE, ANY_LOW_NIBBLE,
        ANY_LOW_NIBBLE | BAD_FOUR_HIGH,
        PAST_F4, PAST_F4, PAST_F4, PAST_F4, PAST_F4, PAST_F4, PAST_F4, PAST_F4,
        PAST_F4 | SURROGATE,
        PAST_F4, PAST_F4,
    };
    const lane by_second_high = {
        CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT,
        ANY_CONTINUATION | OVERLONG_THREE | BAD_FOUR_LOW,
        ANY_CONTINUATION | OVERLONG_THREE | BAD_FOUR_HIGH,
        ANY_CONTINUATION | SURROGATE | BAD_FOUR_HIGH,
        ANY_CONTINUATION | SURROGATE | BAD_FOUR_HIGH,
        CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT,
    };
    /* clang-format on */
    vector back[3];
    vector_look_back(back, previous, current);
    vector faults = vector_look_up(by_first_high, back[0] >> 4) & vector_look_up(by_first_low, back[0] & 0xf) &
                    vector_look_up(by_second_high, current >> 4);
    vector third_or_fourth = (vector)((back[1] >= 0xe0) | (back[2] >= 0xf0));
    return faults ^ (third_or_fourth & (uint8_t)CONTINUED_TWICE);
}

typedef struct utf8_check {
    vector previous;
    vector faults;
    bool after_ascii; /* The previous block cannot have left a character open. */
} utf8_check;

PRIMITIVE void utf8_check_block(utf8_check *check, const char *bytes)
{
    vector block[BLOCK_VECTORS];
    block_load(block, bytes);
    bool is_ascii = block_is_ascii(block);
    if (is_ascii && check->after_ascii)
        return;
    check->after_ascii = is_ascii;
    UNROLLED
    for (size_t i = 0; i < BLOCK_VECTORS; i++) {
        check->faults |= utf8_faults(check->previous, block[i]);
        check->previous = block[i];
    }
}

static TARGET bool utf8_is_valid(const char *bytes, size_t size)
{
    utf8_check check = {.after_ascii = true};
    for (; size >= GS_BLOCK_BYTES; size -= GS_BLOCK_BYTES, bytes += GS_BLOCK_BYTES)
        utf8_check_block(&check, bytes);

    /* At least one zero follows the text, and exposes a last character that is cut short. */
    char last[GS_BLOCK_BYTES] = {0};
    if (size > 0)
        memcpy(last, bytes, size);
    utf8_check_block(&check, last);
    return vector_bits((vector)(check.faults != 0)) == 0;
}

/* Bit i of the result is the parity of bits 0 to i. */
PRIMITIVE uint64_t running_parity(uint64_t bits)
{
    bits ^= bits << 1;
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ bits << 32;
}

/* Leaves out every other quote, with a shuffle for each piece and no branch on the text. */
static TARGET char *halve_quotes(char *out, const char *bytes, size_t size, char quote)
{
    char *end = out + size;
    uint64_t inside_pair = 0;
    for (size_t done = 0; done < size; done += GS_BLOCK_BYTES) {
        vector block[BLOCK_VECTORS];
        block_load(block, bytes + done);
        uint64_t quotes = block_match(block, vector_of(quote));
        quotes &= size - done < GS_BLOCK_BYTES ? low_bits(size - done) : UINT64_MAX;
        uint64_t parity = running_parity(quotes) ^ inside_pair;
        inside_pair = 0 - (parity >> 63);
        uint64_t dropped = quotes & parity;
        end -= __builtin_popcountll(dropped);

        UNROLLED
        for (size_t i = 0; i < BLOCK_VECTORS; i++) {
            lane pieces[VECTOR_PIECES];
            vector_split(pieces, block[i], block[i]);
            UNROLLED
            for (size_t k = 0; k < VECTOR_PIECES; k++, dropped >>= GS_PIECE_BYTES) {
                lane kept = lane_shuffle(pieces[k], lane_load(gs_simd_orders.remove[dropped & 0xff]));
                memcpy(out, &kept, GS_PIECE_BYTES);
                out += GS_PIECE_BYTES - __builtin_popcountll(dropped & 0xff);
            }
        }
    }
    return end;
}

#else

#include "base/utf8.h"

static TARGET bool utf8_is_valid(const char *bytes, size_t size)
{
    /* The longest character that can start in a block ends within this many bytes. */
    const size_t reach = GS_BLOCK_BYTES + 3;
    while (size >= reach) {
        vector block[BLOCK_VECTORS];
        block_load(block, bytes);
        size_t valid = block_is_ascii(block) ? GS_BLOCK_BYTES : gs_utf8_valid_size((gs_text){bytes, reach});
        if (valid < GS_BLOCK_BYTES)
            return false;
        bytes += valid;
        size -= valid;
    }
    return gs_simd_scalar.utf8_is_valid(bytes, size);
}

static TARGET char *halve_quotes(char *out, const char *bytes, size_t size, char quote)
{
    for (size_t done = 0; done < size;) {
        size_t count = size - done < VECTOR_BYTES ? size - done : VECTOR_BYTES;
        vector text = vector_load(bytes + done);
        uint64_t quotes = vector_bits((vector)(text == vector_of(quote))) & low_bits(count);
        size_t kept = quotes ? (size_t)__builtin_ctzll(quotes) + 1 : count;
        vector_store(out, text);
        out += kept;
        done += kept + (quotes != 0);
    }
    return out;
}

#endif
#endif
