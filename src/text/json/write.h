/* Writing strict, compact JSON. Text stays UTF-8: only quotes, backslashes and control characters are escaped. */
#ifndef GS_TEXT_JSON_WRITE_H
#define GS_TEXT_JSON_WRITE_H

#include "base/buffer.h"
#include "text/json/json.h"

/* Appends valid UTF-8 as a string, quotes included. */
void gs_json_write_string(gs_buffer *out, gs_text text);

/* The same for text that may hold halves of surrogate pairs (WTF-8), which become \u escapes. */
void gs_json_write_loose_string(gs_buffer *out, gs_text text);

/* Appends a parsed string or key. */
static inline void gs_json_write_parsed_string(gs_buffer *out, const gs_json *string)
{
    if (string->flags & GS_JSON_SURROGATE) {
        gs_json_write_loose_string(out, gs_json_text(string));
    } else if (string->flags & GS_JSON_PLAIN) {
        char *room = gs_buffer_extend(out, (size_t)string->size + 2);
        if (!room)
            return;
        room[0] = room[string->size + 1] = '"';
        memcpy(room + 1, string->text, string->size);
    } else {
        gs_json_write_string(out, gs_json_text(string));
    }
}

/* Appends a parsed value. False, with part of it written, if it holds an infinity. */
bool gs_json_write(gs_buffer *out, const gs_json *value);

/* Appends bytes as base64 with padding (RFC 4648), without quotes. */
void gs_base64_write(gs_buffer *out, gs_text bytes);

/* Appends the comma that a next item or member needs, unless the buffer ends with an opening bracket. */
static inline void gs_json_write_comma(gs_buffer *out)
{
    if (out->size > 0 && out->data[out->size - 1] != '[' && out->data[out->size - 1] != '{')
        gs_buffer_append_char(out, ',');
}

/* Appends a comma if one is needed, then a string. */
static inline void gs_json_write_item(gs_buffer *out, gs_text text)
{
    gs_json_write_comma(out);
    gs_json_write_loose_string(out, text);
}

/* The same, then a colon. */
static inline void gs_json_write_key(gs_buffer *out, gs_text key)
{
    gs_json_write_item(out, key);
    gs_buffer_append_char(out, ':');
}

/* Appends a list of strings. */
void gs_json_write_strings(gs_buffer *out, const gs_strings *strings);

#endif
