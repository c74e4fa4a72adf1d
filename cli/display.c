#include "display.h"

#include <sys/ioctl.h>

#include <inttypes.h>
#include <locale.h>
#include <wchar.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#ifdef __APPLE__
#define UTF8_LOCALE "UTF-8"
#else
#define UTF8_LOCALE "C.UTF-8"
#endif

#define USUAL_WIDTH 80

/* Where Python puts a byte that is not UTF-8 (PEP 383), so that it can read such a name back from JSON. */
#define STRAY_BYTE_BASE 0xdc00u

static uint32_t take_character(gs_text *text)
{
    const unsigned char *bytes = (const unsigned char *)text->data;
    size_t size = gs_utf8_character_size(*text);
    uint32_t code = size == 0 ? STRAY_BYTE_BASE + bytes[0] : size == 1 ? bytes[0] : bytes[0] & (0x7fu >> size);
    for (size_t i = 1; i < size; i++)
        code = code << 6 | (bytes[i] & 0x3fu);
    *text = gs_text_from(*text, size > 0 ? size : 1);
    return code;
}

static bool needs_escape(uint32_t code)
{
    bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool breaks_or_reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return is_control || breaks_or_reorders || (code & ~0xffu) == STRAY_BYTE_BASE;
}

/* Output is UTF-8 whatever the user's locale is. */
static size_t character_width(uint32_t code)
{
    static locale_t utf8;
    if (code < 0x80)
        return 1;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, UTF8_LOCALE, NULL);
    locale_t before = uselocale(utf8);
    int width = wcwidth((wchar_t)code);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

/* Moves one character from `text` to `out`, and returns its width. */
static size_t show_character(gs_buffer *out, gs_text *text)
{
    const char *start = text->data;
    uint32_t code = take_character(text);
    if (!needs_escape(code)) {
        gs_buffer_append_text(out, gs_text_between(start, text->data));
        return character_width(code);
    }
    char escape[16];
    int size = code == '\n' || code == '\r' || code == '\t' ? snprintf(escape, sizeof escape, "\\%c",
                                                                       code == '\n'   ? 'n'
                                                                       : code == '\r' ? 'r'
                                                                                      : 't')
                                                            : snprintf(escape, sizeof escape, "\\u%04" PRIx32, code);
    gs_buffer_append_string(out, escape);
    return (size_t)size;
}

size_t cli_show(gs_buffer *out, gs_text text, size_t most_width)
{
    size_t width = 0, cut_width = 0, cut_size = out->size;
    while (text.size > 0 && width <= most_width) {
        if (width < most_width) {
            cut_width = width;
            cut_size = out->size;
        }
        width += show_character(out, &text);
    }
    if (width <= most_width)
        return width;
    out->size = cut_size;
    gs_buffer_append_text(out, GS_TEXT("…"));
    return cut_width + 1;
}

void cli_print_line(FILE *file, gs_text text)
{
    gs_buffer line = {0};
    cli_show(&line, text, SIZE_MAX);
    gs_buffer_append_char(&line, '\n');
    fwrite(gs_buffer_text(&line).data, 1, line.size, file);
    gs_buffer_free(&line);
}

cli_figure cli_size(int64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 999.95 && unit + 1 < GS_COUNT(units); unit++)
        amount /= 1000;
    cli_figure figure;
    snprintf(figure.text, sizeof figure.text, "%.*f %s", unit > 0, amount, units[unit]);
    return figure;
}

cli_figure cli_count(int64_t count)
{
    char digits[24];
    int size = snprintf(digits, sizeof digits, "%" PRId64, count);
    cli_figure figure = {""};
    char *out = figure.text;
    for (int i = 0; i < size; i++) {
        if (i > 0 && (size - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return figure;
}

cli_figure cli_count_of(int64_t count, const char *noun)
{
    cli_figure figure = cli_count(count);
    size_t used = strlen(figure.text);
    snprintf(figure.text + used, sizeof figure.text - used, " %s%s", noun, count == 1 ? "" : "s");
    return figure;
}

size_t cli_terminal_width(int descriptor)
{
    struct winsize size;
    if (ioctl(descriptor, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col > 0 ? size.ws_col : USUAL_WIDTH;
}
