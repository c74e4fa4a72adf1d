#include "base/utf8.h"

static bool is_continuation(unsigned char byte)
{
    return (byte & 0xc0) == 0x80;
}

size_t gs_utf8_character_size(gs_text text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;
    if (text.size == 0)
        return 0;
    if (bytes[0] < 0x80)
        return 1;
    size_t size = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || text.size < size)
        return 0;

    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    unsigned lowest = bytes[0] == 0xe0 ? 0xa0 : bytes[0] == 0xf0 ? 0x90 : 0x80;
    unsigned highest = bytes[0] == 0xed ? 0x9f : bytes[0] == 0xf4 ? 0x8f : 0xbf;
    if (bytes[1] < lowest || bytes[1] > highest)
        return 0;
    for (size_t i = 2; i < size; i++)
        if (!is_continuation(bytes[i]))
            return 0;
    return size;
}

static bool starts_with_ascii_word(gs_text text)
{
    uint64_t word;
    if (text.size < sizeof word)
        return false;
    memcpy(&word, text.data, sizeof word);
    return (word & UINT64_C(0x8080808080808080)) == 0;
}

size_t gs_utf8_valid_size(gs_text text)
{
    size_t valid = 0;
    while (valid < text.size) {
        gs_text rest = gs_text_from(text, valid);
        size_t size = starts_with_ascii_word(rest) ? sizeof(uint64_t) : gs_utf8_character_size(rest);
        if (size == 0)
            break;
        valid += size;
    }
    return valid;
}

size_t gs_utf8_length(gs_text text)
{
    size_t length = 0;
    for (size_t i = 0; i < text.size; i++)
        length += !is_continuation((unsigned char)text.data[i]);
    return length;
}

char *gs_utf8_encode(char *out, uint32_t code_point)
{
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int continuations = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    *out++ = (char)(leads[continuations] | code_point >> 6 * continuations);
    while (continuations-- > 0)
        *out++ = (char)(0x80 | (code_point >> 6 * continuations & 0x3f));
    return out;
}
