#include "transform/explode/findings.h"

#include "arrow/json_column.h"
#include "base/memory.h"
#include "base/utf8.h"

static gs_status note_stored(gs_findings *found, const gs_type *type, gs_error *error)
{
    if (!type || type == found->stored)
        return GS_OK;
    if (found->stored && !gs_type_equal(found->stored, type))
        return gs_fail(error, GS_ERROR_DATA, "two fields of different types have the same path");
    found->stored = type;
    return GS_OK;
}

/* Whether more than a value's kind decides a type. Only Polars needs the types inside a nested value. */
static bool needs_a_closer_look(gs_json_kind kind, gs_habits habits)
{
    return GS_HAS(kind) & GS_HAS_NUMBERS || (habits == GS_HABITS_POLARS && GS_HAS(kind) & GS_HAS_CONTAINERS);
}

gs_status gs_findings_note(gs_findings *found, const gs_node *value, gs_habits habits, gs_error *error)
{
    gs_json_kind kind = value->json ? value->json->kind : GS_JSON_NULL;
    if (needs_a_closer_look(kind, habits))
        return gs_json_stats_add(&found->parsed, value->json, error);
    gs_json_stats_add_value(&found->parsed, kind);
    return note_stored(found, value->cell.type, error);
}

static bool has_kind(const gs_json_stats *seen, gs_json_kind kind)
{
    return kind == GS_JSON_NULL ? seen->count > 0 : (seen->kinds & GS_HAS(kind)) != 0;
}

static bool has_seen_the_like(const gs_json_stats *seen, const gs_json *value)
{
    if (!seen || !has_kind(seen, value->kind))
        return false;
    if (GS_HAS(value->kind) & GS_HAS_NUMBERS) {
        gs_json_stats alone = {0};
        gs_json_stats_add(&alone, value, NULL); /* A scalar takes no memory, so this cannot fail. */
        if (!(seen->facts & GS_FACT_PAST_DOUBLE))
            return !(alone.facts & GS_FACT_PAST_DOUBLE);
        return !(alone.facts & ~seen->facts) && alone.whole_digits <= seen->whole_digits &&
               alone.places <= seen->places;
    }
    GS_JSON_EACH_ITEM (item, value)
        if (!has_seen_the_like(seen->items, item))
            return false;
    size_t guess = 0;
    GS_JSON_EACH_MEMBER (key, value) {
        if (seen->is_map)
            break;
        size_t index = gs_names_find_near(&seen->names, gs_json_text(key), guess);
        if (index == GS_NO_INDEX || !has_seen_the_like(gs_json_stats_field_at(seen, index), key + 1))
            return false;
        guess = index + 1;
    }
    return true;
}

bool gs_findings_cover_any(const gs_findings *found, const gs_node *value, gs_habits habits)
{
    gs_json_kind kind = value->json ? value->json->kind : GS_JSON_NULL;
    if (needs_a_closer_look(kind, habits))
        return has_seen_the_like(&found->parsed, value->json);
    return has_kind(&found->parsed, kind) && (!value->cell.type || value->cell.type == found->stored);
}

gs_status gs_findings_choose_type(gs_type *type, const gs_findings *found, gs_habits habits, bool nulls_are_nan,
                                  gs_error *error)
{
    unsigned kinds = found->parsed.kinds & ~GS_HAS(GS_JSON_NULL);
    if (found->stored) {
        GS_TRY(gs_type_copy_plain(type, found->stored, NULL, error));
        free(type->name);
        type->name = NULL;
    } else if (habits == GS_HABITS_POLARS) {
        return gs_type_from_json_stats(type, &found->parsed, &GS_TYPE_TEXT(GS_LAYOUT_VIEWS), error);
    } else if (habits == GS_HABITS_PANDAS && kinds == 0) { /* A column of NaN, or of None. */
        *type = nulls_are_nan || found->parsed.count == 0 ? GS_TYPE_DOUBLE : GS_TYPE_JSON;
    } else if (kinds & GS_HAS_CONTAINERS) {
        *type = GS_TYPE_JSON;
    } else {
        return gs_type_from_json_stats(type, &found->parsed, &GS_TYPE_JSON, error);
    }
    return GS_OK;
}

gs_status gs_paths_found_add(size_t *index, gs_paths_found *found, gs_text path, gs_error *error)
{
    if ((*index = gs_names_find(&found->paths, path)) != GS_NO_INDEX)
        return GS_OK;
    if (found->paths.count == GS_MAX_COLUMNS)
        return gs_fail(error, GS_ERROR_LIMIT, "the keys give more than the limit of %d columns", GS_MAX_COLUMNS);
    if (memchr(path.data, '\0', path.size) || gs_utf8_valid_size(path) != path.size)
        return gs_fail(error, GS_ERROR_DATA, "the key %s cannot name a column", GS_QUOTE(path));
    if (!gs_buffer_append_zeros(&found->columns, sizeof(gs_findings)))
        return gs_fail_memory(error);
    return gs_names_add(index, &found->paths, path, error);
}

static gs_status merge_findings(gs_findings *found, const gs_findings *later, gs_error *error)
{
    GS_TRY(gs_json_stats_merge(&found->parsed, &later->parsed, error));
    return note_stored(found, later->stored, error);
}

gs_status gs_paths_found_merge(gs_paths_found *found, const gs_paths_found *later, gs_error *error)
{
    for (size_t i = 0, index; i < later->paths.count; i++) {
        GS_TRY(gs_paths_found_add(&index, found, later->paths.items[i], error));
        GS_TRY(merge_findings(gs_paths_found_at(found, index), gs_paths_found_at(later, i), error));
    }
    return merge_findings(&found->kept, &later->kept, error);
}

void gs_paths_found_free(gs_paths_found *found)
{
    for (size_t i = 0; i < found->paths.count; i++)
        gs_json_stats_free(&gs_paths_found_at(found, i)->parsed);
    gs_json_stats_free(&found->kept.parsed);
    gs_names_free(&found->paths);
    gs_buffer_free(&found->columns);
    *found = (gs_paths_found){0};
}
