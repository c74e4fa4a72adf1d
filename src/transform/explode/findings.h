/* What the values of new columns have been, and so which types hold them. */
#ifndef GS_TRANSFORM_EXPLODE_FINDINGS_H
#define GS_TRANSFORM_EXPLODE_FINDINGS_H

#include "gluestick/base.h"

#include "transform/explode/node.h"
#include "value/json_stats.h"

/* Of one column. Zeroed has seen nothing. */
typedef struct gs_findings {
    gs_json_stats parsed;
    const gs_type *stored; /* Of the values that lay in Arrow. */
} gs_findings;

gs_status gs_findings_note(gs_findings *found, const gs_node *value, gs_habits habits, gs_error *error);

bool gs_findings_cover_any(const gs_findings *found, const gs_node *value, gs_habits habits);

/* Whether noting the value would leave the column's type as it is. May be false when it would. */
static inline bool gs_findings_cover(const gs_findings *found, const gs_node *value, gs_habits habits)
{
    const unsigned plain = GS_HAS(GS_JSON_BOOLEAN) | GS_HAS(GS_JSON_STRING);
    return (value->json && GS_HAS(value->json->kind) & found->parsed.kinds & plain) ||
           gs_findings_cover_any(found, value, habits);
}

/* Leaves the type without a name. With `nulls_are_nan`, pandas gets floats for a column of nothing but nulls. */
gs_status gs_findings_choose_type(gs_type *type, const gs_findings *found, gs_habits habits, bool nulls_are_nan,
                                  gs_error *error);

/* The findings of all the new columns. Zeroed is empty. */
typedef struct gs_paths_found {
    gs_findings kept; /* Of the column that keeps the source's name. */
    gs_names paths;
    gs_buffer columns; /* The findings of each path. */
} gs_paths_found;

static inline gs_findings *gs_paths_found_at(const gs_paths_found *found, size_t index)
{
    return (gs_findings *)(void *)found->columns.data + index;
}

/* Finds the path, or adds it if it can name a column. */
gs_status gs_paths_found_add(size_t *index, gs_paths_found *found, gs_text path, gs_error *error);

/* Adds what later rows showed. */
gs_status gs_paths_found_merge(gs_paths_found *found, const gs_paths_found *later, gs_error *error);

void gs_paths_found_free(gs_paths_found *found);

#endif
