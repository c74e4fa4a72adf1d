#include "value/json_stats.h"

#include "base/memory.h"
#include "text/number/number.h"

static void free_fields(gs_json_stats *seen)
{
    for (size_t i = 0; i < seen->names.count; i++)
        gs_json_stats_free(gs_json_stats_field_at(seen, i));
    gs_names_free(&seen->names);
    gs_buffer_free(&seen->fields);
}

static void become_map(gs_json_stats *seen)
{
    free_fields(seen);
    seen->is_map = true;
}

gs_status gs_json_stats_field(gs_json_stats **field, gs_json_stats *seen, gs_text name, size_t *guess, gs_error *error)
{
    *field = NULL;
    if (!seen || seen->is_map)
        return GS_OK;
    size_t index = gs_names_find_near(&seen->names, name, *guess);
    if (index == GS_NO_INDEX) {
        if (seen->names.count == GS_MOST_STATS_FIELDS && !seen->lists_all_fields) {
            become_map(seen);
            return GS_OK;
        }
        if (!gs_buffer_append_zeros(&seen->fields, sizeof(gs_json_stats)))
            return gs_fail_memory(error);
        GS_TRY(gs_names_add(&index, &seen->names, name, error));
    }
    *guess = index + 1;
    *field = gs_json_stats_field_at(seen, index);
    return GS_OK;
}

gs_status gs_json_stats_ensure(gs_json_stats **part, gs_error *error)
{
    return *part ? GS_OK : gs_allocate(*part, 1, error);
}

gs_status gs_json_stats_add(gs_json_stats *seen, const gs_json *value, gs_error *error)
{
    if (!seen)
        return GS_OK;
    gs_json_stats_add_value(seen, value->kind);
    if (value->kind == GS_JSON_INTEGER && value->size > 15) {
        seen->past_double |= gs_double_parse(&(double){0}, gs_json_text(value)) != GS_NUMBER_OK;
        seen->past_int64 |= gs_int64_parse(&(int64_t){0}, gs_json_text(value)) != GS_NUMBER_OK;
    }
    GS_JSON_EACH_ITEM (item, value) {
        GS_TRY(gs_json_stats_ensure(&seen->items, error));
        GS_TRY(gs_json_stats_add(seen->items, item, error));
    }
    size_t guess = 0;
    GS_JSON_EACH_MEMBER (key, value) {
        gs_json_stats *field;
        GS_TRY(gs_json_stats_field(&field, seen, gs_json_text(key), &guess, error));
        GS_TRY(gs_json_stats_add(field, key + 1, error));
    }
    return GS_OK;
}

static gs_status merge_part(gs_json_stats **part, const gs_json_stats *later, gs_error *error)
{
    if (!later)
        return GS_OK;
    GS_TRY(gs_json_stats_ensure(part, error));
    return gs_json_stats_merge(*part, later, error);
}

gs_status gs_json_stats_merge(gs_json_stats *seen, const gs_json_stats *later, gs_error *error)
{
    if (!seen)
        return GS_OK;
    const unsigned values = ~GS_HAS(GS_JSON_NULL);
    if (later->kinds & values) /* A format holds only if it does for all values. */
        seen->format = !(seen->kinds & values) || seen->format == later->format ? later->format : GS_FORMAT_NONE;
    seen->kinds |= later->kinds;
    seen->past_double |= later->past_double;
    seen->past_int64 |= later->past_int64;
    seen->lists_all_fields |= later->lists_all_fields;
    seen->count += later->count;
    seen->object_count += later->object_count;
    if (later->is_map)
        become_map(seen);
    for (size_t i = 0, guess = 0; i < later->names.count; i++) {
        gs_json_stats *field;
        GS_TRY(gs_json_stats_field(&field, seen, later->names.items[i], &guess, error));
        GS_TRY(gs_json_stats_merge(field, gs_json_stats_field_at(later, i), error));
    }
    GS_TRY(merge_part(&seen->items, later->items, error));
    return merge_part(&seen->others, later->others, error);
}

static void free_part(gs_json_stats *part)
{
    if (part)
        gs_json_stats_free(part);
    free(part);
}

void gs_json_stats_free(gs_json_stats *seen)
{
    free_fields(seen);
    free_part(seen->items);
    free_part(seen->others);
    *seen = (gs_json_stats){0};
}
