/* Between JSON values and Arrow types. */
#ifndef GS_ARROW_JSON_COLUMN_H
#define GS_ARROW_JSON_COLUMN_H

#include "arrow/builder.h"
#include "arrow/table.h"
#include "value/choose.h"

/* The Arrow type for what gs_choose_type chose, with no name or zone. Digits, nested and mixed values take `mixed`,
 * which is text or JSON, and strings take its layout. */
gs_type gs_type_of_values(gs_value_type values, const gs_type *mixed);

/* A struct takes room for each field in each row. So objects that use few of very many keys, such as ids, stay JSON. */
static inline bool gs_struct_is_sparse(size_t field_count, size_t used_count)
{
    return field_count > 500 && used_count < field_count / 16;
}

/* Parquet has no such type. */
static inline bool gs_struct_is_empty(const gs_type *type)
{
    return type->kind == GS_KIND_STRUCT && type->child_count == 0;
}

/* Whether the objects in the stats can be a struct with fields. */
bool gs_stats_fit_struct(const gs_stats *stats);

/* Fills a zeroed type that holds every value in the stats exactly: structs, lists and scalars where the values agree,
 * and `mixed` (text or JSON) where they do not. Strings take the layout of `mixed`. */
gs_status gs_type_from_json_stats(gs_type *type, const gs_stats *stats, const gs_type *mixed, gs_error *error);

/* Fills a zeroed type, with no name or zone, as the dialect holds a column of what gs_choose_type chose. */
gs_status gs_type_for_column(gs_type *type, gs_value_type values, const gs_stats *stats,
                             const gs_dialect_rules *dialect, gs_error *error);

/* Adds the values of a column of JSON, or of text that stands for decimals. A failure names its row and column. */
gs_status gs_stats_add_column(gs_stats *stats, const gs_table *table, size_t column, gs_error *error);

/* Appends a value that the builder's type was made for; NULL is null. Text takes a string as it is, and any other
 * value as JSON. */
gs_status gs_builder_append_json(gs_builder *builder, const gs_json *value, gs_error *error);
/* Appends the JSON of a cell that is not null to a builder of text or JSON. */
gs_status gs_builder_append_as_json(gs_builder *builder, gs_cell cell, gs_error *error);

/* Adds all that the cells of a type can be as JSON. What an arrow.json column holds is left open. */
gs_status gs_stats_from_type(gs_stats *stats, const gs_type *type, gs_error *error);

#endif
