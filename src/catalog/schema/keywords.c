#include "catalog/schema/keywords.h"

#include "catalog/schema/shape.h"

static bool is_passed_on(gs_text keyword, bool describes_records)
{
    static const char *const rewritten[] = {
        "type",
        "format",
        "properties",
        "items",
        "additionalProperties",
        "required",
        "anyOf",
        "oneOf",
        "allOf",
        "$ref",
        "definitions",
        "$defs",
        "$schema",
        "$id",
        "id",
        "prefixItems",
        "additionalItems",
        /* The drafts write these differently, and targets test multipleOf in binary floats. */
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
    };
    static const char *const unchecked[] = {
        "pattern",
        "uniqueItems",
        "contains",
        "minContains",
        "maxContains",
        "minProperties",
        "maxProperties",
        "patternProperties",
        "propertyNames",
        "dependencies",
        "dependentRequired",
        "dependentSchemas",
        "unevaluatedItems",
        "unevaluatedProperties",
        "not",
        "if",
        "then",
        "else",
        "discriminator",
    };
    return !gs_text_is_among(keyword, rewritten, GS_COUNT(rewritten)) &&
           !gs_text_is_among(keyword, gs_limit_names, GS_LIMIT_COUNT) &&
           !(describes_records && gs_text_is_among(keyword, unchecked, GS_COUNT(unchecked)));
}

/* Validators refuse a whole schema for an annotation of the wrong type. */
static bool is_well_formed(gs_text keyword, const gs_json *value)
{
    static const char *const texts[] = {"title", "description", "$comment", "contentEncoding", "contentMediaType"};
    static const char *const flags[] = {"readOnly", "writeOnly", "deprecated"};
    if (gs_text_is_among(keyword, texts, GS_COUNT(texts)))
        return value->kind == GS_JSON_STRING;
    if (gs_text_is_among(keyword, flags, GS_COUNT(flags)))
        return value->kind == GS_JSON_BOOLEAN;
    return gs_text_is(keyword, "examples") ? value->kind == GS_JSON_ARRAY : value->kind != GS_JSON_NULL;
}

bool gs_keyword_is_passed_on(gs_text keyword, const gs_json *value, bool describes_records)
{
    return is_passed_on(keyword, describes_records) && is_well_formed(keyword, value);
}
