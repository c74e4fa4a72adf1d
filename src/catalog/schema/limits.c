#include "catalog/schema/limits.h"

#include "base/utf8.h"
#include "text/number/number.h"

#define DATE_SIZE (sizeof "YYYY-MM-DD" - 1)

static bool is_number(const gs_json *value)
{
    return GS_HAS(value->kind) & GS_HAS_NUMBERS;
}

static int compare_numbers(const gs_json *a, const gs_json *b)
{
    int64_t i, j;
    if (gs_int64_parse(&i, gs_json_text(a)) == GS_NUMBER_OK && gs_int64_parse(&j, gs_json_text(b)) == GS_NUMBER_OK)
        return (i > j) - (i < j);
    double x = 0, y = 0;
    gs_double_parse(&x, gs_json_text(a));
    gs_double_parse(&y, gs_json_text(b));
    return (x > y) - (x < y);
}

static bool are_equal(const gs_json *a, const gs_json *b)
{
    if (b && is_number(a) && is_number(b))
        return compare_numbers(a, b) == 0;
    if (!b || a->kind != b->kind || a->span != b->span)
        return false;
    if (a->kind == GS_JSON_STRING)
        return gs_text_equal(gs_json_text(a), gs_json_text(b));
    const gs_json *other = b + 1;
    GS_JSON_EACH_ITEM (item, a) {
        if (!are_equal(item, other))
            return false;
        other += other->span;
    }
    GS_JSON_EACH_MEMBER (key, a)
        if (!are_equal(key + 1, gs_json_find(b, gs_json_text(key))))
            return false;
    return (a->flags & GS_JSON_TRUE) == (b->flags & GS_JSON_TRUE);
}

static int compare_count(size_t count, const gs_json *bound)
{
    int64_t value = INT64_MAX;
    gs_int64_parse(&value, gs_json_text(bound));
    return ((int64_t)count > value) - ((int64_t)count < value);
}

static bool is_within(const gs_json *value, gs_limit limit, const gs_json *bound)
{
    switch (limit) {
    case GS_LIMIT_ENUM:
        GS_JSON_EACH_ITEM (choice, bound)
            if (are_equal(value, choice))
                return true;
        return false;
    case GS_LIMIT_CONST:
        return are_equal(value, bound);
    case GS_LIMIT_MINIMUM:
        return !is_number(value) || compare_numbers(value, bound) >= 0;
    case GS_LIMIT_MAXIMUM:
        return !is_number(value) || compare_numbers(value, bound) <= 0;
    case GS_LIMIT_MIN_LENGTH:
        return value->kind != GS_JSON_STRING || compare_count(gs_utf8_length(gs_json_text(value)), bound) >= 0;
    case GS_LIMIT_MAX_LENGTH:
        return value->kind != GS_JSON_STRING || compare_count(gs_utf8_length(gs_json_text(value)), bound) <= 0;
    case GS_LIMIT_MIN_ITEMS:
        return value->kind != GS_JSON_ARRAY || compare_count(value->size, bound) >= 0;
    default:
        return value->kind != GS_JSON_ARRAY || compare_count(value->size, bound) <= 0;
    }
}

gs_limit gs_find_broken_limit(const gs_json *value, const gs_shape *shape)
{
    for (gs_limit limit = 0; limit < GS_LIMIT_COUNT && value->kind != GS_JSON_NULL; limit++)
        if (shape->limits[limit] && !is_within(value, limit, shape->limits[limit]))
            return limit;
    return GS_LIMIT_COUNT;
}

bool gs_format_accepts(gs_format format, gs_text text)
{
    if (!gs_format_is_temporal(format))
        return true;
    if (format == GS_FORMAT_TIME)
        return gs_time_is_valid(text);
    /* The parser also takes dates as people write them, and ISO 8601 is the part of those that is laid out so. */
    const char *at = text.data;
    if (text.size < DATE_SIZE || at[4] != '-' || at[7] != '-' || !gs_is_digit(at[DATE_SIZE - 1]) ||
        gs_datetime_parse(&(gs_datetime){0}, text, GS_ORDER_UNKNOWN) != GS_DATETIME_OK)
        return false;
    if (text.size == DATE_SIZE)
        return true;
    char last = at[text.size - 1];
    bool is_usual = at[DATE_SIZE] == 'T' && text.size > DATE_SIZE + 3 && at[DATE_SIZE + 3] == ':' &&
                    (last == 'Z' || gs_is_digit(last));
    return is_usual || gs_time_is_valid(gs_text_from(text, DATE_SIZE + 1));
}

bool gs_format_describes(gs_format format, gs_text text)
{
    bool has_other_size = format == (text.size == DATE_SIZE ? GS_FORMAT_DATE_TIME : GS_FORMAT_DATE);
    return !has_other_size && gs_format_accepts(format, text);
}
