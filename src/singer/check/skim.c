/* Checking a record while skimming it. Whatever might be a fault is left to record.c. */
#include "singer/check/check.h"

typedef struct skim {
    gs_skimmer *skimmer;
    gs_field_mark *marks;
    uint64_t layout; /* Of the object that ended last. */
} skim;

static const char *skim_object(skim *s, const char *at, const gs_schema_rule *rule, int depth);
static const char *skim_array(skim *s, const char *at, const gs_schema_rule *rule, int depth);

static bool meets_limits(gs_json_kind kind, gs_text text, const gs_schema_rule *rule)
{
    bool is_true = kind == GS_JSON_BOOLEAN && text.data[0] == 't';
    gs_json value = {text.data, (uint32_t)text.size, 1, (uint8_t)kind, is_true ? GS_JSON_TRUE : 0};
    return gs_find_broken_limit(&value, rule->shape) == GS_LIMIT_COUNT;
}

static const char *skim_constrained_string(skim *s, const char *at, const gs_schema_rule *rule)
{
    gs_text text;
    if (!(at = gs_skim_text(&text, at, s->skimmer)) || (rule->format && !gs_format_accepts(rule->format, text)))
        return NULL;
    return !rule->has_limits || meets_limits(GS_JSON_STRING, text, rule) ? at : NULL;
}

GS_ALWAYS_INLINE const char *skim_value(skim *s, const char *at, const gs_schema_rule *rule, int depth)
{
    if (*at == '"') {
        if (!(rule->kinds & GS_HAS(GS_JSON_STRING)))
            return NULL;
        return rule->format || rule->has_limits ? skim_constrained_string(s, at, rule) : gs_skim_string(at);
    }
    if (*at == '{')
        return skim_object(s, at, rule, depth + 1);
    if (*at == '[')
        return skim_array(s, at, rule, depth + 1);
    gs_json_kind kind;
    const char *end = gs_skim_bare(&kind, at);
    if (!end || !(rule->kinds & GS_HAS(kind)) || (rule->must_have_value && kind == GS_JSON_NULL))
        return NULL;
    return !rule->has_limits || meets_limits(kind, gs_text_between(at, end), rule) ? end : NULL;
}

static const char *skim_part(skim *s, const char *at, const gs_schema_rule *rule, int depth)
{
    return rule ? skim_value(s, at, rule, depth) : gs_skim_value(at, depth);
}

static bool may_enter(const gs_schema_rule *rule, gs_json_kind kind, int depth)
{
    return rule->kinds & GS_HAS(kind) && !rule->has_limits && depth <= GS_MAX_DEPTH;
}

static const char *skim_array(skim *s, const char *at, const gs_schema_rule *rule, int depth)
{
    if (!may_enter(rule, GS_JSON_ARRAY, depth))
        return NULL;
    for (bool more = gs_skim_first(&at, ']'); more; more = gs_skim_next(&at))
        if (!(at = skim_part(s, at, rule->items, depth)))
            return NULL;
    return *at == ']' ? at + 1 : NULL;
}

static const char *skim_object(skim *s, const char *at, const gs_schema_rule *rule, int depth)
{
    if (!may_enter(rule, GS_JSON_OBJECT, depth) || rule->requires_undeclared)
        return NULL;
    uint64_t serial = ++s->skimmer->serial, layout = GS_EMPTY_LAYOUT;
    size_t expected = 0, index = GS_NO_INDEX;
    for (bool more = gs_skim_first(&at, '}'); more; more = gs_skim_next(&at)) {
        if (!(at = gs_key_index_skim_key(&index, &rule->key_index, at, s->skimmer)))
            return NULL;
        if (GS_UNLIKELY(index == GS_NO_INDEX)) {
            at = rule->is_closed ? NULL : skim_part(s, at, rule->others, depth);
        } else {
            const gs_schema_rule *field = &rule->fields[index];
            if (field->is_expected) {
                expected += s->marks[field->mark].serial != serial;
                s->marks[field->mark].serial = serial;
            }
            layout = gs_layout_add(layout, index);
            at = skim_value(s, at, field, depth);
        }
        if (!at)
            return NULL;
    }
    s->layout = layout;
    return *at == '}' && expected == rule->expected_count ? at + 1 : NULL;
}

const char *gs_check_skim(const gs_tap_stream *stream, const char *at, const char *limit, gs_skimmer *skimmer)
{
    (void)limit;
    const gs_checked_stream *checked = (const gs_checked_stream *)stream;
    if (!checked->rule.shape)
        return checked->was_told_of_schema ? gs_skim_value(at, GS_RECORD_DEPTH - 1) : NULL;
    skim s = {skimmer, gs_skimmer_marks(skimmer, checked->mark_count), 0};
    at = s.marks ? skim_object(&s, at, &checked->rule, GS_RECORD_DEPTH) : NULL;
    return checked->is_layout_free || s.layout == checked->layout ? at : NULL;
}
