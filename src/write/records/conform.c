#include "write/records/conform.h"

#include "arrow/cell_format.h"
#include "text/json/write.h"
#include "text/number/number.h"

/* How far a value was from what is wanted. Of several alternatives, the nearest is taken. */
typedef struct distance {
    size_t flaws; /* What no conversion mends, and the SCHEMA gives way to: a null, an absent or a further member. */
    size_t conversions;
} distance;

typedef struct walk {
    gs_buffer *out;
    gs_conformer *conformer;
    gs_notation notation;
    const gs_json *cell;
    bool is_trial; /* Of one alternative among several. */
    distance distance;
    gs_error *error;
} walk;

static gs_status conform_with_checks(walk *w, const gs_json *value, gs_place at);
static gs_status write_array(walk *w, const gs_json *array, gs_place at);
static gs_status write_object(walk *w, const gs_json *object, gs_place at);

/* A value that is not null, whose kind is wanted as it is. */
GS_ALWAYS_INLINE gs_status write_as_it_is(walk *w, const gs_json *value, gs_place at)
{
    if (value->kind == GS_JSON_ARRAY)
        return write_array(w, value, at);
    if (value->kind == GS_JSON_OBJECT)
        return write_object(w, value, at);
    gs_stats_add_value(at.stats, value->kind);
    gs_text text = gs_json_text(value);
    if (value->kind == GS_JSON_STRING)
        gs_json_write_parsed_string(w->out, value);
    else if (value->kind == GS_JSON_BOOLEAN)
        gs_buffer_append_text(w->out, value->flags & GS_JSON_TRUE ? GS_TEXT("true") : GS_TEXT("false"));
    else if (GS_UNLIKELY(value->flags & GS_JSON_INFINITE))
        return gs_fail_infinity(w->error);
    else
        gs_buffer_append(w->out, text.data,
                         text.size - (w->conformer->omit_point_zero && gs_text_ends_with(text, GS_TEXT(".0")) ? 2 : 0));
    return GS_OK;
}

GS_ALWAYS_INLINE gs_status conform(walk *w, const gs_json *value, gs_place at)
{
    unsigned checked = GS_HAS(GS_JSON_NULL) | (at.wanted ? at.wanted->checked_kinds : 0) |
                       (at.declared ? at.declared->checked_kinds : 0);
    return checked & GS_HAS(value->kind) ? conform_with_checks(w, value, at) : write_as_it_is(w, value, at);
}

void gs_conformer_free(gs_conformer *conformer)
{
    gs_buffer_free(&conformer->scratch);
    gs_json_parser_free(&conformer->checker);
    gs_json_parser_free(&conformer->text_parser);
}

/* The value's JSON, until the scratch buffer is next used. A whole float has no ".0". */
static gs_text format_value(const walk *w, const gs_json *value, bool *is_finite)
{
    gs_buffer *scratch = &w->conformer->scratch;
    scratch->size = 0;
    *is_finite = !(value->flags & GS_JSON_INFINITE);
    if (value->kind == GS_JSON_NUMBER)
        gs_float_write_text(scratch, gs_json_text(value));
    else
        *is_finite = gs_json_write(scratch, value);
    w->out->failed |= scratch->failed;
    return gs_buffer_text(scratch);
}

static gs_status fail_to_convert(const walk *w, const gs_json *value, const gs_shape *shape)
{
    const char *wanted = gs_format_names[shape->format];
    for (size_t i = 0; i < shape->kind_count && (!*wanted || shape->format == GS_FORMAT_DECIMAL); i++)
        if (shape->kind_order[i] != GS_JSON_NULL)
            wanted = gs_json_kind_names[shape->kind_order[i]];
    gs_text text = value->kind == GS_JSON_STRING ? gs_json_text(value) : format_value(w, value, &(bool){0});
    return gs_fail(w->error, GS_ERROR_DATA, "%s cannot be converted to the schema's %s", GS_QUOTE(text), wanted);
}

static gs_status write_word(const walk *w, gs_stats *stats, gs_json_kind kind, const char *word)
{
    gs_stats_add_value(stats, kind);
    gs_buffer_append_string(w->out, word);
    return GS_OK;
}

static bool makes_null_false(const walk *w, const gs_shape *shape)
{
    return w->conformer->null_booleans_as_false && shape && shape->kinds & GS_HAS(GS_JSON_BOOLEAN);
}

static gs_status write_null(walk *w, gs_place at)
{
    w->distance.flaws += !(gs_shape_kinds(at.wanted) & GS_HAS(GS_JSON_NULL));
    return makes_null_false(w, at.wanted) ? write_word(w, at.stats, GS_JSON_BOOLEAN, "false")
                                          : write_word(w, at.stats, GS_JSON_NULL, "null");
}

static bool is_trimmed(const walk *w, const gs_json *value, const gs_shape *shape)
{
    return w->conformer->trim_nulls && value->kind == GS_JSON_NULL && !makes_null_false(w, shape);
}

static gs_status write_array(walk *w, const gs_json *array, gs_place at)
{
    gs_stats_add_value(at.stats, GS_JSON_ARRAY);
    gs_place item_at = {.declared = at.declared ? at.declared->items : NULL};
    if (at.stats && array->size > 0 && (item_at.declared || !at.declared)) {
        GS_TRY(gs_stats_ensure(&at.stats->items, w->error));
        item_at.stats = at.stats->items;
    }
    size_t index = 0;
    gs_buffer_append_char(w->out, '[');
    GS_JSON_EACH_ITEM (item, array) {
        if (at.wanted)
            item_at.wanted =
                index < at.wanted->first_items.count ? &at.wanted->first_items.items[index] : at.wanted->items;
        if (!is_trimmed(w, item, item_at.wanted)) {
            gs_json_write_comma(w->out);
            gs_status status = conform(w, item, item_at);
            if (status != GS_OK)
                return gs_error_locate(w->error, status, "item %zu", index);
        }
        index++;
    }
    gs_buffer_append_char(w->out, ']');
    return GS_OK;
}

/* `guess` is the index after that of the last property found. */
static const gs_shape *find_property(const gs_shape *object, gs_text name, size_t *guess)
{
    size_t index = object ? gs_names_find_near(&object->names, name, *guess) : GS_NO_INDEX;
    if (index == GS_NO_INDEX)
        return NULL;
    *guess = index + 1;
    return gs_shape_property_at(object, index);
}

static void count_absent_members(walk *w, const gs_json *object, const gs_shape *shape)
{
    const gs_json *required = gs_shape_keyword(shape, GS_TEXT("required"));
    GS_JSON_EACH_ITEM (name, required)
        w->distance.flaws += name->kind == GS_JSON_STRING && !gs_json_find(object, gs_json_text(name));
}

static gs_status write_object(walk *w, const gs_json *object, gs_place at)
{
    gs_stats_add_value(at.stats, GS_JSON_OBJECT);
    bool lists_fields = at.stats && (!at.declared || at.declared->has_properties);
    if (lists_fields && at.declared)
        at.stats->lists_all_fields = true;
    const gs_shape *others = at.declared && !at.declared->patterns ? at.declared->others : NULL;
    if (w->is_trial && at.wanted)
        count_absent_members(w, object, at.wanted);

    size_t shape_guess = 0, stats_guess = 0;
    gs_buffer_append_char(w->out, '{');
    GS_JSON_EACH_MEMBER (key, object) {
        gs_text name = gs_json_text(key);
        gs_place member = {.declared = find_property(at.declared, name, &shape_guess)};
        member.wanted = at.wanted == at.declared ? member.declared : gs_shape_property(at.wanted, name);
        if (at.wanted && !member.wanted) {
            bool is_known;
            member.wanted = gs_shape_other_member(&is_known, at.wanted, name);
            w->distance.flaws += at.wanted->is_closed && !is_known;
        }
        if (is_trimmed(w, key + 1, member.wanted))
            continue;
        if (!member.declared && others && at.stats) {
            GS_TRY(gs_stats_ensure(&at.stats->others, w->error));
            member.declared = others;
            member.stats = at.stats->others;
        } else if (lists_fields) {
            GS_TRY(gs_stats_field(&member.stats, at.stats, name, &stats_guess, w->error));
        }
        gs_json_write_comma(w->out);
        gs_json_write_parsed_string(w->out, key);
        gs_buffer_append_char(w->out, ':');
        gs_status status = conform(w, key + 1, member);
        if (status != GS_OK)
            return gs_error_locate(w->error, status, "field %s", GS_QUOTE(name));
    }
    gs_buffer_append_char(w->out, '}');
    return GS_OK;
}

/* Targets parse these formats and stop at anything but ISO 8601 or null. Writes the text if it converts. */
static gs_conversion try_temporal(walk *w, gs_text text, gs_place at)
{
    gs_format format = at.wanted->format;
    w->distance.conversions += w->is_trial && !gs_format_describes(format, text);
    text = gs_text_trim(text);
    if (format == GS_FORMAT_TIME && gs_time_is_valid(text)) {
        gs_stats_add_value(at.stats, GS_JSON_STRING);
        gs_json_write_string(w->out, text);
        return GS_CONVERTED;
    }
    gs_instant value;
    gs_conversion result = gs_text_to_instant(&value, text, w->notation);
    if (result != GS_CONVERTED)
        return result;
    if (format == GS_FORMAT_TIME || (format == GS_FORMAT_DATE && (value.seconds % GS_SECONDS_PER_DAY || value.nanos)))
        return GS_NOT_A_DATETIME;
    char *out = gs_buffer_reserve(w->out, GS_DATETIME_ROOM + 2);
    if (out) {
        *out++ = '"';
        out = format == GS_FORMAT_DATE ? gs_date_format(out, value.seconds / GS_SECONDS_PER_DAY)
                                       : gs_instant_format(out, value);
        *out++ = '"';
        gs_buffer_commit(w->out, out);
    }
    gs_stats_add_value(at.stats, GS_JSON_STRING);
    return GS_CONVERTED;
}

/* Writes text as a number or a boolean, if it converts to one that is allowed. */
static gs_conversion try_scalar(const walk *w, gs_text text, unsigned allowed, gs_stats *stats)
{
    gs_conversion result = GS_NOT_A_NUMBER;
    if (allowed & GS_HAS_NUMBERS) {
        gs_plain_number number;
        bool is_integer = !(allowed & GS_HAS(GS_JSON_NUMBER));
        result = gs_text_to_number(&number, text, is_integer, w->notation);
        if (result == GS_CONVERTED) {
            gs_stats_add_value(stats, is_integer ? GS_JSON_INTEGER : GS_JSON_NUMBER);
            (is_integer ? gs_integer_write_json : gs_number_write_json)(w->out, number.text);
            return result;
        }
    }
    bool truth;
    gs_conversion as_boolean = gs_text_to_boolean(&truth, text);
    if (as_boolean != GS_CONVERTED || !(allowed & GS_HAS(GS_JSON_BOOLEAN)))
        return as_boolean == GS_CONVERTED_TO_NULL ? as_boolean : result;
    write_word(w, stats, GS_JSON_BOOLEAN, truth ? "true" : "false");
    return GS_CONVERTED;
}

/* Writes the container that a string holds, if it holds one that is allowed. */
static gs_status try_container(bool *written, walk *w, const gs_json *string, gs_place at)
{
    gs_text text = gs_text_trim(gs_json_text(string));
    *written = false;
    if (text.size == 0 || !strchr("{[(", text.data[0]) || string->flags & GS_JSON_SURROGATE)
        return GS_OK;
    gs_json_parser own = {0};
    const gs_json *inner;
    gs_status status =
        gs_json_parse(&inner, string == w->cell ? &w->conformer->text_parser : &own, text, GS_JSON_OR_PYTHON, w->error);
    *written = status == GS_OK && GS_HAS(inner->kind) & at.wanted->kinds & GS_HAS_CONTAINERS;
    if (*written)
        status = conform(w, inner, at);
    else if (status == GS_ERROR_DATA)
        status = GS_OK;
    gs_json_parser_free(&own);
    return status;
}

static gs_status convert_string(walk *w, const gs_json *value, gs_place at)
{
    bool takes_string = gs_shape_kinds(at.wanted) & GS_HAS(GS_JSON_STRING);
    gs_text text = gs_json_text(value);
    gs_conversion result = GS_NOT_A_DATETIME;
    if (!at.wanted || (takes_string && !gs_format_is_temporal(at.wanted->format)))
        return write_as_it_is(w, value, at);
    if (takes_string && (result = try_temporal(w, text, at)) == GS_CONVERTED)
        return GS_OK;
    w->distance.conversions++;
    bool written = false;
    if (at.wanted->kinds & GS_HAS_CONTAINERS)
        GS_TRY(try_container(&written, w, value, at));
    if (!written && !gs_conversion_needs_order(result))
        result = try_scalar(w, text, at.wanted->kinds, at.stats);
    if (written || result == GS_CONVERTED)
        return GS_OK;
    if (result == GS_CONVERTED_TO_NULL)
        return write_null(w, at);
    if (result < GS_AMBIGUOUS_MARK)
        return fail_to_convert(w, value, at.wanted);
    return gs_fail(w->error, gs_conversion_needs_order(result) ? GS_ERROR_ARGUMENT : GS_ERROR_DATA, "%s %s",
                   GS_QUOTE(text), gs_conversion_problem(result));
}

/* For a boolean, a number or a container that is not wanted as it is. */
static gs_status convert_other(walk *w, const gs_json *value, gs_place at)
{
    bool is_finite;
    unsigned allowed = gs_shape_kinds(at.wanted);
    gs_text text = format_value(w, value, &is_finite);
    if (!is_finite)
        return gs_fail_infinity(w->error);
    w->distance.conversions++;
    if (value->kind == GS_JSON_NUMBER &&
        try_scalar(w, text, allowed & GS_HAS(GS_JSON_INTEGER), at.stats) == GS_CONVERTED)
        return GS_OK;
    if (allowed & GS_HAS(GS_JSON_STRING) && !gs_format_is_temporal(at.wanted->format)) {
        w->distance.conversions++; /* Anything can become text, so that comes last. */
        gs_stats_add_value(at.stats, GS_JSON_STRING);
        gs_json_write_string(w->out, text);
        return GS_OK;
    }
    int64_t bit = (value->flags & GS_JSON_TRUE) != 0;
    bool is_bit =
        value->kind == GS_JSON_BOOLEAN || (gs_int64_parse(&bit, text) == GS_NUMBER_OK && (bit == 0 || bit == 1));
    if (is_bit && try_scalar(w, bit ? GS_TEXT("1") : GS_TEXT("0"), allowed, at.stats) == GS_CONVERTED)
        return GS_OK;
    return fail_to_convert(w, value, at.wanted);
}

static gs_status convert(walk *w, const gs_json *value, gs_place at)
{
    if (value->kind == GS_JSON_STRING)
        return convert_string(w, value, at);
    if (at.wanted && !(gs_shape_kinds(at.wanted) & GS_HAS(value->kind)))
        return convert_other(w, value, at);
    return write_as_it_is(w, value, at);
}

static bool is_nearer(distance a, distance b)
{
    return a.flaws != b.flaws ? a.flaws < b.flaws : a.conversions < b.conversions;
}

/* Writes the value by each alternative in turn, up to one that it fits as it is, and keeps the nearest. */
static gs_status write_nearest(walk *w, const gs_json *value, gs_shapes alternatives)
{
    gs_buffer *out = w->out;
    size_t start = out->size;
    distance nearest = {SIZE_MAX, 0};
    gs_status failure = GS_OK;
    gs_error later_error;
    for (size_t i = 0; i < alternatives.count && (nearest.flaws || nearest.conversions); i++) {
        walk trial = {out, w->conformer, w->notation, w->cell, true, {0}, failure ? &later_error : w->error};
        size_t end = out->size;
        gs_status status = conform(&trial, value, (gs_place){.wanted = &alternatives.items[i]});
        if (status == GS_ERROR_MEMORY || out->failed)
            return gs_fail_memory(w->error);
        if (status == GS_OK && is_nearer(trial.distance, nearest)) {
            nearest = trial.distance;
            memmove(out->data + start, out->data + end, out->size - end);
            end = start + out->size - end;
        }
        out->size = end;
        failure = failure ? failure : status;
    }
    if (out->size == start)
        return failure;
    w->distance.flaws += nearest.flaws;
    w->distance.conversions += nearest.conversions;
    return GS_OK;
}

/* The stats must be of what is kept, so that is read back and written once more. */
static gs_status choose_alternative(walk *w, const gs_json *value, gs_place at)
{
    size_t start = w->out->size;
    GS_TRY(write_nearest(w, value, at.wanted->alternatives));
    if (!at.stats)
        return GS_OK;
    gs_buffer text = {0};
    gs_json_parser parser = {0};
    gs_buffer_append_text(&text, gs_text_from(gs_buffer_text(w->out), start));
    w->out->size = start;
    gs_status status = gs_buffer_check(&text, w->error);
    if (status == GS_OK)
        status = gs_json_parse(&value, &parser, gs_buffer_text(&text), GS_JSON_STRICT, w->error);
    if (status == GS_OK)
        status = conform(w, value, (gs_place){NULL, at.declared, at.stats});
    gs_json_parser_free(&parser);
    gs_buffer_free(&text);
    return status;
}

/* Checks what was written from `start` on: against what is wanted, or else against what is only declared. */
static gs_status check_written(const walk *w, size_t start, gs_place at)
{
    const gs_json *value;
    gs_text written = gs_text_from(gs_buffer_text(w->out), start);
    GS_TRY(gs_json_parse(&value, &w->conformer->checker, written, GS_JSON_STRICT, w->error));
    gs_limit limit = at.wanted ? gs_find_broken_limit(value, at.wanted) : GS_LIMIT_COUNT;
    if (limit != GS_LIMIT_COUNT)
        return gs_fail(w->error, GS_ERROR_DATA, "%s does not meet the schema's %s",
                       GS_QUOTE(value->kind == GS_JSON_STRING ? gs_json_text(value) : written), gs_limit_names[limit]);
    if (at.stats && at.declared && at.declared != at.wanted &&
        gs_find_broken_limit(value, at.declared) != GS_LIMIT_COUNT)
        at.stats->facts |= GS_FACT_BREAKS_LIMIT;
    return GS_OK;
}

static gs_status conform_with_checks(walk *w, const gs_json *value, gs_place at)
{
    if (value->kind == GS_JSON_NULL) /* It meets every limit. */
        return write_null(w, at);
    if (at.wanted && at.wanted->alternatives.count > 0)
        return choose_alternative(w, value, at);
    size_t start = w->out->size;
    GS_TRY(convert(w, value, at));
    if (!at.wanted && at.declared && at.stats && value->kind == GS_JSON_STRING &&
        !gs_format_accepts(at.declared->format, gs_json_text(value)))
        at.stats->facts |= GS_FACT_BREAKS_FORMAT;
    bool has_limits = (at.wanted && at.wanted->has_limits) || (at.declared && at.declared->has_limits);
    return has_limits && !w->out->failed ? check_written(w, start, at) : GS_OK;
}

gs_status gs_conform(gs_buffer *out, const gs_json *value, gs_place place, gs_notation notation,
                     gs_conformer *conformer, gs_error *error)
{
    return conform(&(walk){out, conformer, notation, value, false, {0}, error}, value, place);
}
