#include "value/dialect.h"

static const gs_dialect_rules arrow = {
    .has_json_columns = true,
    .most_decimal_digits = 38,
    .unnamed_prefix = "Unnamed: ",
    .repeat_infix = ".",
    .first_repeat = 1,
    .booleans = {"false", "true"},
    .quotes_empty_text = true,
    .time_separator = 'T',
    .utc_suffix = "Z",
};

static const gs_dialect_rules pandas = {
    .has_json_columns = true,
    .has_object_columns = true,
    .gaps_make_floats = true,
    .prefers_nanos = true,
    .most_decimal_digits = 76,
    .unnamed_prefix = "Unnamed: ",
    .repeat_infix = ".",
    .first_repeat = 1,
    .booleans = {"False", "True"},
    .time_separator = ' ',
    .utc_suffix = "+00:00",
    .trims_zoned_nanos = true,
};

static const gs_dialect_rules polars = {
    .has_text_views = true,
    .most_decimal_digits = 38,
    .repeat_infix = "_duplicated_",
    .booleans = {"false", "true"},
    .quotes_empty_text = true,
    .time_separator = 'T',
    .utc_suffix = "+0000",
    .keeps_nulls = true,
    .always_allows_objects = true,
};

const gs_dialect_rules *gs_dialect_rules_of(gs_dialect dialect)
{
    return dialect == GS_DIALECT_PANDAS ? &pandas : dialect == GS_DIALECT_POLARS ? &polars : &arrow;
}
