#include "write/conform.h"

#include "arrow/cell_format.h"
#include "text/datetime/datetime.h"
#include "text/json/write.h"
#include "text/number/number.h"
#include "value/words.h"

#define ALL_KINDS (~0u)

typedef struct walk {
    gs_buffer *out;
    gs_conformer *conformer;
    gs_error *error;
} walk;

static gs_status conform(const walk *w, const gs_json *value, const gs_shape *shape, gs_json_stats *seen,
                         gs_json_parser *parser);

void gs_conformer_free(gs_conformer *conformer)
{
    gs_buffer_free(&conformer->scratch);
    gs_json_parser_free(&conformer->checker);
}

static unsigned allowed_kinds(const gs_shape *shape)
{
    if (gs_shape_is_open(shape))
        return ALL_KINDS;
    return shape->kinds | (shape->kinds & GS_HAS(GS_JSON_NUMBER) ? GS_HAS(GS_JSON_INTEGER) : 0);
}

/* The value's JSON, until the scratch buffer is next used. */
static gs_text spell(const walk *w, const gs_json *value, bool *is_finite)
{
    gs_buffer *scratch = &w->conformer->scratch;
    scratch->size = 0;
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
    gs_text text = value->kind == GS_JSON_STRING ? gs_json_text(value) : spell(w, value, &(bool){0});
    return gs_fail(w->error, GS_ERROR_DATA, "%s cannot be converted to the schema's %s", GS_QUOTE(text), wanted);
}

static gs_status write_word(const walk *w, gs_json_stats *seen, gs_json_kind kind, const char *word)
{
    gs_json_stats_add_value(seen, kind);
    gs_buffer_append_string(w->out, word);
    return GS_OK;
}

static gs_status write_null(const walk *w, const gs_shape *shape, gs_json_stats *seen)
{
    if (w->conformer->null_booleans_as_false && shape && shape->kinds & GS_HAS(GS_JSON_BOOLEAN))
        return write_word(w, seen, GS_JSON_BOOLEAN, "false");
    return write_word(w, seen, GS_JSON_NULL, "null");
}

static bool is_trimmed(const walk *w, const gs_json *value, const gs_shape *shape)
{
    return w->conformer->trim_nulls && value->kind == GS_JSON_NULL &&
           !(w->conformer->null_booleans_as_false && shape && shape->kinds & GS_HAS(GS_JSON_BOOLEAN));
}

static gs_status write_array(const walk *w, const gs_json *array, const gs_shape *shape, gs_json_stats *seen)
{
    gs_json_stats_add_value(seen, GS_JSON_ARRAY);
    const gs_shape *item_shape = shape ? shape->items : NULL;
    bool is_described = seen && array->size > 0 && (item_shape || !shape);
    if (is_described)
        GS_TRY(gs_json_stats_ensure(&seen->items, w->error));
    size_t index = 0;
    gs_buffer_append_char(w->out, '[');
    GS_JSON_EACH_ITEM (item, array) {
        if (!is_trimmed(w, item, item_shape)) {
            gs_json_write_comma(w->out);
            gs_status status = conform(w, item, item_shape, is_described ? seen->items : NULL, NULL);
            if (status != GS_OK)
                return gs_error_locate(w->error, status, "item %zu", index);
        }
        index++;
    }
    gs_buffer_append_char(w->out, ']');
    return GS_OK;
}

static gs_status write_object(const walk *w, const gs_json *object, const gs_shape *shape, gs_json_stats *seen)
{
    gs_json_stats_add_value(seen, GS_JSON_OBJECT);
    bool lists_fields = seen && (!shape || shape->has_properties);
    if (lists_fields && shape)
        seen->lists_all_fields = true;
    size_t shape_guess = 0, seen_guess = 0;
    gs_buffer_append_char(w->out, '{');
    GS_JSON_EACH_MEMBER (key, object) {
        size_t index = shape ? gs_names_find_near(&shape->names, gs_json_text(key), shape_guess) : GS_NO_INDEX;
        bool is_other = index == GS_NO_INDEX && shape && shape->others;
        const gs_shape *field_shape = is_other ? shape->others : NULL;
        if (index != GS_NO_INDEX) {
            field_shape = gs_shape_property_at(shape, index);
            shape_guess = index + 1;
        }
        if (is_trimmed(w, key + 1, field_shape))
            continue;
        gs_json_stats *field = NULL;
        if (is_other && seen) {
            GS_TRY(gs_json_stats_ensure(&seen->others, w->error));
            field = seen->others;
        } else if (lists_fields) {
            GS_TRY(gs_json_stats_field(&field, seen, gs_json_text(key), &seen_guess, w->error));
        }
        gs_json_write_comma(w->out);
        gs_json_write_parsed_string(w->out, key);
        gs_buffer_append_char(w->out, ':');
        gs_status status = conform(w, key + 1, field_shape, field, NULL);
        if (status != GS_OK)
            return gs_error_locate(w->error, status, "field %s", GS_QUOTE(gs_json_text(key)));
    }
    gs_buffer_append_char(w->out, '}');
    return GS_OK;
}

/* Targets parse these formats and stop at anything but ISO 8601 or null. */
static gs_status write_temporal(const walk *w, const gs_json *value, const gs_shape *shape, gs_json_stats *seen)
{
    gs_text text = gs_text_trim(gs_json_text(value));
    if (shape->format == GS_FORMAT_TIME && gs_time_is_valid(text)) {
        gs_json_stats_add_value(seen, GS_JSON_STRING);
        gs_json_write_string(w->out, text);
        return GS_OK;
    }
    gs_datetime parsed;
    gs_datetime_result result = gs_datetime_parse(&parsed, text, GS_ORDER_UNKNOWN);
    if (result == GS_DATETIME_ZERO || (result != GS_DATETIME_OK && gs_is_null_word(text)))
        return write_null(w, shape, seen);
    if (result != GS_DATETIME_OK || shape->format == GS_FORMAT_TIME ||
        (shape->format == GS_FORMAT_DATE && (parsed.at.seconds % GS_SECONDS_PER_DAY || parsed.at.nanos)))
        return fail_to_convert(w, value, shape);

    char *out = gs_buffer_reserve(w->out, GS_DATETIME_ROOM + 2);
    if (!out)
        return gs_fail_memory(w->error);
    *out++ = '"';
    out = shape->format == GS_FORMAT_DATE ? gs_date_format(out, parsed.at.seconds / GS_SECONDS_PER_DAY)
                                          : gs_instant_format(out, parsed.at);
    *out++ = '"';
    gs_buffer_commit(w->out, out);
    gs_json_stats_add_value(seen, GS_JSON_STRING);
    return GS_OK;
}

static bool is_temporal(const gs_shape *shape)
{
    return shape && shape->format != GS_FORMAT_NONE && shape->format != GS_FORMAT_DECIMAL;
}

/* Writes text as a number or a boolean, if it is one that is allowed. */
static bool try_scalar(const walk *w, gs_text text, unsigned allowed, gs_json_stats *seen)
{
    bool truth;
    if (allowed & GS_HAS(GS_JSON_NUMBER) && gs_double_parse(&(double){0}, text) != GS_NUMBER_INVALID) {
        gs_json_stats_add_value(seen, GS_JSON_NUMBER);
        gs_number_write_json(w->out, text);
    } else if (allowed & GS_HAS(GS_JSON_INTEGER) && gs_int64_parse(&(int64_t){0}, text) != GS_NUMBER_INVALID) {
        gs_json_stats_add_value(seen, GS_JSON_INTEGER);
        gs_integer_write_json(w->out, text);
    } else if (allowed & GS_HAS(GS_JSON_BOOLEAN) && gs_boolean_parse(&truth, text)) {
        write_word(w, seen, GS_JSON_BOOLEAN, truth ? "true" : "false");
    } else {
        return false;
    }
    return true;
}

/* Writes the container that a string holds, if it holds one that is allowed. */
static gs_status try_container(bool *written, const walk *w, gs_text text, const gs_shape *shape, gs_json_stats *seen,
                               gs_json_parser *parser)
{
    gs_json_parser own = {0};
    const gs_json *inner;
    gs_status status = gs_json_parse(&inner, parser ? parser : &own, text, GS_JSON_OR_PYTHON, w->error);
    *written = status == GS_OK && GS_HAS(inner->kind) & shape->kinds & GS_HAS_CONTAINERS;
    if (*written)
        status = conform(w, inner, shape, seen, NULL);
    else if (status == GS_ERROR_DATA)
        status = GS_OK;
    gs_json_parser_free(&own);
    return status;
}

static gs_status convert_string(const walk *w, const gs_json *value, const gs_shape *shape, gs_json_stats *seen,
                                gs_json_parser *parser)
{
    unsigned allowed = allowed_kinds(shape);
    gs_text text = gs_text_trim(gs_json_text(value));
    bool has_brackets = text.size > 0 && (text.data[0] == '{' || text.data[0] == '[' || text.data[0] == '(');
    if (allowed != ALL_KINDS && allowed & GS_HAS_CONTAINERS && has_brackets && !(value->flags & GS_JSON_SURROGATE)) {
        bool written;
        GS_TRY(try_container(&written, w, text, shape, seen, parser));
        if (written)
            return GS_OK;
    }
    if (allowed & GS_HAS(GS_JSON_STRING)) {
        if (is_temporal(shape))
            return write_temporal(w, value, shape, seen);
        gs_json_stats_add_value(seen, GS_JSON_STRING);
        gs_json_write_parsed_string(w->out, value);
        return GS_OK;
    }
    if (try_scalar(w, text, allowed, seen))
        return GS_OK;
    return gs_is_null_word(text) ? write_null(w, shape, seen) : fail_to_convert(w, value, shape);
}

/* For a boolean, a number or a container that the shape does not allow as it is. */
static gs_status convert_other(const walk *w, const gs_json *value, const gs_shape *shape, gs_json_stats *seen)
{
    bool is_finite;
    unsigned allowed = allowed_kinds(shape);
    gs_text text = spell(w, value, &is_finite);
    if (!is_finite)
        return gs_fail_infinity(w->error);
    if (value->kind == GS_JSON_NUMBER && try_scalar(w, text, allowed & GS_HAS(GS_JSON_INTEGER), seen))
        return GS_OK;
    if (allowed & GS_HAS(GS_JSON_STRING) && !is_temporal(shape)) {
        gs_json_stats_add_value(seen, GS_JSON_STRING);
        gs_json_write_string(w->out, text);
        return GS_OK;
    }
    int64_t bit = (value->flags & GS_JSON_TRUE) != 0;
    bool is_bit =
        value->kind == GS_JSON_BOOLEAN || (gs_int64_parse(&bit, text) == GS_NUMBER_OK && (bit == 0 || bit == 1));
    if (is_bit && try_scalar(w, bit ? GS_TEXT("1") : GS_TEXT("0"), allowed, seen))
        return GS_OK;
    return fail_to_convert(w, value, shape);
}

static gs_status convert(const walk *w, const gs_json *value, const gs_shape *shape, gs_json_stats *seen,
                         gs_json_parser *parser)
{
    if (value->kind == GS_JSON_NULL)
        return write_null(w, shape, seen);
    if (value->kind == GS_JSON_STRING)
        return convert_string(w, value, shape, seen, parser);
    if (!(allowed_kinds(shape) & GS_HAS(value->kind)))
        return convert_other(w, value, shape, seen);
    if (value->kind == GS_JSON_ARRAY)
        return write_array(w, value, shape, seen);
    if (value->kind == GS_JSON_OBJECT)
        return write_object(w, value, shape, seen);
    gs_json_stats_add_value(seen, value->kind);
    return gs_json_write(w->out, value) ? GS_OK : gs_fail_infinity(w->error);
}

static gs_status conform(const walk *w, const gs_json *value, const gs_shape *shape, gs_json_stats *seen,
                         gs_json_parser *parser)
{
    size_t start = w->out->size;
    GS_TRY(convert(w, value, shape, seen, parser));
    if (!shape || !shape->has_limits || w->out->failed)
        return GS_OK;
    return gs_check_limits(gs_text_from(gs_buffer_text(w->out), start), shape, w->conformer, w->error);
}

gs_status gs_conform(gs_buffer *out, const gs_json *value, const gs_shape *shape, gs_json_stats *seen,
                     gs_conformer *conformer, gs_json_parser *parser, gs_error *error)
{
    return conform(&(walk){out, conformer, error}, value, shape, seen, parser);
}
