/* The steps bound to one stream's schema: a tree of its fields, each with what is to become of it.
 *
 * `map` runs a plan over each record's text. `export` runs it over the columns that it touches, as JSON. */
#ifndef GS_SINGER_MAP_PLAN_H
#define GS_SINGER_MAP_PLAN_H

#include "arrow/types/type.h"
#include "catalog/schema/shape.h"
#include "singer/map/steps.h"
#include "singer/skim.h"

#define GS_DELETED_COLUMN "_sdc_deleted_at"
#define GS_STEPS_LOSE_KEYS "the steps leave out one of its keys, so it goes out without keys"

typedef enum gs_field_action {
    GS_FIELD_KEEP,
    GS_FIELD_ENTER,   /* Some of its members change or, in an array, those of its items. */
    GS_FIELD_FLATTEN, /* Its members become fields of the record. */
    GS_FIELD_HASH,
    GS_FIELD_DROP,
} gs_field_action;

typedef struct gs_field {
    gs_field_action action;
    const gs_shape *shape; /* NULL if the schema does not describe it. */
    bool is_declared;      /* The output's schema is to have it. */
    bool holds_others;     /* Though flattened, it has had a value that is no object, which keeps its own field. */
    char *name;            /* In the output. */
    char *key;             /* The same in quotes, with a colon. */
    char *constant;        /* JSON that replaces whatever the record has, or NULL. */

    gs_names names; /* Of its members, in the input. */
    gs_buffer members;
    uint64_t changed_sizes; /* A bit for the size of each changed member's name, modulo 64: others need no look-up. */
} gs_field;

/* Zeroed is safe to free. */
typedef struct gs_step_plan {
    const gs_steps *steps;
    gs_schema schema;
    gs_field record;
    bool flattens;
    gs_buffer constants; /* The indexes of the record's members that have one. */
    gs_names applied;    /* The patterns whose field it found. */
    gs_names outputs;    /* The names of the output's fields, in order. */
    gs_buffer sources;   /* The gs_field pointer of each. */
} gs_step_plan;

/* All that the steps do to one stream. With a mapping there are two plans, so that a secret is caught under the tap's
 * name for it or under the target's. Zeroed is safe to free. */
typedef struct gs_stream_steps {
    gs_steps *steps;
    const char *name; /* Borrowed. */
    char *output_name;
    gs_document given_mapping;
    char *mapping; /* The JSON of the one to run, or NULL. */
    gs_step_plan before_mapping, last;
} gs_stream_steps;

static inline gs_field *gs_field_member(const gs_field *field, size_t index)
{
    return (gs_field *)(void *)field->members.data + index;
}

static inline gs_field_action gs_field_action_on(const gs_field *object, gs_text member)
{
    size_t index = gs_names_find(&object->names, member);
    return index == GS_NO_INDEX ? GS_FIELD_KEEP : gs_field_member(object, index)->action;
}

static inline const gs_field *gs_step_plan_output(const gs_step_plan *plan, size_t index)
{
    return ((const gs_field *const *)(const void *)plan->sources.data)[index];
}

static inline bool gs_step_plan_changes_records(const gs_step_plan *plan)
{
    return plan->record.changed_sizes != 0;
}

static inline bool gs_step_plan_changes_schema(const gs_step_plan *plan)
{
    return plan->flattens || plan->constants.size > 0 || plan->applied.count > 0;
}

/* plan.c */

/* Free the steps also after a failure. */
gs_status gs_stream_steps_open(gs_stream_steps *stream, gs_steps *steps, const char *name, gs_error *error);
void gs_stream_steps_free(gs_stream_steps *stream);

/* Whether a field to drop or hash is named with this stream, or with "*". */
bool gs_stream_steps_have_secrets(const gs_stream_steps *stream);

/* Notes that the stream has had the fields of this schema, so that none of them is taken for misspelt. */
gs_status gs_stream_steps_note_fields(gs_stream_steps *stream, gs_text schema, gs_error *error);

/* These replace the plan for the input of the mapping, and the last one. A field to drop or hash that the stream has
 * never had is GS_ERROR_DATA from the last. */
gs_status gs_stream_steps_bind_before_mapping(gs_stream_steps *stream, gs_text schema, gs_error *error);
gs_status gs_stream_steps_bind_last(gs_stream_steps *stream, gs_text schema, gs_error *error);

/* Adds fields for what a record's flattened objects hold beyond their schemas. */
gs_status gs_step_plan_widen(bool *has_grown, gs_step_plan *plan, const gs_json *record, gs_error *error);

/* schema.c */

/* Appends the schema of the records that the plan gives. */
gs_status gs_step_plan_write_schema(gs_buffer *out, const gs_step_plan *plan, gs_error *error);

/* Gives a column the declaration of one of the plan's outputs. */
gs_status gs_step_plan_declare(gs_type *column, const gs_step_plan *plan, size_t output, gs_error *error);

/* Appends a schema of a table's columns, in their order, for a plan to be bound to. Those that the `given` schema lacks
 * are described by their types and declarations. It may be NULL. */
gs_status gs_columns_write_schema(gs_buffer *out, const gs_type *table, const gs_json *given, gs_error *error);

/* Replaces the names of the input's fields with those that they go out under. If one does not go out, none is left:
 * some of a stream's keys alone would make distinct rows look like one. */
gs_status gs_stream_steps_follow_keys(gs_strings *keys, const gs_stream_steps *stream, gs_error *error);

/* rewrite.c */

/* Skims the record at `at` as skim.h describes, and appends what the plan makes of it to the skimmer's output.
 * Also gives NULL for a record that the plan must first be widened for. */
const char *gs_step_plan_rewrite(const gs_step_plan *plan, const char *at, gs_skimmer *skimmer);

/* The same for a record that is known to be valid and to fit the plan. `text` gets the padding that skimming needs. */
gs_status gs_step_plan_rewrite_valid(const gs_step_plan *plan, gs_buffer *text, gs_skimmer *skimmer, gs_error *error);

#endif
