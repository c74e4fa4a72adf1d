#include "state/canonical.h"

#include <inttypes.h>

#include "arrow/cell_format.h"
#include "base/memory.h"
#include "base/simd/simd.h"
#include "text/json/write.h"
#include "text/number/number.h"
#include "value/convert.h"

#define SHORT_TEXT_BYTES ((size_t)256)

/* A member of an object, by its value or its place. */
typedef struct member {
    gs_text name;
    const gs_json *value;
    int64_t place;
} member;

static int compare_members(const void *left, const void *right)
{
    const member *a = left, *b = right;
    int order = gs_text_compare(a->name, b->name);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

gs_status gs_sort_fields(size_t **order, const gs_type *type, gs_error *error)
{
    member *fields;
    GS_TRY(gs_allocate(fields, type->child_count, error));
    for (size_t i = 0; i < type->child_count; i++)
        fields[i] = (member){.name = gs_text_of(gs_type_name(&type->children[i])), .place = (int64_t)i};
    qsort(fields, type->child_count, sizeof *fields, compare_members);
    gs_status status = gs_allocate(*order, type->child_count, error);
    for (size_t i = 0; i < type->child_count && status == GS_OK; i++)
        (*order)[i] = (size_t)fields[i].place;
    free(fields);
    return status;
}

/* The members of all open objects lie on one stack, which may move, so they are found by their index. */
static size_t member_count(const gs_formatter *s)
{
    return s->members.size / sizeof(member);
}

static member *member_at(const gs_formatter *s, size_t index)
{
    return (member *)(void *)s->members.data + index;
}

static void push_member(gs_formatter *s, member pushed)
{
    gs_buffer_append(&s->members, &pushed, sizeof pushed);
    s->text.failed |= s->members.failed;
}

static size_t open_object(gs_formatter *s, size_t first)
{
    if (member_count(s) > first + 1)
        qsort(member_at(s, first), member_count(s) - first, sizeof(member), compare_members);
    gs_buffer_append_char(&s->text, '{');
    return member_count(s);
}

static void close_object(gs_formatter *s, size_t first)
{
    gs_buffer_append_char(&s->text, '}');
    s->members.size = first * sizeof(member);
}

static char *format_double(char *out, double value)
{
    if (value >= -0x1p63 && value < 0x1p63 && value == (double)(int64_t)value)
        return gs_int64_format(out, (int64_t)value);
    if (value >= 0x1p63 && value < 0x1p64)
        return gs_uint64_format(out, (uint64_t)value);
    return isinf(value) ? stpcpy(out, value < 0 ? "-inf" : "inf") : gs_double_format(out, value);
}

static void write_double(gs_buffer *out, double value)
{
    char *room = gs_buffer_reserve(out, GS_NUMBER_ROOM);
    if (room)
        gs_buffer_commit(out, format_double(room, value));
}

void gs_canonical_write_parsed(gs_buffer *out, const gs_json *value)
{
    double number;
    gs_text text = gs_json_text(value);
    size_t start = out->size;
    if (value->kind != GS_JSON_NUMBER) {
        gs_json_write(out, value);
    } else if (gs_double_parse(&number, text) == GS_NUMBER_OK && gs_double_keeps(number, text, GS_ALL_PLACES)) {
        write_double(out, number);
    } else {
        gs_buffer_append_text(out, text);
        if (!memchr(text.data, 'e', text.size) && !memchr(text.data, 'E', text.size))
            gs_trim_fraction(out, start);
    }
}

void gs_canonical_write_styled(gs_formatter *s, const gs_json *value, gs_canonical_style style)
{
    size_t first = member_count(s);
    if (value->kind == GS_JSON_OBJECT) {
        GS_JSON_EACH_MEMBER (key, value)
            if (!style.omits_null_members || key[1].kind != GS_JSON_NULL)
                push_member(s, (member){.name = gs_json_text(key), .value = key + 1});
        for (size_t i = first, end = open_object(s, first); i < end; i++) {
            gs_json_write_key(&s->text, member_at(s, i)->name);
            gs_canonical_write_styled(s, member_at(s, i)->value, style);
        }
        close_object(s, first);
    } else if (value->kind == GS_JSON_ARRAY) {
        gs_buffer_append_char(&s->text, '[');
        GS_JSON_EACH_ITEM (item, value) {
            gs_json_write_comma(&s->text);
            gs_canonical_write_styled(s, item, style);
        }
        gs_buffer_append_char(&s->text, ']');
    } else {
        style.write_scalar(&s->text, value);
    }
}

static gs_status write_json_cell(gs_formatter *s, gs_cell cell, bool is_plain, gs_error *error)
{
    const gs_json *value;
    GS_TRY(gs_json_parse(&value, &s->parser, gs_cell_text(cell), GS_JSON_OR_PYTHON, error));
    if (is_plain && value->kind == GS_JSON_STRING && !(value->flags & GS_JSON_SURROGATE))
        gs_buffer_append_text(&s->text, gs_json_text(value));
    else
        gs_canonical_write_styled(s, value, (gs_canonical_style){gs_canonical_write_parsed, false});
    return GS_OK;
}

static gs_status write_items(gs_formatter *s, gs_cell cell, gs_error *error)
{
    gs_buffer_append_char(&s->text, '[');
    for (gs_span items = gs_cell_span(cell); items.start < items.end; items.start++) {
        gs_json_write_comma(&s->text);
        GS_TRY(gs_canonical_write_json(s, gs_cell_item(cell, items.start), error));
    }
    gs_buffer_append_char(&s->text, ']');
    return GS_OK;
}

/* A struct, or a map whose keys are text. */
static gs_status write_members(gs_formatter *s, gs_cell cell, gs_error *error)
{
    bool is_map = cell.type->kind == GS_KIND_MAP;
    size_t first = member_count(s);
    gs_span all = is_map ? gs_cell_span(cell) : (gs_span){0, (int64_t)cell.type->child_count};
    for (int64_t at = all.start; at < all.end; at++) {
        if (is_map)
            push_member(s, (member){.name = gs_cell_text(gs_cell_field(gs_cell_item(cell, at), 0)), .place = at});
        else if (!gs_cell_is_missing(gs_cell_field(cell, (size_t)at)))
            push_member(s, (member){.name = gs_text_of(gs_type_name(&cell.type->children[at])), .place = at});
    }
    gs_status status = GS_OK;
    for (size_t i = first, end = open_object(s, first); i < end && status == GS_OK; i++) {
        int64_t at = member_at(s, i)->place;
        gs_json_write_key(&s->text, member_at(s, i)->name);
        status = gs_canonical_write_json(
            s, is_map ? gs_cell_field(gs_cell_item(cell, at), 1) : gs_cell_field(cell, (size_t)at), error);
    }
    close_object(s, first);
    return status;
}

/* As exports write it, but with the nanoseconds that they cut, and for any year. */
static gs_status write_time(gs_buffer *out, gs_cell cell, gs_error *error)
{
    gs_instant at = gs_cell_instant(cell);
    bool is_timestamp = cell.type->kind == GS_KIND_TIMESTAMP;
    if (!gs_instant_is_writable(at)) {
        gs_buffer_printf(out, "%" PRId64 "s+%09dns", at.seconds, (int)at.nanos);
        return GS_OK;
    }
    GS_TRY(gs_cell_write_text(out, cell, error));
    if (at.nanos % 1000 && !out->failed) {
        out->size -= is_timestamp;
        gs_buffer_printf(out, "%s%03d%s", is_timestamp || at.nanos >= 1000 ? "" : ".000000", (int)(at.nanos % 1000),
                         is_timestamp ? "Z" : "");
    }
    return GS_OK;
}

gs_status gs_canonical_write_text(gs_formatter *s, gs_cell cell, gs_error *error)
{
    size_t start = s->text.size;
    switch (cell.type->kind) {
    case GS_KIND_TEXT:
        gs_buffer_append_text(&s->text, gs_cell_text(cell));
        return GS_OK;
    case GS_KIND_FLOAT:
        write_double(&s->text, gs_cell_double(cell));
        return GS_OK;
    case GS_KIND_DECIMAL:
        GS_TRY(gs_cell_write_text(&s->text, cell, error));
        gs_trim_fraction(&s->text, start);
        return GS_OK;
    case GS_KIND_DATE:
    case GS_KIND_TIME:
    case GS_KIND_TIMESTAMP:
        return write_time(&s->text, cell, error);
    case GS_KIND_JSON:
        return write_json_cell(s, cell, true, error);
    case GS_KIND_LIST:
        return write_items(s, cell, error);
    case GS_KIND_MAP:
        return cell.type->children->children->kind == GS_KIND_TEXT ? write_members(s, cell, error)
                                                                   : write_items(s, cell, error);
    case GS_KIND_STRUCT:
        return write_members(s, cell, error);
    default:
        return gs_cell_write_text(&s->text, cell, error);
    }
}

gs_status gs_canonical_write_json(gs_formatter *s, gs_cell cell, gs_error *error)
{
    if (gs_cell_is_missing(cell)) {
        gs_buffer_append_text(&s->text, GS_TEXT("null"));
        return GS_OK;
    }
    switch (cell.type->kind) {
    case GS_KIND_TEXT:
        gs_json_write_string(&s->text, gs_cell_text(cell));
        return GS_OK;
    case GS_KIND_JSON:
        return write_json_cell(s, cell, false, error);
    case GS_KIND_DATE:
    case GS_KIND_TIME:
    case GS_KIND_TIMESTAMP:
    case GS_KIND_DURATION:
    case GS_KIND_BYTES:
    case GS_KIND_EXTENSION:
        gs_buffer_append_char(&s->text, '"');
        GS_TRY(gs_canonical_write_text(s, cell, error));
        gs_buffer_append_char(&s->text, '"');
        return GS_OK;
    default:
        return gs_canonical_write_text(s, cell, error);
    }
}

/* A shortcut past gs_canonical_write_json for the commonest values. Returns the end of the text, or NULL for any other.
 */
GS_ALWAYS_INLINE char *format_common(char *out, gs_cell cell, gs_kind kind, const gs_simd *simd)
{
    if (kind == GS_KIND_INT)
        return gs_int64_format(out, gs_cell_int(cell));
    if (kind == GS_KIND_FLOAT)
        return format_double(out, gs_cell_double(cell));
    if (kind == GS_KIND_BOOLEAN) {
        size_t is_true = gs_cell_boolean(cell);
        return (char *)memcpy(out, &"falsetrue"[5 * is_true], 5) + 5 - is_true;
    }
    *out++ = '"';
    if (kind == GS_KIND_TEXT) {
        gs_text text = gs_cell_text(cell);
        if (text.size > SHORT_TEXT_BYTES)
            return NULL;
        out = simd->escape_json(out, text.data, text.size);
    } else if (kind == GS_KIND_TIMESTAMP) {
        gs_instant at = gs_cell_instant(cell);
        if (at.nanos % 1000 || !gs_instant_is_writable(at))
            return NULL;
        out = gs_instant_format(out, at);
    } else {
        return NULL;
    }
    *out = '"';
    return out + 1;
}

GS_ALWAYS_INLINE gs_status write_column_of(gs_kind kind, gs_formatter *formatters, size_t *count, gs_text label,
                                           gs_cell cell, gs_error *error)
{
    const gs_simd *simd = gs_simd_best();
    const gs_type type = *cell.type; /* Copies, which the bytes written cannot alias. */
    const struct ArrowArray array = *cell.array;
    cell = (gs_cell){&type, &array, cell.at};
    for (size_t i = 0, end = *count; i < end; i++, cell.at++) {
        if (gs_cell_is_missing(cell))
            continue;
        gs_buffer *text = &formatters[i].text;
        char *out = gs_buffer_reserve(text, label.size + 6 * SHORT_TEXT_BYTES + 2);
        if (!out)
            return gs_fail_memory(error);
        for (size_t done = 0; done < label.size; done += 32)
            memcpy(out + done, label.data + done, 32);
        char *value_end = format_common(out + label.size, cell, kind, simd);
        gs_buffer_commit(text, value_end ? value_end : out + label.size);
        gs_status status = value_end ? GS_OK : gs_canonical_write_json(&formatters[i], cell, error);
        if (status != GS_OK) {
            *count = i;
            return status;
        }
    }
    return GS_OK;
}

gs_status gs_canonical_write_column(gs_formatter *formatters, size_t *count, gs_text label, gs_cell first,
                                    gs_error *error)
{
    /* A loop of its own for the commonest kind. */
    return first.type->kind == GS_KIND_TEXT ? write_column_of(GS_KIND_TEXT, formatters, count, label, first, error)
                                            : write_column_of(first.type->kind, formatters, count, label, first, error);
}

void gs_formatter_free(gs_formatter *formatter)
{
    gs_buffer_free(&formatter->text);
    gs_buffer_free(&formatter->members);
    gs_json_parser_free(&formatter->parser);
}
