#include "transform/explode/path_stats.h"

#include "arrow/json_column.h"
#include "base/memory.h"
#include "base/utf8.h"

static gs_status add_stored(gs_path_stats *found, const gs_type *type, gs_error *error)
{
    if (!type || type == found->stored)
        return GS_OK;
    if (found->stored && !gs_type_equal(found->stored, type))
        return gs_fail(error, GS_ERROR_DATA, "two fields of different types have the same path");
    found->stored = type;
    return GS_OK;
}

/* Whether more than a value's kind decides a type. Only structs and lists need the types inside them. */
static bool needs_a_closer_look(gs_json_kind kind, const gs_dialect_rules *dialect)
{
    return GS_HAS(kind) & GS_HAS_NUMBERS || (!dialect->has_json_columns && GS_HAS(kind) & GS_HAS_CONTAINERS);
}

gs_status gs_path_stats_add(gs_path_stats *found, const gs_node *value, const gs_dialect_rules *dialect,
                            gs_error *error)
{
    gs_json_kind kind = value->json ? value->json->kind : GS_JSON_NULL;
    if (needs_a_closer_look(kind, dialect))
        return gs_stats_add(&found->parsed, value->json, error);
    gs_stats_add_value(&found->parsed, kind);
    return add_stored(found, value->cell.type, error);
}

static bool has_kind(const gs_stats *stats, gs_json_kind kind)
{
    return kind == GS_JSON_NULL ? stats->count > 0 : (stats->kinds & GS_HAS(kind)) != 0;
}

static bool covers(const gs_stats *stats, const gs_json *value)
{
    if (!stats || !has_kind(stats, value->kind))
        return false;
    if (GS_HAS(value->kind) & GS_HAS_NUMBERS) {
        if (gs_stats_covers_short_number(stats, value))
            return true;
        gs_stats alone = {0};
        gs_stats_add(&alone, value, NULL); /* A scalar takes no memory, so this cannot fail. */
        const unsigned deciding = GS_FACT_PAST_DOUBLE | GS_FACT_PAST_INT64 | GS_FACT_INFINITY;
        bool may_be_decimal = stats->facts & GS_FACT_PAST_DOUBLE && stats->kinds & GS_HAS(GS_JSON_NUMBER);
        return !(alone.facts & ~stats->facts & deciding) &&
               (!may_be_decimal || (alone.whole_digits <= stats->whole_digits && alone.places <= stats->places));
    }
    GS_JSON_EACH_ITEM (item, value)
        if (!covers(stats->items, item))
            return false;
    size_t guess = 0;
    GS_JSON_EACH_MEMBER (key, value) {
        if (stats->is_map)
            break;
        size_t index = gs_names_find_near(&stats->names, gs_json_text(key), guess);
        if (index == GS_NO_INDEX || !covers(gs_stats_field_at(stats, index), key + 1))
            return false;
        guess = index + 1;
    }
    return true;
}

bool gs_path_stats_cover_any(const gs_path_stats *found, const gs_node *value, const gs_dialect_rules *dialect)
{
    gs_json_kind kind = value->json ? value->json->kind : GS_JSON_NULL;
    if (needs_a_closer_look(kind, dialect))
        return covers(&found->parsed, value->json);
    return has_kind(&found->parsed, kind) && (!value->cell.type || value->cell.type == found->stored);
}

gs_status gs_path_stats_choose_type(gs_type *type, const gs_path_stats *found, const gs_dialect_rules *dialect,
                                    bool nulls_are_nan, gs_error *error)
{
    if (found->stored) {
        GS_TRY(gs_type_copy_plain(type, found->stored, NULL, error));
        free(type->name);
        type->name = NULL;
        return GS_OK;
    }
    const gs_stats *stats = &found->parsed;
    if (dialect->gaps_make_floats && !(stats->kinds & ~GS_HAS(GS_JSON_NULL))) { /* A column of NaN, or of None. */
        *type = nulls_are_nan || stats->count == 0 ? GS_TYPE_DOUBLE : GS_TYPE_JSON;
        return GS_OK;
    }
    return gs_type_for_column(type, gs_choose_type(stats, NULL, dialect), stats, dialect, error);
}

gs_status gs_paths_add(size_t *index, gs_paths *found, gs_text path, gs_error *error)
{
    if ((*index = gs_names_find(&found->paths, path)) != GS_NO_INDEX)
        return GS_OK;
    if (found->paths.count == GS_MAX_COLUMNS)
        return gs_fail(error, GS_ERROR_LIMIT, "the keys give more than the limit of %d columns", GS_MAX_COLUMNS);
    if (memchr(path.data, '\0', path.size) || gs_utf8_valid_size(path) != path.size)
        return gs_fail(error, GS_ERROR_DATA, "the key %s cannot name a column", GS_QUOTE(path));
    if (!gs_buffer_append_zeros(&found->columns, sizeof(gs_path_stats)))
        return gs_fail_memory(error);
    return gs_names_add(index, &found->paths, path, error);
}

static gs_status merge_path(gs_path_stats *found, const gs_path_stats *later, gs_error *error)
{
    GS_TRY(gs_stats_merge(&found->parsed, &later->parsed, error));
    return add_stored(found, later->stored, error);
}

gs_status gs_paths_merge(gs_paths *found, const gs_paths *later, gs_error *error)
{
    for (size_t i = 0, index; i < later->paths.count; i++) {
        GS_TRY(gs_paths_add(&index, found, later->paths.items[i], error));
        GS_TRY(merge_path(gs_paths_at(found, index), gs_paths_at(later, i), error));
    }
    return merge_path(&found->kept, &later->kept, error);
}

void gs_paths_free(gs_paths *found)
{
    for (size_t i = 0; i < found->paths.count; i++)
        gs_stats_free(&gs_paths_at(found, i)->parsed);
    gs_stats_free(&found->kept.parsed);
    gs_names_free(&found->paths);
    gs_buffer_free(&found->columns);
    *found = (gs_paths){0};
}
