#include "arrow/types/adapt.h"

#include <inttypes.h>

#include "arrow/builder.h"
#include "arrow/cell_format.h"
#include "base/memory.h"

#define UUID_BYTES 16

bool gs_type_is_foreign(const gs_type *type)
{
    for (size_t i = 0; i < type->child_count; i++)
        if (gs_type_is_foreign(&type->children[i]))
            return true;
    return type->foreign != GS_FOREIGN_NONE;
}

/* Changes a type without dictionaries in place. */
static gs_status adapt_tree(gs_type *type, gs_error *error)
{
    for (size_t i = 0; i < type->child_count; i++)
        GS_TRY(adapt_tree(&type->children[i], error));
    if (type->foreign == GS_FOREIGN_NONE || type->foreign == GS_FOREIGN_LIST_VIEW) {
        type->foreign = GS_FOREIGN_NONE;
        return GS_OK;
    }
    gs_type ordinary = GS_TYPE_TEXT(GS_LAYOUT_OFFSETS_64), given = *type;
    ordinary.holds_decimals = type->kind == GS_KIND_DECIMAL;
    *type = (gs_type){0};
    gs_status status = gs_type_copy(type,
                                    given.foreign == GS_FOREIGN_RUN_END ? &given.children[1]
                                    : given.foreign == GS_FOREIGN_BOOL8 ? &GS_TYPE_BOOLEAN
                                                                        : &ordinary,
                                    gs_type_name(&given), error);
    if (status == GS_OK)
        status = gs_type_declare(type, gs_type_declaration(&given), error);
    gs_type_free(&given);
    return status;
}

gs_status gs_type_adapt(gs_type *adapted, const gs_type *given, gs_error *error)
{
    if (gs_type_is_foreign(given) && (given->kind != GS_KIND_STRUCT || given->foreign)) {
        GS_TRY(gs_type_copy_plain(adapted, given, NULL, error));
        return adapt_tree(adapted, error);
    }
    GS_TRY(gs_type_copy(adapted, given, NULL, error));
    for (size_t i = 0; i < given->child_count; i++) {
        if (!gs_type_is_foreign(&given->children[i]))
            continue;
        gs_type_free(&adapted->children[i]);
        GS_TRY(gs_type_copy_plain(&adapted->children[i], &given->children[i], NULL, error));
        GS_TRY(adapt_tree(&adapted->children[i], error));
    }
    return GS_OK;
}

static gs_status write_uuid(gs_buffer *out, gs_text bytes, gs_error *error)
{
    if (bytes.size != UUID_BYTES)
        return gs_fail(error, GS_ERROR_DATA, "a UUID has %zu bytes, not %d", bytes.size, UUID_BYTES);
    char *room = gs_buffer_extend(out, 2 * UUID_BYTES + 4);
    for (size_t i = 0; room && i < UUID_BYTES; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *room++ = '-';
        *room++ = "0123456789abcdef"[(uint8_t)bytes.data[i] >> 4];
        *room++ = "0123456789abcdef"[bytes.data[i] & 15];
    }
    return GS_OK;
}

/* The three parts have no fixed ratio, so each keeps its own count and sign, as in PostgreSQL: P1M-2DT0.5S. */
static void write_interval(gs_buffer *out, gs_text bytes)
{
    struct {
        int32_t first, second;
        int64_t nanos;
    } stored = {0};
    memcpy(&stored, bytes.data, bytes.size);
    bool has_months = bytes.size != 8; /* Eight bytes are days and milliseconds. */
    int32_t months = has_months ? stored.first : 0, days = has_months ? stored.second : stored.first;
    int64_t nanos = has_months ? stored.nanos : stored.second * INT64_C(1000000);
    if (bytes.size == 12) /* Parquet's are months, days and milliseconds. */
        nanos *= 1000000;
    gs_buffer_append_char(out, 'P');
    if (months)
        gs_buffer_printf(out, "%" PRId32 "M", months);
    if (days)
        gs_buffer_printf(out, "%" PRId32 "D", days);
    if (!nanos && (months || days))
        return;
    int64_t fraction = llabs(nanos % GS_NANOS_PER_SECOND);
    int digits = 9;
    for (; digits > 0 && fraction % 10 == 0; digits--)
        fraction /= 10;
    gs_buffer_printf(out, "T%s%lld%s%.*" PRId64 "S", nanos < 0 ? "-" : "", llabs(nanos / GS_NANOS_PER_SECOND),
                     digits ? "." : "", digits, fraction);
}

/* The value of the first run that ends after the cell. */
static gs_cell find_run(gs_cell cell)
{
    const struct ArrowArray *ends = cell.array->children[0];
    int64_t low = 0, high = ends->length - 1;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (gs_cell_int(gs_cell_at(cell.type->children, ends, middle)) > cell.at)
            high = middle;
        else
            low = middle + 1;
    }
    return gs_cell_at(&cell.type->children[1], cell.array->children[1], low);
}

static gs_span items_of(gs_cell cell)
{
    if (cell.type->foreign != GS_FOREIGN_LIST_VIEW)
        return gs_cell_span(cell);
    const void *const *buffers = cell.array->buffers;
    bool is_large = cell.type->layout == GS_LAYOUT_OFFSETS_64;
    int64_t start = is_large ? ((const int64_t *)buffers[1])[cell.at] : ((const int32_t *)buffers[1])[cell.at];
    int64_t size = is_large ? ((const int64_t *)buffers[2])[cell.at] : ((const int32_t *)buffers[2])[cell.at];
    return (gs_span){start, start + size};
}

static gs_status append_text(gs_builder *builder, gs_cell cell, gs_error *error)
{
    size_t start = builder->bytes.size;
    if (cell.type->foreign == GS_FOREIGN_UUID)
        GS_TRY(write_uuid(&builder->bytes, gs_cell_text(cell), error));
    else if (cell.type->foreign == GS_FOREIGN_INTERVAL)
        write_interval(&builder->bytes, gs_cell_text(cell));
    else
        GS_TRY(gs_cell_write_text(&builder->bytes, cell, error));
    gs_builder_end_text(builder, start);
    return GS_OK;
}

static gs_status append(gs_builder *builder, gs_cell cell, gs_error *error)
{
    gs_foreign foreign = cell.type->foreign;
    if (foreign == GS_FOREIGN_RUN_END) /* It has no validity of its own. */
        return append(builder, find_run(cell), error);
    if (gs_cell_is_null(cell) || (!foreign && cell.type->child_count == 0)) {
        gs_builder_append_cell(builder, cell);
    } else if (foreign == GS_FOREIGN_BOOL8) {
        gs_builder_append_fixed(builder, &(char){gs_cell_int(cell) != 0});
    } else if (foreign && foreign != GS_FOREIGN_LIST_VIEW) {
        return append_text(builder, cell, error);
    } else if (gs_type_storage(cell.type) == GS_KIND_STRUCT) {
        for (size_t i = 0; i < cell.type->child_count; i++)
            GS_TRY(append(&builder->children[i], gs_cell_field(cell, i), error));
        gs_builder_end_nested(builder, 1);
    } else {
        for (gs_span items = items_of(cell); items.start < items.end; items.start++)
            GS_TRY(append(builder->children, gs_cell_item(cell, items.start), error));
        gs_builder_end_nested(builder, 1);
    }
    return GS_OK;
}

static gs_status build(struct ArrowArray *array, const gs_type *adapted, const struct ArrowArray *from,
                       const gs_type *given, int64_t start, int64_t length, gs_error *error)
{
    gs_builder builder;
    gs_status status = gs_builder_init(&builder, adapted, error);
    builder.is_short_lived = true;
    for (int64_t row = start; status == GS_OK && row < start + length; row++)
        status = append(&builder, gs_cell_at(given, from, row), error);
    if (status == GS_OK)
        status = gs_builder_finish(array, &builder, error);
    gs_builder_free(&builder);
    return gs_error_locate(error, status, "column %s", GS_QUOTE_STRING(gs_type_name(given)));
}

gs_status gs_array_adapt(struct ArrowArray *array, const gs_type *adapted, gs_shared *whole, const gs_type *given,
                         int64_t start, int64_t length, gs_error *error)
{
    const struct ArrowArray *from = gs_shared_array(whole);
    /* Only a table has columns to share; a struct with nulls is itself a column. No builder makes a dictionary. */
    if (given->kind != GS_KIND_STRUCT || given->foreign || gs_array_validity(from))
        return gs_type_holds(adapted, GS_KIND_DICTIONARY)
                   ? gs_fail(error, GS_ERROR_DATA, "a struct column holds a dictionary beside a type such as a UUID")
                   : build(array, adapted, from, given, start, length, error);
    GS_TRY(gs_shared_slice_batch(array, whole, start, length, error));
    for (size_t i = 0; i < given->child_count; i++) {
        if (!gs_type_is_foreign(&given->children[i]))
            continue;
        gs_array_release(array->children[i]);
        GS_TRY(build(array->children[i], &adapted->children[i], from->children[i], &given->children[i],
                     from->offset + start, length, error));
    }
    return GS_OK;
}
