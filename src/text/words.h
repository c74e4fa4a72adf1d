/* Words that stand for a value in a cell. The text has no outer spaces. */
#ifndef GS_TEXT_WORDS_H
#define GS_TEXT_WORDS_H

#include "base/text.h"

/* Nothing at all, or a spelling of null that pandas knows: NA, N/A, NULL, None, nan and the like. */
bool gs_is_null_word(gs_text text);

/* true, false, t, f, yes, no, 1 or 0, in any case. */
bool gs_boolean_parse(bool *value, gs_text text);

/* inf or infinity, in any case and with any sign. */
bool gs_infinity_parse(double *value, gs_text text);

#endif
