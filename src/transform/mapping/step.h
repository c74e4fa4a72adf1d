/* A bound rule over Arrow arrays: its type, and how it makes an array from those of its parts. */
#ifndef GS_TRANSFORM_MAPPING_STEP_H
#define GS_TRANSFORM_MAPPING_STEP_H

#include "arrow/json_column.h"
#include "transform/explode/node.h"
#include "transform/mapping/items.h"
#include "transform/mapping/mapping.h"

typedef enum gs_step_kind {
    GS_STEP_COLUMN,  /* A column, not copied. */
    GS_STEP_OBJECT,  /* A struct of its parts, not copied, and null where they all are. */
    GS_STEP_MATCHES, /* The same, never null. */
    /* The others build their arrays a row at a time. */
    GS_STEP_LIST,          /* A list of its parts' values, but for nulls. */
    GS_STEP_CUSTOM_FIELDS, /* The same, each as a name and a value. */
    GS_STEP_PATH,          /* What lies within its one part. */
    GS_STEP_CONST,
    GS_STEP_LOOKUP,
    GS_STEP_PICK,
} gs_step_kind;

/* What the values of a step were, in a first run over all rows. */
typedef struct gs_step_stats {
    gs_stats values;             /* Of a path. */
    bool has_lists, has_singles; /* Of a pick. */
} gs_step_stats;

/* Zeroed is safe to free. */
typedef struct gs_step {
    gs_step_kind kind;
    const gs_map_rule *rule;
    gs_bound_rule *bound;
    gs_type type;
    size_t column;
    struct gs_step *parts;
    size_t part_count;
    gs_step_stats *stats; /* Set during a first run. */
    bool is_open;         /* It is JSON only because its values are not known. */

    gs_builder builder;
    gs_node_parser parser;
    gs_buffer key;
    struct gs_pick *pick;
} gs_step;

/* Each kind below has a function that gives a step its type, once its parts have theirs, from what is `known` of its
 * values (or NULL), and one that appends its value for the cells of its parts. */

/* path.c */
gs_status gs_path_choose_type(gs_step *step, const gs_step_stats *known, gs_error *error);
gs_status gs_path_append(gs_step *step, const gs_cell *parts, gs_error *error);

/* constant.c: constants and lookups. If `is_exact`, only JSON may hold values whose text a type would change. */
gs_status gs_constant_choose_type(gs_step *step, bool is_exact, gs_error *error);
/* Adds all the values that the step can give. */
gs_status gs_constant_add_stats(gs_stats *stats, const gs_step *step, gs_error *error);
gs_status gs_constant_append_entry(gs_step *step, const gs_cell *parts, gs_error *error);

/* pick.c. The table must last as long as the step. */
gs_status gs_pick_open(gs_step *step, const gs_table *table, const gs_mapping *mapping, const gs_host *host,
                       gs_error *error);
gs_status gs_pick_choose_type(gs_step *step, const gs_step_stats *known, gs_error *error);
/* Fills a zeroed type with that of what one row of the table gives. */
gs_status gs_pick_value_type(gs_type *type, const gs_step *step, gs_error *error);
gs_status gs_pick_append(gs_step *step, const gs_cell *parts, gs_error *error);
void gs_pick_free(struct gs_pick *pick);

/* declare.c: gives the step's type the declaration that follows from those of its parts. */
gs_status gs_step_declare(gs_step *step, gs_error *error);

#endif
