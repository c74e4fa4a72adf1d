/* Column stats: what the values of a column, or of one place inside its nested values, have been. They merge, so
 * threads and partitions collect them apart. Types and schemas are chosen from them. */
#ifndef GS_VALUE_STATS_H
#define GS_VALUE_STATS_H

#include "base/names.h"
#include "text/json/json.h"
#include "value/convert.h"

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

/* What a schema and the caller's options say of a column. Zeroed says nothing. */
typedef struct gs_declaration {
    unsigned kinds; /* Without null. */
    gs_format format;
    bool allows_any_text; /* The format is that of one alternative, and another is any string. */
    bool is_hint;         /* The kinds and the format decide only a column that has no values. */
    bool has_places;
    int places;          /* The decimals that a double must keep, in place of GS_USUAL_PLACES. */
    bool prefers_digits; /* To a decimal, which pads every number to one scale. */
    gs_date_order order;
} gs_declaration;

/* Whether the values decide the kind. */
static inline bool gs_declaration_is_open(const gs_declaration *declared)
{
    return declared->is_hint || (declared->kinds == 0 && declared->format == GS_FORMAT_NONE);
}

static inline int gs_declared_places(const gs_declaration *declared)
{
    return declared->has_places ? declared->places : GS_USUAL_PLACES;
}

/* Zeroed has seen nothing. */
typedef struct gs_stats {
    unsigned kinds;
    gs_format format;
    unsigned facts;           /* Of gs_fact. */
    int whole_digits, places; /* The most that a number has had before its point, and after it. */
    bool lists_all_fields;    /* Set to lift GS_MOST_STATS_FIELDS. */
    bool is_map;
    int64_t count; /* Of values, nulls included. */
    int64_t object_count;
    gs_names names;
    gs_buffer fields; /* A gs_stats for each name. */
    struct gs_stats *items;
    struct gs_stats *others; /* The members that a given schema describes by `additionalProperties`. */
} gs_stats;

static inline void gs_stats_add_value(gs_stats *stats, gs_json_kind kind)
{
    if (!stats)
        return;
    stats->kinds |= GS_HAS(kind);
    stats->count++;
    stats->object_count += kind == GS_JSON_OBJECT;
}

static inline void gs_stats_add_digits(gs_stats *stats, int whole_digits, int places)
{
    stats->whole_digits = whole_digits > stats->whole_digits ? whole_digits : stats->whole_digits;
    stats->places = places > stats->places ? places : stats->places;
}

static inline gs_stats *gs_stats_field_at(const gs_stats *stats, size_t index)
{
    return (gs_stats *)(void *)stats->fields.data + index;
}

/* Finds or adds a field, which stays where it is until the next is added. It is NULL if `stats` is, or is a map.
 * `guess` starts at 0 for each object. */
gs_status gs_stats_field(gs_stats **field, gs_stats *stats, gs_text name, size_t *guess, gs_error *error);

/* Allocates `items` or `others` at first use. */
gs_status gs_stats_ensure(gs_stats **part, gs_error *error);

/* Adds the facts and the digits of a number that gs_double_parse takes, but not its kind. `places` is as for
 * gs_text_to_double. */
void gs_stats_add_number(gs_stats *stats, gs_text number, int places);

/* Adds the facts of text that is to be a date-time, but not its kind. */
void gs_stats_add_datetime(gs_stats *stats, gs_text text);

/* Adds a cell of text that is to be read as declared. Where that is open, its kind is what it reads as with nothing
 * changed: 7 is an integer and 007 a string. A cell that does not fit a declared number adds nothing. */
void gs_stats_add_text(gs_stats *stats, gs_text text, const gs_declaration *declared, bool allows_decimal_comma);

/* Adds a value and all that it holds. It does not look into strings. */
gs_status gs_stats_add(gs_stats *stats, const gs_json *value, gs_error *error);

/* Adds what later rows showed. Fields keep the order they first came in, so batching makes no difference. */
gs_status gs_stats_merge(gs_stats *stats, const gs_stats *later, gs_error *error);

void gs_stats_free(gs_stats *stats);

#endif
