/* Values of several types in one list. */
#ifndef GS_TRANSFORM_MAPPING_ITEMS_H
#define GS_TRANSFORM_MAPPING_ITEMS_H

#include "arrow/builder.h"

/* Changes a type that a builder can make so that it also holds every value of `other`, as JSON if nothing else does. */
gs_status gs_items_widen(gs_type *type, const gs_type *other, gs_error *error);
/* Appends a cell to a builder whose type was widened for it. */
gs_status gs_items_append(gs_builder *builder, gs_cell cell, gs_error *error);

#endif
