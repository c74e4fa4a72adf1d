/* Numbers to and from text, exactly and whatever the locale. Parsers take the whole text, with no outer spaces. */
#ifndef GS_TEXT_NUMBER_H
#define GS_TEXT_NUMBER_H

#include <stdint.h>

#include "base/buffer.h"
#include "base/text.h"

typedef enum gs_number_result {
    GS_NUMBER_OK,
    GS_NUMBER_INVALID,
    GS_NUMBER_TOO_LONG, /* A whole number, written out, that the type cannot hold exactly. */
} gs_number_result;

/* Reads any decimal form of a whole number: 7, +7, 007, 7.0, 7., 7e0, 0.7e1. 7.5 is invalid.
 * Past 64 bits it is too long, or invalid if it has an exponent. */
gs_number_result gs_int64_parse(int64_t *value, gs_text text);

/* Reads [+-]digits[.digits][e[+-]digits], with a digit on at least one side of the point, to the nearest double.
 * Too long, with `value` still set, is an integer with no point or exponent that a double would round.
 * Other text past the range of a double is invalid, and so are inf and nan. */
gs_number_result gs_double_parse(double *value, gs_text text);

/* The same results, faster, for text that is followed by GS_SLACK readable bytes. */
gs_number_result gs_int64_parse_padded(int64_t *value, gs_text text);
gs_number_result gs_double_parse_padded(double *value, gs_text text);

/* Whether `value`, the nearest double to the text, is written back as the same number to `places` decimals. */
bool gs_double_keeps(double value, gs_text text, int places);

/* Reads the number times ten to the `scale` into 256 bits, if that is whole and has at most `precision` digits, which
 * is up to 76. */
bool gs_decimal_parse(uint64_t words[4], gs_text text, int precision, int scale);

/* Appends text that a parser above did not find invalid in JSON's grammar, with every significant digit:
 * +007.50 becomes 7.50, .5 becomes 0.5 and 7. becomes 7.0. */
void gs_number_write_json(gs_buffer *out, gs_text text);

/* Appends text that gs_int64_parse did not find invalid as bare digits: +007.0 becomes 7. */
void gs_integer_write_json(gs_buffer *out, gs_text text);

/* Formatters return the end of the text. They may write anywhere in GS_NUMBER_ROOM bytes. */
#define GS_NUMBER_ROOM 48

char *gs_int64_format(char *out, int64_t value);
char *gs_uint64_format(char *out, uint64_t value);

/* The shortest text that reads back as the same finite value, laid out as Python's repr does:
 * 5.0, 0.0001, 1e-05, 1.5e-11, 1e+16, -0.0. */
char *gs_double_format(char *out, double value);
char *gs_float_format(char *out, float value);

/* The short cut of gs_double_keeps for digits around a point: true only if they are the number that `value`, their
 * nearest double, is written as. */
bool gs_double_is_written_as(double value, gs_text text);

/* Appends an Arrow decimal of 4, 8, 16 or 32 bytes with all of its digits and no exponent: 1.50, -0.05, 1200. */
void gs_decimal_write(gs_buffer *out, const void *value, size_t width, int scale);

/* Takes the trailing zeros, and then a bare point, off a number that ends the buffer and begins at `start`. One with an
 * exponent stays as it is. */
void gs_trim_fraction(gs_buffer *out, size_t start);

#endif
