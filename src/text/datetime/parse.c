/* The short cut for what programs write: YYYY-MM-DD[THH:MM:SS[.fraction][Z|+HH:MM]], a word at a time.
 * It refuses nothing. Text that it cannot read goes to the full grammar. */
#include "text/datetime/datetime.h"

#include "text/datetime/calendar.h"
#include "text/datetime/grammar.h"
#include "text/number/digits.h"

enum {
    DATE_SIZE = sizeof "YYYY-MM-DD" - 1,
    CLOCK_START = DATE_SIZE + 1,
    CLOCK_END = sizeof "YYYY-MM-DDTHH:MM:SS" - 1,
    OFFSET_SIZE = sizeof "+HH:MM" - 1,
};

/* Whether each of eight bytes lies between those of `least` and `most`. Gives how far each is above its least. */
GS_ALWAYS_INLINE bool match(uint64_t *digits, const char *text, const char *least, const char *most)
{
    uint64_t headroom = GS_EACH_BYTE(0x7F) - (gs_word_load(most) - gs_word_load(least));
    *digits = gs_word_load(text) ^ gs_word_load(least);
    return !(((*digits + headroom) | *digits) & GS_EACH_BYTE(0x80));
}

GS_ALWAYS_INLINE int pair_at(uint64_t digits, int index)
{
    return (uint8_t)(gs_digits_pair_up(digits) >> (8 * index));
}

GS_ALWAYS_INLINE bool read_date(int64_t *seconds, const char *text)
{
    uint64_t front, back;
    if (!match(&front, text, "0000-00-", "9999-19-") || !match(&back, text + 2, "00-00-00", "99-19-39"))
        return false;
    gs_civil_date date = {100 * pair_at(front, 0) + pair_at(front, 2), pair_at(front, 5), pair_at(back, 6)};
    *seconds = gs_calendar_days(date) * GS_SECONDS_PER_DAY;
    return gs_calendar_has(date);
}

GS_ALWAYS_INLINE bool read_clock(int *seconds, const char *text)
{
    uint64_t digits;
    if (!match(&digits, text, "00:00:00", "29:59:59"))
        return false;
    *seconds = 3600 * pair_at(digits, 0) + 60 * pair_at(digits, 3) + pair_at(digits, 6);
    return *seconds < GS_SECONDS_PER_DAY;
}

/* `sign` follows at least two digits, which fill the word. */
GS_ALWAYS_INLINE bool read_offset(int *seconds, const char *sign)
{
    uint64_t digits;
    bool behind = *sign == '-';
    if (!match(&digits, sign - 2, behind ? "00-00:00" : "00+00:00", behind ? "99-29:59" : "99+29:59"))
        return false;
    int magnitude = 3600 * pair_at(digits, 3) + 60 * pair_at(digits, 6);
    *seconds = behind ? -magnitude : magnitude;
    return magnitude < GS_SECONDS_PER_DAY;
}

/* Reads a point and one to nine digits. The word that it loads ends with them, so it reaches back into the clock. */
GS_ALWAYS_INLINE bool read_fraction(int32_t *nanos, const char *point, size_t size)
{
    size_t count = size - 1;
    int ninth = 0;
    if (count == 9 && gs_is_digit(point[9]))
        ninth = point[count--] - '0';
    if (*point != '.' || count < 1 || count > 8)
        return false;
    uint64_t digits = gs_digits_load(point + 1 + count - 8) >> (8 * (8 - count));
    *nanos = (int32_t)(10 * gs_digits_to_number(digits) + (uint64_t)ninth);
    return !gs_digits_faults(digits);
}

GS_ALWAYS_INLINE bool read_common(gs_datetime *value, gs_text text)
{
    int64_t midnight;
    if ((text.size < CLOCK_END && text.size != DATE_SIZE) || !read_date(&midnight, text.data))
        return false;
    if (text.size == DATE_SIZE) {
        *value = (gs_datetime){.at.seconds = midnight};
        return true;
    }

    int clock, offset = 0;
    char separator = text.data[DATE_SIZE];
    if ((separator != 'T' && separator != ' ') || !read_clock(&clock, text.data + CLOCK_START))
        return false;

    size_t zone_size = text.data[text.size - 1] == 'Z';
    if (text.size >= CLOCK_END + OFFSET_SIZE && text.data[text.size - 3] == ':') {
        zone_size = OFFSET_SIZE;
        if (!read_offset(&offset, text.data + text.size - OFFSET_SIZE))
            return false;
    }

    int32_t nanos = 0;
    size_t fraction_size = text.size - zone_size - CLOCK_END;
    if (fraction_size > 0 && !read_fraction(&nanos, text.data + CLOCK_END, fraction_size))
        return false;

    int64_t seconds = midnight + clock - offset;
    *value = (gs_datetime){.at = {seconds, nanos}, .has_zone = zone_size > 0};
    return gs_calendar_has_second(seconds);
}

gs_datetime_result gs_datetime_parse(gs_datetime *value, gs_text text, gs_date_order order)
{
    if (GS_LIKELY(read_common(value, text)))
        return GS_DATETIME_OK;
    return gs_datetime_parse_any(value, text, order);
}
