/* All that the core does differently for one frame library. Code tests these fields, never the library's name. */
#ifndef GS_VALUE_DIALECT_H
#define GS_VALUE_DIALECT_H

#include "gluestick/base.h"

typedef struct gs_dialect_rules {
    /* The types of new columns. */
    bool has_text_views;
    bool has_json_columns;   /* Without them, nested values are structs and lists, and mixed ones text. */
    bool has_object_columns; /* The host turns JSON columns into its own values, so snapshots can keep them. */
    bool gaps_make_floats;   /* Inferred integers beside a null are doubles. */
    bool prefers_nanos;      /* Date-times take nanoseconds whether or not they need them. */
    int most_decimal_digits;

    /* The names of CSV columns. */
    const char *unnamed_prefix; /* Before the place of a column that has no name, or NULL to leave it without. */
    const char *repeat_infix;   /* Between a repeated name and its count, */
    unsigned first_repeat;      /* which starts at this. */

    /* CSV output. */
    char booleans[2][8];    /* False, then true. Padded, so that either can be copied as one word. */
    bool quotes_empty_text; /* Which tells it from null, for the readers that can. */
    char time_separator;    /* Between a date and its time. */
    const char *utc_suffix;
    bool trims_zoned_nanos; /* Each zoned value in nanoseconds has 0, 6 or 9 decimals, not always 9. */

    /* Singer output. */
    bool keeps_nulls; /* At the top of a record, unless the caller says otherwise. */
    bool always_allows_objects;
} gs_dialect_rules;

const gs_dialect_rules *gs_dialect_rules_of(gs_dialect dialect);

#endif
