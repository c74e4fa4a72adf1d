/* The one compiler of mappings. Its rules are run over Arrow columns here, and over host values by the bindings. */
#ifndef GS_TRANSFORM_MAPPING_H
#define GS_TRANSFORM_MAPPING_H

#include "base/names.h"
#include "text/json/json.h"

typedef enum gs_rule_kind {
    GS_RULE_NOTHING,    /* null */
    GS_RULE_FIELD,      /* "name" */
    GS_RULE_OBJECT,     /* Holds a rule for each member. */
    GS_RULE_LIST,       /* Holds a rule for each item. */
    GS_RULE_PICK,       /* Holds a GS_RULE_FIELD for each column that it takes from the table. */
    GS_RULE_PICK_REGEX, /* The fields whose names match a pattern. */
} gs_rule_kind;

/* Rules lie in one array in the mapping's order: a rule, then all that it holds.
 * Their words are indexes into the mapping's `words`, or GS_NO_INDEX. */
typedef struct gs_rule {
    gs_rule_kind kind;
    const struct gs_rule *parent;
    size_t position; /* Among what its parent holds. */
    size_t size;     /* How many rules it holds itself. */
    size_t span;     /* How many rules it takes up, itself included. */
    size_t target;   /* The word that names its value in an object. */
    size_t source;   /* The word for a field, a pattern, or a pick's ids. */

    size_t table, id_field, partition; /* The words of a pick. */
    bool ids_are_bare;                 /* Without "rec.": the id itself, unless a frame has a column of that name. */
    bool is_list;
    bool picks_objects; /* "target_fields" is a list. */
    bool as_custom_fields;
} gs_rule;

/* Zeroed is safe to free. */
typedef struct gs_mapping {
    gs_rule *rules; /* The first is the whole mapping, an object. */
    size_t rule_count;
    gs_names words; /* Valid UTF-8 without zero bytes. */
} gs_mapping;

/* Fills a zeroed mapping, which must be freed also after a failure. */
gs_status gs_mapping_compile(gs_mapping *mapping, gs_text text, gs_json_dialect dialect, gs_error *error);
void gs_mapping_free(gs_mapping *mapping);

/* As gs_error_locate, with the path from the top of the mapping to the rule. */
gs_status gs_mapping_locate(gs_error *error, gs_status status, const gs_mapping *mapping, const gs_rule *rule);

static inline gs_text gs_mapping_word(const gs_mapping *mapping, size_t word)
{
    return mapping->words.items[word];
}

/* The word of a column that the pick needs and a frame lacks, or GS_NO_INDEX. */
static inline size_t gs_pick_absent_column(const gs_rule *pick, bool has_ids, bool has_partition)
{
    return !has_ids && !pick->ids_are_bare ? pick->source : !has_partition ? pick->partition : GS_NO_INDEX;
}

#define GS_EACH_RULE(rule, holder)                                                                                     \
    for (const gs_rule *rule = (holder) + 1; rule < (holder) + (holder)->span; rule += rule->span)

#endif
