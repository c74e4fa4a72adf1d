/* "const" and "lookup": values that the mapping itself holds. */
#include "transform/mapping/step.h"

gs_status gs_constant_add_stats(gs_stats *stats, const gs_step *step, gs_error *error)
{
    if (step->kind == GS_STEP_CONST)
        return gs_stats_add(stats, step->rule->value, error);
    GS_JSON_EACH_MEMBER (key, step->rule->value)
        GS_TRY(gs_stats_add(stats, key + 1, error));
    return GS_OK;
}

gs_status gs_constant_choose_type(gs_step *step, bool is_exact, gs_error *error)
{
    gs_stats stats = {0};
    gs_status status = gs_constant_add_stats(&stats, step, error);
    /* A double forgets digits, and a struct which keys an object lacked. */
    if (is_exact && stats.kinds & (GS_HAS(GS_JSON_NUMBER) | GS_HAS_CONTAINERS))
        step->type = GS_TYPE_JSON;
    else if (status == GS_OK)
        status = gs_type_from_json_stats(&step->type, &stats, &GS_TYPE_JSON, error);
    gs_stats_free(&stats);
    return status;
}

gs_status gs_constant_append_entry(gs_step *step, const gs_cell *parts, gs_error *error)
{
    const gs_json *entry = NULL;
    if (!gs_cell_is_nothing(*parts)) {
        gs_kind kind = parts->type->kind;
        bool is_text = kind == GS_KIND_TEXT ||
                       (kind == GS_KIND_JSON && gs_text_starts_with(gs_text_trim(gs_cell_text(*parts)), GS_TEXT("\"")));
        step->key.size = 0;
        GS_TRY(gs_key_append_cell(&step->key, *parts, error));
        entry = gs_map_rule_entry(step->rule, &step->key, is_text);
        GS_TRY(gs_buffer_check(&step->key, error));
        ++*(entry ? &step->bound->hits : &step->bound->misses);
    }
    return gs_builder_append_json(&step->builder, entry, error);
}
