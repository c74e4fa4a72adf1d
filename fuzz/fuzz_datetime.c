/* The short cut agrees with the full grammar, an order only settles doubt, and what is written reads back the same. */
#undef NDEBUG
#include <assert.h>

#include "text/datetime/datetime.h"
#include "text/datetime/grammar.h"

static bool same_value(gs_datetime a, gs_datetime b)
{
    return a.at.seconds == b.at.seconds && a.at.nanos == b.at.nanos && a.has_zone == b.has_zone && a.shows == b.shows;
}

static void check_round_trip(gs_instant at)
{
    assert(at.seconds >= GS_FIRST_SECOND && at.seconds <= GS_LAST_SECOND && at.nanos >= 0 && at.nanos < 1000000000);
    char room[GS_DATETIME_ROOM];
    gs_text text = gs_text_between(room, gs_instant_format(room, at));
    gs_datetime again;
    assert(gs_datetime_parse(&again, text, GS_ORDER_UNKNOWN) == GS_DATETIME_OK);
    assert(again.at.seconds == at.seconds && again.at.nanos == at.nanos / 1000 * 1000);
}

static gs_datetime_result parse_both_ways(gs_datetime *value, gs_text text, gs_date_order order)
{
    gs_datetime reference;
    gs_datetime_result result = gs_datetime_parse(value, text, order);
    assert(gs_datetime_parse_any(&reference, text, order) == result);
    if (result == GS_DATETIME_OK) {
        assert(same_value(*value, reference));
        check_round_trip(value->at);
    }
    return result;
}

static void check(gs_text text)
{
    gs_datetime unordered, ordered;
    gs_datetime_result without_order = parse_both_ways(&unordered, text, GS_ORDER_UNKNOWN);
    for (gs_date_order order = GS_DAY_FIRST; order <= GS_MONTH_FIRST; order++) {
        gs_datetime_result result = parse_both_ways(&ordered, text, order);
        if (without_order == GS_DATETIME_AMBIGUOUS)
            assert(result == GS_DATETIME_OK || result == GS_DATETIME_INVALID);
        else if (without_order != GS_DATETIME_OK)
            assert(result == without_order);
        else if (unordered.shows != GS_ORDER_UNKNOWN && unordered.shows != order)
            assert(result == GS_DATETIME_INVALID);
        else
            assert(result == GS_DATETIME_OK && same_value(ordered, unordered));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gs_text text = {(const char *)data, size};
    check(text);

    /* Coverage gives no trail into comparisons of whole words, so the input also ends a valid start of each length. */
    const gs_text start = GS_TEXT("2024-02-29T12:30:45.123456789+02:00");
    char joined[128];
    if (start.size + size > sizeof joined)
        return 0;
    for (size_t kept = 1; kept <= start.size; kept++) {
        memcpy(joined, start.data, kept);
        memcpy(joined + kept, data, size);
        check((gs_text){joined, kept + size});
    }

    if (gs_time_is_valid(text)) {
        gs_datetime value;
        size_t date_size = strlen("2024-02-29T");
        memcpy(joined + date_size, data, size);
        assert(gs_datetime_parse(&value, (gs_text){joined, date_size + size}, GS_ORDER_UNKNOWN) == GS_DATETIME_OK);
    }
    return 0;
}
