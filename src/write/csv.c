/* CSV, with booleans and date-times spelled as the frame's own library would. */
#include "arrow/spell.h"
#include "base/file.h"
#include "text/json.h"
#include "write/encode.h"
#include "write/formats.h"

typedef struct writer {
    const gs_draft *draft;
    const char *path;
    gs_habits habits;
    bool escape_formulas;
} writer;

typedef struct state {
    gs_buffer spelled;
    gs_json_parser parser;
} state;

/* Eight bytes at a time: a byte of `word ^ pattern` is zero where the word has the pattern's byte. */
static bool word_needs_quotes(uint64_t word)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t found = 0;
    for (const char *special = ",\"\n\r"; *special; special++) {
        uint64_t difference = word ^ ones * (uint64_t)*special;
        found |= (difference - ones) & ~difference;
    }
    return found & ones << 7;
}

/* The text is followed by eight writable bytes. */
static bool needs_quotes(char *text, size_t size)
{
    memset(text + size, 0, 8);
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word;
        memcpy(&word, text + at, 8);
        if (word_needs_quotes(word))
            return true;
    }
    return false;
}

static void write_text(gs_buffer *out, gs_text text, const writer *w)
{
    char *start = gs_buffer_reserve(out, 2 * text.size + 3), *end = start;
    if (!start)
        return;
    bool is_formula = w->escape_formulas && text.size > 0 && text.data[0] && strchr("=+-@\t\r", text.data[0]);
    *end = '\'';
    end += is_formula;
    memcpy(end, text.data, text.size);
    /* Quotes tell empty text from null for the readers that can; pandas' own files do not. */
    if (!needs_quotes(end, text.size) && (text.size > 0 || w->habits == GS_HABITS_PANDAS)) {
        gs_buffer_commit(out, end + text.size);
        return;
    }
    memcpy(start, "\"'", 2);
    end++;
    for (size_t i = 0; i < text.size; i++) {
        end[0] = end[1] = text.data[i];
        end += 1 + (text.data[i] == '"');
    }
    *end = '"';
    gs_buffer_commit(out, end + 1);
}

static int digits_of_unit(int64_t ticks_per_second)
{
    return ticks_per_second == 1 ? 0 : ticks_per_second == 1000 ? 3 : ticks_per_second == GS_MICROS_PER_SECOND ? 6 : 9;
}

/* The unit gives the digits of the fraction, except that pandas 2 spells each of its zoned nanoseconds on its own. */
static void write_timestamp(gs_buffer *out, gs_cell cell, gs_instant at, gs_habits habits)
{
    char *start = gs_buffer_reserve(out, GS_DATETIME_ROOM);
    if (!start)
        return;
    bool is_pandas = habits == GS_HABITS_PANDAS, has_zone = cell.type->zone != NULL;
    bool by_value = is_pandas && has_zone && cell.type->ticks_per_second == GS_NANOS_PER_SECOND;
    int digits = !by_value ? digits_of_unit(cell.type->ticks_per_second) : at.nanos % 1000 ? 9 : at.nanos ? 6 : 0;
    char *nanos = gs_instant_format(start, at) - 1;
    nanos[0] = (char)('0' + at.nanos / 100 % 10);
    nanos[1] = (char)('0' + at.nanos / 10 % 10);
    nanos[2] = (char)('0' + at.nanos % 10);
    if (is_pandas)
        start[sizeof "YYYY-MM-DD" - 1] = ' ';
    gs_buffer_commit(out, start + sizeof "YYYY-MM-DDTHH:MM:SS" - 1 + (digits ? digits + 1 : 0));
    if (has_zone)
        gs_buffer_append_string(out, is_pandas ? "+00:00" : habits == GS_HABITS_POLARS ? "+0000" : "Z");
}

static void write_boolean(gs_buffer *out, bool value, gs_habits habits)
{
    static const char *const words[2][2] = {{"false", "true"}, {"False", "True"}};
    gs_buffer_append(out, words[habits == GS_HABITS_PANDAS][value], 5 - (size_t)value);
}

/* A column of mixed values: its scalars are spelled as they would be on their own. */
static gs_status write_any(gs_buffer *out, gs_text json, const writer *w, state *s, gs_error *error)
{
    const gs_json *value;
    GS_TRY(gs_json_parse(&value, &s->parser, json, GS_JSON_OR_PYTHON, error));
    if (value->kind == GS_JSON_BOOLEAN)
        write_boolean(out, value->flags & GS_JSON_TRUE, w->habits);
    else if (value->kind == GS_JSON_INTEGER || value->kind == GS_JSON_NUMBER)
        gs_buffer_append_text(out, gs_json_text(value));
    else if (value->flags & GS_JSON_SURROGATE)
        return gs_fail(error, GS_ERROR_DATA, "%s has half a surrogate pair", GS_QUOTE(gs_json_text(value)));
    else if (value->kind != GS_JSON_NULL)
        write_text(out, value->kind == GS_JSON_STRING ? gs_json_text(value) : json, w);
    return GS_OK;
}

static gs_status write_cell(gs_buffer *out, gs_cell cell, const writer *w, state *s, gs_error *error)
{
    if (gs_cell_is_missing(cell))
        return GS_OK;
    switch (cell.type->kind) {
    case GS_KIND_TEXT:
        write_text(out, gs_cell_text(cell), w);
        return GS_OK;
    case GS_KIND_BOOLEAN:
        write_boolean(out, gs_cell_boolean(cell), w->habits);
        return GS_OK;
    case GS_KIND_JSON:
        return write_any(out, gs_cell_text(cell), w, s, error);
    case GS_KIND_TIMESTAMP:
        if (!gs_instant_is_writable(gs_cell_instant(cell)))
            break;
        write_timestamp(out, cell, gs_cell_instant(cell), w->habits);
        return GS_OK;
    case GS_KIND_BYTES:
    case GS_KIND_LIST:
    case GS_KIND_MAP:
    case GS_KIND_STRUCT:
        s->spelled.size = 0;
        GS_TRY(gs_cell_write_text(&s->spelled, cell, error));
        write_text(out, gs_buffer_text(&s->spelled), w);
        return gs_buffer_check(&s->spelled, error);
    default:
        break;
    }
    return gs_cell_write_text(out, cell, error);
}

/* Replaces the comma after the last cell. A row of one empty cell gets quotes, or readers would skip it as blank. */
static void end_row(gs_buffer *out, size_t start)
{
    out->size -= out->size > start;
    gs_buffer_append_string(out, out->size == start ? "\"\"\n" : "\n");
}

static gs_status encode(void *context, gs_encode_task *task, gs_error *error)
{
    gs_buffer *out = &task->text;
    const struct ArrowArray *batch = gs_shared_array(task->batch);
    for (int64_t row = 0; row < task->count && task->type->child_count > 0; row++) {
        size_t start = out->size;
        gs_cell whole_row = gs_cell_at(task->type, batch, task->start + row);
        for (size_t column = 0; column < task->type->child_count; column++) {
            gs_status status = write_cell(out, gs_cell_field(whole_row, column), context, task->state, error);
            if (status != GS_OK)
                return gs_encode_locate(error, status, task, column, row);
            gs_buffer_append_char(out, ',');
        }
        end_row(out, start);
    }
    return GS_OK;
}

static gs_status consume(void *context, gs_encode_task *task, gs_error *error)
{
    const writer *w = context;
    return gs_file_write(w->draft->fd, gs_buffer_text(&task->text), w->path, error);
}

static void free_state(void *argument)
{
    state *s = argument;
    gs_buffer_free(&s->spelled);
    gs_json_parser_free(&s->parser);
}

gs_status gs_write_csv(const gs_draft *draft, const char *path, gs_input *input, const gs_export_options *options,
                       gs_error *error)
{
    writer w = {draft, path, options->habits, options->escape_formulas};
    gs_buffer header = {0};
    for (size_t i = 0; i < input->type.child_count; i++) {
        write_text(&header, gs_text_of(gs_type_name(&input->type.children[i])), &w);
        gs_buffer_append_char(&header, ',');
    }
    if (input->type.child_count > 0)
        end_row(&header, 0);
    gs_status status = gs_buffer_check(&header, error);
    if (status == GS_OK)
        status = gs_file_write(draft->fd, gs_buffer_text(&header), path, error);
    gs_buffer_free(&header);
    GS_TRY(status);
    return gs_encode_rows(input, &(gs_encoder){&w, sizeof(state), encode, consume, free_state}, options->host, error);
}
