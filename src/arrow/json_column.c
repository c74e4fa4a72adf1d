#include "arrow/json_column.h"

#include <inttypes.h>

#include "arrow/cell_format.h"
#include "base/memory.h"
#include "text/json/write.h"
#include "text/number/number.h"
#include "value/words.h"

bool gs_stats_fit_struct(const gs_stats *stats)
{
    int64_t filled = 0;
    for (size_t i = 0; i < stats->names.count; i++) {
        if (strlen(stats->names.items[i].data) != stats->names.items[i].size)
            return false; /* An Arrow name ends at its first zero byte. */
        filled += gs_stats_field_at(stats, i)->count;
    }
    return stats->names.count > 0 &&
           !gs_struct_is_sparse(stats->names.count,
                                (size_t)(stats->object_count ? filled / stats->object_count : filled));
}

gs_type gs_type_of_values(gs_value_type values, const gs_type *mixed)
{
    switch (values.kind) {
    case GS_VALUE_TEXT:
        return GS_TYPE_TEXT(mixed->layout);
    case GS_VALUE_BOOLEAN:
        return GS_TYPE_BOOLEAN;
    case GS_VALUE_INTEGER:
        return GS_TYPE_INT64;
    case GS_VALUE_DOUBLE:
        return GS_TYPE_DOUBLE;
    case GS_VALUE_DECIMAL:
        return (gs_type){.kind = GS_KIND_DECIMAL,
                         .width = values.precision > 38 ? 32 : 16,
                         .precision = values.precision,
                         .scale = values.scale};
    case GS_VALUE_DATETIME:
        return GS_TYPE_TIMESTAMP(values.has_nanos ? GS_NANOS_PER_SECOND : GS_MICROS_PER_SECOND, NULL);
    default:
        return *mixed;
    }
}

gs_status gs_type_from_json_stats(gs_type *type, const gs_stats *stats, const gs_type *mixed, gs_error *error)
{
    unsigned kinds = stats ? stats->kinds & ~GS_HAS(GS_JSON_NULL) : 0;
    if (kinds == GS_HAS(GS_JSON_ARRAY)) {
        type->layout = GS_LAYOUT_OFFSETS_64;
        GS_TRY(gs_type_nest(type, GS_KIND_LIST, 1, error));
        GS_TRY(gs_type_from_json_stats(type->children, stats->items, mixed, error));
        return gs_string_copy(&type->children->name, "item", error);
    }
    /* As text, a batch whose objects are all {} would make strings of them. */
    if (kinds == GS_HAS(GS_JSON_OBJECT) &&
        (gs_stats_fit_struct(stats) || (mixed->kind == GS_KIND_TEXT && stats->names.count == 0 && !stats->is_map))) {
        GS_TRY(gs_type_nest(type, GS_KIND_STRUCT, stats->names.count, error));
        for (size_t i = 0; i < type->child_count; i++) {
            GS_TRY(gs_type_from_json_stats(&type->children[i], gs_stats_field_at(stats, i), mixed, error));
            GS_TRY(gs_text_copy(&type->children[i].name, stats->names.items[i], error));
        }
        return GS_OK;
    }
    static const gs_stats nothing;
    gs_value_type chosen = gs_choose_type(stats ? stats : &nothing, NULL, gs_dialect_rules_of(GS_DIALECT_ARROW));
    *type = gs_type_of_values(chosen, mixed);
    return GS_OK;
}

gs_status gs_type_for_column(gs_type *type, gs_value_type values, const gs_stats *stats,
                             const gs_dialect_rules *dialect, gs_error *error)
{
    gs_type text = GS_TYPE_TEXT(dialect->has_text_views ? GS_LAYOUT_VIEWS : GS_LAYOUT_OFFSETS_64);
    if (gs_value_is_parsed(values.kind) && !dialect->has_json_columns)
        return gs_type_from_json_stats(type, stats, &text, error);
    /* A host that makes its own values of JSON would make floats of such digits. */
    bool would_round =
        values.kind == GS_VALUE_DIGITS && dialect->has_object_columns && stats->kinds & GS_HAS(GS_JSON_NUMBER);
    *type = gs_type_of_values(values, dialect->has_json_columns && !would_round ? &GS_TYPE_JSON : &text);
    return GS_OK;
}

static gs_status add_cell(gs_stats *stats, gs_cell cell, gs_json_parser *parser, gs_error *error)
{
    const gs_json *value;
    if (gs_cell_is_null(cell))
        return GS_OK;
    GS_TRY(gs_json_parse(&value, parser, gs_cell_text(cell), GS_JSON_OR_PYTHON, error));
    if (cell.type->holds_decimals)
        stats->kinds |= GS_HAS(GS_JSON_NUMBER); /* Also if each is whole. */
    return gs_stats_add(stats, value, error);
}

gs_status gs_stats_add_column(gs_stats *stats, const gs_table *table, size_t column, gs_error *error)
{
    gs_json_parser parser = {0};
    gs_status status = GS_OK;
    int64_t count = 0;
    GS_TABLE_EACH_ROW (row, table) {
        if (status != GS_OK)
            break;
        status = add_cell(stats, gs_cell_field(row, column), &parser, error);
        count++;
    }
    gs_json_parser_free(&parser);
    return gs_error_locate_cell(error, status, count - 1, gs_type_name(&table->type.children[column]));
}

/* The type is one from gs_type_from_json_stats, so no name occurs twice. */
static gs_status append_struct(gs_builder *builder, const gs_json *object, gs_error *error)
{
    const gs_type *type = builder->type;
    for (size_t i = builder->field_names.count; i < type->child_count; i++)
        GS_TRY(gs_names_add(NULL, &builder->field_names, gs_text_of(type->children[i].name), error));
    size_t guess = 0, filled = 0;
    GS_JSON_EACH_MEMBER (key, object) {
        size_t field = gs_names_find_near(&builder->field_names, gs_json_text(key), guess);
        if (field == GS_NO_INDEX)
            continue;
        GS_TRY(gs_builder_append_json(&builder->children[field], key + 1, error));
        guess = field + 1;
        filled++;
    }
    for (size_t i = 0; filled < type->child_count && i < type->child_count; i++)
        if (gs_builder_length(&builder->children[i]) == gs_builder_length(builder))
            gs_builder_append_nulls(&builder->children[i], 1);
    gs_builder_end_nested(builder, 1);
    return GS_OK;
}

static gs_status append_text(gs_builder *builder, const gs_json *value, gs_error *error)
{
    size_t start = builder->bytes.size;
    if (builder->type->kind == GS_KIND_TEXT && value->kind == GS_JSON_STRING) {
        if (value->flags & GS_JSON_SURROGATE)
            return gs_fail(error, GS_ERROR_DATA, "%s has half a surrogate pair", GS_QUOTE(gs_json_text(value)));
        gs_buffer_append_text(&builder->bytes, gs_json_text(value));
    } else if (!gs_json_write(&builder->bytes, value)) {
        return gs_fail_infinity(error);
    }
    gs_builder_end_text(builder, start);
    return GS_OK;
}

gs_status gs_builder_append_json(gs_builder *builder, const gs_json *value, gs_error *error)
{
    int64_t integer = 0;
    double number;
    gs_decimal decimal;
    if (!value || value->kind == GS_JSON_NULL) {
        gs_builder_append_nulls(builder, 1);
        return GS_OK;
    }
    switch (builder->type->kind) {
    case GS_KIND_BOOLEAN:
        gs_builder_append_fixed(builder, &(char){(value->flags & GS_JSON_TRUE) != 0});
        return GS_OK;
    case GS_KIND_INT:
        gs_int64_parse(&integer, gs_json_text(value));
        gs_builder_append_fixed(builder, &integer);
        return GS_OK;
    case GS_KIND_FLOAT:
        if (gs_double_parse(&number, gs_json_text(value)) == GS_NUMBER_INVALID &&
            !gs_infinity_parse(&number, gs_json_text(value)))
            return gs_fail(error, GS_ERROR_DATA, "%s is out of a number's range", GS_QUOTE(gs_json_text(value)));
        gs_builder_append_fixed(builder, &number);
        return GS_OK;
    case GS_KIND_DECIMAL:
        if (!gs_decimal_parse(decimal.words, gs_json_text(value), builder->type->precision, builder->type->scale))
            return gs_fail(error, GS_ERROR_DATA, "%s %s", GS_QUOTE(gs_json_text(value)),
                           gs_conversion_problem(GS_PAST_DECIMAL));
        gs_builder_append_fixed(builder, &decimal);
        return GS_OK;
    case GS_KIND_LIST:
        GS_JSON_EACH_ITEM (item, value)
            GS_TRY(gs_builder_append_json(builder->children, item, error));
        gs_builder_end_nested(builder, 1);
        return GS_OK;
    case GS_KIND_STRUCT:
        return append_struct(builder, value, error);
    default:
        return append_text(builder, value, error);
    }
}

static gs_json_kind json_kind_of(gs_kind kind)
{
    switch (kind) {
    case GS_KIND_NULL:
    case GS_KIND_JSON:
        return GS_JSON_NULL;
    case GS_KIND_BOOLEAN:
        return GS_JSON_BOOLEAN;
    case GS_KIND_INT:
    case GS_KIND_UINT:
        return GS_JSON_INTEGER;
    case GS_KIND_FLOAT:
        return GS_JSON_NUMBER;
    case GS_KIND_LIST:
        return GS_JSON_ARRAY;
    case GS_KIND_MAP:
    case GS_KIND_STRUCT:
        return GS_JSON_OBJECT;
    default:
        return GS_JSON_STRING;
    }
}

gs_status gs_stats_from_type(gs_stats *stats, const gs_type *type, gs_error *error)
{
    type = gs_type_values(type);
    bool is_whole = type->kind == GS_KIND_DECIMAL && type->scale <= 0;
    stats->kinds |= GS_HAS(!type->is_json_number ? json_kind_of(type->kind)
                           : is_whole            ? GS_JSON_INTEGER
                                                 : GS_JSON_NUMBER);
    stats->format = type->kind == GS_KIND_TIMESTAMP ? GS_FORMAT_DATE_TIME
                    : type->kind == GS_KIND_DATE    ? GS_FORMAT_DATE
                    : type->kind == GS_KIND_TIME    ? GS_FORMAT_TIME
                                                    : GS_FORMAT_NONE;
    stats->is_map = type->kind == GS_KIND_MAP;
    if (type->kind == GS_KIND_LIST) {
        GS_TRY(gs_stats_ensure(&stats->items, error));
        return gs_stats_from_type(stats->items, type->children, error);
    }
    stats->lists_all_fields = type->kind == GS_KIND_STRUCT;
    for (size_t i = 0, guess = 0; type->kind == GS_KIND_STRUCT && i < type->child_count; i++) {
        gs_stats *field;
        GS_TRY(gs_stats_field(&field, stats, gs_text_of(gs_type_name(&type->children[i])), &guess, error));
        GS_TRY(gs_stats_from_type(field, &type->children[i], error));
    }
    return GS_OK;
}

gs_status gs_builder_append_as_json(gs_builder *builder, gs_cell cell, gs_error *error)
{
    size_t start = builder->bytes.size;
    GS_TRY(gs_cell_write_json(&builder->bytes, cell, false, error));
    gs_builder_end_text(builder, start);
    return GS_OK;
}
