/* What each column of a plan is to become: from the schemas, from how its files store it, and then from its stats. */
#include "arrow/json_column.h"
#include "base/host.h"
#include "base/memory.h"
#include "catalog/declaration.h"
#include "catalog/schema/write.h"
#include "read/plan.h"

/* How the parts hold a column. */
typedef struct storage {
    const gs_type *first; /* The first Arrow type other than null, else that one, else NULL. */
    unsigned kinds;       /* A bit for each gs_kind, but for null. */
    bool is_in_csv;
    bool is_loaded; /* By `load`, so that the type of each value is known. */
    bool is_json;   /* Its text is in quotes. */
    bool is_uniform;
    bool has_one_zone;
} storage;

#define KIND(kind) (1u << GS_KIND_##kind)
#define NESTED_KINDS (KIND(LIST) | KIND(MAP) | KIND(STRUCT))
#define STRINGS GS_HAS(GS_JSON_STRING)

static storage find_storage(const gs_scan *plan, size_t column)
{
    storage found = {.is_uniform = true, .has_one_zone = true};
    for (const gs_part *part = plan->parts; part < plan->parts + plan->part_count; part++) {
        size_t place = gs_part_place(part, column);
        if (place == GS_NO_INDEX)
            continue;
        found.is_loaded |= part->csv.is_loaded;
        found.is_json |= gs_names_find(&part->json_columns, plan->names.items[column]) != GS_NO_INDEX;
        if (part->kind == GS_PART_CSV) {
            found.is_in_csv = true;
            continue;
        }
        const gs_type *type = &part->stored.type.children[place];
        if (found.kinds == 0)
            found.first = type;
        if (type->kind == GS_KIND_NULL)
            continue;
        found.kinds |= 1u << gs_type_values(type)->kind;
        found.is_uniform &= gs_type_equal(type, found.first);
        found.has_one_zone &= strcmp(type->zone ? type->zone : "", found.first->zone ? found.first->zone : "") == 0;
    }
    return found;
}

static void declare_as(gs_declaration *declared, unsigned kinds, gs_format format)
{
    declared->kinds = kinds;
    declared->format = format;
    declared->is_hint = declared->allows_any_text = false;
}

/* Whether a column of this Arrow type is already what it should become. */
static bool serves_as(const gs_declaration *declared, const gs_type *type, bool must_be_text, bool infer_text)
{
    if (gs_declaration_is_open(declared))
        return !(infer_text && type->kind == GS_KIND_TEXT);
    switch (gs_declared_kind(declared)) {
    case GS_VALUE_INTEGER:
        return (type->kind == GS_KIND_INT || type->kind == GS_KIND_UINT) && type->width == 8;
    case GS_VALUE_DOUBLE:
        return type->kind == GS_KIND_FLOAT && type->width == 8;
    case GS_VALUE_BOOLEAN:
        return type->kind == GS_KIND_BOOLEAN;
    case GS_VALUE_DATETIME:
        return type->kind == GS_KIND_TIMESTAMP;
    case GS_VALUE_NESTED:
        return gs_kind_is_nested(type->kind);
    case GS_VALUE_MIXED:
        return false;
    default:
        return type->kind == GS_KIND_TEXT ||
               (!must_be_text && (1u << type->kind) & (NESTED_KINDS | KIND(BYTES) | KIND(JSON)));
    }
}

/* For a column that no schema decides and that files store in different ways. Numbers are inferred from their text. */
static void declare_by_storage(gs_declaration *declared, storage stored, bool infer_text)
{
    bool is_all_stored = stored.kinds && !stored.is_in_csv;
    if (stored.kinds & (KIND(TEXT) | KIND(BYTES) | KIND(DECIMAL)) && !infer_text)
        declare_as(declared, STRINGS, GS_FORMAT_NONE);
    else if (is_all_stored && !(stored.kinds & ~(KIND(TIMESTAMP) | KIND(DATE))))
        declare_as(declared, STRINGS, GS_FORMAT_DATE_TIME);
    else if (is_all_stored && !(stored.kinds & ~NESTED_KINDS))
        declare_as(declared, GS_HAS_CONTAINERS, GS_FORMAT_NONE);
}

/* The caller's schema decides, else the catalog. Without catalog types, the catalog only gives hints. */
static gs_declaration declare(bool *must_be_text, gs_text name, gs_declarations schemas, const gs_read_options *options,
                              bool keeps_kinds)
{
    const gs_shape *shape = gs_shape_property(schemas.given, name);
    if (!shape && schemas.given)
        shape = schemas.given->others;
    bool is_hint = !shape && !(options->catalog_types && schemas.catalog);
    shape = shape ? shape : gs_shape_property(schemas.catalog, name);

    gs_declaration declared = gs_shape_declaration(shape);
    gs_value_kind kind = gs_declared_kind(&declared);
    *must_be_text = declared.kinds && !(declared.kinds & GS_HAS_CONTAINERS);
    if (keeps_kinds && !is_hint && (kind == GS_VALUE_TEXT || kind == GS_VALUE_MIXED) && declared.kinds & ~STRINGS)
        declare_as(&declared, GS_HAS(GS_JSON_OBJECT + 1) - 1, GS_FORMAT_NONE);
    else if (kind == GS_VALUE_TEXT || kind == GS_VALUE_MIXED ||
             (kind == GS_VALUE_NESTED && (is_hint || !options->parse_nested)))
        declare_as(&declared, STRINGS, GS_FORMAT_NONE);
    declared.is_hint = is_hint;
    if (options->exact_numbers) {
        declared.has_places = declared.prefers_digits = true;
        declared.places = GS_ALL_PLACES;
    }
    return declared;
}

gs_status gs_plan_declare_column(gs_scan *plan, size_t index, gs_declarations schemas, const gs_read_options *options,
                                 bool infer_text, gs_error *error)
{
    gs_text name = plan->names.items[index];
    storage stored = find_storage(plan, index);
    gs_column *column = &plan->columns[index];
    gs_declaration *declared = &column->declared;
    bool must_be_text;
    column->dialect = gs_dialect_rules_of(plan->dialect);
    bool keeps_kinds = stored.is_loaded && options->parse_nested;
    *declared = declare(&must_be_text, name, schemas, options, keeps_kinds);
    declared->order = plan->date_order;

    /* A file's column of the null type has no values, so it takes a type as an empty column of CSV does. */
    bool has_type = stored.kinds || (stored.first && plan->parts->kind == GS_PART_TABLE);
    column->is_stored = !stored.is_in_csv && !stored.is_json && stored.is_uniform && has_type &&
                        serves_as(declared, stored.first, must_be_text, infer_text);
    if (declared->is_hint && schemas.keys &&
        gs_text_is_among(name, (const char *const *)schemas.keys->items, schemas.keys->count) &&
        gs_shape_declaration(gs_shape_property(schemas.catalog, name)).kinds & STRINGS)
        declare_as(declared, STRINGS, GS_FORMAT_NONE);
    else if (declared->is_hint)
        declare_by_storage(declared, stored, infer_text);

    gs_value_kind kind = gs_declared_kind(declared);
    column->needs_stats =
        !column->is_stored && (declared->is_hint          ? true
                               : gs_value_is_parsed(kind) ? !column->dialect->has_json_columns
                                                          : kind != GS_VALUE_TEXT && kind != GS_VALUE_BOOLEAN);

    const gs_shape *listed = options->catalog_types ? gs_shape_property(schemas.catalog, name) : NULL;
    if (listed && !(schemas.given && (schemas.given->others || gs_shape_property(schemas.given, name))))
        gs_schema_write_plain(&column->schema, listed);
    return gs_buffer_check(&column->schema, error);
}

static gs_status choose_type(gs_type *type, gs_scan *plan, size_t index, gs_error *error)
{
    gs_column *column = &plan->columns[index];
    const char *name = plan->names.items[index].data;
    storage stored = find_storage(plan, index);
    if (column->is_stored) /* Other parts may need their nulls built. */
        return (plan->part_count > 1 ? gs_type_copy_plain : gs_type_copy)(type, stored.first, name, error);

    column->type = gs_choose_type(&column->stats, &column->declared, column->dialect);
    GS_TRY(gs_type_for_column(type, column->type, &column->stats, column->dialect, error));
    if (gs_value_is_parsed(column->type.kind) && !column->dialect->has_json_columns && column->schema.size > 0)
        GS_TRY(gs_type_fill_from_schema(type, &column->stats, gs_buffer_text(&column->schema), error));
    if (type->kind == GS_KIND_TIMESTAMP) {
        bool keeps_zone = stored.kinds == KIND(TIMESTAMP) && !stored.is_in_csv && stored.has_one_zone;
        GS_TRY(gs_string_copy(&type->zone, keeps_zone ? stored.first->zone : "UTC", error));
        if (!column->type.has_nanos && column->stats.facts & GS_FACT_PAST_MICROS)
            gs_host_warn(&plan->host,
                         "%s: column %s has a date outside the years 1677 to 2262, so its nanoseconds are cut to "
                         "microseconds",
                         plan->parts->path ? plan->parts->path : "the frame", GS_QUOTE_STRING(name));
    }
    return gs_string_copy(&type->name, name, error);
}

gs_status gs_plan_choose_types(gs_scan *plan, gs_error *error)
{
    gs_type_free(&plan->type);
    GS_TRY(gs_type_nest(&plan->type, GS_KIND_STRUCT, plan->names.count, error));
    for (size_t i = 0; i < plan->names.count; i++) {
        GS_TRY(choose_type(&plan->type.children[i], plan, i, error));
        if (plan->columns[i].schema.size > 0)
            GS_TRY(gs_type_declare(&plan->type.children[i], gs_buffer_text(&plan->columns[i].schema), error));
    }
    return GS_OK;
}
