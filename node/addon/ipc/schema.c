/* gs_type to and from the schema of an IPC stream. */
#include "base/memory.h"
#include "ipc.h"

enum { SCHEMA_FIELDS = 1 };
enum { FIELD_NAME, FIELD_IS_NULLABLE, FIELD_TAG, FIELD_TYPE, FIELD_ENCODING, FIELD_CHILDREN, FIELD_METADATA };
enum { ENCODING_ID, ENCODING_INDEX, ENCODING_IS_ORDERED };
enum { PAIR_KEY, PAIR_VALUE };
#define MOST_PARAMETERS 3

/* By the tag of Arrow's Type union. Where signedness is a parameter, the kind is GS_KIND_INT. */
static const struct {
    gs_kind kind;
    gs_layout layout;
    bool is_supported;
} tags[] = {
    [1] = {GS_KIND_NULL, GS_LAYOUT_FIXED, true},        [2] = {GS_KIND_INT, GS_LAYOUT_FIXED, true},
    [3] = {GS_KIND_FLOAT, GS_LAYOUT_FIXED, true},       [4] = {GS_KIND_BYTES, GS_LAYOUT_OFFSETS_32, true},
    [5] = {GS_KIND_TEXT, GS_LAYOUT_OFFSETS_32, true},   [6] = {GS_KIND_BOOLEAN, GS_LAYOUT_FIXED, true},
    [7] = {GS_KIND_DECIMAL, GS_LAYOUT_FIXED, true},     [8] = {GS_KIND_DATE, GS_LAYOUT_FIXED, true},
    [9] = {GS_KIND_TIME, GS_LAYOUT_FIXED, true},        [10] = {GS_KIND_TIMESTAMP, GS_LAYOUT_FIXED, true},
    [12] = {GS_KIND_LIST, GS_LAYOUT_OFFSETS_32, true},  [13] = {GS_KIND_STRUCT, GS_LAYOUT_FIXED, true},
    [15] = {GS_KIND_BYTES, GS_LAYOUT_FIXED, true},      [16] = {GS_KIND_LIST, GS_LAYOUT_FIXED, true},
    [17] = {GS_KIND_MAP, GS_LAYOUT_OFFSETS_32, true},   [18] = {GS_KIND_DURATION, GS_LAYOUT_FIXED, true},
    [19] = {GS_KIND_BYTES, GS_LAYOUT_OFFSETS_64, true}, [20] = {GS_KIND_TEXT, GS_LAYOUT_OFFSETS_64, true},
    [21] = {GS_KIND_LIST, GS_LAYOUT_OFFSETS_64, true},  [23] = {GS_KIND_BYTES, GS_LAYOUT_VIEWS, true},
    [24] = {GS_KIND_TEXT, GS_LAYOUT_VIEWS, true},
};

enum { UNIT_SECOND, UNIT_MILLISECOND };
static const int64_t ticks_of_unit[4] = {1, 1000, GS_MICROS_PER_SECOND, GS_NANOS_PER_SECOND};

static void read_integer(gs_type *type, gs_flat *flat, size_t parameters)
{
    type->width = (int32_t)gs_flat_get(flat, parameters, 0, 4, 32) / 8;
    type->kind = gs_flat_get(flat, parameters, 1, 1, false) ? GS_KIND_INT : GS_KIND_UINT;
}

static int64_t read_ticks(gs_flat *flat, size_t parameters, int64_t default_unit)
{
    return ticks_of_unit[gs_flat_get(flat, parameters, 0, 2, default_unit) & 3];
}

static gs_status read_parameters(gs_type *type, gs_flat *flat, size_t parameters, gs_error *error)
{
    switch (type->kind) {
    case GS_KIND_INT:
        read_integer(type, flat, parameters);
        if (type->width == 16) { /* Polars' own 128-bit integers have the layout of a decimal. */
            type->kind = GS_KIND_DECIMAL;
            type->precision = 38;
        }
        break;
    case GS_KIND_FLOAT:
        type->width = 2 << (gs_flat_get(flat, parameters, 0, 2, 0) & 3);
        break;
    case GS_KIND_DECIMAL:
        type->precision = (int32_t)gs_flat_get(flat, parameters, 0, 4, 0);
        type->scale = (int32_t)gs_flat_get(flat, parameters, 1, 4, 0);
        type->width = (int32_t)gs_flat_get(flat, parameters, 2, 4, 128) / 8;
        break;
    case GS_KIND_DATE:
        type->ticks_per_second = gs_flat_get(flat, parameters, 0, 2, UNIT_MILLISECOND) ? 1000 : 0;
        type->width = type->ticks_per_second ? 8 : 4;
        break;
    case GS_KIND_TIME:
        type->ticks_per_second = read_ticks(flat, parameters, UNIT_MILLISECOND);
        type->width = (int32_t)gs_flat_get(flat, parameters, 1, 4, 32) / 8;
        break;
    case GS_KIND_DURATION:
        type->ticks_per_second = read_ticks(flat, parameters, UNIT_MILLISECOND);
        type->width = 8;
        break;
    case GS_KIND_TIMESTAMP: {
        type->ticks_per_second = read_ticks(flat, parameters, UNIT_SECOND);
        type->width = 8;
        gs_text zone = gs_flat_get_text(flat, parameters, 1);
        return zone.size > 0 ? gs_text_copy(&type->zone, zone, error) : GS_OK;
    }
    case GS_KIND_BYTES:
    case GS_KIND_LIST:
        if (type->layout == GS_LAYOUT_FIXED)
            type->width = (int32_t)gs_flat_get(flat, parameters, 0, 4, 0);
        break;
    default:
        break;
    }
    return GS_OK;
}

static void append_size(gs_buffer *out, size_t size)
{
    gs_buffer_append(out, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
}

/* Polars keeps the categories of an Enum here. */
static gs_status read_metadata(gs_type *type, gs_flat *flat, size_t field, gs_error *error)
{
    gs_flat_list pairs = gs_flat_get_list(flat, field, FIELD_METADATA, GS_FLAT_REFERENCE_SIZE);
    if (pairs.count == 0)
        return GS_OK;
    gs_buffer encoded = {0};
    append_size(&encoded, pairs.count);
    for (size_t i = 0; i < pairs.count; i++) {
        size_t pair = gs_flat_follow(flat, pairs.first + i * GS_FLAT_REFERENCE_SIZE);
        for (size_t half = PAIR_KEY; half <= PAIR_VALUE; half++) {
            gs_text text = gs_flat_get_text(flat, pair, half);
            append_size(&encoded, text.size);
            gs_buffer_append_text(&encoded, text);
        }
    }
    return gs_buffer_take_string(&type->metadata, &encoded, error);
}

/* Whether cells of the type can be read at all. Its children are judged on their own. */
static bool is_well_formed(const gs_type *type)
{
    bool is_word = type->width == 1 || type->width == 2 || type->width == 4 || type->width == 8;
    switch (type->kind) {
    case GS_KIND_STRUCT:
        return true;
    case GS_KIND_MAP:
        return type->child_count == 1 && type->children->kind == GS_KIND_STRUCT && type->children->child_count == 2;
    case GS_KIND_LIST:
        return type->child_count == 1 && type->width >= 0;
    case GS_KIND_DICTIONARY:
        return is_word;
    case GS_KIND_DECIMAL:
        return type->child_count == 0 && (type->width == 16 || type->width == 32);
    case GS_KIND_INT:
    case GS_KIND_UINT:
    case GS_KIND_FLOAT:
    case GS_KIND_TIME:
        return type->child_count == 0 && is_word;
    default:
        return type->child_count == 0 && type->width >= 0;
    }
}

typedef struct schema_reader {
    gs_flat *flat;
    int64_t dictionary_count;
    int depth;
    size_t field_count;
} schema_reader;

static gs_status read_field(gs_type *type, schema_reader *reader, size_t field, gs_error *error);

static gs_status read_children(gs_type *type, schema_reader *reader, gs_flat_list fields, gs_error *error)
{
    if (reader->depth++ > GS_MAX_DEPTH)
        return gs_fail(error, GS_ERROR_LIMIT, "a column is nested more than %d deep", GS_MAX_DEPTH);
    /* References could lead to one field many times over, and make a huge type of a few bytes. */
    if ((reader->field_count += fields.count) > reader->flat->bytes.size / GS_FLAT_REFERENCE_SIZE)
        return gs_fail_ipc(error);
    if (fields.count > 0)
        GS_TRY(gs_type_nest(type, type->kind, fields.count, error));
    for (size_t i = 0; i < fields.count; i++) {
        size_t field = gs_flat_follow(reader->flat, fields.first + i * GS_FLAT_REFERENCE_SIZE);
        GS_TRY(read_field(&type->children[i], reader, field, error));
    }
    reader->depth--;
    return GS_OK;
}

static gs_status read_field(gs_type *type, schema_reader *reader, size_t field, gs_error *error)
{
    gs_flat *flat = reader->flat;
    gs_text name = gs_flat_get_text(flat, field, FIELD_NAME);
    if (memchr(name.data, '\0', name.size))
        return gs_fail(error, GS_ERROR_DATA, "the column name %s holds a zero byte", GS_QUOTE(name));
    GS_TRY(gs_text_copy(&type->name, name, error));
    GS_TRY(read_metadata(type, flat, field, error));

    size_t encoding = gs_flat_get_table(flat, field, FIELD_ENCODING);
    if (encoding) {
        if (gs_flat_get(flat, encoding, ENCODING_ID, 8, 0) != reader->dictionary_count++)
            return gs_fail_ipc(error);
        read_integer(type, flat, gs_flat_get_table(flat, encoding, ENCODING_INDEX));
        type->is_unsigned_index = type->kind == GS_KIND_UINT;
        type->flags = gs_flat_get(flat, encoding, ENCODING_IS_ORDERED, 1, false) ? ARROW_FLAG_DICTIONARY_ORDERED : 0;
        GS_TRY(gs_type_nest(type, GS_KIND_DICTIONARY, 1, error));
        if (!is_well_formed(type))
            return gs_fail_ipc(error);
        type = type->children;
    }

    size_t tag = (size_t)gs_flat_get(flat, field, FIELD_TAG, 1, 0);
    if (tag >= GS_COUNT(tags) || !tags[tag].is_supported)
        return gs_fail(error, GS_ERROR_DATA, "column %s has a type that is not supported", GS_QUOTE(name));
    type->kind = tags[tag].kind;
    type->layout = tags[tag].layout;
    GS_TRY(read_parameters(type, flat, gs_flat_get_table(flat, field, FIELD_TYPE), error));
    GS_TRY(read_children(type, reader, gs_flat_get_list(flat, field, FIELD_CHILDREN, GS_FLAT_REFERENCE_SIZE), error));
    return is_well_formed(type) ? GS_OK : gs_fail_ipc(error);
}

gs_status gs_ipc_type_read(gs_type *type, gs_flat *message, size_t schema, gs_error *error)
{
    type->kind = GS_KIND_STRUCT;
    gs_flat_list fields = gs_flat_get_list(message, schema, SCHEMA_FIELDS, GS_FLAT_REFERENCE_SIZE);
    return read_children(type, &(schema_reader){.flat = message}, fields, error);
}

static int64_t tag_of(const gs_type *type)
{
    gs_kind kind = type->kind == GS_KIND_UINT ? GS_KIND_INT : type->kind == GS_KIND_JSON ? GS_KIND_TEXT : type->kind;
    for (size_t tag = 0; tag < GS_COUNT(tags); tag++)
        if (tags[tag].is_supported && tags[tag].kind == kind && tags[tag].layout == type->layout)
            return (int64_t)tag;
    return 0;
}

static int64_t unit_of(const gs_type *type)
{
    int64_t unit = 3;
    while (unit > UNIT_SECOND && ticks_of_unit[unit] != type->ticks_per_second)
        unit--;
    return unit;
}

/* For a dictionary, those of its indices. */
static void write_parameters(gs_buffer *out, size_t reference, const gs_type *type)
{
    size_t table = gs_flat_add_table(out, reference, MOST_PARAMETERS);
    switch (type->kind) {
    case GS_KIND_INT:
    case GS_KIND_UINT:
    case GS_KIND_DICTIONARY:
        gs_flat_set(out, table, 0, 8 * type->width);
        gs_flat_set(out, table, 1, type->kind != GS_KIND_UINT && !type->is_unsigned_index);
        break;
    case GS_KIND_FLOAT:
        gs_flat_set(out, table, 0, type->width / 4);
        break;
    case GS_KIND_DECIMAL:
        gs_flat_set(out, table, 0, type->precision);
        gs_flat_set(out, table, 1, type->scale);
        gs_flat_set(out, table, 2, 8 * type->width);
        break;
    case GS_KIND_DATE:
    case GS_KIND_TIME:
    case GS_KIND_DURATION:
    case GS_KIND_TIMESTAMP:
        gs_flat_set(out, table, 0, unit_of(type));
        if (type->kind == GS_KIND_TIME)
            gs_flat_set(out, table, 1, 8 * type->width);
        if (type->zone)
            gs_flat_add_text(out, gs_flat_link(out, table, 1), gs_text_of(type->zone));
        break;
    case GS_KIND_BYTES:
    case GS_KIND_LIST:
        if (type->layout == GS_LAYOUT_FIXED)
            gs_flat_set(out, table, 0, type->width);
        break;
    default:
        break;
    }
}

static size_t take_size(const char **at)
{
    uint32_t size;
    memcpy(&size, *at, sizeof size);
    *at += sizeof size;
    return size;
}

static void write_metadata(gs_buffer *out, size_t reference, const char *encoded)
{
    size_t count = take_size(&encoded);
    size_t first = gs_flat_add_list(out, reference, NULL, count, GS_FLAT_REFERENCE_SIZE);
    for (size_t i = 0; i < count; i++) {
        size_t pair = gs_flat_add_table(out, first + i * GS_FLAT_REFERENCE_SIZE, PAIR_VALUE + 1);
        for (size_t half = PAIR_KEY; half <= PAIR_VALUE; half++) {
            size_t size = take_size(&encoded);
            gs_flat_add_text(out, gs_flat_link(out, pair, half), (gs_text){encoded, size});
            encoded += size;
        }
    }
}

static void write_fields(gs_buffer *out, size_t reference, const gs_type *parent, int64_t *dictionary_count)
{
    size_t first = gs_flat_add_list(out, reference, NULL, parent->child_count, GS_FLAT_REFERENCE_SIZE);
    for (size_t i = 0; i < parent->child_count; i++) {
        const gs_type *type = &parent->children[i], *values = gs_type_values(type);
        size_t field = gs_flat_add_table(out, first + i * GS_FLAT_REFERENCE_SIZE, FIELD_METADATA + 1);
        gs_flat_add_text(out, gs_flat_link(out, field, FIELD_NAME), gs_text_of(gs_type_name(type)));
        gs_flat_set(out, field, FIELD_IS_NULLABLE, true);
        gs_flat_set(out, field, FIELD_TAG, tag_of(values));
        write_parameters(out, gs_flat_link(out, field, FIELD_TYPE), values);
        if (type->kind == GS_KIND_DICTIONARY) {
            size_t encoding = gs_flat_add_table(out, gs_flat_link(out, field, FIELD_ENCODING), ENCODING_IS_ORDERED + 1);
            gs_flat_set(out, encoding, ENCODING_ID, (*dictionary_count)++);
            gs_flat_set(out, encoding, ENCODING_IS_ORDERED, (type->flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0);
            write_parameters(out, gs_flat_link(out, encoding, ENCODING_INDEX), type);
            if (type->metadata)
                write_metadata(out, gs_flat_link(out, field, FIELD_METADATA), type->metadata);
        }
        write_fields(out, gs_flat_link(out, field, FIELD_CHILDREN), values, dictionary_count);
    }
}

void gs_ipc_type_write(gs_buffer *out, size_t reference, const gs_type *type)
{
    size_t schema = gs_flat_add_table(out, reference, SCHEMA_FIELDS + 1);
    write_fields(out, gs_flat_link(out, schema, SCHEMA_FIELDS), type, &(int64_t){0});
}
