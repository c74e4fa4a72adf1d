/* Text to a number, a boolean or a date-time: the one set of rules for reading, renaming, exporting and merging.
 *
 * Outer spaces never count. No scalar takes memory or needs bytes after the text. */
#ifndef GS_VALUE_CONVERT_H
#define GS_VALUE_CONVERT_H

#include "base/buffer.h"
#include "text/datetime/datetime.h"
#include "text/json/json.h"

typedef enum gs_conversion {
    GS_CONVERTED,
    GS_CONVERTED_TO_NULL, /* Empty, NA, None, nan and the like, or a zero date. */
    GS_NOT_AN_INTEGER,
    GS_NOT_A_NUMBER,
    GS_NOT_A_BOOLEAN,
    GS_NOT_A_DATETIME,
    GS_PAST_INT64,
    GS_PAST_DOUBLE,
    GS_PAST_DECIMAL,
    GS_AMBIGUOUS_MARK,
    GS_MIXED_MARKS,
    /* These are valid dates, so they are refused also where bad cells are to become null. */
    GS_AMBIGUOUS_ORDER,
    GS_MIXED_ORDERS,
    GS_OTHER_ORDER,
} gs_conversion;

/* What is wrong, to follow the value in a sentence: "is not a number". */
const char *gs_conversion_problem(gs_conversion result);

static inline bool gs_conversion_needs_order(gs_conversion result)
{
    return result >= GS_AMBIGUOUS_ORDER;
}

/* What values can show beyond their kind. The stats of a column collect these. */
enum gs_fact {
    GS_FACT_DAY_FIRST = GS_DAY_FIRST,     /* 25/04/2024 */
    GS_FACT_MONTH_FIRST = GS_MONTH_FIRST, /* 04/25/2024 */
    GS_FACT_EITHER_ORDER = 1 << 2,        /* 03/04/2024 */
    GS_FACT_PAST_MICROS = 1 << 3,
    GS_FACT_PAST_NANOS = 1 << 4,
    GS_FACT_FAR_TIME = 1 << 5, /* Outside the range of nanoseconds. */
    GS_FACT_NOT_DATETIME = 1 << 6,

    /* These five only where decimal commas are allowed. */
    GS_FACT_DECIMAL_POINT = 1 << 7, /* 1.5, 1,234,567 */
    GS_FACT_DECIMAL_COMMA = 1 << 8, /* 1,5, 1.234.567 */
    GS_FACT_THOUSANDS = 1 << 9,     /* The other of those two marks stood between thousands. */
    GS_FACT_LONE_POINT = 1 << 10,   /* 1.234, which could be either. */
    GS_FACT_LONE_COMMA = 1 << 11,

    GS_FACT_FRACTION = 1 << 12, /* A number that is not whole. */
    GS_FACT_INFINITY = 1 << 13,
    GS_FACT_PAST_DOUBLE = 1 << 14, /* A number that a double would change. */
    GS_FACT_PAST_2_53 = 1 << 15,   /* An integer this large is an id, even if a double holds it. */
    GS_FACT_PAST_INT64 = 1 << 16,

    GS_FACT_NULL_WORD = 1 << 17, /* Null beside numbers, booleans or date-times, and otherwise text. */
    GS_FACT_INFERRED = 1 << 18,  /* The values are text, and their kinds are what that text reads as. */

    /* Of the values of an export, for its SCHEMA. */
    GS_FACT_HAS_VALUES = 1 << 19, /* Or a type that no library makes up for a column without any. */
    GS_FACT_BREAKS_FORMAT = 1 << 20,
    GS_FACT_BREAKS_LIMIT = 1 << 21,
};

/* How a column writes its numbers and dates. Zeroed has a decimal point, and no order of day and month. */
typedef struct gs_notation {
    unsigned facts;            /* From the column's stats, if it has any. */
    gs_date_order order;       /* As the caller gives it. */
    bool allows_decimal_comma; /* As a file that is cut at semicolons does. */
    bool allows_any_exponent;  /* Past the range of a double, for a column that keeps its digits. */
} gs_notation;

/* Leaves a given order as it is, and otherwise takes that of GLUESTICK_DAYFIRST. Call it once for each call. */
gs_status gs_date_order_resolve(gs_date_order *order, gs_error *error);

/* A number as the parsers of text/number take it. `text` points into the original or into `room`. */
typedef struct gs_plain_number {
    gs_text text;
    unsigned facts; /* Of its marks. Set also where they are refused. */
    char room[128];
} gs_plain_number;

/* Takes the marks out of 1,234.5 or 1 234, and makes a decimal comma a point and U+2212 a minus. Keeps every digit,
 * for gs_number_write_json or, with `is_integer`, gs_integer_write_json. */
gs_conversion gs_text_to_number(gs_plain_number *number, gs_text text, bool is_integer, gs_notation notation);

gs_conversion gs_text_to_int64(int64_t *value, gs_text text, gs_notation notation);

/* The decimal places that a double must keep of a number whose schema has no multipleOf, and those of any number. */
#define GS_USUAL_PLACES 6
#define GS_ALL_PLACES 100000

/* GS_PAST_DOUBLE, with `value` set, if the nearest double differs within `places` decimals. Takes inf too. */
gs_conversion gs_text_to_double(double *value, gs_text text, int places, gs_notation notation);

/* The number times ten to the `scale`, as an Arrow decimal of any width starts. `precision` is at most 76. */
typedef struct gs_decimal {
    uint64_t words[4];
} gs_decimal;
gs_conversion gs_text_to_decimal(gs_decimal *value, gs_text text, int precision, int scale, gs_notation notation);

/* true, false, t, f, yes, no, 1 or 0, in any case. */
gs_conversion gs_text_to_boolean(bool *value, gs_text text);

gs_conversion gs_text_to_instant(gs_instant *value, gs_text text, gs_notation notation);

/* The way back: appends a formatted float as the text that it stands for, a whole one without ".0" or an exponent. */
void gs_float_write_text(gs_buffer *out, gs_text formatted);

/* Parses a cell of JSON or a Python literal, or gives NULL if it is blank or a word for null. */
gs_status gs_nested_text_parse(const gs_json **value, gs_json_parser *parser, gs_text text, gs_error *error);

#endif
