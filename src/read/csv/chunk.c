#include "read/csv/chunk.h"

#include "base/simd/simd.h"

#define BLOCKS_AT_ONCE 64

enum { SEPARATORS, LINE_FEEDS, RETURNS, QUOTES };

/* Of one block. Both leave out what is inside quotes. */
typedef struct mark {
    uint64_t cell_ends;
    uint64_t row_ends;
} mark;

/* What the last byte of the block before was. */
typedef struct carry {
    uint64_t inside; /* All ones or all zeros. */
    uint64_t lets_open, closes, is_return;
    uint64_t doubled; /* Any quote so far that was the second of a pair. */
    int64_t lines;
} carry;

static uint64_t prefix_xor(uint64_t bits)
{
    for (int shift = 1; shift < 64; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

static uint64_t bits_below(size_t position)
{
    return position < 64 ? (UINT64_C(1) << position) - 1 : UINT64_MAX;
}

/* Returns the bytes that follow a closing quote and may not. */
GS_ALWAYS_INLINE uint64_t mark_block(mark *marked, carry *last, const gs_block_matches *found)
{
    uint64_t line_ends = found->of[LINE_FEEDS] | found->of[RETURNS];
    uint64_t structure = found->of[SEPARATORS] | line_ends;
    uint64_t quotes = found->of[QUOTES], inside, closers, lets_open;
    for (;;) {
        inside = prefix_xor(quotes) ^ last->inside;
        closers = quotes & ~inside;
        lets_open = (structure & ~inside) | closers;
        uint64_t stray = quotes & inside & ~(lets_open << 1 | last->lets_open);
        if (GS_LIKELY(!stray))
            break;
        quotes ^= stray & -stray; /* The first is text, as in 12" pipe, and that changes all that follows it. */
    }
    uint64_t after_close = closers << 1 | last->closes;
    uint64_t after_return = found->of[RETURNS] << 1 | last->is_return;
    *marked = (mark){structure & ~inside, line_ends & ~inside};
    *last = (carry){
        .inside = -(inside >> 63),
        .lets_open = lets_open >> 63,
        .closes = closers >> 63,
        .is_return = found->of[RETURNS] >> 63,
        .doubled = last->doubled | (after_close & quotes),
        .lines = last->lines + __builtin_popcountll(line_ends & ~(found->of[LINE_FEEDS] & after_return)),
    };
    return after_close & ~(structure | quotes);
}

static mark *marks_of(const gs_csv_chunk *chunk)
{
    return (mark *)(void *)chunk->marks.data;
}

static size_t mark_count(const gs_csv_chunk *chunk)
{
    return chunk->marks.size / sizeof(mark);
}

/* Marks up to the end or the first fault, and returns how many bytes the line count covers. */
static size_t mark_blocks(gs_csv_chunk *chunk, carry *last, char separator)
{
    const gs_simd *simd = gs_simd_best();
    const char wanted[4] = {[SEPARATORS] = separator, [LINE_FEEDS] = '\n', [RETURNS] = '\r', [QUOTES] = '"'};
    size_t size = chunk->bytes.size, block_count = mark_count(chunk);
    mark *marks = marks_of(chunk);
    carry state = *last;
    for (size_t first = 0; first < block_count; first += BLOCKS_AT_ONCE) {
        gs_block_matches found[BLOCKS_AT_ONCE];
        size_t count = block_count - first < BLOCKS_AT_ONCE ? block_count - first : BLOCKS_AT_ONCE;
        simd->match_blocks(found, chunk->bytes.data + first * GS_BLOCK_BYTES, count, wanted);
        for (size_t i = 0; i < count; i++) {
            size_t block = first + i, start = block * GS_BLOCK_BYTES;
            uint64_t faults = mark_block(&marks[block], &state, &found[i]);
            if (GS_UNLIKELY(faults) && (faults &= bits_below(size - start))) {
                uint64_t before = (faults & -faults) - 1;
                marks[block] = (mark){marks[block].cell_ends & before, marks[block].row_ends & before};
                chunk->marks.size = (block + 1) * sizeof(mark);
                chunk->fault = GS_CSV_TEXT_AFTER_QUOTE;
                *last = state;
                return size - start < GS_BLOCK_BYTES ? size : start + GS_BLOCK_BYTES;
            }
        }
    }
    *last = state;
    return size;
}

static size_t after_last_bit(uint64_t bits, size_t block)
{
    return (block + 1) * GS_BLOCK_BYTES - (size_t)__builtin_clzll(bits);
}

gs_status gs_csv_mark(gs_csv_chunk *chunk, char separator, bool at_end, gs_error *error)
{
    gs_buffer *bytes = &chunk->bytes;
    if (at_end && !gs_text_ends_with(gs_buffer_text(bytes), GS_TEXT("\n")))
        gs_buffer_append_char(bytes, '\n');
    size_t block_count = (bytes->size + GS_BLOCK_BYTES - 1) / GS_BLOCK_BYTES;
    chunk->marks.size = 0;
    if (!gs_buffer_extend(&chunk->marks, block_count * sizeof(mark)) || !gs_buffer_reserve(bytes, 0) || bytes->failed)
        return gs_fail_memory(error);
    memset(bytes->data + bytes->size, 0, GS_SLACK);

    carry last = {.lets_open = 1};
    chunk->fault = GS_CSV_SOUND;
    size_t counted = mark_blocks(chunk, &last, separator);
    if (!chunk->fault && at_end && last.inside)
        chunk->fault = GS_CSV_UNCLOSED_QUOTE;
    chunk->has_doubled_quotes = last.doubled != 0;

    /* A return at the very end may be half of a line end, so its row waits for the next piece. */
    if (!chunk->fault && bytes->size > 0 && bytes->data[bytes->size - 1] == '\r')
        marks_of(chunk)[block_count - 1].row_ends &= bits_below((bytes->size - 1) % GS_BLOCK_BYTES);
    size_t block = mark_count(chunk);
    while (block > 0 && !marks_of(chunk)[block - 1].row_ends)
        block--;
    chunk->whole_size = block ? after_last_bit(marks_of(chunk)[block - 1].row_ends, block - 1) : 0;
    chunk->line_count =
        block ? last.lines - gs_csv_count_lines(gs_text_between(bytes->data + chunk->whole_size, bytes->data + counted))
              : 0;
    return GS_OK;
}

void gs_csv_find_last_cell(size_t *start, size_t *column, const gs_csv_chunk *chunk)
{
    *start = chunk->whole_size;
    *column = 0;
    for (size_t first = chunk->whole_size / GS_BLOCK_BYTES, block = first; block < mark_count(chunk); block++) {
        uint64_t ends = marks_of(chunk)[block].cell_ends;
        if (block == first)
            ends &= ~bits_below(chunk->whole_size % GS_BLOCK_BYTES);
        *column += (size_t)__builtin_popcountll(ends);
        if (ends)
            *start = after_last_bit(ends, block);
    }
}

/* Writes eight positions at a time, wanted or not, since a loop over an irregular count is mispredicted. */
GS_ALWAYS_INLINE void write_positions(uint32_t *out, uint64_t bits, uint32_t base)
{
    do {
        _Pragma("GCC unroll 8") for (int i = 0; i < 8; i++)
        {
            *out++ = base + (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
            bits &= bits - 1;
        }
    } while (bits);
}

gs_status gs_csv_index(gs_csv_chunk *chunk, gs_error *error)
{
    const mark *marks = marks_of(chunk);
    size_t block_count = (chunk->whole_size + GS_BLOCK_BYTES - 1) / GS_BLOCK_BYTES, cell_count = 0, line_count = 0;
    for (size_t block = 0; block < block_count; block++) {
        cell_count += (size_t)__builtin_popcountll(marks[block].cell_ends);
        line_count += (size_t)__builtin_popcountll(marks[block].row_ends);
    }
    chunk->ends.size = chunk->rows.size = 0;
    uint32_t *ends = gs_buffer_extend(&chunk->ends, (cell_count + 1) * sizeof *ends);
    gs_csv_row *rows = gs_buffer_extend(&chunk->rows, (line_count + 1) * sizeof *rows), *row = rows;
    if (!ends || !rows)
        return gs_fail_memory(error);

    ends[0] = UINT32_MAX; /* The byte before the first cell. */
    uint32_t next = 1, first = 1;
    bool keeps_empty_lines = chunk->keeps_empty_lines;
    bool is_sparse = cell_count < block_count; /* Only then does a branch on empty blocks pay. */
    for (size_t block = 0; block < block_count; block++) {
        uint64_t cell_ends = marks[block].cell_ends;
        if (is_sparse && !cell_ends)
            continue;
        write_positions(ends + next, cell_ends, (uint32_t)(block * GS_BLOCK_BYTES));
        for (uint64_t row_ends = marks[block].row_ends; row_ends; row_ends &= row_ends - 1) {
            uint32_t after = next + (uint32_t)__builtin_popcountll(cell_ends & (row_ends ^ (row_ends - 1)));
            *row = (gs_csv_row){first, after - first};
            /* CR LF also makes an empty row, between its two bytes. */
            row += (ends[after - 1] != ends[first - 1] + 1) | keeps_empty_lines;
            first = after;
        }
        next += (uint32_t)__builtin_popcountll(cell_ends);
    }
    chunk->rows.size = (size_t)(row - rows) * sizeof *rows;
    return GS_OK;
}

int64_t gs_csv_count_lines(gs_text text)
{
    int64_t count = text.size > 0 && (text.data[0] == '\n' || text.data[0] == '\r');
    for (size_t i = 1; i < text.size; i++)
        count += (text.data[i] == '\r') | ((text.data[i] == '\n') & (text.data[i - 1] != '\r'));
    return count;
}

void gs_csv_chunk_free(gs_csv_chunk *chunk)
{
    gs_buffer_free(&chunk->bytes);
    gs_buffer_free(&chunk->marks);
    gs_buffer_free(&chunk->ends);
    gs_buffer_free(&chunk->rows);
    *chunk = (gs_csv_chunk){0};
}
