/* pandas' periods, the one extension type that has a text and no ordinary type with the same meaning. */
#ifndef GS_ARROW_TYPES_PERIOD_H
#define GS_ARROW_TYPES_PERIOD_H

#include "arrow/cell.h"
#include "base/buffer.h"

static inline bool gs_type_is_period(const gs_type *type)
{
    return type->kind == GS_KIND_EXTENSION && type->storage == GS_KIND_INT &&
           gs_text_is(gs_type_extension(type), "pandas.period");
}

/* Appends what pandas prints: 2024, 2024Q1, 2024-03, 2024-03-04/2024-03-10, 2024-03-04 12:00. */
gs_status gs_period_write(gs_buffer *out, gs_cell cell, gs_error *error);

#endif
