/* A mapping bound to the columns of one stream: a tree of steps, each of which makes an array from a batch. */
#ifndef GS_TRANSFORM_MAPPING_PLAN_H
#define GS_TRANSFORM_MAPPING_PLAN_H

#include "gluestick/mapping.h"

#include "arrow/builder.h"
#include "arrow/table.h"
#include "transform/mapping/index.h"
#include "transform/mapping/mapping.h"

typedef enum gs_step_kind {
    GS_STEP_NONE,          /* The rule has no source here. */
    GS_STEP_COLUMN,        /* A column, not copied. */
    GS_STEP_OBJECT,        /* A struct of its parts, not copied, and null where they all are. */
    GS_STEP_MATCHES,       /* The same, never null. */
    GS_STEP_LIST,          /* A list of its parts' values, but for nulls. */
    GS_STEP_CUSTOM_FIELDS, /* The same, each as a name and a value. */
    GS_STEP_PICK,
} gs_step_kind;

typedef struct gs_pick gs_pick;

/* Zeroed is GS_STEP_NONE, and safe to free. */
typedef struct gs_step {
    gs_step_kind kind;
    const gs_rule *rule;
    gs_type type;
    size_t column;
    struct gs_step *parts; /* None is GS_STEP_NONE. */
    size_t part_count;
    bool is_spliced; /* As part of a list, it gives the items of a value that is a list. */
    gs_pick *pick;
    gs_builder builder;
} gs_step;

/* A column of the input, or a mapped field. */
typedef struct gs_plan_column {
    const gs_type *type;
    gs_shared *array; /* While a batch is being mapped. */
} gs_plan_column;

typedef struct gs_plan_table {
    char *name;
    gs_table rows;
} gs_plan_table;

/* Zeroed is safe to free. */
typedef struct gs_mapping_plan {
    gs_mapping mapping;
    gs_input input;
    gs_plan_table *tables;
    size_t table_count;

    gs_step *steps; /* One for each mapped field. */
    size_t step_count;
    gs_plan_column *columns; /* Those of the input, then one for each step. */
    gs_names source_names;   /* Of the columns that rules can read, */
    size_t *sources;         /* and where each is among `columns`. */
    size_t *outputs;         /* The same for the columns of the result. */
    gs_type type;

    const gs_host *host;
    int64_t first_row; /* Of the batch, in the whole stream. */
    gs_json_parser parser;
} gs_mapping_plan;

/* mapping_plan.c */

/* Fills in the rest of a plan that has its mapping, input and tables. */
gs_status gs_mapping_plan_bind(gs_mapping_plan *plan, const gs_map_options *options, gs_error *error);
void gs_mapping_plan_free(gs_mapping_plan *plan);

/* The column that a word of the mapping names, or GS_NO_INDEX. */
size_t gs_mapping_plan_source(const gs_mapping_plan *plan, size_t word);

/* mapping_pick.c */

/* Leaves the step as it is if the table is absent or empty. */
gs_status gs_pick_bind(gs_step *step, const gs_mapping_plan *plan, bool needs_sources, gs_error *error);
/* Appends the value for a row of the batch to the step's builder. */
gs_status gs_pick_append(gs_step *step, gs_mapping_plan *plan, int64_t row, gs_error *error);
void gs_pick_free(gs_pick *pick);

/* mapping_items.c: values of several types in one list. */

/* Makes a zeroed type a list of one child, which starts as the null type. */
gs_status gs_items_start_list(gs_type *list, gs_error *error);
/* Changes a type that a builder can make so that it also holds every value of `other`, as JSON if nothing else does. */
gs_status gs_items_widen(gs_type *type, const gs_type *other, gs_error *error);
/* Appends a cell to a builder whose type was widened for it. */
gs_status gs_items_append(gs_builder *builder, gs_cell cell, gs_error *error);

/* mapping_pattern.c */

/* Sets a flag for each of the table's columns whose name starts with a match of the pattern. */
gs_status gs_pattern_match_columns(bool *matches, const char *pattern, const gs_type *table,
                                   const gs_map_options *options, gs_error *error);

#endif
