#include "parquet/thrift.h"

/* A footer nests about six deep. */
#define MOST_DEPTH 64
/* In a list's first byte: the count follows. */
#define LONG_COUNT 15

/* The functions that take bytes from `in` return false if those are malformed or too few. */

static bool skip_bytes(gs_text *in, uint64_t count)
{
    if (count > in->size)
        return false;
    *in = gs_text_from(*in, (size_t)count);
    return true;
}

static bool take_byte(unsigned *byte, gs_text *in)
{
    *byte = in->size > 0 ? (unsigned char)*in->data : 0;
    return skip_bytes(in, 1);
}

static bool take_varint(uint64_t *number, gs_text *in)
{
    *number = 0;
    for (unsigned byte, shift = 0; shift < 64 && take_byte(&byte, in); shift += 7) {
        *number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static int64_t from_zigzag(uint64_t number)
{
    return (int64_t)(number >> 1) ^ -(int64_t)(number & 1);
}

/* Gives GS_THRIFT_NONE at the end of a struct. `id` holds that of the field before. */
static bool take_field_header(int *id, gs_thrift_type *type, gs_text *in)
{
    unsigned byte;
    uint64_t long_id = 0;
    if (!take_byte(&byte, in))
        return false;
    *type = (gs_thrift_type)(byte & 15);
    if (*type == GS_THRIFT_NONE)
        return true;
    if (byte >> 4 == 0 && !take_varint(&long_id, in))
        return false;
    *id = (int16_t)(byte >> 4 ? *id + (int)(byte >> 4) : from_zigzag(long_id));
    return true;
}

/* Outside a field's header, a boolean takes a byte. */
static gs_thrift_type item_type(unsigned bits)
{
    return bits == GS_THRIFT_TRUE || bits == GS_THRIFT_FALSE ? GS_THRIFT_I8 : (gs_thrift_type)bits;
}

static bool take_list_header(uint64_t *count, gs_thrift_type *type, gs_text *in)
{
    unsigned byte;
    if (!take_byte(&byte, in))
        return false;
    *type = item_type(byte & 15);
    *count = byte >> 4;
    return *count < LONG_COUNT || take_varint(count, in);
}

/* Each item takes at least a byte, so a false count costs no more time than the bytes do. */
static bool skip(gs_text *in, gs_thrift_type type, int depth)
{
    uint64_t count;
    unsigned types = 0;
    gs_thrift_type inner;
    if (depth > MOST_DEPTH)
        return false;
    switch (type) {
    case GS_THRIFT_TRUE:
    case GS_THRIFT_FALSE:
        return true;
    case GS_THRIFT_I8:
        return skip_bytes(in, 1);
    case GS_THRIFT_I16:
    case GS_THRIFT_I32:
    case GS_THRIFT_I64:
        return take_varint(&count, in);
    case GS_THRIFT_DOUBLE:
        return skip_bytes(in, 8);
    case GS_THRIFT_UUID:
        return skip_bytes(in, 16);
    case GS_THRIFT_BINARY:
        return take_varint(&count, in) && skip_bytes(in, count);
    case GS_THRIFT_LIST:
    case GS_THRIFT_SET:
        if (!take_list_header(&count, &inner, in))
            return false;
        while (count > 0 && skip(in, inner, depth + 1))
            count--;
        return count == 0;
    case GS_THRIFT_MAP:
        if (!take_varint(&count, in) || (count > 0 && !take_byte(&types, in)))
            return false;
        while (count > 0 && skip(in, item_type(types >> 4), depth + 1) && skip(in, item_type(types & 15), depth + 1))
            count--;
        return count == 0;
    case GS_THRIFT_STRUCT:
        for (int id = 0; take_field_header(&id, &inner, in);)
            if (inner == GS_THRIFT_NONE || !skip(in, inner, depth + 1))
                return inner == GS_THRIFT_NONE;
        return false;
    default:
        return false;
    }
}

static bool take_value(gs_thrift *value, gs_thrift_type type, gs_text *in)
{
    const char *start = in->data;
    if (!skip(in, type, 0))
        return false;
    *value = (gs_thrift){type, gs_text_between(start, in->data)};
    return true;
}

gs_thrift gs_thrift_parse(gs_text bytes)
{
    gs_thrift value = {0};
    take_value(&value, GS_THRIFT_STRUCT, &bytes);
    return value;
}

gs_thrift_cursor gs_thrift_fields(gs_thrift value)
{
    return (gs_thrift_cursor){.rest = value.type == GS_THRIFT_STRUCT ? value.bytes : GS_TEXT("")};
}

bool gs_thrift_next_field(gs_thrift_cursor *cursor)
{
    gs_thrift_type type;
    return take_field_header(&cursor->id, &type, &cursor->rest) && take_value(&cursor->value, type, &cursor->rest);
}

gs_thrift_cursor gs_thrift_items(gs_thrift value)
{
    gs_thrift_cursor cursor = {.rest = value.bytes};
    if (value.type == GS_THRIFT_LIST)
        take_list_header(&cursor.items_left, &cursor.value.type, &cursor.rest);
    return cursor;
}

bool gs_thrift_next_item(gs_thrift_cursor *cursor)
{
    if (cursor->items_left == 0)
        return false;
    cursor->items_left--;
    return take_value(&cursor->value, cursor->value.type, &cursor->rest);
}

void gs_thrift_unpack(gs_thrift *fields, size_t count, gs_thrift value)
{
    memset(fields, 0, count * sizeof *fields);
    for (gs_thrift_cursor field = gs_thrift_fields(value); gs_thrift_next_field(&field);)
        if ((size_t)field.id < count)
            fields[field.id] = field.value;
}

int64_t gs_thrift_integer(gs_thrift value)
{
    uint64_t number;
    bool is_integer = value.type >= GS_THRIFT_I16 && value.type <= GS_THRIFT_I64;
    return is_integer && take_varint(&number, &value.bytes) ? from_zigzag(number) : -1;
}

gs_text gs_thrift_text(gs_thrift value)
{
    uint64_t size;
    return value.type == GS_THRIFT_BINARY && take_varint(&size, &value.bytes) ? value.bytes : GS_TEXT("");
}

static void write_varint(gs_buffer *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        gs_buffer_append_char(out, (char)(number | 0x80));
    gs_buffer_append_char(out, (char)number);
}

static void write_zigzag(gs_buffer *out, int64_t number)
{
    write_varint(out, (uint64_t)number << 1 ^ -(uint64_t)(number < 0));
}

static void write_field_header(gs_thrift_writer *writer, int id, gs_thrift_type type)
{
    int step = id - writer->last_id;
    bool is_near = step > 0 && step < 16;
    gs_buffer_append_char(writer->out, (char)((is_near ? step << 4 : 0) | (int)type));
    if (!is_near)
        write_zigzag(writer->out, id);
    writer->last_id = id;
}

void gs_thrift_write(gs_thrift_writer *writer, int id, gs_thrift value)
{
    if (value.type == GS_THRIFT_NONE)
        return;
    write_field_header(writer, id, value.type);
    gs_buffer_append_text(writer->out, value.bytes);
}

void gs_thrift_write_i64(gs_thrift_writer *writer, int id, int64_t number)
{
    write_field_header(writer, id, GS_THRIFT_I64);
    write_zigzag(writer->out, number);
}

void gs_thrift_write_text(gs_thrift_writer *writer, int id, gs_text text)
{
    write_field_header(writer, id, GS_THRIFT_BINARY);
    write_varint(writer->out, text.size);
    gs_buffer_append_text(writer->out, text);
}

void gs_thrift_start_struct(gs_thrift_writer *writer, int id)
{
    write_field_header(writer, id, GS_THRIFT_STRUCT);
}

void gs_thrift_start_list(gs_thrift_writer *writer, int id, size_t count)
{
    write_field_header(writer, id, GS_THRIFT_LIST);
    gs_buffer_append_char(writer->out, (char)((count < LONG_COUNT ? count : LONG_COUNT) << 4 | GS_THRIFT_STRUCT));
    if (count >= LONG_COUNT)
        write_varint(writer->out, count);
}

void gs_thrift_end(gs_thrift_writer *writer)
{
    gs_buffer_append_char(writer->out, GS_THRIFT_NONE);
}
