#include "value/stats.h"

#include "base/memory.h"

static void free_fields(gs_stats *stats)
{
    for (size_t i = 0; i < stats->names.count; i++)
        gs_stats_free(gs_stats_field_at(stats, i));
    gs_names_free(&stats->names);
    gs_buffer_free(&stats->fields);
}

static void become_map(gs_stats *stats)
{
    free_fields(stats);
    stats->is_map = true;
}

gs_status gs_stats_field(gs_stats **field, gs_stats *stats, gs_text name, size_t *guess, gs_error *error)
{
    *field = NULL;
    if (!stats || stats->is_map)
        return GS_OK;
    size_t index = gs_names_find_near(&stats->names, name, *guess);
    if (index == GS_NO_INDEX) {
        if (stats->names.count == GS_MOST_STATS_FIELDS && !stats->lists_all_fields) {
            become_map(stats);
            return GS_OK;
        }
        if (!gs_buffer_append_zeros(&stats->fields, sizeof(gs_stats)))
            return gs_fail_memory(error);
        GS_TRY(gs_names_add(&index, &stats->names, name, error));
    }
    *guess = index + 1;
    *field = gs_stats_field_at(stats, index);
    return GS_OK;
}

gs_status gs_stats_ensure(gs_stats **part, gs_error *error)
{
    return *part ? GS_OK : gs_allocate(*part, 1, error);
}

gs_status gs_stats_add(gs_stats *stats, const gs_json *value, gs_error *error)
{
    if (!stats)
        return GS_OK;
    gs_stats_add_value(stats, value->kind);
    if (value->flags & GS_JSON_INFINITE)
        stats->facts |= GS_FACT_INFINITY;
    else if (GS_HAS(value->kind) & GS_HAS_NUMBERS)
        gs_stats_add_number(stats, gs_json_text(value), GS_USUAL_PLACES);
    GS_JSON_EACH_ITEM (item, value) {
        GS_TRY(gs_stats_ensure(&stats->items, error));
        GS_TRY(gs_stats_add(stats->items, item, error));
    }
    size_t guess = 0;
    GS_JSON_EACH_MEMBER (key, value) {
        gs_stats *field;
        GS_TRY(gs_stats_field(&field, stats, gs_json_text(key), &guess, error));
        GS_TRY(gs_stats_add(field, key + 1, error));
    }
    return GS_OK;
}

static gs_status merge_part(gs_stats **part, const gs_stats *later, gs_error *error)
{
    if (!later)
        return GS_OK;
    GS_TRY(gs_stats_ensure(part, error));
    return gs_stats_merge(*part, later, error);
}

gs_status gs_stats_merge(gs_stats *stats, const gs_stats *later, gs_error *error)
{
    if (!stats)
        return GS_OK;
    const unsigned values = ~GS_HAS(GS_JSON_NULL);
    if (later->kinds & values) /* A format holds only if it does for all values. */
        stats->format = !(stats->kinds & values) || stats->format == later->format ? later->format : GS_FORMAT_NONE;
    stats->kinds |= later->kinds;
    stats->facts |= later->facts;
    gs_stats_add_digits(stats, later->whole_digits, later->places);
    stats->lists_all_fields |= later->lists_all_fields;
    stats->count += later->count;
    stats->object_count += later->object_count;
    if (later->is_map)
        become_map(stats);
    for (size_t i = 0, guess = 0; i < later->names.count; i++) {
        gs_stats *field;
        GS_TRY(gs_stats_field(&field, stats, later->names.items[i], &guess, error));
        GS_TRY(gs_stats_merge(field, gs_stats_field_at(later, i), error));
    }
    GS_TRY(merge_part(&stats->items, later->items, error));
    return merge_part(&stats->others, later->others, error);
}

static void free_part(gs_stats *part)
{
    if (part)
        gs_stats_free(part);
    free(part);
}

void gs_stats_free(gs_stats *stats)
{
    free_fields(stats);
    free_part(stats->items);
    free_part(stats->others);
    *stats = (gs_stats){0};
}
