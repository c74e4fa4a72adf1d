#include "value/words.h"

#include <math.h>

bool gs_is_null_word(gs_text text)
{
    static const char *const words[] = {
        "",     "NA",   "N/A",  "n/a", "NULL",     "null", "None",   "NaN",     "nan",     "-NaN",
        "-nan", "<NA>", "#N/A", "#NA", "#N/A N/A", "NaT",  "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN",
    };
    for (size_t i = 0; i < GS_COUNT(words); i++)
        if (gs_text_is(text, words[i]))
            return true;
    return false;
}

bool gs_infinity_parse(double *value, gs_text text)
{
    bool negative = gs_text_starts_with(text, GS_TEXT("-"));
    if (negative || gs_text_starts_with(text, GS_TEXT("+")))
        text = gs_text_from(text, 1);
    *value = negative ? -(double)INFINITY : (double)INFINITY;
    return gs_text_equal_any_case(text, GS_TEXT("inf")) || gs_text_equal_any_case(text, GS_TEXT("infinity"));
}
