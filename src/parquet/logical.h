/* The types in a footer's schema that some ports would take for their storage. */
#ifndef GS_PARQUET_LOGICAL_H
#define GS_PARQUET_LOGICAL_H

#include "arrow/types/type.h"
#include "parquet/footer.h"

/* Returns the gs_parquet_rare_type of every column, as bits.
 *
 * Unless `table` is NULL, it is the type that a port gave for some of the columns. What is mere bytes there gets the
 * meaning that the file gives it: it becomes JSON, or is marked as foreign for gs_input_adapt. */
unsigned gs_parquet_find_rare_types(gs_type *table, const gs_footer *footer);

/* Whether a port is sure to give two files the same type. */
bool gs_parquet_types_agree(const gs_footer *a, const gs_footer *b);

#endif
