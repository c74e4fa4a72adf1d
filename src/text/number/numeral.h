/* The grammar of a decimal number, for the code that reads one and the code that rewrites one. */
#ifndef GS_TEXT_NUMBER_NUMERAL_H
#define GS_TEXT_NUMBER_NUMERAL_H

#include <stdint.h>

#include "base/text.h"

typedef struct gs_numeral {
    bool negative;
    bool has_point;
    gs_text whole; /* Without leading zeros. */
    gs_text fraction;
    gs_text suffix;   /* The exponent as written, from its letter on. */
    int64_t exponent; /* Capped far beyond the length of any text. */
} gs_numeral;

/* Whether the whole text is [+-]digits[.digits][e[+-]digits], with a digit on at least one side of the point. */
bool gs_numeral_split(gs_numeral *numeral, gs_text text);

#endif
