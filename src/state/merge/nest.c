#include "state/merge/nest.h"

#include "arrow/json_column.h"
#include "base/memory.h"
#include "state/walk.h"

/* pyarrow and the Parquet readers refuse types that nest much deeper. */
#define MOST_DEPTH 24

static int depth_of(const gs_type *type)
{
    int deepest = 0;
    for (size_t i = 0; i < type->child_count; i++) {
        int depth = 1 + depth_of(&type->children[i]);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest;
}

static const gs_type *child_of(const gs_type *type, gs_kind kind, const char *name)
{
    size_t index = !type || type->kind != kind ? SIZE_MAX : name ? gs_type_find(type, name) : 0;
    return index == SIZE_MAX ? NULL : &type->children[index];
}

/* Fills a zeroed type, or clears `unites`. A place without values has the null type, which gives way to any later one.
 * `stored` is the same place in the snapshot, or NULL. */
static gs_status choose_type(gs_type *type, bool *unites, const gs_stats *stats, const gs_type *stored, gs_error *error)
{
    unsigned kinds = stats ? stats->kinds & ~GS_HAS(GS_JSON_NULL) : 0;
    if (kinds == GS_HAS(GS_JSON_ARRAY)) {
        type->layout = GS_LAYOUT_OFFSETS_64;
        GS_TRY(gs_type_nest(type, GS_KIND_LIST, 1, error));
        GS_TRY(choose_type(type->children, unites, stats->items, child_of(stored, GS_KIND_LIST, NULL), error));
        return gs_string_copy(&type->children->name, "item", error);
    }
    /* Parquet has no struct without fields, but the stored one has some. */
    if (kinds == GS_HAS(GS_JSON_OBJECT) && (gs_stats_fit_struct(stats) || (stats->names.count == 0 && !stats->is_map &&
                                                                           stored && stored->kind == GS_KIND_STRUCT))) {
        GS_TRY(gs_type_nest(type, GS_KIND_STRUCT, stats->names.count, error));
        for (size_t i = 0; i < type->child_count; i++) {
            const gs_stats *field = gs_stats_field_at(stats, i);
            const char *name = stats->names.items[i].data;
            GS_TRY(choose_type(&type->children[i], unites, field, child_of(stored, GS_KIND_STRUCT, name), error));
            GS_TRY(gs_string_copy(&type->children[i].name, name, error));
            type->children[i].is_optional = !(field->kinds & GS_HAS(GS_JSON_NULL));
        }
    } else if (kinds) {
        *type = gs_type_of_values(gs_choose_type(stats, NULL, gs_dialect_rules_of(GS_DIALECT_ARROW)), &GS_TYPE_JSON);
        /* A decimal would come back as no JSON number does. */
        *unites &= type->kind != GS_KIND_JSON && type->kind != GS_KIND_DECIMAL;
    }
    return GS_OK;
}

static gs_status nest_column(gs_type *column, const gs_table *batch, size_t place, const gs_type *stored,
                             gs_error *error)
{
    gs_stats stats = {0};
    gs_type nested = {0};
    bool unites = true;
    gs_status status = gs_stats_add_column(&stats, batch, place, error);
    if (status == GS_OK)
        status = choose_type(&nested, &unites, &stats, stored, error);
    if (status == GS_OK && unites && gs_kind_is_nested(nested.kind) && depth_of(&nested) <= MOST_DEPTH) {
        nested.name = column->name;
        nested.metadata = column->metadata;
        *column = nested;
    } else {
        gs_type_free(&nested);
    }
    gs_stats_free(&stats);
    return status;
}

static gs_status nest_columns(gs_table *nested, const gs_table *batch, const gs_type *stored, bool nests_new,
                              const gs_host *host, gs_error *error)
{
    gs_type type = {0};
    gs_status status = gs_type_copy_plain(&type, &batch->type, NULL, error);
    for (size_t i = 0; i < type.child_count && status == GS_OK; i++) {
        if (type.children[i].kind != GS_KIND_JSON)
            continue;
        const gs_type *kept = child_of(stored, GS_KIND_STRUCT, gs_type_name(&type.children[i]));
        gs_kind kind = kept ? kept->kind : GS_KIND_NULL;
        if (gs_kind_is_nested(kind) || (nests_new && kind != GS_KIND_JSON))
            status = nest_column(&type.children[i], batch, i, kept, error);
    }
    if (status == GS_OK)
        status = gs_table_filter(nested, batch, &type, NULL, host, error);
    gs_type_free(&type);
    return status;
}

static bool holds_empty_struct(const gs_type *type)
{
    for (size_t i = 0; i < type->child_count; i++)
        if (holds_empty_struct(&type->children[i]))
            return true;
    return gs_struct_is_empty(type);
}

/* A struct without fields cannot be stored as it is, so its column goes by its values. */
static gs_status open_empty_structs(gs_table *opened, const gs_table *batch, const gs_host *host, gs_error *error)
{
    gs_type type = {0};
    gs_status status = gs_type_copy_plain(&type, &batch->type, NULL, error);
    for (size_t i = 0; i < type.child_count && status == GS_OK; i++) {
        if (!holds_empty_struct(&type.children[i]))
            continue;
        gs_type_free(&type.children[i]);
        status = gs_type_copy(&type.children[i], gs_table_has_values(batch, i) ? &GS_TYPE_JSON : &(gs_type){0},
                              gs_type_name(&batch->type.children[i]), error);
    }
    if (status == GS_OK)
        status = gs_table_filter(opened, batch, &type, NULL, host, error);
    gs_type_free(&type);
    return status;
}

gs_status gs_nest_json(gs_table *nested, const gs_table *batch, const gs_type *stored, bool nests_new,
                       const gs_host *host, gs_error *error)
{
    if (!holds_empty_struct(&batch->type))
        return nest_columns(nested, batch, stored, nests_new, host, error);
    gs_table opened = {0};
    gs_status status = open_empty_structs(&opened, batch, host, error);
    if (status == GS_OK)
        status = nest_columns(nested, &opened, stored, nests_new, host, error);
    gs_table_free(&opened);
    return status;
}
