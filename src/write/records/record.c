/* The hot loop of every JSON export. */
#include "write/records/record.h"

#include "base/memory.h"
#include "base/padded.h"
#include "base/simd/simd.h"
#include "write/records/column_encoder.h"

/* The validity bits of a block are transposed, so that each row has a word for each 64 of its fields. The loop then
 * visits only values, and copies the keys of the nulls between them in one move. */
#define BLOCK GS_BLOCK_ROWS

#define NULL_SIZE (sizeof "null," - 1)

typedef struct task_writer {
    const gs_record_format *format;
    gs_task *task;
    gs_record_state *state;
    char *(*escape)(char *out, const char *bytes, size_t size);
    const char *limit; /* Up to here, `row_room` bytes are free. */
    gs_status status;
    gs_error *error;
} task_writer;

/* The functions below return the end of what they wrote, or NULL with the writer's status set. */

static char *make_room(task_writer *e, char *out, size_t more)
{
    gs_buffer *text = &e->task->text;
    if (out)
        gs_buffer_commit(text, out);
    out = gs_buffer_reserve(text, more + e->format->row_room);
    if (!out || text->failed) {
        e->status = gs_fail_memory(e->error);
        return NULL;
    }
    e->limit = text->data + text->capacity - e->format->row_room;
    return out;
}

GS_ALWAYS_INLINE char *write_text(task_writer *e, char *out, gs_text text)
{
    size_t most = 6 * text.size + GS_BLOCK_BYTES;
    if (GS_UNLIKELY(e->limit - out < (ptrdiff_t)most) && !(out = make_room(e, out, most)))
        return NULL;
    *out = '"';
    out = e->escape(out + 1, text.data, text.size);
    memcpy(out, "\",", 2);
    return out + 2;
}

/* For a value that turns out to be null once its key is written. */
static char *write_null(const task_writer *e, char *out, gs_column_encoder *column)
{
    column->null_count++;
    return e->format->keep_nulls ? (char *)memcpy(out, "null,", NULL_SIZE) + NULL_SIZE : out - column->key_size;
}

static char *write_slowly(task_writer *e, char *out, gs_column_encoder *column, int64_t row)
{
    gs_buffer *text = &e->task->text;
    size_t field = (size_t)(column - e->state->columns);
    gs_buffer_commit(text, out);
    size_t start = text->size;
    gs_status status =
        gs_record_write_value(text, e->format, field, gs_task_cell(e->task, field, row), e->state, e->error);
    if (status != GS_OK) {
        e->status = gs_task_locate(e->error, status, e->task, field, row);
        return NULL;
    }
    bool is_null = text->size > start && text->data[start] == 'n';
    if (is_null)
        text->size = start;
    else
        gs_buffer_append_char(text, ',');
    out = make_room(e, NULL, 0);
    return out && is_null ? write_null(e, out, column) : out;
}

static __attribute__((noinline)) char *write_without_piece(task_writer *e, char *out, gs_column_encoder *column,
                                                           int64_t row)
{
    gs_cell cell = {column->first.type, column->first.array, column->first.at + row};
    if (column->encoding == GS_ENCODING_VIEW || column->encoding == GS_ENCODING_STRING)
        return write_text(e, out, gs_cell_text(cell));
    if (column->encoding == GS_ENCODING_DOUBLE && isnan(gs_cell_double(cell)))
        return write_null(e, out, column);
    return write_slowly(e, out, column, row);
}

/* Writes a value and a comma after its key. */
GS_ALWAYS_INLINE char *write_value(task_writer *e, char *out, gs_column_encoder *column, int64_t row)
{
    const char *piece = column->piece;
    size_t size = (uint8_t)*piece++;
    column->piece = piece + size;
    return GS_LIKELY(size) ? (char *)memcpy(out, piece, GS_PIECE_SIZE) + size
                           : write_without_piece(e, out, column, row);
}

static gs_status prepare_state(gs_record_state *state, const gs_record_format *format, gs_error *error)
{
    GS_TRY(gs_allocate(state->columns, format->field_count, error));
    GS_TRY(gs_allocate(state->null_counts, format->field_count, error));
    GS_TRY(gs_allocate(state->stats, format->field_count, error));
    GS_TRY(gs_allocate(state->present, (format->field_count + BLOCK - 1) / BLOCK * BLOCK, error));
    state->field_count = format->field_count;
    state->conformer.trim_nulls = format->trim_nulls;
    state->conformer.null_booleans_as_false = format->null_booleans_as_false;
    state->conformer.omit_point_zero = format->omit_point_zero;
    return GS_OK;
}

static void set_columns(gs_column_encoder *columns, const gs_record_format *format, const gs_task *task)
{
    for (size_t i = 0; i < format->field_count; i++) {
        const gs_record_field *field = &format->fields[i];
        columns[i] = (gs_column_encoder){
            .key = format->keys.data + field->key_start,
            .key_size = (uint32_t)field->key_size,
            .encoding = field->encoding,
        };
        if (field->encoding < GS_ENCODING_GENERAL) {
            columns[i].first = gs_task_cell(task, i, 0);
            columns[i].validity = gs_array_validity(columns[i].first.array);
        }
    }
}

/* Reads no byte past the last of the `count` bits. */
static uint64_t load_bits(const uint8_t *bits, int64_t at, int64_t count)
{
    const uint8_t *bytes = bits + (at >> 3);
    int64_t skipped = at & 7, byte_count = (skipped + count + 7) >> 3;
    uint64_t word = (uint64_t)bytes[0] >> skipped;
    for (int64_t i = 1; i < byte_count; i++)
        word |= (uint64_t)bytes[i] << (8 * i - skipped);
    return word;
}

/* Swaps ever smaller quarters (Warren, "Hacker's Delight", 7-3). */
static void transpose(uint64_t words[BLOCK])
{
    uint64_t low_halves = UINT32_MAX;
    for (int half = BLOCK / 2; half > 0; half /= 2, low_halves ^= low_halves << half) {
        for (int start = 0; start < BLOCK; start += 2 * half) {
            for (int i = start; i < start + half; i++) {
                uint64_t differing = (words[i] >> half ^ words[i + half]) & low_halves;
                words[i] ^= differing << half;
                words[i + half] ^= differing;
            }
        }
    }
}

/* The processor follows only so many columns by itself. */
static void prefetch_values(const gs_column_encoder *column, int64_t first_row, int64_t row_count)
{
    if (column->encoding >= GS_ENCODING_GENERAL || column->encoding == GS_ENCODING_BOOLEAN ||
        column->encoding == GS_ENCODING_STRING)
        return;
    size_t width = column->encoding == GS_ENCODING_VIEW ? sizeof(gs_view) : sizeof(int64_t);
    const char *values = (const char *)column->first.array->buffers[1] + (size_t)(column->first.at + first_row) * width;
    for (size_t byte = 0; byte < (size_t)row_count * width; byte += 64)
        __builtin_prefetch(values + byte, 0, 2);
}

/* False if memory ran out. */
static bool start_block(gs_record_state *state, int64_t first_row, int64_t row_count)
{
    size_t count = state->field_count, value_count = 0;
    uint64_t all = UINT64_MAX >> (BLOCK - row_count);
    for (size_t i = 0; i < count; i++) {
        gs_column_encoder *column = &state->columns[i];
        state->present[i] =
            column->validity ? load_bits(column->validity, column->first.at + first_row, row_count) & all : all;
        int values = __builtin_popcountll(state->present[i]);
        column->null_count += row_count - values;
        value_count += (size_t)values;
        prefetch_values(column, first_row, row_count);
    }
    char *out = gs_buffer_reserve(&state->pieces, value_count * (GS_PIECE_SIZE + 1));
    if (!out)
        return false;
    for (size_t i = 0; i < count; i++)
        if (state->present[i])
            out = gs_column_encoder_run(out, &state->columns[i], first_row, state->present[i]);
    memset(state->present + count, 0, -count % BLOCK * sizeof *state->present);
    for (size_t group = 0; group < count; group += BLOCK)
        transpose(state->present + group);
    return true;
}

GS_ALWAYS_INLINE char *write_fields(task_writer *e, char *out, int64_t row, bool keep_nulls)
{
    gs_column_encoder *columns = e->state->columns;
    const uint64_t *present = e->state->present + row % BLOCK;
    gs_text keys = gs_buffer_text(&e->format->keys);
    const char *unwritten = keys.data;
    for (size_t group = 0, count = e->state->field_count; group < count; group += BLOCK) {
        for (uint64_t fields = present[group]; fields; fields &= fields - 1) {
            gs_column_encoder *column = &columns[group + (size_t)__builtin_ctzll(fields)];
            gs_text run = gs_text_between(keep_nulls ? unwritten : column->key, column->key + column->key_size);
            gs_copy_padded(out, run);
            unwritten = run.data + run.size + NULL_SIZE;
            if (GS_UNLIKELY(!(out = write_value(e, out + run.size, column, row))))
                return NULL;
        }
    }
    size_t rest = keep_nulls ? (size_t)(keys.data + keys.size - unwritten) : 0;
    if (rest > 0)
        gs_copy_padded(out, (gs_text){unwritten, rest});
    out += rest;
    return out - (out[-1] == ',');
}

static gs_status encode_task(void *context, gs_task *task, gs_error *error)
{
    const gs_record_format *format = context;
    gs_record_state *state = task->state;
    if (!state->columns)
        GS_TRY(prepare_state(state, format, error));
    set_columns(state->columns, format, task);

    task_writer e = {format, task, state, gs_simd_best()->escape_json, NULL, GS_OK, error};
    const gs_text opening = format->opening, closing = format->closing;
    char *out = make_room(&e, NULL, 0);
    for (int64_t row = 0, count = task->count; row < count; row++) {
        if (row % BLOCK == 0 && !start_block(state, row, count - row < BLOCK ? count - row : BLOCK))
            return gs_fail_memory(error);
        if (GS_UNLIKELY(!out || (out > e.limit && !(out = make_room(&e, out, 0)))))
            return e.status;
        gs_copy_padded(out, opening);
        out += opening.size;
        out = format->keep_nulls ? write_fields(&e, out, row, true) : write_fields(&e, out, row, false);
        if (GS_UNLIKELY(!out))
            return e.status;
        gs_copy_padded(out, closing);
        out += closing.size;
    }
    gs_buffer_commit(&task->text, out);
    for (size_t i = 0; i < format->field_count; i++)
        state->null_counts[i] += state->columns[i].null_count;
    state->row_count += task->count;
    if (format->collects_stats)
        gs_record_check_hints(format, task, state->stats);
    return GS_OK;
}

static void free_state(void *argument)
{
    gs_record_state *state = argument;
    for (size_t i = 0; i < state->field_count; i++)
        gs_stats_free(&state->stats[i]);
    free(state->stats);
    free(state->null_counts);
    free(state->present);
    free(state->columns);
    gs_conformer_free(&state->conformer);
    gs_json_parser_free(&state->parser);
    gs_buffer_free(&state->formatted);
    gs_buffer_free(&state->pieces);
}

gs_status gs_encode_records(gs_export_rows *rows, void *context, gs_task_step consume, gs_error *error)
{
    return gs_export_rows_encode(
        rows, &(gs_encoder){context, encode_task, consume, sizeof(gs_record_state), free_state}, error);
}
