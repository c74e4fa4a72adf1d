/* What a mapping means. It is compiled to rules, which are bound to the names of a table's columns. They are run over
 * Arrow arrays by this folder, and over a host's objects by a binding that must return those very objects. */
#ifndef GS_TRANSFORM_MAPPING_H
#define GS_TRANSFORM_MAPPING_H

#include "gluestick/mapping.h"

#include "transform/mapping/lookup.h"

typedef enum gs_map_kind {
    GS_MAP_NOTHING,    /* null */
    GS_MAP_FIELD,      /* "name", or "name.path" */
    GS_MAP_CONST,      /* Its `value`. */
    GS_MAP_OBJECT,     /* Holds a rule for each member. */
    GS_MAP_LIST,       /* Holds a rule for each item. */
    GS_MAP_LOOKUP,     /* Holds the field to look up in its `value`. */
    GS_MAP_PICK,       /* Holds the rules below. */
    GS_MAP_TAKEN,      /* A column that a pick takes from its table. */
    GS_MAP_PICK_REGEX, /* The fields whose names match a pattern. */
} gs_map_kind;

/* What a pick holds, counted from the pick itself. The partition may be GS_MAP_NOTHING. */
enum { GS_PICK_IDS = 1, GS_PICK_PARTITION, GS_PICK_FIRST_TAKEN };

/* Rules lie in one array in the mapping's order: a rule, then all that it holds.
 * Their words are indexes into the mapping's `words`, or GS_NO_INDEX. */
typedef struct gs_map_rule {
    gs_map_kind kind;
    const struct gs_map_rule *parent;
    size_t position;      /* Among what its parent holds. */
    size_t size;          /* How many rules it holds itself. */
    size_t span;          /* How many rules it takes up, itself included. */
    size_t target;        /* The word that names its value in an object. */
    size_t source;        /* The word for a field, a column, a pattern or a pick's table. */
    const gs_json *value; /* Of a field: the constant that it is in a table without such a column, or NULL. */
    bool keeps_null;      /* In an object, its null is not left out. */
    bool is_dotted;
    bool as_custom_fields;

    size_t id_field;    /* The rest is for picks. */
    bool takes_all;     /* Of the rows that have an id, and not only the last. */
    bool picks_objects; /* "target_fields" is a list. */

    gs_json_index entries; /* Of a lookup. */
} gs_map_rule;

/* Zeroed is safe to free. */
typedef struct gs_mapping {
    gs_map_rule *rules; /* The first is the whole mapping, an object. */
    size_t rule_count;
    gs_names words; /* Valid UTF-8 without zero bytes. */
    const gs_json *root;
    gs_buffer text;
    gs_json_parser parser;
} gs_mapping;

/* hotglue's scripts depend on three ways in which its `map_fields` differs from its `map_fields_df`. For a single row a
 * pick takes all the rows of an id, ids without "rec." are never a field's name, and a null that no field gave is kept.
 */
typedef enum gs_mapping_use { GS_MAPPING_OF_TABLE, GS_MAPPING_OF_ROW } gs_mapping_use;

/* Fills a zeroed mapping, which must be freed also after a failure. */
gs_status gs_mapping_compile(gs_mapping *mapping, gs_text text, gs_json_dialect dialect, gs_mapping_use use,
                             gs_error *error);
void gs_mapping_free(gs_mapping *mapping);

/* As gs_error_locate, with the path from the top of the mapping to the rule. */
gs_status gs_mapping_locate(gs_error *error, gs_status status, const gs_mapping *mapping, const gs_map_rule *rule);

static inline gs_text gs_mapping_word(const gs_mapping *mapping, size_t word)
{
    return mapping->words.items[word];
}

#define GS_EACH_RULE(rule, holder)                                                                                     \
    for (const gs_map_rule *rule = (holder) + 1; rule < (holder) + (holder)->span; rule += rule->span)

/* Whether a list takes the items of the rule's value, if that is a list, in place of the value. */
static inline bool gs_map_rule_is_spliced(const gs_map_rule *rule)
{
    return rule->kind != GS_MAP_LIST;
}

/* A lookup's entry for the value whose text is in `key`, or NULL. May add to the key. */
const gs_json *gs_map_rule_entry(const gs_map_rule *lookup, gs_buffer *key, bool is_text);

/* A path is followed by the longest name that it starts with, from the whole path down. This gives the next shorter
 * one, which is empty after the last. */
static inline gs_text gs_path_shorten(gs_text name)
{
    while (name.size > 0 && name.data[--name.size] != '.')
        continue;
    return name;
}

/* The object that a field's text holds, in JSON or as a Python literal, or else NULL. */
gs_status gs_path_parse_text(const gs_json **object, gs_json_parser *parser, gs_text text, gs_error *error);

/* bind.c */

/* What a rule reads in one table. */
typedef struct gs_bound_rule {
    bool has_source;
    size_t column;     /* Of a field, or GS_NO_INDEX if it has none or is a constant. */
    gs_text path;      /* What is left to follow in the column's values. Its data is NULL for the values themselves. */
    gs_buffer matches; /* The columns of a pattern, as size_t. */
    /* Whoever runs a path or a lookup counts the values, nulls apart, for which it was there or not. */
    int64_t hits, misses;
} gs_bound_rule;

/* Columns are numbered: those of the table, then one for each of `fields`. Zeroed is safe to free. */
typedef struct gs_bound_mapping {
    const gs_mapping *mapping;
    gs_bound_rule *rules;
    const gs_map_rule **fields; /* Those that have a source, in the order to make them. */
    size_t field_count;
    size_t *outputs; /* The columns of the result. */
    size_t output_count;
    int64_t started;
} gs_bound_mapping;

/* `tables` names those that have rows. Uses the options' `keep_columns` and `match`, and warns their host of what is
 * absent. Free the result also after a failure. */
gs_status gs_mapping_bind(gs_bound_mapping *bound, const gs_mapping *mapping, const gs_names *columns,
                          const gs_names *tables, const gs_map_options *options, gs_error *error);
void gs_bound_mapping_free(gs_bound_mapping *bound);

static inline gs_bound_rule *gs_bound(const gs_bound_mapping *bound, const gs_map_rule *rule)
{
    return &bound->rules[rule - bound->mapping->rules];
}

/* Once all rows are mapped: warns of the paths that none had and of values that no lookup had, and logs the call. */
void gs_bound_mapping_report(const gs_bound_mapping *bound, int64_t row_count, const gs_host *host);

#endif
