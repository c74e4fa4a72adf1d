/* The hot loop of every JSON export. */
#include "write/record.h"

#include "arrow/spell.h"
#include "base/memory.h"
#include "base/simd.h"
#include "text/number.h"

/* All that the loop needs of one column of one batch, in one cache line. */
typedef struct gs_lane {
    gs_cell first;
    const uint8_t *validity;
    const void *values;
    const char *key;
    uint32_t key_size;
    uint32_t null_size; /* Of the key with its null and comma, or 0 where nulls are omitted. */
    gs_way way;
    uint32_t null_count;
} gs_lane;

typedef struct encoding {
    const gs_record_format *format;
    gs_encode_task *task;
    gs_record_state *state;
    char *(*escape)(char *out, const char *bytes, size_t size);
    const char *limit; /* Up to here, `row_room` bytes are free. */
    gs_status status;
    gs_error *error;
} encoding;

/* The functions below return the end of what they wrote, or NULL with the encoding's status set. */

static char *make_room(encoding *e, char *out, size_t more)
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

/* Whole vectors are cheaper than a call, and most keys take one or two. */
GS_ALWAYS_INLINE void copy_padded(char *out, const char *from, size_t size)
{
    memcpy(out, from, 32);
    for (size_t done = 32; GS_UNLIKELY(done < size); done += 32)
        memcpy(out + done, from + done, 32);
}

GS_ALWAYS_INLINE char *write_text(encoding *e, char *out, gs_text text)
{
    size_t most = 6 * text.size + GS_BLOCK_BYTES;
    if (GS_UNLIKELY(e->limit - out < (ptrdiff_t)most) && !(out = make_room(e, out, most)))
        return NULL;
    *out = '"';
    out = e->escape(out + 1, text.data, text.size);
    memcpy(out, "\",", 2);
    return out + 2;
}

/* Writes any value after its key, or takes the key back for a null that is omitted. */
static char *write_slowly(encoding *e, char *out, gs_lane *lane, int64_t row)
{
    gs_buffer *text = &e->task->text;
    size_t field = (size_t)(lane - e->state->lanes);
    gs_buffer_commit(text, out);
    size_t start = text->size;
    gs_status status =
        gs_record_write_value(text, e->format, field, gs_encode_cell(e->task, field, row), e->state, e->error);
    if (status != GS_OK) {
        e->status = gs_encode_locate(e->error, status, e->task, field, row);
        return NULL;
    }
    bool is_null = text->size > start && text->data[start] == 'n';
    lane->null_count += is_null;
    if (is_null && lane->null_size == 0)
        text->size = start - lane->key_size;
    else
        gs_buffer_append_char(text, ',');
    return make_room(e, NULL, 0);
}

GS_ALWAYS_INLINE char *write_field(encoding *e, char *out, gs_lane *lane, int64_t row)
{
    int64_t at = lane->first.at + row;
    copy_padded(out, lane->key, lane->key_size + sizeof "null," - 1);
    if (lane->validity && !gs_bit(lane->validity, at)) {
        lane->null_count++;
        return out + lane->null_size;
    }
    out += lane->key_size;
    gs_cell cell = {lane->first.type, lane->first.array, at};
    switch (lane->way) {
    case GS_WAY_VIEW:
        return write_text(e, out, gs_view_text((const gs_view *)lane->values + at, cell.array));
    case GS_WAY_STRING:
        return write_text(e, out, gs_cell_text(cell));
    case GS_WAY_INT64:
        out = gs_int64_format(out, ((const int64_t *)lane->values)[at]);
        break;
    case GS_WAY_DOUBLE: {
        double value = ((const double *)lane->values)[at];
        if (isnan(value)) {
            lane->null_count++;
            return out - lane->key_size + lane->null_size;
        }
        if (GS_UNLIKELY(isinf(value)))
            return write_slowly(e, out, lane, row);
        out = gs_double_format(out, value);
        break;
    }
    case GS_WAY_BOOLEAN: {
        size_t value = gs_bit(lane->values, at);
        memcpy(out, &"false\0\0\0true\0\0\0"[8 * value], 8);
        out += 5 - value;
        break;
    }
    case GS_WAY_TIMESTAMP: {
        gs_instant value = gs_cell_instant(cell);
        if (GS_UNLIKELY(!gs_instant_is_writable(value)))
            return write_slowly(e, out, lane, row);
        *out = '"';
        out = gs_instant_format(out + 1, value);
        *out++ = '"';
        break;
    }
    default:
        return write_slowly(e, out, lane, row);
    }
    *out = ',';
    return out + 1;
}

static gs_status prepare_state(gs_record_state *state, const gs_record_format *format, gs_error *error)
{
    GS_TRY(gs_allocate(state->lanes, format->field_count, error));
    GS_TRY(gs_allocate(state->null_counts, format->field_count, error));
    GS_TRY(gs_allocate(state->seen, format->field_count, error));
    state->field_count = format->field_count;
    state->conformer.trim_nulls = format->trim_nulls;
    state->conformer.null_booleans_as_false = format->null_booleans_as_false;
    return GS_OK;
}

static void set_lanes(gs_lane *lanes, const gs_record_format *format, const gs_encode_task *task)
{
    for (size_t i = 0; i < format->field_count; i++) {
        const gs_record_field *field = &format->fields[i];
        lanes[i] = (gs_lane){
            .key = format->keys.data + field->key_start,
            .key_size = (uint32_t)field->key_size,
            .null_size = format->keep_nulls ? (uint32_t)(field->key_size + sizeof "null," - 1) : 0,
            .way = field->way,
        };
        if (field->way < GS_WAY_SPELLED) {
            lanes[i].first = gs_encode_cell(task, i, 0);
            lanes[i].validity = gs_array_validity(lanes[i].first.array);
            lanes[i].values = lanes[i].first.array->buffers[1];
        }
    }
}

gs_status gs_encode_records(void *context, gs_encode_task *task, gs_error *error)
{
    const gs_record_format *format = context;
    gs_record_state *state = task->state;
    if (!state->lanes)
        GS_TRY(prepare_state(state, format, error));
    set_lanes(state->lanes, format, task);

    encoding e = {format, task, state, gs_simd_best()->escape_json, NULL, GS_OK, error};
    const gs_text opening = format->opening, closing = format->closing;
    gs_lane *const lanes = state->lanes, *const end = lanes + format->field_count;
    char *out = make_room(&e, NULL, 0);
    for (int64_t row = 0, count = task->count; row < count; row++) {
        if (GS_UNLIKELY(!out || (out > e.limit && !(out = make_room(&e, out, 0)))))
            return e.status;
        copy_padded(out, opening.data, opening.size);
        out += opening.size;
        for (gs_lane *lane = lanes; lane < end; lane++)
            if (GS_UNLIKELY(!(out = write_field(&e, out, lane, row))))
                return e.status;
        out -= out[-1] == ',';
        copy_padded(out, closing.data, closing.size);
        out += closing.size;
    }
    gs_buffer_commit(&task->text, out);
    for (size_t i = 0; i < format->field_count; i++)
        state->null_counts[i] = lanes[i].null_count;
    return GS_OK;
}

void gs_record_state_free(void *argument)
{
    gs_record_state *state = argument;
    for (size_t i = 0; i < state->field_count; i++)
        gs_seen_free(&state->seen[i]);
    free(state->seen);
    free(state->null_counts);
    free(state->lanes);
    gs_conformer_free(&state->conformer);
    gs_json_parser_free(&state->cell_parser);
    gs_json_parser_free(&state->text_parser);
    gs_buffer_free(&state->spelled);
}
