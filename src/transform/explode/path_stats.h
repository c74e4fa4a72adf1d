/* What the values of new columns have been, and so which types hold them. */
#ifndef GS_TRANSFORM_EXPLODE_PATH_STATS_H
#define GS_TRANSFORM_EXPLODE_PATH_STATS_H

#include <float.h>

#include "transform/explode/node.h"
#include "value/choose.h"

/* Of one column. Zeroed has seen nothing. */
typedef struct gs_path_stats {
    gs_stats parsed;
    const gs_type *stored; /* Of the values that lay in Arrow. */
} gs_path_stats;

gs_status gs_path_stats_add(gs_path_stats *found, const gs_node *value, const gs_dialect_rules *dialect,
                            gs_error *error);

bool gs_path_stats_cover_any(const gs_path_stats *found, const gs_node *value, const gs_dialect_rules *dialect);

/* A double keeps any DBL_DIG digits, so only a decimal's type depends on such a number. */
static inline bool gs_stats_covers_short_number(const gs_stats *stats, const gs_json *value)
{
    return GS_HAS(value->kind) & stats->kinds & GS_HAS_NUMBERS && value->size <= DBL_DIG &&
           !(stats->facts & (GS_FACT_PAST_DOUBLE | GS_FACT_PAST_INT64));
}

/* Whether adding the value would leave the column's type as it is. May be false when it would. */
static inline bool gs_path_stats_cover(const gs_path_stats *found, const gs_node *value,
                                       const gs_dialect_rules *dialect)
{
    const unsigned plain = GS_HAS(GS_JSON_BOOLEAN) | GS_HAS(GS_JSON_STRING);
    return (value->json && (GS_HAS(value->json->kind) & found->parsed.kinds & plain ||
                            gs_stats_covers_short_number(&found->parsed, value->json))) ||
           gs_path_stats_cover_any(found, value, dialect);
}

/* Leaves the type without a name. With `nulls_are_nan`, pandas gets floats for a column of nothing but nulls. */
gs_status gs_path_stats_choose_type(gs_type *type, const gs_path_stats *found, const gs_dialect_rules *dialect,
                                    bool nulls_are_nan, gs_error *error);

/* The stats of all the new columns. Zeroed is empty. */
typedef struct gs_paths {
    gs_path_stats kept; /* Of the column that keeps the source's name. */
    gs_names paths;
    gs_buffer columns; /* The stats of each path. */
} gs_paths;

static inline gs_path_stats *gs_paths_at(const gs_paths *found, size_t index)
{
    return (gs_path_stats *)(void *)found->columns.data + index;
}

/* Finds the path, or adds it if it can name a column. */
gs_status gs_paths_add(size_t *index, gs_paths *found, gs_text path, gs_error *error);

/* Adds what later rows showed. */
gs_status gs_paths_merge(gs_paths *found, const gs_paths *later, gs_error *error);

void gs_paths_free(gs_paths *found);

#endif
