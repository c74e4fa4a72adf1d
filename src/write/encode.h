/* What the text formats share. */
#ifndef GS_WRITE_ENCODE_H
#define GS_WRITE_ENCODE_H

#include "arrow/driver.h"

/* How a column's values are written. The first six have loops of their own; GS_ENCODING_GENERAL serves any type. */
typedef enum gs_encoding {
    GS_ENCODING_VIEW,
    GS_ENCODING_STRING,
    GS_ENCODING_INT64,
    GS_ENCODING_DOUBLE,
    GS_ENCODING_BOOLEAN,
    GS_ENCODING_TIMESTAMP,
    GS_ENCODING_GENERAL,
    GS_ENCODING_CONFORMED, /* Through gs_conform, so what it holds is known only afterwards. */
} gs_encoding;

/* Never GS_ENCODING_CONFORMED, which a format chooses for itself. */
static inline gs_encoding gs_encoding_of(const gs_type *type)
{
    switch (type->kind) {
    case GS_KIND_TEXT:
        if (type->is_json_number)
            return GS_ENCODING_GENERAL;
        return type->layout == GS_LAYOUT_VIEWS ? GS_ENCODING_VIEW : GS_ENCODING_STRING;
    case GS_KIND_INT:
        return type->width == 8 ? GS_ENCODING_INT64 : GS_ENCODING_GENERAL;
    case GS_KIND_FLOAT:
        return type->width == 8 ? GS_ENCODING_DOUBLE : GS_ENCODING_GENERAL;
    case GS_KIND_BOOLEAN:
        return GS_ENCODING_BOOLEAN;
    case GS_KIND_TIMESTAMP:
        return GS_ENCODING_TIMESTAMP;
    default:
        return GS_ENCODING_GENERAL;
    }
}

#endif
