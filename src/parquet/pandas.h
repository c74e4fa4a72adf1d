/* The pair "pandas" of a Parquet file, as far as it has pandas read columns back with its nullable dtypes. Without it,
 * large integers beside a null would round. */
#ifndef GS_PARQUET_PANDAS_H
#define GS_PARQUET_PANDAS_H

#include "arrow/types/type.h"

#define GS_PANDAS_KEY "pandas"

/* The value for these columns of a table, or NULL if there are none. */
gs_status gs_pandas_metadata_write(char **json, const gs_names *nullable, const gs_type *type, gs_error *error);

/* Adds the columns that a value, which may be empty, gives such a dtype. */
gs_status gs_pandas_metadata_read(gs_names *nullable, gs_text json, gs_error *error);

/* pandas stores the row labels of a filtered frame as a column of such a name. They are no data. */
static inline bool gs_pandas_is_row_labels(gs_text column)
{
    return gs_text_starts_with(column, GS_TEXT("__index_level_"));
}

#endif
