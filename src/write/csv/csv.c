/* CSV, with booleans and date-times written as the frame's own library would. */
#include "arrow/cell_format.h"
#include "base/files/file.h"
#include "base/simd/simd.h"
#include "text/json/json.h"
#include "text/number/digits.h"
#include "text/number/number.h"
#include "value/dialect.h"
#include "write/csv/pad.h"
#include "write/formats.h"

/* For any value but text, with the comma after it. */
#define CELL_ROOM (GS_NUMBER_ROOM + GS_DATETIME_ROOM)

typedef struct writer {
    const gs_draft *draft;
    const char *path;
    const gs_dialect_rules *dialect;
    bool escape_formulas;
    gs_csv_widths widths;
    char *(*quote)(char *out, const char *bytes, size_t size);
} writer;

/* One column of the batch at hand. */
typedef struct column_encoder {
    gs_encoding encoding;
    gs_cell first;
    const uint8_t *validity;
} column_encoder;

typedef struct state {
    gs_buffer columns, formatted, defused;
    gs_json_parser parser;
} state;

static size_t text_room(gs_text text)
{
    return 2 * text.size + GS_BLOCK_BYTES;
}

GS_ALWAYS_INLINE char *format_text(char *out, gs_text text, const writer *w)
{
    if (GS_UNLIKELY(text.size == 0) && w->dialect->quotes_empty_text)
        return stpcpy(out, "\"\"");
    return w->quote(out, text.data, text.size);
}

static void write_text(gs_buffer *out, gs_text text, const writer *w, state *s)
{
    if (w->escape_formulas && text.size > 0 && text.data[0] && strchr("=+-@\t\r", text.data[0])) {
        s->defused.size = 0;
        gs_buffer_append_char(&s->defused, '\'');
        gs_buffer_append_text(&s->defused, text);
        out->failed |= s->defused.failed;
        text = gs_buffer_text(&s->defused);
    }
    char *room = gs_buffer_reserve(out, text_room(text));
    if (room)
        gs_buffer_commit(out, format_text(room, text, w));
}

static int digits_of_unit(int64_t ticks_per_second)
{
    return ticks_per_second == 1 ? 0 : ticks_per_second == 1000 ? 3 : ticks_per_second == GS_MICROS_PER_SECOND ? 6 : 9;
}

/* The unit gives the digits of the fraction, unless the dialect trims them. */
GS_ALWAYS_INLINE char *format_timestamp(char *out, const gs_type *type, gs_instant at, const gs_dialect_rules *dialect)
{
    bool by_value = dialect->trims_zoned_nanos && type->zone && type->ticks_per_second == GS_NANOS_PER_SECOND;
    int digits = !by_value ? digits_of_unit(type->ticks_per_second) : at.nanos % 1000 ? 9 : at.nanos ? 6 : 0;
    char *nanos = gs_instant_format(out, at) - 1;
    if (digits == 9) {
        nanos[0] = (char)('0' + at.nanos / 100 % 10);
        gs_pair_store(nanos + 1, (uint32_t)at.nanos % 100);
    }
    out[sizeof "YYYY-MM-DD" - 1] = dialect->time_separator;
    out += sizeof "YYYY-MM-DDTHH:MM:SS" - 1 + (digits ? (size_t)digits + 1 : 0);
    return type->zone ? stpcpy(out, dialect->utc_suffix) : out;
}

static gs_text boolean_text(bool value, const gs_dialect_rules *dialect)
{
    return (gs_text){dialect->booleans[value], 5 - (size_t)value};
}

/* A column of mixed values: its scalars are written as they would be on their own. */
static gs_status write_mixed(gs_buffer *out, gs_text json, const writer *w, state *s, gs_error *error)
{
    const gs_json *value;
    GS_TRY(gs_json_parse(&value, &s->parser, json, GS_JSON_OR_PYTHON, error));
    for (uint32_t i = 1; i < value->span; i++)
        if (value[i].flags & GS_JSON_INFINITE)
            return gs_fail_infinity(error);
    if (value->kind == GS_JSON_BOOLEAN)
        gs_buffer_append_text(out, boolean_text(value->flags & GS_JSON_TRUE, w->dialect));
    else if (value->kind == GS_JSON_INTEGER || value->kind == GS_JSON_NUMBER)
        gs_buffer_append_text(out, gs_json_text(value));
    else if (value->flags & GS_JSON_SURROGATE)
        return gs_fail(error, GS_ERROR_DATA, "%s has half a surrogate pair", GS_QUOTE(gs_json_text(value)));
    else if (value->kind != GS_JSON_NULL)
        write_text(out, value->kind == GS_JSON_STRING ? gs_json_text(value) : json, w, s);
    return GS_OK;
}

/* Writes a value that needs no more than CELL_ROOM and cannot fail, or returns NULL. */
GS_ALWAYS_INLINE char *format_fixed(char *out, gs_encoding encoding, gs_cell cell, const gs_dialect_rules *dialect)
{
    switch (encoding) {
    case GS_ENCODING_INT64:
        return gs_int64_format(out, ((const int64_t *)cell.array->buffers[1])[cell.at]);
    case GS_ENCODING_DOUBLE: {
        double value = ((const double *)cell.array->buffers[1])[cell.at];
        return GS_LIKELY(isfinite(value)) ? gs_float_end(gs_double_format(out, value), cell.type) : NULL;
    }
    case GS_ENCODING_BOOLEAN: {
        gs_text word = boolean_text(gs_cell_boolean(cell), dialect);
        return (char *)memcpy(out, word.data, 8) + word.size;
    }
    case GS_ENCODING_TIMESTAMP: {
        gs_instant at = gs_cell_instant(cell);
        return GS_LIKELY(gs_instant_is_writable(at)) ? format_timestamp(out, cell.type, at, dialect) : NULL;
    }
    default:
        return NULL;
    }
}

static gs_status write_any_cell(gs_buffer *out, gs_cell cell, const writer *w, state *s, gs_error *error)
{
    if (gs_cell_is_missing(cell))
        return GS_OK;
    char *room = gs_buffer_reserve(out, CELL_ROOM);
    char *end = room ? format_fixed(room, gs_encoding_of(cell.type), cell, w->dialect) : NULL;
    if (end) {
        gs_buffer_commit(out, end);
    } else if (cell.type->kind == GS_KIND_TEXT) {
        write_text(out, gs_cell_text(cell), w, s);
    } else if (cell.type->kind == GS_KIND_JSON) {
        return write_mixed(out, gs_cell_text(cell), w, s, error);
    } else if (cell.type->kind == GS_KIND_BYTES || gs_kind_is_nested(cell.type->kind)) {
        s->formatted.size = 0;
        GS_TRY(gs_cell_write_text(&s->formatted, cell, error));
        write_text(out, gs_buffer_text(&s->formatted), w, s);
        return gs_buffer_check(&s->formatted, error);
    } else {
        return gs_cell_write_text(out, cell, error);
    }
    return GS_OK;
}

/* Writes the common cells where they fit before `limit`, and returns NULL for the rest. */
GS_ALWAYS_INLINE char *format_cell(char *out, const char *limit, const column_encoder *column, int64_t row,
                                   const writer *w)
{
    gs_cell cell = {column->first.type, column->first.array, column->first.at + row};
    if (column->validity && !gs_bit(column->validity, cell.at))
        return out;
    if (column->encoding > GS_ENCODING_STRING)
        return format_fixed(out, column->encoding, cell, w->dialect);
    gs_text text = gs_cell_text(cell);
    return GS_LIKELY(limit - out >= (ptrdiff_t)text_room(text)) ? format_text(out, text, w) : NULL;
}

/* Replaces the comma after the last cell. A row of one empty cell gets quotes, or readers would skip it as blank. */
static void end_row(gs_buffer *out, size_t start)
{
    out->size -= out->size > start;
    if (out->size == start)
        gs_buffer_append_text(out, GS_TEXT("\"\""));
    gs_buffer_append_char(out, '\n');
}

static gs_status write_row(gs_task *task, const column_encoder *columns, int64_t row, const writer *w, gs_error *error)
{
    gs_buffer *text = &task->text;
    size_t start = text->size, count = task->type->child_count, row_room = count * CELL_ROOM;
    for (size_t column = 0;; column++) {
        char *out = gs_buffer_reserve(text, row_room), *end;
        if (!out)
            return gs_fail_memory(error);
        const char *limit = text->data + text->capacity - row_room;
        for (; column < count && (end = format_cell(out, limit, &columns[column], row, w)); column++) {
            *end = ',';
            out = end + 1;
        }
        gs_buffer_commit(text, out);
        if (column == count)
            break;
        gs_status status = write_any_cell(text, gs_task_cell(task, column, row), w, task->state, error);
        if (status != GS_OK)
            return gs_task_locate(error, status, task, column, row);
        gs_buffer_append_char(text, ',');
    }
    end_row(text, start);
    return GS_OK;
}

static gs_status encode(void *context, gs_task *task, gs_error *error)
{
    const writer *w = context;
    size_t count = task->type->child_count;
    column_encoder *columns =
        (column_encoder *)(void *)gs_buffer_reserve(&((state *)task->state)->columns, count * sizeof *columns);
    if (!columns)
        return gs_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        gs_encoding encoding = gs_encoding_of(&task->type->children[i]);
        columns[i] = (column_encoder){.encoding = GS_ENCODING_GENERAL};
        if (encoding == GS_ENCODING_GENERAL || (encoding <= GS_ENCODING_STRING && w->escape_formulas))
            continue;
        gs_cell first = gs_task_cell(task, i, 0);
        columns[i] = (column_encoder){encoding, first, gs_array_validity(first.array)};
    }
    for (int64_t row = 0; row < task->count && count > 0; row++)
        GS_TRY(write_row(task, columns, row, w, error));
    return GS_OK;
}

static gs_status consume(void *context, gs_task *task, gs_error *error)
{
    writer *w = context;
    gs_csv_widths_add(&w->widths, task->type->child_count, task->text.size);
    return gs_file_write(w->draft->fd, gs_buffer_text(&task->text), w->path, error);
}

static void free_state(void *argument)
{
    state *s = argument;
    gs_buffer_free(&s->columns);
    gs_buffer_free(&s->formatted);
    gs_buffer_free(&s->defused);
    gs_json_parser_free(&s->parser);
}

/* A reader looks for the separator in the header, passes over a blank line, and drops a byte order mark. */
static bool could_mislead(gs_text name)
{
    return gs_text_trim(name).size == 0 || strpbrk(name.data, ";\t|") || gs_text_starts_with(name, GS_TEXT("\ufeff"));
}

static gs_status format_header(gs_buffer *header, const gs_type *type, const writer *w, gs_error *error)
{
    state scratch = {0};
    header->size = 0;
    for (size_t i = 0; i < type->child_count; i++) {
        gs_text name = gs_text_of(gs_type_name(&type->children[i]));
        size_t start = header->size;
        write_text(header, name, w, &scratch);
        if (could_mislead(name) && (header->size == start || header->data[start] != '"') &&
            gs_buffer_extend(header, 2)) {
            memmove(header->data + start + 1, header->data + start, header->size - start - 2);
            header->data[start] = header->data[header->size - 1] = '"';
        }
        gs_buffer_append_char(header, ',');
    }
    free_state(&scratch);
    if (type->child_count > 0)
        end_row(header, 0);
    return gs_buffer_check(header, error);
}

static gs_status write_rows(writer *w, gs_export_rows *rows, gs_error *error)
{
    return gs_export_rows_encode(rows, &(gs_encoder){w, encode, consume, sizeof(state), free_state}, error);
}

static gs_status write_chunks(writer *w, gs_buffer *header, gs_export_rows *rows, gs_error *error)
{
    const gs_type *type = &rows->input->type;
    GS_TRY(format_header(header, type, w, error));
    GS_TRY(gs_file_write(w->draft->fd, gs_buffer_text(header), w->path, error));
    size_t header_size = header->size, first_width = type->child_count;
    for (bool has_ended = false; !has_ended;) {
        GS_TRY(write_rows(w, rows, error));
        GS_TRY(gs_export_rows_advance(&has_ended, rows, error));
    }
    if (type->child_count == first_width)
        return GS_OK;
    GS_TRY(format_header(header, type, w, error));
    return gs_csv_pad(w->draft, w->path, header_size, gs_buffer_text(header), type->child_count, &w->widths, error);
}

static writer start_writer(const gs_draft *draft, const char *path, const gs_export_options *options)
{
    return (writer){draft, path, gs_dialect_rules_of(options->dialect), options->escape_formulas,
                    .quote = gs_simd_best()->quote_csv};
}

gs_status gs_export_csv(const gs_draft *draft, const char *path, gs_export_rows *rows, gs_error *error)
{
    writer w = start_writer(draft, path, rows->options);
    gs_buffer header = {0};
    gs_status status = write_chunks(&w, &header, rows, error);
    gs_buffer_free(&header);
    gs_buffer_free(&w.widths.runs);
    return status;
}

gs_status gs_write_csv(const gs_draft *draft, const char *path, gs_input *input, const gs_export_options *options,
                       gs_error *error)
{
    gs_export_rows rows = gs_export_rows_of(input, NULL, NULL, options);
    return gs_export_csv(draft, path, &rows, error);
}

gs_status gs_write_csv_rows(const gs_draft *draft, const char *path, gs_input *input, const gs_export_options *options,
                            gs_error *error)
{
    writer w = start_writer(draft, path, options);
    gs_export_rows rows = gs_export_rows_of(input, NULL, NULL, options);
    gs_status status = write_rows(&w, &rows, error);
    gs_buffer_free(&w.widths.runs);
    return status;
}
