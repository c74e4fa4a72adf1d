/* Decimal digits, eight at a time in a 64-bit word whose lowest byte comes first in the text.
 *
 * A word of "digits" holds the values 0 to 9. An exclusive or with GS_ZEROS turns text into digits and back. */
#ifndef GS_TEXT_NUMBER_DIGITS_H
#define GS_TEXT_NUMBER_DIGITS_H

#include <stdint.h>

#include "base/text.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digits are packed for a little-endian machine");

__extension__ typedef unsigned __int128 gs_uint128;

#define GS_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define GS_ZEROS GS_EACH_BYTE('0')
#define GS_TEN_TO_8 UINT64_C(100000000)
#define GS_TEN_TO_16 (GS_TEN_TO_8 * GS_TEN_TO_8)

/* `power` is at most 19. */
static inline uint64_t gs_ten_to(size_t power)
{
    static const uint64_t powers[] = {
        1,
        10,
        100,
        1000,
        10000,
        100000,
        1000000,
        10000000,
        GS_TEN_TO_8,
        GS_TEN_TO_8 * 10,
        GS_TEN_TO_8 * 100,
        GS_TEN_TO_8 * 1000,
        GS_TEN_TO_8 * 10000,
        GS_TEN_TO_8 * 100000,
        GS_TEN_TO_8 * 1000000,
        GS_TEN_TO_8 * 10000000,
        GS_TEN_TO_16,
        GS_TEN_TO_16 * 10,
        GS_TEN_TO_16 * 100,
        GS_TEN_TO_16 * 1000,
    };
    return powers[power];
}

static inline uint64_t gs_word_load(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

static inline uint64_t gs_digits_load(const char *text)
{
    return gs_word_load(text) ^ GS_ZEROS;
}

static inline void gs_digits_store(char *out, uint64_t digits)
{
    digits ^= GS_ZEROS;
    memcpy(out, &digits, sizeof digits);
}

/* Zero if no byte is above 9. */
static inline uint64_t gs_digits_faults(uint64_t digits)
{
    return ((digits + GS_EACH_BYTE(0x80 - 10)) | digits) & GS_EACH_BYTE(0x80);
}

/* A bit for each of eight bytes of text that is no digit, and perhaps for bytes after one that is not ASCII. */
static inline uint32_t gs_non_digit_bits(const char *text)
{
    return (uint32_t)((gs_digits_faults(gs_digits_load(text)) >> 7) * UINT64_C(0x0102040810204080) >> 56);
}

/* Gives each byte the two-digit number that starts there. */
static inline uint64_t gs_digits_pair_up(uint64_t digits)
{
    return digits * 10 + (digits >> 8);
}

/* Each multiplication joins all neighbours at once: digits into pairs, pairs into fours, fours into the number. */
static inline uint64_t gs_digits_to_number(uint64_t digits)
{
    uint64_t pairs = gs_digits_pair_up(digits) & UINT64_C(0x00FF00FF00FF00FF);
    uint64_t fours = (pairs * (100 << 16 | 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    return fours * (UINT64_C(10000) << 32 | 1) >> 32;
}

/* The reverse, for a number below 10^8. The lanes divide by 100 and by 10 through reciprocals. */
static inline uint64_t gs_digits_from_number(uint64_t number)
{
    uint64_t upper = (uint32_t)number / 10000;
    uint64_t fours = (number << 32) - upper * ((UINT64_C(10000) << 32) - 1);
    uint64_t hundreds = (fours * 5243 >> 19) & UINT64_C(0x0000007F0000007F);
    uint64_t pairs = (fours << 16) - hundreds * ((100 << 16) - 1);
    uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000F000F000F000F);
    return (pairs << 8) - tens * ((10 << 8) - 1);
}

/* Writes a number below 100 as two digits. */
static inline void gs_pair_store(char *out, uint32_t number)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    memcpy(out, pairs + 2 * (size_t)number, 2);
}

#endif
