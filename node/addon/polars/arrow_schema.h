/* The pair ARROW:schema of a Parquet file, by which Polars types the columns: an IPC message, in base64. Where Polars
 * would misread a file, it is given a copy with another. Values are for free(). */
#ifndef GS_JS_ARROW_SCHEMA_H
#define GS_JS_ARROW_SCHEMA_H

#include "arrow/stream.h"

#define GS_ARROW_SCHEMA_KEY "ARROW:schema"

/* The value for this type, which is changed to have microseconds for nanoseconds. Polars otherwise reads INT96 as
 * nanoseconds, in which far dates wrap around. The value names no extension. */
gs_status gs_arrow_schema_in_microseconds(char **value, gs_type *type, gs_error *error);

/* Polars panics on extension types, such as pyarrow's UUID. Gives a value under which it reads their storage,
 * and fills the zeroed `stored` with the file's own type. */
gs_status gs_arrow_schema_hide_extensions(char **value, gs_type *stored, const char *path, gs_error *error);

/* Moves the extensions of `stored` to some of its columns, as Polars read them. */
void gs_arrow_schema_restore_extensions(gs_type *read, gs_type *stored);

#endif
