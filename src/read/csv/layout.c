/* The first row is the header unless something shows that it is a title, and commas cut it unless another separator
 * does so better. */
#include "read/csv/layout.h"

/* A row as the header, under one separator. */
typedef struct candidate {
    gs_csv_layout at;
    size_t filled, known;    /* How many of its cells have text, and how many an expected name. */
    size_t written;          /* How many have text or quotes. */
    size_t fitting, misfits; /* How many rows below are as wide, and how many are not. */
    bool has_stray_quote;
} candidate;

/* Spreadsheets and web pages also pad with no-break spaces. */
static gs_text without_outer_spaces(gs_text name)
{
    for (;;) {
        name = gs_text_trim(name);
        if (gs_text_starts_with(name, GS_TEXT("\xc2\xa0")))
            name = gs_text_from(name, 2);
        else if (name.size >= 2 && gs_text_is(gs_text_from(name, name.size - 2), "\xc2\xa0"))
            name.size -= 2;
        else
            return name;
    }
}

gs_text gs_fold_name(gs_buffer *folded, gs_text name)
{
    name = without_outer_spaces(name);
    folded->size = 0;
    for (size_t i = 0; i < name.size; i++) {
        unsigned char byte = (unsigned char)name.data[i];
        /* The capitals of Latin-1, À to Þ without ×, differ from their small letters as those of ASCII do. */
        bool is_accented = i > 0 && name.data[i - 1] == '\xc3' && byte <= 0x9e && byte != 0x97;
        gs_buffer_append_char(folded, is_accented ? (char)(byte | 0x20) : gs_to_lower((char)byte));
    }
    return gs_buffer_text(folded);
}

static size_t width_of(const gs_csv_sample *s, size_t row)
{
    return gs_csv_rows(&s->chunk)[row].width;
}

static gs_text raw_cell(const gs_csv_sample *s, size_t row, size_t column)
{
    return gs_csv_raw_cell(&s->chunk, gs_csv_rows(&s->chunk)[row], column);
}

/* Nothing but separators and spaces. A pair of quotes is a cell that someone wrote. */
static bool is_blank(const gs_csv_sample *s, size_t row)
{
    for (size_t column = 0; column < width_of(s, row); column++)
        if (gs_text_trim(raw_cell(s, row, column)).size > 0)
            return false;
    return true;
}

/* An empty line or, as spreadsheets pad one, a row of separators. In one column, spaces or a lone | are a value. */
static bool follows_blank_line(const gs_csv_sample *s, size_t row)
{
    size_t width = width_of(s, row - 1);
    gs_text above = raw_cell(s, row - 1, width - 1);
    return (width > 1 && width == width_of(s, 0) && is_blank(s, row - 1)) ||
           gs_csv_count_lines(gs_text_between(above.data + above.size, raw_cell(s, row, 0).data)) > 1;
}

static bool has_number(const gs_csv_sample *s, size_t row, size_t most_cells)
{
    for (size_t column = 0; column < width_of(s, row) && column < most_cells; column++) {
        gs_text cell = gs_text_trim(gs_csv_unquote(raw_cell(s, row, column)));
        if (cell.size > 0 && gs_is_digit(cell.data[cell.size > 1 && cell.data[0] == '-']))
            return true;
    }
    return false;
}

/* The header's width, unless a separator ends only the header, or only the first two rows. */
static size_t find_row_width(const gs_csv_sample *s, size_t header)
{
    size_t count = gs_csv_row_count(&s->chunk), width = width_of(s, header);
    if (header + 1 == count || (header + 2 < count && width_of(s, header + 2) != width_of(s, header + 1)))
        return width;
    size_t below = width_of(s, header + 1), wider = below > width ? header + 1 : header;
    if (below != width + 1 && below + 1 != width)
        return width;
    return raw_cell(s, wider, width_of(s, wider) - 1).size == 0 && !is_blank(s, header + 1) ? below : width;
}

static candidate judge(gs_csv_sample *s, char separator, size_t row)
{
    candidate c = {.at = {separator, row, width_of(s, row), find_row_width(s, row)},
                   .misfits = s->chunk.fault != GS_CSV_SOUND};
    for (size_t column = 0; column < c.at.width; column++) {
        gs_text raw = raw_cell(s, row, column), cell = gs_csv_unquote(raw);
        c.written += gs_text_trim(raw).size > 0;
        c.filled += gs_text_trim(cell).size > 0;
        c.known += s->known->count > 0 && gs_names_find(s->known, gs_fold_name(&s->scratch, cell)) != GS_NO_INDEX;
        c.has_stray_quote |= cell.size == raw.size && memchr(cell.data, '"', cell.size);
    }
    for (size_t below = row + 1; below < gs_csv_row_count(&s->chunk) && below <= row + GS_ROWS_COMPARED; below++) {
        c.fitting += width_of(s, below) == c.at.row_width;
        c.misfits += width_of(s, below) != c.at.row_width && !is_blank(s, below);
    }
    return c;
}

/* Indexes the sample, and judges its first row that is not blank. */
static gs_status cut(candidate *first, gs_csv_sample *s, char separator, gs_error *error)
{
    GS_TRY(gs_csv_mark(&s->chunk, separator, s->at_end, error));
    GS_TRY(gs_csv_index(&s->chunk, error));
    size_t row = 0, count = gs_csv_row_count(&s->chunk);
    while (row < count && is_blank(s, row))
        row++;
    *first =
        row < count && row <= GS_MOST_TITLE_ROWS ? judge(s, separator, row) : (candidate){.at.separator = separator};
    return GS_OK;
}

static bool is_valid(candidate c)
{
    return c.at.width > 0 && c.misfits == 0;
}

static bool is_table(candidate c)
{
    return c.at.width > 1 && c.misfits == 0;
}

/* Each test counts for more than all after it. */
static size_t rank(candidate c)
{
    bool is_clean = c.at.width > 0 && !c.has_stray_quote, is_nearly_table = c.at.width > 1 && c.fitting > 0;
    return c.known << 3 | (size_t)(is_table(c) << 2 | is_nearly_table << 1 | is_clean);
}

static gs_status choose_first_row(candidate *best, char *rival, gs_csv_sample *s, const char *separators,
                                  gs_error *error)
{
    GS_TRY(cut(best, s, *separators, error));
    while (*++separators) {
        candidate other;
        GS_TRY(cut(&other, s, *separators, error));
        if (other.at.width < 2 || (other.fitting + other.known == 0 && other.misfits > 0) || rank(other) < rank(*best))
            continue;
        bool is_equal = rank(other) == rank(*best), is_wider = other.at.width > best->at.width;
        /* Width alone does not beat commas. */
        if (is_equal && is_table(other) && other.fitting > 0 &&
            (other.at.width == best->at.width || (is_wider && best->at.separator == ','))) {
            *rival = *separators;
        } else if (!is_equal || is_wider) {
            *best = other;
            *rival = '\0';
        }
    }
    return GS_OK;
}

/* "Sales" and "sales by month" could be titles. "user_id" is a column's name. */
static bool is_title(const gs_csv_sample *s, candidate line)
{
    gs_text text = gs_text_trim(gs_csv_unquote(raw_cell(s, line.at.row, 0)));
    return line.written == 1 && text.size > 0 &&
           (text.data[0] < 'a' || text.data[0] > 'z' || memchr(text.data, ' ', text.size));
}

/* What lies above a row. */
typedef struct preamble {
    size_t line_count, most_filled;
    bool is_all_titles;
} preamble;

/* The catalog's names are in this row and not in the first, and what lies above is no table of data. */
static bool has_known_names(candidate c, candidate first, preamble above, bool is_apart)
{
    bool is_mostly_known = is_table(c) && c.fitting > 0 && 2 * c.known > (is_valid(first) ? c.at.width : 0);
    return first.known == 0 && (c.known == c.at.width || is_mostly_known) &&
           (!is_valid(first) || is_apart || above.line_count == 1 || above.is_all_titles ||
            c.filled > above.most_filled);
}

static bool is_header_below_title(const gs_csv_sample *s, candidate c, candidate first, preamble above)
{
    bool is_apart = follows_blank_line(s, c.at.row);
    if (has_known_names(c, first, above, is_apart))
        return true;
    if ((first.known > 0 && c.known <= first.known) || !is_table(c) || 2 * c.filled <= c.at.width ||
        c.filled <= above.most_filled || has_number(s, c.at.row, is_apart && !is_valid(first) ? 1 : SIZE_MAX))
        return false;
    bool is_above_numbers = c.fitting > 0 && has_number(s, c.at.row + 1, SIZE_MAX);
    if (is_valid(first)) {
        /* A first line that leaves most columns without a name is a title, or headings that span several. */
        bool is_first_sparse =
            first.at.width == c.filled && 2 * first.written < c.filled && raw_cell(s, first.at.row, 0).size > 0;
        return (is_apart && above.is_all_titles) || (is_first_sparse && above.line_count == 1 && is_above_numbers);
    }
    /* The file is an error as it stands. Still, rows that fit the first are data, and "Smith, John" is no header. */
    if (is_apart)
        return above.most_filled == 1 || first.fitting == 0 || first.at.width == 1;
    return above.most_filled == 1 && is_above_numbers;
}

/* Replaces `best` if a later row is the header under this separator, and a better one. */
static gs_status look_below_title(candidate *best, gs_csv_sample *s, candidate first, char separator, gs_error *error)
{
    candidate top;
    GS_TRY(cut(&top, s, separator, error));
    if (top.at.width == 0)
        return GS_OK;
    preamble above = {1, top.filled, is_title(s, top)};
    for (size_t row = top.at.row + 1; row < gs_csv_row_count(&s->chunk) && row <= GS_MOST_TITLE_ROWS; row++) {
        if (is_blank(s, row))
            continue;
        candidate c = judge(s, separator, row);
        if (is_header_below_title(s, c, first, above)) {
            if (c.known > best->known || (c.known == best->known && c.at.width > best->at.width))
                *best = c;
            break;
        }
        above.line_count++;
        above.most_filled = c.filled > above.most_filled ? c.filled : above.most_filled;
        above.is_all_titles &= c.filled == 0 || is_title(s, c);
    }
    return GS_OK;
}

gs_status gs_csv_find_layout(gs_csv_layout *layout, gs_csv_sample *s, char separator, gs_error *error)
{
    char separators[5] = {separator ? separator : ','}, rival = '\0';
    for (const char *other = ";\t|"; *other && !separator; other++)
        if (memchr(s->chunk.bytes.data, *other, s->chunk.bytes.size))
            separators[strlen(separators)] = *other;

    candidate first, below = {0};
    GS_TRY(choose_first_row(&first, &rival, s, separators, error));
    for (const char *each = separators; *each && !(is_table(first) && first.known > 0); each++)
        GS_TRY(look_below_title(&below, s, first, *each, error));
    if (rival && below.at.width == 0)
        return gs_fail(error, GS_ERROR_DATA,
                       "both %s and %s cut the file into a table; choose with sep= (separator= for Polars and scan), "
                       "or with a first line such as sep=;",
                       GS_QUOTE(((gs_text){&first.at.separator, 1})), GS_QUOTE(((gs_text){&rival, 1})));
    *layout = below.at.width > 0 ? below.at : first.at;
    GS_TRY(gs_buffer_check(&s->scratch, error));
    return cut(&first, s, layout->separator, error);
}
