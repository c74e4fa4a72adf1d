/* Running a plan over a record's text. Members that no step changes are copied in runs, as they came. */
#include "base/utf8.h"
#include "singer/map/plan.h"
#include "state/canonical.h"
#include "text/json/write.h"

static const char *enter(const gs_step_plan *plan, const gs_field *field, const char *at, int depth,
                         gs_skimmer *skimmer);
static const char *rewrite_members(const gs_step_plan *plan, const gs_field *object, bool is_at_top, const char *at,
                                   int depth, gs_skimmer *skimmer);

static void pad(gs_buffer *text)
{
    gs_buffer_append_char(text, '\n');
    gs_buffer_append_zeros(text, GS_SLACK);
}

static void write_member_text(gs_buffer *out, gs_text text)
{
    gs_json_write_comma(out);
    gs_buffer_append_text(out, text);
}

/* Text is hashed without its quotes, so 42 and "42" agree, and any other value however it was spaced or written: a
 * column of doubles makes 42.0 of 42. */
static const char *write_hash(const gs_step_plan *plan, const char *at, int depth, gs_skimmer *skimmer)
{
    gs_buffer *out = &skimmer->output;
    size_t start = out->size;
    gs_text text = {0};
    const char *end = *at == '"' ? gs_skim_text(&text, at, skimmer) : gs_skim_value(at, depth);
    if (!end)
        return NULL;
    if (*at != '"')
        text = gs_text_between(at, end);
    if (*at == 'n') {
        gs_buffer_append_text(out, text);
        return end;
    }
    if (*at != '"') {
        const gs_json *value;
        gs_status status = gs_json_parse(&value, &skimmer->parser, text, GS_JSON_STRICT, &(gs_error){0});
        out->failed |= status == GS_ERROR_MEMORY;
        if (status != GS_OK)
            return NULL;
        gs_canonical_write_parsed(out, value);
        text = gs_text_from(gs_buffer_text(out), start);
    }
    char hex[2 * GS_SHA256_BYTES + 2];
    hex[0] = hex[sizeof hex - 1] = '"';
    gs_hasher_write_hex(hex + 1, &plan->steps->hasher, text);
    out->size = start;
    gs_buffer_append(out, hex, sizeof hex);
    return end;
}

static const char *copy_value(const char *at, int depth, gs_buffer *out)
{
    const char *end = gs_skim_value(at, depth);
    if (end)
        gs_buffer_append_text(out, gs_text_between(at, end));
    return end;
}

/* Leaves the output of `inner` empty unless the text is JSON or a Python literal, and the plan changes it. */
static bool rewrite_text(const gs_step_plan *plan, const gs_field *field, gs_text text, int depth, gs_skimmer *inner)
{
    const gs_json *value;
    if (!memchr(text.data, '{', text.size) || gs_utf8_valid_size(text) < text.size)
        return true;
    gs_status status = gs_json_parse(&value, &inner->parser, text, GS_JSON_OR_PYTHON, &(gs_error){0});
    gs_buffer json = {0};
    bool is_done = status != GS_ERROR_MEMORY;
    if (status == GS_OK && gs_json_write(&json, value)) {
        size_t size = json.size;
        pad(&json);
        is_done = !json.failed && enter(plan, field, json.data, depth + 1, inner);
        if (is_done && gs_text_equal(gs_buffer_text(&inner->output), (gs_text){json.data, size}))
            inner->output.size = 0;
    }
    inner->output.failed |= json.failed || status == GS_ERROR_MEMORY;
    gs_buffer_free(&json);
    return is_done && !inner->output.failed;
}

/* A secret is no less one in an object that came as text. */
static const char *enter_text(const gs_step_plan *plan, const gs_field *field, const char *at, int depth,
                              gs_skimmer *skimmer)
{
    gs_text text;
    gs_skimmer inner = {0};
    const char *end = gs_skim_text(&text, at, skimmer);
    if (!end || !rewrite_text(plan, field, text, depth, &inner))
        end = NULL;
    else if (inner.output.size > 0)
        gs_json_write_string(&skimmer->output, gs_buffer_text(&inner.output));
    else
        gs_buffer_append_text(&skimmer->output, gs_text_between(at, end));
    skimmer->output.failed |= inner.output.failed;
    gs_skimmer_free(&inner);
    return end;
}

static const char *enter(const gs_step_plan *plan, const gs_field *field, const char *at, int depth,
                         gs_skimmer *skimmer)
{
    gs_buffer *out = &skimmer->output;
    if (*at == '"' && depth < GS_MAX_DEPTH)
        return enter_text(plan, field, at, depth, skimmer);
    if ((*at != '{' && *at != '[') || depth == GS_MAX_DEPTH)
        return copy_value(at, depth, out);
    gs_buffer_append_char(out, *at);
    if (*at == '{') {
        at = rewrite_members(plan, field, false, at, depth + 1, skimmer);
        gs_buffer_append_char(out, '}');
        return at;
    }
    for (bool more = gs_skim_first(&at, ']'); more; more = gs_skim_next(&at)) {
        gs_json_write_comma(out);
        if (!(at = enter(plan, field, at, depth + 1, skimmer)))
            return NULL;
    }
    gs_buffer_append_char(out, ']');
    return *at == ']' ? at + 1 : NULL;
}

/* Targets tell a null from an absent field, so a null object clears all of its columns. */
static void write_null_members(const gs_field *object, gs_buffer *out)
{
    for (size_t i = 0; i < object->names.count; i++) {
        const gs_field *member = gs_field_member(object, i);
        if (member->action == GS_FIELD_FLATTEN) {
            write_null_members(member, out);
        } else if (member->shape && member->action != GS_FIELD_DROP) {
            write_member_text(out, gs_text_of(member->key));
            gs_buffer_append_text(out, GS_TEXT("null"));
        }
    }
}

/* `key` is the field's as it came, up to its value. */
static const char *rewrite_field(const gs_step_plan *plan, const gs_field *field, bool is_at_top, gs_text key,
                                 int depth, gs_skimmer *skimmer)
{
    const char *at = key.data + key.size;
    if (field->action == GS_FIELD_DROP)
        return gs_skim_value(at, depth);
    if (field->action == GS_FIELD_FLATTEN && is_at_top) {
        if (*at == '{' && depth < GS_MAX_DEPTH)
            return rewrite_members(plan, field, true, at, depth + 1, skimmer);
        if (gs_skim_is_null(at)) {
            write_null_members(field, &skimmer->output);
            return at + sizeof "null" - 1;
        }
        if (!field->holds_others)
            return NULL;
    }
    write_member_text(&skimmer->output, is_at_top ? gs_text_of(field->key) : key);
    return field->action == GS_FIELD_HASH   ? write_hash(plan, at, depth, skimmer)
           : field->action == GS_FIELD_KEEP ? copy_value(at, depth, &skimmer->output)
                                            : enter(plan, field, at, depth, skimmer);
}

/* Appends the members without the braces, since a flattened object's join those of the record. Only members that
 * go to its top are flattened: not those of a list, or of text, that stands where an object was declared. */
static const char *rewrite_members(const gs_step_plan *plan, const gs_field *object, bool is_at_top, const char *at,
                                   int depth, gs_skimmer *skimmer)
{
    bool is_flattened = is_at_top && object->action == GS_FIELD_FLATTEN;
    const char *run = NULL, *run_end = NULL;
    size_t index = GS_NO_INDEX;
    for (bool more = gs_skim_first(&at, '}'); more; more = gs_skim_next(&at)) {
        const char *start = at;
        gs_text key;
        if (!(at = gs_skim_key(&key, at, skimmer)))
            return NULL;
        const gs_field *field = NULL;
        if (object->changed_sizes >> key.size % 64 & 1 &&
            (index = gs_names_find_near(&object->names, key, index + 1)) != GS_NO_INDEX)
            field = gs_field_member(object, index);
        if (is_flattened && !(field && field->is_declared))
            return NULL;
        if (!field || (field->action == GS_FIELD_KEEP && !field->constant && !is_flattened)) {
            run = run ? run : start;
            run_end = at = *at == '"' ? gs_skim_string(at) : gs_skim_value(at, depth);
        } else {
            if (run)
                write_member_text(&skimmer->output, gs_text_between(run, run_end));
            run = NULL;
            at = field->constant ? gs_skim_value(at, depth)
                                 : rewrite_field(plan, field, is_at_top, gs_text_between(start, at), depth, skimmer);
        }
        if (!at)
            return NULL;
    }
    if (run)
        write_member_text(&skimmer->output, gs_text_between(run, run_end));
    return *at == '}' ? at + 1 : NULL;
}

const char *gs_step_plan_rewrite(const gs_step_plan *plan, const char *at, gs_skimmer *skimmer)
{
    gs_buffer *out = &skimmer->output;
    gs_buffer_append_char(out, '{');
    at = rewrite_members(plan, &plan->record, true, at, GS_RECORD_DEPTH, skimmer);
    const size_t *indexes = (const size_t *)(const void *)plan->constants.data;
    for (size_t i = 0; i < plan->constants.size / sizeof *indexes; i++) {
        const gs_field *field = gs_field_member(&plan->record, indexes[i]);
        if (field->action == GS_FIELD_DROP)
            continue;
        write_member_text(out, gs_text_of(field->key));
        gs_buffer_append_string(out, field->constant);
    }
    gs_buffer_append_char(out, '}');
    return out->failed ? NULL : at;
}

gs_status gs_step_plan_rewrite_valid(const gs_step_plan *plan, gs_buffer *text, gs_skimmer *skimmer, gs_error *error)
{
    pad(text);
    GS_TRY(gs_buffer_check(text, error));
    if (gs_step_plan_rewrite(plan, text->data, skimmer))
        return GS_OK;
    GS_TRY(gs_buffer_check(&skimmer->output, error));
    return gs_fail(error, GS_ERROR_LIMIT, "the record is nested deeper than the limit of %d", GS_MAX_DEPTH);
}
