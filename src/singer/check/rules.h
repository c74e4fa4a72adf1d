/* A SCHEMA, laid out for checking records against it. */
#ifndef GS_SINGER_CHECK_RULES_H
#define GS_SINGER_CHECK_RULES_H

#include "catalog/schema/limits.h"
#include "singer/key_index.h"

/* Borrows from a shape. Zeroed is safe to free. */
typedef struct gs_schema_rule {
    const gs_shape *shape;
    unsigned kinds;   /* That a value may be. */
    gs_format format; /* A date, a time, both or none. */
    bool has_limits;

    /* As a field. */
    size_t mark; /* Its own, among a skimmer's. */
    bool is_required;
    bool is_key;
    bool is_expected;     /* Being absent is a problem. */
    bool must_have_value; /* So is being null, though its type may allow that. */

    /* As an object. */
    gs_key_index key_index;
    struct gs_schema_rule *fields; /* One for each of the shape's names. */
    size_t expected_count;
    const gs_json *required;
    bool requires_undeclared;
    bool is_closed;
    struct gs_schema_rule *others;

    struct gs_schema_rule *items;
} gs_schema_rule;

/* Fills a zeroed rule, which must be freed also after a failure. Adds to `mark_count` the marks that it gives out. */
gs_status gs_schema_rule_compile(gs_schema_rule *rule, const gs_shape *shape, size_t *mark_count, gs_error *error);

void gs_schema_rule_expect(gs_schema_rule *object, gs_schema_rule *field, bool is_expected);

void gs_schema_rule_free(gs_schema_rule *rule);

#endif
