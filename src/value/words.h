/* Words that stand for a value in a cell. The text has no outer spaces. */
#ifndef GS_VALUE_WORDS_H
#define GS_VALUE_WORDS_H

#include <stdint.h>

#include "base/text.h"

/* Nothing at all, or a word for null that pandas knows: NA, N/A, NULL, None, nan and the like. */
bool gs_is_null_word(gs_text text);

/* inf or infinity, in any case and with any sign. */
bool gs_infinity_parse(double *value, gs_text text);

/* Whether text that is followed by readable bytes is true or false, in any letter case. Takes no branch. */
static inline bool gs_is_true_or_false(bool *is_true, gs_text text)
{
    uint32_t word, true_word, false_word;
    memcpy(&word, text.data, 4);
    memcpy(&true_word, "true", 4);
    memcpy(&false_word, "fals", 4);
    word |= 0x20202020; /* Lower case. */
    *is_true = (text.size == 4) & (word == true_word);
    return *is_true | ((text.size == 5) & (word == false_word) & ((text.data[4] | 0x20) == 'e'));
}

#endif
