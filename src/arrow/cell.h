/* Reading single values out of Arrow arrays, whatever their layout, offset or dictionary. */
#ifndef GS_ARROW_CELL_H
#define GS_ARROW_CELL_H

#include <math.h>

#include "arrow/types/type.h"
#include "text/datetime/datetime.h"

#define GS_VIEW_INLINE_BYTES 12

/* One value of the views layout. Short text lies in the twelve bytes after `size`, padded with zeros. */
typedef struct gs_view {
    uint32_t size;
    char prefix[4];
    uint32_t buffer;
    uint32_t offset;
} gs_view;

/* A row of a table is a cell too: a struct whose fields are the columns. */
typedef struct gs_cell {
    const gs_type *type; /* Never a dictionary, unless the cell is null. */
    const struct ArrowArray *array;
    int64_t at; /* With the array's offset added. */
} gs_cell;

static inline bool gs_bit(const void *bits, int64_t at)
{
    return ((const uint8_t *)bits)[at >> 3] >> (at & 7) & 1;
}

/* The validity bits, or NULL if no value is null. Not for the null type, which has no buffers. */
static inline const uint8_t *gs_array_validity(const struct ArrowArray *array)
{
    return array->null_count == 0 ? NULL : array->buffers[0];
}

/* Whether Arrow has no value here. A NaN is one; see gs_cell_is_missing. */
static inline bool gs_cell_is_null(gs_cell cell)
{
    if (cell.type->kind == GS_KIND_NULL)
        return true;
    const uint8_t *validity = gs_array_validity(cell.array);
    return validity && !gs_bit(validity, cell.at);
}

/* The bytes of any value of fixed width. */
static inline const char *gs_cell_bytes(gs_cell cell)
{
    return (const char *)cell.array->buffers[1] + cell.at * cell.type->width;
}

static inline uint64_t gs_cell_uint(gs_cell cell)
{
    const void *values = cell.array->buffers[1];
    switch (cell.type->width) {
    case 8:
        return ((const uint64_t *)values)[cell.at];
    case 4:
        return ((const uint32_t *)values)[cell.at];
    case 2:
        return ((const uint16_t *)values)[cell.at];
    default:
        return ((const uint8_t *)values)[cell.at];
    }
}

/* Also the ticks of a date, time, timestamp or duration. */
static inline int64_t gs_cell_int(gs_cell cell)
{
    int unused_bits = 64 - 8 * cell.type->width;
    return (int64_t)(gs_cell_uint(cell) << unused_bits) >> unused_bits;
}

static inline gs_cell gs_cell_at(const gs_type *type, const struct ArrowArray *array, int64_t row)
{
    gs_cell cell = {type, array, array->offset + row};
    while (cell.type->kind == GS_KIND_DICTIONARY && !gs_cell_is_null(cell)) {
        const struct ArrowArray *values = cell.array->dictionary;
        cell = (gs_cell){cell.type->children, values, values->offset + (int64_t)gs_cell_uint(cell)};
    }
    return cell;
}

static inline bool gs_cell_boolean(gs_cell cell)
{
    return gs_bit(cell.array->buffers[1], cell.at);
}

static inline double gs_half_to_double(uint64_t half)
{
    uint64_t exponent = half >> 10 & 31, fraction = half & 1023;
    double size = exponent == 31  ? (fraction ? (double)NAN : (double)INFINITY)
                  : exponent == 0 ? (double)fraction * 0x1p-24
                                  : (double)((fraction | 1024) << exponent) * 0x1p-25;
    return half >> 15 ? -size : size;
}

static inline double gs_cell_double(gs_cell cell)
{
    const void *values = cell.array->buffers[1];
    return cell.type->width == 8   ? ((const double *)values)[cell.at]
           : cell.type->width == 4 ? (double)((const float *)values)[cell.at]
                                   : gs_half_to_double(gs_cell_uint(cell));
}

/* Null, or a NaN: what every output writes as null. */
static inline bool gs_cell_is_missing(gs_cell cell)
{
    return gs_cell_is_null(cell) || (cell.type->kind == GS_KIND_FLOAT && isnan(gs_cell_double(cell)));
}

/* Where the cell's bytes or items start and end. */
typedef struct gs_span {
    int64_t start, end;
} gs_span;

static inline gs_span gs_cell_span(gs_cell cell)
{
    if (cell.type->layout == GS_LAYOUT_FIXED)
        return (gs_span){cell.at * cell.type->width, (cell.at + 1) * cell.type->width};
    if (cell.type->layout == GS_LAYOUT_OFFSETS_32) {
        const int32_t *offsets = cell.array->buffers[1];
        return (gs_span){offsets[cell.at], offsets[cell.at + 1]};
    }
    const int64_t *offsets = cell.array->buffers[1];
    return (gs_span){offsets[cell.at], offsets[cell.at + 1]};
}

static inline gs_text gs_view_text(const gs_view *view, const struct ArrowArray *array)
{
    if (view->size <= GS_VIEW_INLINE_BYTES)
        return (gs_text){(const char *)view + sizeof view->size, view->size};
    return (gs_text){(const char *)array->buffers[2 + view->buffer] + view->offset, view->size};
}

/* Of text, JSON or bytes. */
static inline gs_text gs_cell_text(gs_cell cell)
{
    if (cell.type->layout == GS_LAYOUT_VIEWS)
        return gs_view_text((const gs_view *)cell.array->buffers[1] + cell.at, cell.array);
    gs_span span = gs_cell_span(cell);
    const char *bytes = cell.array->buffers[cell.type->layout == GS_LAYOUT_FIXED ? 1 : 2];
    return span.end > span.start ? (gs_text){bytes + span.start, (size_t)(span.end - span.start)} : GS_TEXT("");
}

static inline gs_instant gs_instant_from_ticks(int64_t ticks, int64_t ticks_per_second)
{
    int64_t rest = ticks % ticks_per_second, borrow = rest < 0;
    return (gs_instant){ticks / ticks_per_second - borrow,
                        (int32_t)((rest + borrow * ticks_per_second) * (GS_NANOS_PER_SECOND / ticks_per_second))};
}

/* False if the instant is out of the unit's range. Digits past the unit are cut. */
static inline bool gs_instant_to_ticks(int64_t *ticks, gs_instant at, int64_t ticks_per_second)
{
    __int128 wide = (__int128)at.seconds * ticks_per_second + at.nanos / (GS_NANOS_PER_SECOND / ticks_per_second);
    *ticks = (int64_t)wide;
    return wide > INT64_MIN && wide <= INT64_MAX; /* pandas keeps the least value for "no time". */
}

static inline bool gs_instant_is_writable(gs_instant at)
{
    return at.seconds >= GS_FIRST_SECOND && at.seconds <= GS_LAST_SECOND;
}

#define gs_fail_far_date(error) gs_fail(error, GS_ERROR_DATA, "a date is outside the years 1 to 9999")

/* Of a date, time, timestamp or duration. */
static inline gs_instant gs_cell_instant(gs_cell cell)
{
    int64_t ticks = gs_cell_int(cell);
    switch (cell.type->ticks_per_second) { /* Division by a constant is several times faster. */
    case GS_NANOS_PER_SECOND:
        return gs_instant_from_ticks(ticks, GS_NANOS_PER_SECOND);
    case GS_MICROS_PER_SECOND:
        return gs_instant_from_ticks(ticks, GS_MICROS_PER_SECOND);
    case 1000:
        return gs_instant_from_ticks(ticks, 1000);
    case 1:
        return (gs_instant){ticks, 0};
    default:
        return (gs_instant){ticks * GS_SECONDS_PER_DAY, 0};
    }
}

static inline gs_cell gs_cell_field(gs_cell cell, size_t field)
{
    return gs_cell_at(&cell.type->children[field], cell.array->children[field], cell.at);
}

/* An item of a list or an entry of a map, at a place within its gs_cell_span. */
static inline gs_cell gs_cell_item(gs_cell cell, int64_t place)
{
    return gs_cell_at(cell.type->children, cell.array->children[0], place);
}

#endif
