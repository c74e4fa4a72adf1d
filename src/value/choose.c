#include "value/choose.h"

#define STRINGS GS_HAS(GS_JSON_STRING)
#define INTEGERS GS_HAS(GS_JSON_INTEGER)
#define FRACTIONS GS_HAS(GS_JSON_NUMBER)
#define NULLS GS_HAS(GS_JSON_NULL)

static gs_value_kind kind_of(unsigned kinds)
{
    if (!(kinds & ~STRINGS))
        return GS_VALUE_TEXT;
    if (kinds == GS_HAS(GS_JSON_BOOLEAN))
        return GS_VALUE_BOOLEAN;
    if (!(kinds & ~GS_HAS_NUMBERS))
        return kinds == INTEGERS ? GS_VALUE_INTEGER : GS_VALUE_DOUBLE;
    return kinds & ~GS_HAS_CONTAINERS ? GS_VALUE_MIXED : GS_VALUE_NESTED;
}

gs_value_kind gs_declared_kind(const gs_declaration *declared)
{
    gs_value_kind kind = declared->format == GS_FORMAT_DECIMAL ? GS_VALUE_TEXT : kind_of(declared->kinds);
    return kind == GS_VALUE_TEXT && declared->format == GS_FORMAT_DATE_TIME ? GS_VALUE_DATETIME : kind;
}

static bool has_both(unsigned facts, unsigned some, unsigned others)
{
    return facts & some && facts & others;
}

/* Whether gs_text_to_number would refuse the mark of some cell. */
static bool has_unclear_marks(unsigned facts)
{
    if (facts & GS_FACT_THOUSANDS)
        return has_both(facts, GS_FACT_DECIMAL_POINT, GS_FACT_DECIMAL_COMMA);
    return has_both(facts, GS_FACT_DECIMAL_POINT | GS_FACT_LONE_POINT, GS_FACT_DECIMAL_COMMA | GS_FACT_LONE_COMMA);
}

static gs_value_kind infer_from_text(const gs_stats *stats, const gs_dialect_rules *dialect)
{
    unsigned facts = stats->facts;
    gs_value_kind kind = kind_of(stats->kinds & ~NULLS);
    if (kind == GS_VALUE_MIXED || has_unclear_marks(facts) || (kind == GS_VALUE_INTEGER && facts & GS_FACT_PAST_INT64))
        return GS_VALUE_TEXT;
    if (facts & GS_FACT_INFINITY) /* On its own, inf is a word. */
        return stats->kinds & GS_HAS_NUMBERS ? GS_VALUE_DOUBLE : GS_VALUE_TEXT;
    bool has_gaps = stats->kinds & NULLS || facts & GS_FACT_NULL_WORD;
    return kind == GS_VALUE_INTEGER && has_gaps && dialect->gaps_make_floats && !(facts & GS_FACT_PAST_2_53)
               ? GS_VALUE_DOUBLE
               : kind;
}

static gs_value_type choose_number(const gs_stats *stats, const gs_declaration *declared,
                                   const gs_dialect_rules *dialect)
{
    if (!(stats->facts & GS_FACT_PAST_DOUBLE))
        return (gs_value_type){.kind = GS_VALUE_DOUBLE};
    /* The widest precision of each width, so that the type changes as little as it can from batch to batch. */
    int digits = stats->whole_digits + stats->places, precision = digits <= 38 ? 38 : 76;
    if (digits > dialect->most_decimal_digits || stats->facts & GS_FACT_INFINITY || declared->prefers_digits)
        return (gs_value_type){.kind = stats->facts & GS_FACT_INFERRED && !declared->prefers_digits ? GS_VALUE_TEXT
                                                                                                    : GS_VALUE_DIGITS};
    return (gs_value_type){.kind = GS_VALUE_DECIMAL, .precision = precision, .scale = stats->places};
}

static bool is_each_a_datetime(unsigned facts, gs_date_order given)
{
    unsigned orders = (facts | given) & (GS_FACT_DAY_FIRST | GS_FACT_MONTH_FIRST);
    return !(facts & (GS_FACT_NOT_DATETIME | GS_FACT_NULL_WORD)) && !has_both(orders, GS_DAY_FIRST, GS_MONTH_FIRST) &&
           (orders || !(facts & GS_FACT_EITHER_ORDER));
}

gs_value_type gs_choose_type(const gs_stats *stats, const gs_declaration *declared, const gs_dialect_rules *dialect)
{
    static const gs_declaration nothing;
    declared = declared ? declared : &nothing;
    unsigned facts = stats->facts, kinds = stats->kinds & ~NULLS;
    gs_value_kind kind = gs_declared_kind(declared);
    if (gs_declaration_is_open(declared) && (kinds || facts & (GS_FACT_NULL_WORD | GS_FACT_INFINITY)))
        kind = facts & GS_FACT_INFERRED ? infer_from_text(stats, dialect) : kind_of(kinds);

    if (kind == GS_VALUE_DOUBLE)
        return choose_number(stats, declared, dialect);
    if (kind == GS_VALUE_INTEGER && facts & GS_FACT_PAST_INT64) {
        /* Without JSON columns, digits are text, which an export would send as strings. */
        bool is_decimal = !dialect->has_json_columns && stats->whole_digits <= dialect->most_decimal_digits;
        return is_decimal ? (gs_value_type){.kind = GS_VALUE_DECIMAL, .precision = dialect->most_decimal_digits}
                          : (gs_value_type){.kind = GS_VALUE_DIGITS};
    }
    if (kind == GS_VALUE_DATETIME && declared->allows_any_text && !is_each_a_datetime(facts, declared->order))
        kind = GS_VALUE_TEXT;
    bool has_nanos = (dialect->prefers_nanos || facts & GS_FACT_PAST_MICROS) && !(facts & GS_FACT_FAR_TIME);
    return (gs_value_type){.kind = kind, .has_nanos = kind == GS_VALUE_DATETIME && has_nanos};
}

bool gs_declaration_widen(gs_declaration *declared, const gs_stats *stats)
{
    gs_declaration before = *declared;
    unsigned kinds = stats->kinds & ~NULLS;
    /* 7.0 fits an integer, and 7 a number. */
    if (declared->kinds & GS_HAS_NUMBERS)
        kinds = (kinds & ~GS_HAS_NUMBERS) | (stats->facts & GS_FACT_FRACTION ? FRACTIONS : 0);
    bool breaks_format =
        declared->format == GS_FORMAT_DATE_TIME && !declared->allows_any_text && stats->facts & GS_FACT_NOT_DATETIME;
    if (!(kinds & ~declared->kinds) && !breaks_format)
        return false;
    declared->kinds |= kinds;
    if (declared->kinds & FRACTIONS)
        declared->kinds &= ~INTEGERS;
    if (before.format != GS_FORMAT_DECIMAL && (declared->kinds != STRINGS || breaks_format))
        declared->format = GS_FORMAT_NONE;
    return true;
}
