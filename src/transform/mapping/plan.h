/* A mapping for one Arrow stream: a tree of steps for each field. */
#ifndef GS_TRANSFORM_MAPPING_PLAN_H
#define GS_TRANSFORM_MAPPING_PLAN_H

#include "transform/mapping/step.h"

/* A column of the input, or a mapped field. */
typedef struct gs_plan_column {
    const gs_type *type;
    gs_shared *array; /* While a batch is being mapped. */
} gs_plan_column;

/* Zeroed is safe to free. */
typedef struct gs_mapping_plan {
    const gs_host *host;
    gs_mapping mapping;
    gs_bound_mapping bound;
    gs_input input;
    gs_names table_names; /* Of those with rows. */
    gs_table *tables;

    bool infers_types;
    gs_step_stats *stats; /* For each rule, once a first run has begun. */
    bool knows_values;    /* That run has ended. */

    gs_step *steps; /* One for each bound field. */
    gs_plan_column *columns;
    bool has_open_steps;
    gs_type type;

    int64_t first_row; /* Of the batch, in the whole stream. */
} gs_mapping_plan;

/* Makes the steps and the type of a plan that has what is above them, in place of any that it had. */
gs_status gs_mapping_plan_make_steps(gs_mapping_plan *plan, gs_error *error);
void gs_mapping_plan_free(gs_mapping_plan *plan);

#endif
