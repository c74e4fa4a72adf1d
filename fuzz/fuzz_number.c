/* The padded parsers agree with the general ones and with libc, and what is written reads back the same. */
#undef NDEBUG
#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "text/number/number.h"

static bool same_bits(double a, double b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static void check_round_trip(double value)
{
    char text[GS_NUMBER_ROOM];
    double again;
    assert(gs_double_parse(&again, gs_text_between(text, gs_double_format(text, value))) == GS_NUMBER_OK);
    assert(same_bits(again, value));
}

static void check_integer(gs_text text, gs_text padded)
{
    int64_t value, again;
    gs_number_result result = gs_int64_parse(&value, text);
    assert(gs_int64_parse_padded(&again, padded) == result);
    if (result != GS_NUMBER_OK)
        return;
    assert(again == value);

    double rounded;
    assert(gs_double_parse(&rounded, text) != GS_NUMBER_INVALID && rounded == (double)value);
    char room[GS_NUMBER_ROOM];
    assert(gs_int64_parse(&again, gs_text_between(room, gs_int64_format(room, value))) == GS_NUMBER_OK);
    assert(again == value);
}

static void check_double(gs_text text, gs_text padded)
{
    double value, again;
    gs_number_result result = gs_double_parse(&value, text);
    assert(gs_double_parse_padded(&again, padded) == result);
    if (result == GS_NUMBER_INVALID)
        return;
    assert(same_bits(again, value));
    if (isfinite(value))
        check_round_trip(value);

    gs_buffer json = {0};
    gs_number_write_json(&json, text);
    gs_buffer_append_char(&json, '\0');
    char *end;
    assert(same_bits(strtod(json.data, &end), value) && *end == '\0');
    gs_buffer_free(&json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gs_text text = {(const char *)data, size};
    char *copy = malloc(size + GS_SLACK);
    assert(copy);
    for (size_t i = 0; i < size + GS_SLACK; i++)
        copy[i] = (char)(size > 0 ? text.data[i % size] : '-'); /* The text is its own padding. */
    check_integer(text, (gs_text){copy, size});
    check_double(text, (gs_text){copy, size});

    double value;
    memcpy(&value, copy, sizeof value);
    if (isfinite(value))
        check_round_trip(value);
    free(copy);
    return 0;
}
