/* A table from separate columns, each cut into arrays in its own way. Nothing is copied. */
#ifndef GS_ARROW_ZIP_H
#define GS_ARROW_ZIP_H

#include "arrow/stream.h"

/* Takes the columns, also on failure. Each has `row_count` rows. */
gs_status gs_zip_columns(struct ArrowArrayStream *rows, struct ArrowArrayStream *columns, const char *const *names,
                         size_t column_count, int64_t row_count, gs_error *error);

#endif
