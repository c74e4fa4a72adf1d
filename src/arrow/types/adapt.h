/* Turning foreign types into ordinary ones with the same meaning, so that nothing past an input has to know them. */
#ifndef GS_ARROW_TYPES_ADAPT_H
#define GS_ARROW_TYPES_ADAPT_H

#include "arrow/array.h"
#include "arrow/types/type.h"

/* Whether the type or one inside it is foreign. */
bool gs_type_is_foreign(const gs_type *type);

/* Fills a zeroed type with what `given` becomes. Free it also after a failure. */
gs_status gs_type_adapt(gs_type *adapted, const gs_type *given, gs_error *error);

/* Fills a zeroed array with rows of `whole`, whose type is `given`. The other columns of a table are not copied. */
gs_status gs_array_adapt(struct ArrowArray *array, const gs_type *adapted, gs_shared *whole, const gs_type *given,
                         int64_t start, int64_t length, gs_error *error);

#endif
