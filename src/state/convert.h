/* Giving a value another type without changing it. */
#ifndef GS_STATE_CONVERT_H
#define GS_STATE_CONVERT_H

#include "arrow/builder.h"
#include "state/canonical.h"
#include "value/convert.h"

static inline bool gs_is_moment(const gs_type *type)
{
    return type->kind == GS_KIND_DATE || type->kind == GS_KIND_TIMESTAMP;
}

static inline bool gs_is_number(const gs_type *type)
{
    return type->kind == GS_KIND_INT || type->kind == GS_KIND_UINT || type->kind == GS_KIND_FLOAT ||
           type->kind == GS_KIND_DECIMAL;
}

/* Appends the cell as the builder's type. GS_ERROR_DATA, after which the builder is of no use, if that cannot hold it
 * exactly. Text is read in `notation`. JSON becomes a nested type only if that was chosen from its stats. Empties the
 * formatter. */
gs_status gs_convert_cell(gs_builder *builder, gs_cell cell, gs_notation notation, gs_formatter *formatter,
                          gs_error *error);

#endif
