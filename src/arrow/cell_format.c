#include "arrow/cell_format.h"

#include "arrow/types/period.h"
#include "text/json/write.h"
#include "text/number/number.h"

static char *format_float(char *out, gs_cell cell)
{
    double value = gs_cell_double(cell);
    if (!isfinite(value))
        return stpcpy(out, isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
    return gs_float_end(cell.type->width == 8 ? gs_double_format(out, value) : gs_float_format(out, (float)value),
                        cell.type);
}

/* NULL if the value is out of range. */
static char *format_temporal(char *out, gs_cell cell)
{
    gs_instant at = gs_cell_instant(cell);
    if (cell.type->kind == GS_KIND_DURATION)
        return gs_duration_format(out, at);
    if (cell.type->kind == GS_KIND_TIME)
        return at.seconds >= 0 && at.seconds < GS_SECONDS_PER_DAY ? gs_time_format(out, at) : NULL;
    if (!gs_instant_is_writable(at))
        return NULL;
    if (cell.type->kind == GS_KIND_TIMESTAMP)
        return gs_instant_format(out, at);
    return gs_date_format(out, at.seconds / GS_SECONDS_PER_DAY - (at.seconds % GS_SECONDS_PER_DAY < 0));
}

static char *format_fixed(char *out, gs_cell cell)
{
    switch (cell.type->kind) {
    case GS_KIND_BOOLEAN:
        return stpcpy(out, gs_cell_boolean(cell) ? "true" : "false");
    case GS_KIND_INT:
        return gs_int64_format(out, gs_cell_int(cell));
    case GS_KIND_UINT:
        return gs_uint64_format(out, gs_cell_uint(cell));
    case GS_KIND_FLOAT:
        return format_float(out, cell);
    default:
        return format_temporal(out, cell);
    }
}

gs_status gs_cell_write_text(gs_buffer *out, gs_cell cell, gs_error *error)
{
    gs_kind kind = cell.type->kind;
    if (gs_kind_is_nested(kind))
        return gs_cell_write_json(out, cell, false, error);
    if (kind == GS_KIND_EXTENSION)
        return gs_type_is_period(cell.type)
                   ? gs_period_write(out, cell, error)
                   : gs_fail(error, GS_ERROR_DATA,
                             "a value of the Arrow extension type %s has no text; convert the column",
                             GS_QUOTE(gs_type_extension(cell.type)));
    if (kind == GS_KIND_TEXT || kind == GS_KIND_JSON) {
        gs_buffer_append_text(out, gs_cell_text(cell));
    } else if (kind == GS_KIND_BYTES) {
        gs_base64_write(out, gs_cell_text(cell));
    } else if (kind == GS_KIND_DECIMAL) {
        gs_decimal_write(out, gs_cell_bytes(cell), (size_t)cell.type->width, cell.type->scale);
    } else {
        char *room = gs_buffer_reserve(out, GS_NUMBER_ROOM + GS_DATETIME_ROOM);
        if (!room)
            return gs_fail_memory(error);
        char *end = format_fixed(room, cell);
        if (!end)
            return kind == GS_KIND_TIME ? gs_fail(error, GS_ERROR_DATA, "a time is outside the day")
                                        : gs_fail_far_date(error);
        gs_buffer_commit(out, end);
    }
    return GS_OK;
}

/* For cells whose text needs no escapes. */
static gs_status write_quoted(gs_buffer *out, gs_cell cell, gs_error *error)
{
    gs_buffer_append_char(out, '"');
    GS_TRY(gs_cell_write_text(out, cell, error));
    gs_buffer_append_char(out, '"');
    return GS_OK;
}

static gs_status write_decimal(gs_buffer *out, gs_cell cell, gs_error *error)
{
    if (cell.type->kind == GS_KIND_DECIMAL)
        return gs_cell_write_text(out, cell, error);
    gs_text text = gs_cell_text(cell);
    if (gs_double_parse(&(double){0}, text) == GS_NUMBER_INVALID)
        return gs_fail(error, GS_ERROR_DATA, "%s is out of a number's range", GS_QUOTE(text));
    gs_number_write_json(out, text);
    return GS_OK;
}

static gs_status write_map_key(gs_buffer *out, gs_cell key, gs_error *error)
{
    if (gs_cell_is_null(key))
        return gs_fail(error, GS_ERROR_DATA, "a map has a null key");
    gs_buffer text = {0};
    gs_status status = gs_cell_write_text(&text, key, error);
    gs_json_write_key(out, gs_buffer_text(&text));
    out->failed |= text.failed;
    gs_buffer_free(&text);
    return status;
}

static void write_field_name(gs_buffer *out, const gs_type *field)
{
    size_t size = field->plain_name_size;
    char *room = size > 0 && out->size > 0 ? gs_buffer_reserve(out, size + sizeof ",\"\":") : NULL;
    if (!room) {
        gs_json_write_key(out, gs_text_of(gs_type_name(field)));
        return;
    }
    *room = ',';
    room += room[-1] != '{';
    *room++ = '"';
    memcpy(room, field->name, size);
    gs_buffer_commit(out, (char *)memcpy(room + size, "\":", 2) + 2);
}

/* The commonest parts of nested values are written here, without the calls that the others take. */
GS_ALWAYS_INLINE gs_status write_part(gs_buffer *out, gs_cell cell, bool trim_nulls, gs_error *error)
{
    gs_kind kind = cell.type->kind;
    char *room = gs_cell_is_null(cell) ? NULL : gs_buffer_reserve(out, GS_NUMBER_ROOM);
    if (room && kind == GS_KIND_TEXT && !cell.type->is_json_number)
        gs_json_write_string(out, gs_cell_text(cell));
    else if (room && kind == GS_KIND_INT)
        gs_buffer_commit(out, gs_int64_format(room, gs_cell_int(cell)));
    else if (room && kind == GS_KIND_FLOAT && isfinite(gs_cell_double(cell)))
        gs_buffer_commit(out, format_float(room, cell));
    else
        return gs_cell_write_json(out, cell, trim_nulls, error);
    return GS_OK;
}

static gs_status write_struct(gs_buffer *out, gs_cell cell, bool trim_nulls, gs_error *error)
{
    gs_buffer_append_char(out, '{');
    for (size_t i = 0; i < cell.type->child_count; i++) {
        gs_cell field = gs_cell_field(cell, i);
        if ((trim_nulls || cell.type->omits_nulls || cell.type->children[i].is_optional) && gs_cell_is_missing(field))
            continue;
        write_field_name(out, &cell.type->children[i]);
        GS_TRY(write_part(out, field, trim_nulls, error));
    }
    gs_buffer_append_char(out, '}');
    return GS_OK;
}

static gs_status write_items(gs_buffer *out, gs_cell cell, bool trim_nulls, gs_error *error)
{
    bool is_map = cell.type->kind == GS_KIND_MAP;
    gs_buffer_append_char(out, is_map ? '{' : '[');
    for (gs_span items = gs_cell_span(cell); items.start < items.end; items.start++) {
        gs_cell item = gs_cell_item(cell, items.start);
        gs_cell value = is_map ? gs_cell_field(item, 1) : item;
        if (trim_nulls && gs_cell_is_missing(value))
            continue;
        if (is_map)
            GS_TRY(write_map_key(out, gs_cell_field(item, 0), error));
        else
            gs_json_write_comma(out);
        GS_TRY(write_part(out, value, trim_nulls, error));
    }
    gs_buffer_append_char(out, is_map ? '}' : ']');
    return GS_OK;
}

gs_status gs_cell_write_json(gs_buffer *out, gs_cell cell, bool trim_nulls, gs_error *error)
{
    if (gs_cell_is_missing(cell)) {
        gs_buffer_append_text(out, GS_TEXT("null"));
        return GS_OK;
    }
    if (cell.type->is_json_number)
        return write_decimal(out, cell, error);
    switch (cell.type->kind) {
    case GS_KIND_TEXT:
        gs_json_write_string(out, gs_cell_text(cell));
        return GS_OK;
    case GS_KIND_STRUCT:
        return write_struct(out, cell, trim_nulls, error);
    case GS_KIND_LIST:
    case GS_KIND_MAP:
        return write_items(out, cell, trim_nulls, error);
    case GS_KIND_FLOAT:
        return isinf(gs_cell_double(cell)) ? gs_fail_infinity(error) : gs_cell_write_text(out, cell, error);
    case GS_KIND_BOOLEAN:
    case GS_KIND_INT:
    case GS_KIND_UINT:
    case GS_KIND_JSON:
        return gs_cell_write_text(out, cell, error);
    default:
        return write_quoted(out, cell, error);
    }
}
