/* Giving a table other columns: its own in another order, and columns of nulls. */
#ifndef GS_ARROW_ARRANGE_H
#define GS_ARROW_ARRANGE_H

#include "arrow/stream.h"

/* From here on, the input has the columns of `type`: for each, the column at that index of `sources` or, for
 * GS_NO_INDEX, nulls. Nothing is copied. Takes the type and `sources`, which is for free(), also on failure. */
gs_status gs_input_arrange(gs_input *input, gs_type *type, size_t *sources, gs_error *error);

#endif
