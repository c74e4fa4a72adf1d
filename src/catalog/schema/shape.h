/* A JSON Schema, compiled. References are inlined, and the branches of anyOf, oneOf and allOf are merged into one list
 * of types and one of properties, which is what targets read. Merging can allow less than the schema does, so a shape
 * also keeps its alternatives apart: whatever is valid fits one of those. */
#ifndef GS_CATALOG_SCHEMA_SHAPE_H
#define GS_CATALOG_SCHEMA_SHAPE_H

#include "catalog/document.h"
#include "value/stats.h"

/* The keywords, besides types and formats, that an export checks values against. */
typedef enum gs_limit {
    GS_LIMIT_ENUM,
    GS_LIMIT_CONST,
    GS_LIMIT_MINIMUM,
    GS_LIMIT_MAXIMUM,
    GS_LIMIT_MIN_LENGTH,
    GS_LIMIT_MAX_LENGTH,
    GS_LIMIT_MIN_ITEMS,
    GS_LIMIT_MAX_ITEMS,
    GS_LIMIT_COUNT,
} gs_limit;

extern const char *const gs_limit_names[GS_LIMIT_COUNT];
extern const char *const gs_json_kind_names[GS_JSON_OBJECT + 1];
extern const char *const gs_format_names[GS_FORMAT_DECIMAL + 1];

typedef struct gs_shapes {
    struct gs_shape *items;
    size_t count;
} gs_shapes;

/* Borrows from the schema's JSON. Zeroed allows anything. */
typedef struct gs_shape {
    unsigned kinds;
    uint8_t kind_order[GS_JSON_OBJECT + 1]; /* As the schema lists them. */
    uint8_t kind_count;
    bool kinds_are_a_list;
    bool has_open_branch; /* One of its alternatives has no type. */
    gs_format format;
    bool allows_any_text; /* The format is that of one alternative, and another is any string. */

    unsigned checked_kinds; /* Those whose values take more than a look at their kind to be found valid. */

    /* The whole schema for each branch of an anyOf or oneOf in which more than one is not just null. */
    gs_shapes alternatives;

    /* Where its other keywords are: the schema itself, and the one branch that is not just null, if there is one. */
    const gs_json *outer, *sole;
    unsigned branch_count;
    const gs_json *limits[GS_LIMIT_COUNT];
    bool has_limits;

    bool has_properties;
    bool is_closed; /* additionalProperties is false. */
    gs_names names;
    gs_buffer properties;            /* A gs_shape for each name. */
    struct gs_shape *others;         /* additionalProperties, if it is a schema. */
    gs_shapes patterned;             /* patternProperties, */
    struct gs_key_pattern *patterns; /* and the pattern of each. */

    gs_shapes first_items;  /* prefixItems, or `items` as a list. */
    bool lists_items;       /* Which of the two. */
    struct gs_shape *items; /* The ones after those. */
} gs_shape;

/* Fills a zeroed shape, which must be freed also after a failure. A reference to what encloses it allows anything. */
gs_status gs_shape_compile(gs_shape *shape, const gs_json *schema, gs_error *error);

void gs_shape_free(gs_shape *shape);

/* A shape together with the JSON that it borrows from. Zeroed is safe to free. */
typedef struct gs_schema {
    gs_document document;
    gs_shape shape;
} gs_schema;

/* `what` names the text in an error. Free the schema also after a failure. */
gs_status gs_schema_parse(gs_schema *schema, gs_text text, const char *what, gs_error *error);
void gs_schema_free(gs_schema *schema);

/* Forgets all keywords but `type` and `properties`. */
void gs_shape_keep_only_properties(gs_shape *shape);

/* Gives a property another schema, or adds it. */
gs_status gs_shape_set_property(gs_shape *shape, gs_text name, const gs_json *schema, gs_error *error);

static inline bool gs_format_is_temporal(gs_format format)
{
    return format != GS_FORMAT_NONE && format != GS_FORMAT_DECIMAL;
}

/* Whether a value of any kind fits. `shape` may be NULL, here and in gs_shape_property. */
static inline bool gs_shape_is_open(const gs_shape *shape)
{
    return !shape || shape->has_open_branch || (shape->kinds & ~GS_HAS(GS_JSON_NULL)) == 0;
}

/* The kinds that fit, in which an integer is a number too. */
static inline unsigned gs_shape_kinds(const gs_shape *shape)
{
    if (!shape || gs_shape_is_open(shape))
        return ~0u;
    return shape->kinds | (shape->kinds & GS_HAS(GS_JSON_NUMBER) ? GS_HAS(GS_JSON_INTEGER) : 0);
}

static inline gs_shape *gs_shape_property_at(const gs_shape *shape, size_t index)
{
    return (gs_shape *)(void *)shape->properties.data + index;
}

static inline const gs_shape *gs_shape_property(const gs_shape *shape, gs_text name)
{
    size_t index = shape ? gs_names_find(&shape->names, name) : GS_NO_INDEX;
    return index == GS_NO_INDEX ? NULL : gs_shape_property_at(shape, index);
}

/* The shape of a member that is no property, or NULL for any. `is_known` is set if a pattern may match its name. */
const gs_shape *gs_shape_other_member(bool *is_known, const gs_shape *shape, gs_text name);

/* A keyword of the schema or of its sole branch, or NULL. */
const gs_json *gs_shape_keyword(const gs_shape *shape, gs_text keyword);

#endif
