/* The keys of patternProperties, as far as the C library's regular expressions mean the same. */
#ifndef GS_CATALOG_SCHEMA_PATTERN_H
#define GS_CATALOG_SCHEMA_PATTERN_H

#include <regex.h>

#include "base/text.h"

/* Zeroed is safe to free. */
typedef struct gs_key_pattern {
    regex_t compiled;
    bool is_compiled;
} gs_key_pattern;

typedef enum gs_key_match { GS_KEY_DIFFERS, GS_KEY_MATCHES, GS_KEY_MAY_MATCH } gs_key_match;

/* Never fails: what cannot be compiled may match any key. */
void gs_key_pattern_compile(gs_key_pattern *pattern, gs_text source);

gs_key_match gs_key_pattern_match(const gs_key_pattern *pattern, gs_text key);

void gs_key_pattern_free(gs_key_pattern *pattern);

#endif
