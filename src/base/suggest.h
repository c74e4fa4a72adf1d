/* Guessing which name a misspelt one stands for. */
#ifndef GS_BASE_SUGGEST_H
#define GS_BASE_SUGGEST_H

#include "base/error.h"
#include "base/text.h"

/* Set `typed`, zero the rest, and offer each valid name. */
typedef struct gs_suggestion {
    gs_text typed;
    const char *best; /* Borrowed. NULL while no name is close. */
    size_t distance;
} gs_suggestion;

void gs_suggestion_offer(gs_suggestion *suggestion, const char *name);

/* Ends a failure's message with "; did you mean ...?" if a name was close. `lead` goes before the name. */
void gs_suggestion_add_to(gs_error *error, const gs_suggestion *suggestion, const char *lead);

#endif
