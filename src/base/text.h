/* A borrowed run of bytes. */
#ifndef GS_BASE_TEXT_H
#define GS_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define GS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define GS_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define GS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define GS_ALWAYS_INLINE static inline __attribute__((always_inline))
#define GS_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

typedef struct gs_text {
    const char *data;
    size_t size;
} gs_text;

#define GS_TEXT(literal) ((gs_text){"" literal, sizeof(literal) - 1})

static inline gs_text gs_text_of(const char *string)
{
    return (gs_text){string, strlen(string)};
}

static inline gs_text gs_text_between(const char *start, const char *end)
{
    return (gs_text){start, (size_t)(end - start)};
}

static inline bool gs_text_equal(gs_text a, gs_text b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool gs_text_is(gs_text text, const char *string)
{
    return gs_text_equal(text, gs_text_of(string));
}

/* By bytes, as strcmp. */
static inline int gs_text_compare(gs_text a, gs_text b)
{
    int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static inline bool gs_text_is_among(gs_text text, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (gs_text_is(text, list[i]))
            return true;
    return false;
}

static inline bool gs_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool gs_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* ASCII only, so that no result depends on the process's locale. */
static inline char gs_to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline bool gs_text_equal_any_case(gs_text a, gs_text b)
{
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (gs_to_lower(a.data[i]) != gs_to_lower(b.data[i]))
            return false;
    return true;
}

static inline bool gs_text_starts_with(gs_text text, gs_text prefix)
{
    return text.size >= prefix.size && gs_text_equal((gs_text){text.data, prefix.size}, prefix);
}

static inline bool gs_text_ends_with(gs_text text, gs_text suffix)
{
    return text.size >= suffix.size &&
           gs_text_equal((gs_text){text.data + text.size - suffix.size, suffix.size}, suffix);
}

/* The size of the character that starts `text`, or 0 if no whole, valid one does. base/utf8.h has more. */
size_t gs_utf8_character_size(gs_text text);

/* The text from byte `start` on. */
static inline gs_text gs_text_from(gs_text text, size_t start)
{
    return (gs_text){text.data + start, text.size - start};
}

static inline gs_text gs_text_trim(gs_text text)
{
    while (text.size > 0 && gs_is_space(text.data[0]))
        text = gs_text_from(text, 1);
    while (text.size > 0 && gs_is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* FNV-1a. Its low bits mix poorly, so the high ones are folded in. */
static inline size_t gs_text_hash(gs_text text)
{
    uint64_t state = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < text.size; i++)
        state = (state ^ (unsigned char)text.data[i]) * UINT64_C(0x100000001b3);
    return (size_t)(state ^ state >> 32);
}

/* Cuts the first line, with its line feed, off the text. */
static inline gs_text gs_take_line(gs_text *text)
{
    const char *feed = memchr(text->data, '\n', text->size);
    gs_text line = feed ? gs_text_between(text->data, feed + 1) : *text;
    *text = gs_text_from(*text, line.size);
    return line;
}

#endif
