#include "text/json/write.h"

#include "base/simd/simd.h"

/* Long text is escaped a part at a time, so that it does not reserve six times its size. */
#define PART_BYTES 65536
#define SURROGATE_BYTES 3

_Static_assert(GS_SLACK >= GS_BLOCK_BYTES, "escape_json writes into a buffer's slack");

static void write_escaped(gs_buffer *out, gs_text text)
{
    while (text.size > 0) {
        size_t size = text.size < PART_BYTES ? text.size : PART_BYTES;
        char *room = gs_buffer_reserve(out, 6 * size);
        if (!room)
            return;
        gs_buffer_commit(out, gs_simd_best()->escape_json(room, text.data, size));
        text = gs_text_from(text, size);
    }
}

void gs_json_write_string(gs_buffer *out, gs_text text)
{
    char *room = text.size <= PART_BYTES ? gs_buffer_reserve(out, 6 * text.size + 2) : NULL;
    if (GS_LIKELY(room)) {
        *room = '"';
        room = gs_simd_best()->escape_json(room + 1, text.data, text.size);
        *room = '"';
        gs_buffer_commit(out, room + 1);
        return;
    }
    gs_buffer_append_char(out, '"');
    write_escaped(out, text);
    gs_buffer_append_char(out, '"');
}

/* Where the first half of a surrogate pair starts, or NULL. */
static const char *find_surrogate(gs_text text)
{
    while (text.size >= SURROGATE_BYTES) {
        const char *lead = memchr(text.data, 0xed, text.size - (SURROGATE_BYTES - 1));
        if (!lead || (unsigned char)lead[1] >= 0xa0)
            return lead;
        text = gs_text_between(lead + 1, text.data + text.size);
    }
    return NULL;
}

void gs_json_write_loose_string(gs_buffer *out, gs_text text)
{
    gs_buffer_append_char(out, '"');
    for (const char *half; (half = find_surrogate(text));) {
        write_escaped(out, gs_text_between(text.data, half));
        gs_buffer_printf(out, "\\ud%03x", (unsigned)((half[1] & 0x3f) << 6 | (half[2] & 0x3f)));
        text = gs_text_between(half + SURROGATE_BYTES, text.data + text.size);
    }
    write_escaped(out, text);
    gs_buffer_append_char(out, '"');
}

static bool write_container(gs_buffer *out, const gs_json *container)
{
    bool is_object = container->kind == GS_JSON_OBJECT;
    gs_buffer_append_char(out, is_object ? '{' : '[');
    for (const gs_json *value = container + 1; value < container + container->span; value += value->span) {
        if (value > container + 1)
            gs_buffer_append_char(out, ',');
        if (is_object) {
            gs_json_write_parsed_string(out, value++);
            gs_buffer_append_char(out, ':');
        }
        if (!gs_json_write(out, value))
            return false;
    }
    gs_buffer_append_char(out, is_object ? '}' : ']');
    return true;
}

bool gs_json_write(gs_buffer *out, const gs_json *value)
{
    switch ((gs_json_kind)value->kind) {
    case GS_JSON_NULL:
        gs_buffer_append_text(out, GS_TEXT("null"));
        break;
    case GS_JSON_BOOLEAN:
        gs_buffer_append_text(out, value->flags & GS_JSON_TRUE ? GS_TEXT("true") : GS_TEXT("false"));
        break;
    case GS_JSON_INTEGER:
    case GS_JSON_NUMBER:
        if (value->flags & GS_JSON_INFINITE)
            return false;
        gs_buffer_append_text(out, gs_json_text(value));
        break;
    case GS_JSON_STRING:
        gs_json_write_parsed_string(out, value);
        break;
    case GS_JSON_ARRAY:
    case GS_JSON_OBJECT:
        return write_container(out, value);
    }
    return true;
}

void gs_base64_write(gs_buffer *out, gs_text bytes)
{
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *room = gs_buffer_extend(out, (bytes.size + 2) / 3 * 4);
    if (!room)
        return;
    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t left = bytes.size - at;
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < left ? (unsigned char)bytes.data[at + i] : 0u);
        for (size_t i = 0; i < 4; i++)
            *room++ = (char)(i <= left ? alphabet[group >> (18 - 6 * i) & 0x3f] : '=');
    }
}

void gs_json_write_strings(gs_buffer *out, const gs_strings *strings)
{
    gs_buffer_append_char(out, '[');
    for (size_t i = 0; i < strings->count; i++)
        gs_json_write_item(out, gs_text_of(strings->items[i]));
    gs_buffer_append_char(out, ']');
}
