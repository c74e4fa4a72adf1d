/* The form in which values are compared: a tag, then text. It is that of fingerprints, but that it keeps every
 * digit of a number, and has one form for the text of a date-time. */
#ifndef GS_DIFF_VALUE_H
#define GS_DIFF_VALUE_H

#include "text/datetime/datetime.h"
#include "text/json/json.h"

enum gs_diff_tag {
    GS_DIFF_NULL = 'n',
    GS_DIFF_JSON = 'j',      /* A number, a boolean, an object or an array. */
    GS_DIFF_STRING = 's',    /* Without quotes or escapes. */
    GS_DIFF_JSON_TEXT = 't', /* An object or an array that was written inside a string. */
};

/* Appends a number of JSON's grammar without an exponent or needless zeros. */
void gs_diff_write_number(gs_buffer *out, gs_text text);

gs_text gs_diff_normalize_other_time(char room[GS_DATETIME_ROOM], gs_text text);

/* An ISO date-time as exports write it, with any nanoseconds. Other text stays as it is. */
static inline gs_text gs_diff_normalize_time(char room[GS_DATETIME_ROOM], gs_text text)
{
    bool is_likely = text.size >= sizeof "2024-03-01T12:00" - 1 && text.data[4] == '-' && text.data[13] == ':';
    bool is_as_exported = text.size == 27 && text.data[10] == 'T' && text.data[19] == '.' && text.data[26] == 'Z';
    return is_likely && !is_as_exported ? gs_diff_normalize_other_time(room, text) : text;
}

/* Appends anything but an object or an array as JSON, by those two. */
void gs_diff_write_scalar(gs_buffer *out, const gs_json *value);

/* Whether two values differ only by members that are null in one and absent from the other, at any depth. */
gs_status gs_values_differ_by_nulls(bool *result, gs_text one, gs_text other, gs_error *error);

/* Appends a value as JSON. */
void gs_value_write_json(gs_buffer *out, gs_text value);

#endif
