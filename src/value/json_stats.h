/* What the JSON values at one place have been, over any number of rows: the facts that a schema is inferred from. */
#ifndef GS_VALUE_JSON_STATS_H
#define GS_VALUE_JSON_STATS_H

#include "base/names.h"
#include "text/json/json.h"

/* A set of JSON kinds has one bit for each. */
#define GS_HAS(kind) (1u << (kind))
#define GS_HAS_NUMBERS (GS_HAS(GS_JSON_INTEGER) | GS_HAS(GS_JSON_NUMBER))
#define GS_HAS_CONTAINERS (GS_HAS(GS_JSON_ARRAY) | GS_HAS(GS_JSON_OBJECT))

/* Objects with more distinct keys than this are maps, not records, and their keys are not listed. */
#define GS_MOST_STATS_FIELDS 5000

/* The formats of a JSON Schema that change how a value is read or written. */
typedef enum gs_format {
    GS_FORMAT_NONE,
    GS_FORMAT_TIME,
    GS_FORMAT_DATE,
    GS_FORMAT_DATE_TIME,
    GS_FORMAT_DECIMAL
} gs_format;

/* Zeroed has seen nothing. */
typedef struct gs_json_stats {
    unsigned kinds;
    gs_format format;
    bool past_double; /* An integer that a double would round. */
    bool past_int64;
    bool lists_all_fields; /* Set to lift GS_MOST_STATS_FIELDS. */
    bool is_map;
    int64_t count; /* Of values, nulls included. */
    int64_t object_count;
    gs_names names;
    gs_buffer fields; /* A gs_json_stats for each name. */
    struct gs_json_stats *items;
    struct gs_json_stats *others; /* The members that a given schema describes by `additionalProperties`. */
} gs_json_stats;

static inline void gs_json_stats_add_value(gs_json_stats *seen, gs_json_kind kind)
{
    if (!seen)
        return;
    seen->kinds |= GS_HAS(kind);
    seen->count++;
    seen->object_count += kind == GS_JSON_OBJECT;
}

static inline gs_json_stats *gs_json_stats_field_at(const gs_json_stats *seen, size_t index)
{
    return (gs_json_stats *)(void *)seen->fields.data + index;
}

/* Finds or adds a field, which stays where it is until the next is added. It is NULL if `seen` is, or is a map.
 * `guess` starts at 0 for each object. */
gs_status gs_json_stats_field(gs_json_stats **field, gs_json_stats *seen, gs_text name, size_t *guess, gs_error *error);

/* Allocates `items` or `others` at first use. */
gs_status gs_json_stats_ensure(gs_json_stats **part, gs_error *error);

/* Notes a value and all that it holds. */
gs_status gs_json_stats_add(gs_json_stats *seen, const gs_json *value, gs_error *error);

/* Adds what later rows showed. Fields keep the order they first came in, so batching makes no difference. */
gs_status gs_json_stats_merge(gs_json_stats *seen, const gs_json_stats *later, gs_error *error);

void gs_json_stats_free(gs_json_stats *seen);

#endif
