/* Finding a file's header and separator. The first row, cut at commas, is the header unless another is better. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/simd/simd.h"
#include "base/utf8.h"
#include "read/csv/file.h"

#define FIRST_SAMPLE_BYTES ((size_t)8 << 10)
#define ENOUGH_SAMPLE_BYTES ((size_t)256 << 10)
#define MOST_TITLE_ROWS 12
#define ROWS_COMPARED 8

typedef struct candidate {
    char separator;
    size_t row;
    size_t known_count; /* Of its cells that are expected names. */
    bool fits;          /* It has several cells, and the rows below have as many. */
    size_t width;
} candidate;

typedef struct sample {
    gs_csv_chunk chunk;
    bool at_end;
    const gs_names *known;
    gs_buffer scratch;
} sample;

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

static gs_csv_row row_at(const sample *s, size_t row)
{
    return gs_csv_rows(&s->chunk)[row];
}

static gs_text cell_at(const sample *s, size_t row, size_t column)
{
    return gs_csv_unquote(gs_csv_raw_cell(&s->chunk, row_at(s, row), column));
}

static size_t count_filled(const sample *s, size_t row)
{
    size_t count = 0;
    for (size_t column = 0; column < row_at(s, row).width; column++)
        count += gs_text_trim(cell_at(s, row, column)).size > 0;
    return count;
}

static bool is_number(gs_text cell)
{
    cell = gs_text_trim(cell);
    return cell.size > 0 && gs_is_digit(cell.data[cell.size > 1 && (cell.data[0] == '-' || cell.data[0] == '+')]);
}

static bool has_number(const sample *s, size_t row)
{
    for (size_t column = 0; column < row_at(s, row).width; column++)
        if (is_number(cell_at(s, row, column)))
            return true;
    return false;
}

static size_t count_known(sample *s, size_t row)
{
    size_t count = 0;
    for (size_t column = 0; column < row_at(s, row).width && s->known->count > 0; column++)
        count += gs_names_find(s->known, gs_fold_name(&s->scratch, cell_at(s, row, column))) != GS_NO_INDEX;
    return count;
}

static bool rows_below_fit(const sample *s, size_t row)
{
    for (size_t below = row + 1; below < gs_csv_row_count(&s->chunk) && below <= row + ROWS_COMPARED; below++)
        if (row_at(s, below).width != row_at(s, row).width && count_filled(s, below) > 0)
            return false;
    return row_at(s, row).width > 1;
}

static bool follows_blank_row(const sample *s, size_t row)
{
    gs_text above = gs_csv_raw_cell(&s->chunk, row_at(s, row - 1), row_at(s, row - 1).width - 1);
    gs_text between = gs_text_between(above.data + above.size, gs_csv_raw_cell(&s->chunk, row_at(s, row), 0).data);
    return gs_csv_count_lines(between) > 1 || count_filled(s, row - 1) == 0;
}

/* Without names to go by, a header below a title must be unmistakable: a column of "Smith, John" is none. */
static bool looks_like_header(const sample *s, size_t row, size_t most_filled_above, char separator)
{
    size_t width = row_at(s, row).width;
    if (2 * count_filled(s, row) <= width || !rows_below_fit(s, row))
        return false;
    if (has_number(s, row)) /* As in region,2023,2024. Only a row that would otherwise be an error gets the benefit. */
        return separator == ',' && most_filled_above == 1 && row_at(s, 0).width == 1 && follows_blank_row(s, row) &&
               !is_number(cell_at(s, row, 0));
    if (follows_blank_row(s, row))
        return most_filled_above == 1 || row_at(s, 0).width != width;
    gs_text title = gs_text_trim(cell_at(s, 0, 0));
    bool is_phrase = memchr(title.data, ' ', title.size) != NULL, is_padded = row_at(s, 0).width == width;
    bool has_numbers_below = row + 1 < gs_csv_row_count(&s->chunk) && has_number(s, row + 1);
    if (most_filled_above > 1) /* Headings that each span several columns. */
        return is_padded && 2 * most_filled_above <= width && count_filled(s, row) == width && has_numbers_below;
    if (title.size == 0 || gs_text_starts_with(title, GS_TEXT("sep=")))
        return title.size > 0;
    if (separator != ',' && !is_padded) /* The file also reads well as one column of lists such as a|b. */
        return has_numbers_below && (is_phrase || gs_to_lower(title.data[0]) != title.data[0]);
    return has_numbers_below || (is_phrase && (is_padded || width > 2));
}

static bool is_better(candidate a, candidate b)
{
    /* A value such as a|id|b can hold names too. Below what serves as a header, a row must be all names, and better. */
    if (a.known_count > b.known_count && a.row > b.row && (b.fits || b.known_count > 0))
        return a.known_count == a.width && a.fits && !(b.fits && b.known_count > 0);
    if (a.known_count != b.known_count)
        return a.known_count > b.known_count;
    if (a.fits != b.fits)
        return a.fits ? a.row == 0 || a.width >= b.width : false;
    /* Commas, and the first row, keep their place unless they leave a single column or a narrower table. */
    return a.width > b.width && (b.width == 1 || (a.fits && a.row == b.row && b.separator != ','));
}

/* The best header under one separator. Its width is 0 if the sample has no row. */
static gs_status find_candidate(candidate *best, sample *s, char separator, gs_error *error)
{
    GS_TRY(gs_csv_mark(&s->chunk, separator, s->at_end, error));
    GS_TRY(gs_csv_index(&s->chunk, error));
    *best = (candidate){.separator = separator};
    size_t most_filled = 0;
    for (size_t row = 0; row < gs_csv_row_count(&s->chunk) && row <= MOST_TITLE_ROWS; row++) {
        size_t filled = count_filled(s, row);
        candidate here = {separator, row, count_known(s, row), rows_below_fit(s, row), row_at(s, row).width};
        if (filled <= most_filled) { /* A title with commas can be as wide as the header. */
            if (best->known_count == 0 && filled > 0 && here.known_count == filled && filled == here.width)
                *best = here;
            continue;
        }
        if (most_filled == 0 || here.known_count > best->known_count ||
            (best->known_count == 0 && looks_like_header(s, row, most_filled, separator)))
            *best = here;
        most_filled = filled;
    }
    return gs_buffer_check(&s->scratch, error);
}

static gs_status choose(candidate *best, sample *s, char given_separator, gs_error *error)
{
    GS_TRY(find_candidate(best, s, given_separator ? given_separator : ',', error));
    for (const char *separator = ";\t|"; *separator && !given_separator; separator++) {
        candidate other;
        if (!memchr(s->chunk.bytes.data, *separator, s->chunk.bytes.size))
            continue;
        GS_TRY(find_candidate(&other, s, *separator, error));
        if (other.width > 1 && is_better(other, *best))
            *best = other;
    }
    return find_candidate(best, s, best->separator, error);
}

static bool is_blank_column(const sample *s, candidate header, size_t column)
{
    for (size_t row = header.row; row < gs_csv_row_count(&s->chunk); row++)
        if (column < row_at(s, row).width && cell_at(s, row, column).size > 0)
            return false;
    return true;
}

static gs_status take_header(gs_csv_file *file, sample *s, candidate header, gs_error *error)
{
    gs_text last = gs_csv_raw_cell(&s->chunk, row_at(s, header.row), header.width - 1);
    const char *end = last.data + last.size + 1;
    gs_text head = gs_text_between(s->chunk.bytes.data, end + (end[-1] == '\r' && *end == '\n'));
    file->separator = header.separator;
    file->header_size += head.size;
    file->first_line = 1 + gs_csv_count_lines(head);
    if (gs_utf8_valid_size(head) < head.size || memchr(head.data, 0, head.size))
        return gs_fail(error, GS_ERROR_DATA, "%s: line %" PRId64 ", the header, " GS_NOT_UTF8, file->path,
                       file->first_line - 1);
    if (header.width > GS_MAX_COLUMNS)
        return gs_fail(error, GS_ERROR_LIMIT, "%s: %zu columns are more than the limit of %d", file->path, header.width,
                       GS_MAX_COLUMNS);

    while (is_blank_column(s, header, header.width - 1 - file->blank_count))
        file->blank_count++;

    s->scratch.size = 0;
    char *name = gs_buffer_reserve(&s->scratch, head.size);
    if (!name)
        return gs_fail_memory(error);
    for (size_t column = 0; column < header.width; column++) {
        gs_text cell = cell_at(s, header.row, column);
        if (gs_csv_raw_cell(&s->chunk, row_at(s, header.row), column).size > cell.size)
            cell = gs_text_between(name, gs_simd_best()->halve_quotes(name, cell.data, cell.size, '"'));
        GS_TRY(gs_strings_add(&file->names, cell, error));
    }
    return GS_OK;
}

static gs_status read_header(gs_csv_file *file, sample *s, gs_decoder *decoder, gs_error *error)
{
    gs_buffer *bytes = &s->chunk.bytes;
    GS_TRY(gs_decoder_read(bytes, decoder, FIRST_SAMPLE_BYTES, error));
    gs_text text = gs_utf8_without_bom(gs_buffer_text(bytes));
    file->header_size = bytes->size - text.size;
    memmove(bytes->data, text.data, text.size);
    bytes->size = text.size;

    for (;;) {
        s->at_end = decoder->at_end;
        if (s->at_end || bytes->size >= ENOUGH_SAMPLE_BYTES ||
            gs_csv_count_lines(gs_buffer_text(bytes)) > MOST_TITLE_ROWS + ROWS_COMPARED) {
            candidate header;
            GS_TRY(choose(&header, s, file->separator, error));
            if (header.width > 0)
                return take_header(file, s, header, error);
            GS_TRY(gs_csv_check_stuck(&s->chunk, file, error));
            if (gs_csv_row_count(&s->chunk) > MOST_TITLE_ROWS)
                return gs_fail(error, GS_ERROR_DATA, "%s: the first %d rows hold no header", file->path,
                               MOST_TITLE_ROWS);
            if (s->at_end)
                return GS_OK;
        }
        GS_TRY(gs_decoder_read(bytes, decoder, bytes->size + FIRST_SAMPLE_BYTES, error));
    }
}

gs_status gs_csv_read_header(gs_csv_file *file, const gs_names *known, const gs_host *host, gs_error *error)
{
    gs_decoder decoder;
    sample s = {.chunk.first_line = 1, .known = known};
    gs_status status = gs_decoder_open(&decoder, file->path, file->pin, file->encoding, host, error);
    file->is_decoded = decoder.source.next != NULL;
    if (status == GS_OK)
        status = read_header(file, &s, &decoder, error);
    gs_csv_chunk_free(&s.chunk);
    gs_buffer_free(&s.scratch);
    gs_decoder_close(&decoder);
    return status;
}
