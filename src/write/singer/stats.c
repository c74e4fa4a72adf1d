/* The stats that a SCHEMA is written from: what the columns' types say, and then what the rows have shown. */
#include "arrow/json_column.h"
#include "write/singer/writer.h"

typedef gs_singer_writer writer;

/* What the values of a column will be, as far as its type tells. */
static gs_status describe_type(gs_stats *stats, const gs_type *column, const gs_record_field *how, gs_error *error)
{
    gs_kind kind = gs_type_values(column)->kind;
    if (how->objects_as_text && (gs_kind_is_nested(kind) || kind == GS_KIND_NULL))
        stats->kinds = GS_HAS(GS_JSON_STRING);
    else if (how->is_hinted_whole)
        stats->kinds = GS_HAS(GS_JSON_INTEGER);
    else if (how->encoding != GS_ENCODING_CONFORMED)
        return gs_stats_from_type(stats, column, error);
    return GS_OK;
}

/* Text, floats and the null type are what libraries make of a column without values. Such a type stands in the SCHEMA
 * only until a chunk has values for the field, and joins other types only once it has values itself. */
static gs_status add_column_type(writer *w, size_t index, const gs_type *column, gs_error *error)
{
    gs_stats *field = gs_stats_field_at(&w->records, index), of_type = {0};
    gs_kind kind = gs_type_values(column)->kind;
    const gs_record_field *how = &w->format.fields[index];
    bool is_guess = kind == GS_KIND_NULL || kind == GS_KIND_JSON || kind == GS_KIND_FLOAT || kind == GS_KIND_TEXT;
    bool had_values = field->facts & GS_FACT_HAS_VALUES;
    gs_status status = describe_type(&of_type, column, how, error);
    if (!had_values && (of_type.kinds & ~GS_HAS(GS_JSON_NULL) || how->encoding == GS_ENCODING_CONFORMED))
        field->kinds &= GS_HAS(GS_JSON_NULL);
    gs_singer_column_at(w, index)->of_type = (gs_stats){.kinds = is_guess ? of_type.kinds : 0};
    if (status == GS_OK && (!is_guess || !had_values))
        status = gs_stats_merge(field, &of_type, error);
    if (!is_guess)
        field->facts |= GS_FACT_HAS_VALUES | (how->hinted_format && !of_type.format ? GS_FACT_BREAKS_FORMAT : 0);
    gs_stats_free(&of_type);
    return status;
}

gs_status gs_singer_take_type(writer *w, gs_type *type, gs_error *error)
{
    GS_TRY(gs_record_format_prepare(&w->format, type, error));
    for (size_t i = 0, guess = 0; i < type->child_count; i++) {
        gs_stats *field;
        if (i == w->records.names.count && !gs_buffer_append_zeros(&w->columns, sizeof(gs_singer_column)))
            return gs_fail_memory(error);
        GS_TRY(gs_stats_field(&field, &w->records, gs_text_of(gs_type_name(&type->children[i])), &guess, error));
        GS_TRY(add_column_type(w, i, &type->children[i], error));
    }
    return GS_OK;
}

gs_status gs_singer_add_rows(writer *w, gs_record_state *state, gs_error *error)
{
    int64_t count = state->row_count;
    w->records.object_count += count;
    for (size_t i = 0; i < w->format.field_count; i++) {
        gs_stats *field = gs_stats_field_at(&w->records, i);
        gs_singer_column *column = gs_singer_column_at(w, i);
        int64_t nulls = state->null_counts[i], present = field->count + count - (w->format.keep_nulls ? 0 : nulls);
        if (nulls < count) {
            GS_TRY(gs_stats_merge(field, &column->of_type, error));
            field->facts |= GS_FACT_HAS_VALUES;
            column->of_type = (gs_stats){0};
        }
        if (state->stats[i].kinds || state->stats[i].facts) {
            GS_TRY(gs_stats_merge(field, &state->stats[i], error));
            gs_stats_free(&state->stats[i]);
        }
        field->count = present;
        field->kinds |= nulls > 0 ? GS_HAS(GS_JSON_NULL) : 0;
        column->value_count += count - nulls;
        state->null_counts[i] = 0;
    }
    state->row_count = 0;
    return GS_OK;
}
