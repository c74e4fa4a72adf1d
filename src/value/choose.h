/* From what a column is declared to be, and what its values have shown, to the type that changes none of them. */
#ifndef GS_VALUE_CHOOSE_H
#define GS_VALUE_CHOOSE_H

#include "value/dialect.h"
#include "value/stats.h"

typedef enum gs_value_kind {
    GS_VALUE_TEXT,
    GS_VALUE_BOOLEAN,
    GS_VALUE_INTEGER, /* Of 64 bits. */
    GS_VALUE_DOUBLE,
    GS_VALUE_DECIMAL,
    GS_VALUE_DIGITS, /* Numbers that none of those three holds. */
    GS_VALUE_DATETIME,
    GS_VALUE_NESTED, /* Objects, arrays, or both. */
    GS_VALUE_MIXED,  /* Of several kinds, each of which a value keeps. */
} gs_value_kind;

/* Whether its cells are JSON, to be parsed. */
static inline bool gs_value_is_parsed(gs_value_kind kind)
{
    return kind == GS_VALUE_NESTED || kind == GS_VALUE_MIXED;
}

typedef struct gs_value_type {
    gs_value_kind kind;
    int precision, scale; /* Of a decimal. */
    bool has_nanos;       /* Of a date-time, which otherwise has microseconds. */
} gs_value_type;

/* The kind that a declaration stands for while its values fit. GS_VALUE_TEXT if it declares nothing. */
gs_value_kind gs_declared_kind(const gs_declaration *declared);

/* Values that do not fit a declaration leave its kind as it is: they are bad cells. Without one the type widens, from
 * integer to double to decimal to text. `declared` may be NULL. */
gs_value_type gs_choose_type(const gs_stats *stats, const gs_declaration *declared, const gs_dialect_rules *dialect);

/* Makes the declaration allow all that the stats show, and returns whether it had to change. */
bool gs_declaration_widen(gs_declaration *declared, const gs_stats *stats);

#endif
