#include "diff/value.h"

#include <stdio.h>

#include "state/canonical.h"
#include "text/json/write.h"
#include "text/number/numeral.h"

/* No double needs more zeros than this, and a number that does is compared as it is written. */
#define MOST_ZEROS 400

static void append_zeros(gs_buffer *out, int64_t count)
{
    char *room = count > 0 ? gs_buffer_extend(out, (size_t)count) : NULL;
    if (room)
        memset(room, '0', (size_t)count);
}

static char digit_at(gs_numeral n, int64_t at)
{
    return (size_t)at < n.whole.size ? n.whole.data[at] : n.fraction.data[(size_t)at - n.whole.size];
}

static void append_digits(gs_buffer *out, gs_numeral n, int64_t from, int64_t to)
{
    for (int64_t at = from; at < to; at++)
        gs_buffer_append_char(out, digit_at(n, at));
}

static void write_without_exponent(gs_buffer *out, gs_numeral n)
{
    int64_t first = 0, end = (int64_t)(n.whole.size + n.fraction.size), point = (int64_t)n.whole.size + n.exponent;
    while (first < end && digit_at(n, first) == '0')
        first++;
    while (first < end && digit_at(n, end - 1) == '0')
        end--;
    if (first == end) {
        gs_buffer_append_char(out, '0');
        return;
    }
    gs_buffer_append(out, "-", n.negative);
    append_digits(out, n, first, point < end ? point : end);
    append_zeros(out, point <= first ? 1 : point - end);
    if (point < end) {
        gs_buffer_append_char(out, '.');
        append_zeros(out, first - point);
        append_digits(out, n, point > first ? point : first, end);
    }
}

void gs_diff_write_number(gs_buffer *out, gs_text text)
{
    gs_numeral n;
    char bits = 0; /* Of a number's bytes, only the letter of an exponent has this one. */
    for (size_t i = 0; i < text.size; i++)
        bits |= text.data[i];
    bool is_plain = !(bits & 0x40) && !gs_text_starts_with(text, GS_TEXT("-0"));
    bool has_needless_zeros = is_plain && text.data[text.size - 1] == '0' && memchr(text.data, '.', text.size);
    if (!is_plain && gs_numeral_split(&n, text) && n.exponent <= MOST_ZEROS && n.exponent >= -MOST_ZEROS) {
        write_without_exponent(out, n);
        return;
    }
    while (has_needless_zeros && text.data[text.size - 1] == '0')
        text.size--;
    gs_buffer_append(out, text.data, text.size - (text.data[text.size - 1] == '.'));
}

gs_text gs_diff_normalize_other_time(char room[GS_DATETIME_ROOM], gs_text text)
{
    gs_datetime time;
    if (gs_datetime_parse(&time, text, GS_DAY_FIRST) != GS_DATETIME_OK)
        return text;
    char *end = gs_instant_format(room, time.at);
    if (time.at.nanos % 1000)
        end += snprintf(end - 1, sizeof "000Z", "%03uZ", (unsigned)time.at.nanos % 1000) - 1;
    return gs_text_between(room, end);
}

void gs_diff_write_scalar(gs_buffer *out, const gs_json *value)
{
    char room[GS_DATETIME_ROOM];
    if (value->kind == GS_JSON_STRING || value->flags & GS_JSON_INFINITE)
        gs_json_write_loose_string(out, gs_diff_normalize_time(room, gs_json_text(value)));
    else if (value->kind == GS_JSON_NUMBER || value->kind == GS_JSON_INTEGER)
        gs_diff_write_number(out, gs_json_text(value));
    else
        gs_json_write(out, value);
}

gs_status gs_values_differ_by_nulls(bool *result, gs_text one, gs_text other, gs_error *error)
{
    *result = false;
    if (one.data[0] != other.data[0] || one.data[0] == GS_DIFF_STRING || one.size < 2 ||
        (one.data[1] != '{' && one.data[1] != '['))
        return GS_OK;
    gs_formatter formatter = {0};
    size_t ends[2] = {0};
    gs_status status = GS_OK;
    for (size_t i = 0; i < 2 && status == GS_OK; i++) {
        const gs_json *value;
        status = gs_json_parse(&value, &formatter.parser, gs_text_from(i ? other : one, 1), GS_JSON_STRICT, error);
        if (status == GS_OK)
            gs_canonical_write_styled(&formatter, value, (gs_canonical_style){gs_diff_write_scalar, true});
        ends[i] = formatter.text.size;
    }
    gs_text both = gs_buffer_text(&formatter.text);
    *result = gs_text_equal((gs_text){both.data, ends[0]}, gs_text_from(both, ends[0]));
    if (status == GS_OK)
        status = gs_buffer_check(&formatter.text, error);
    gs_formatter_free(&formatter);
    return status;
}

void gs_value_write_json(gs_buffer *out, gs_text value)
{
    if (value.data[0] == GS_DIFF_NULL)
        gs_buffer_append_string(out, "null");
    else if (value.data[0] == GS_DIFF_JSON)
        gs_buffer_append_text(out, gs_text_from(value, 1));
    else
        gs_json_write_loose_string(out, gs_text_from(value, 1));
}
