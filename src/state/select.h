/* Keeping some rows of an array. */
#ifndef GS_STATE_SELECT_H
#define GS_STATE_SELECT_H

#include "arrow/array.h"
#include "arrow/builder.h"

/* The `rows`, which ascend, of a column of `batch`. The builder is empty, and of the column's type. All columns share
 * `slab`, so that a wide table does not hold one for each. */
gs_status gs_select_rows(struct ArrowArray *selected, gs_builder *builder, gs_slab **slab, gs_shared *batch,
                         size_t column, const int32_t *rows, size_t count, gs_error *error);

#endif
