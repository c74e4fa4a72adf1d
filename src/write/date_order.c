#include "write/date_order.h"

#define ORDERS (GS_FACT_DAY_FIRST | GS_FACT_MONTH_FIRST | GS_FACT_EITHER_ORDER)

static bool converts_to_dates(const gs_record_field *field)
{
    const gs_shape *shape = field->wanted;
    return field->encoding == GS_ENCODING_CONFORMED && shape && !shape->allows_any_text &&
           (shape->format == GS_FORMAT_DATE || shape->format == GS_FORMAT_DATE_TIME);
}

/* Returns whether any date has its day and month before its year. */
static bool add_batch(gs_record_format *format, const gs_type *type, const gs_shared *shared)
{
    const struct ArrowArray *batch = gs_shared_array(shared);
    unsigned all = 0;
    for (size_t i = 0; i < format->field_count; i++) {
        if (!converts_to_dates(&format->fields[i]) || gs_type_values(&type->children[i])->kind != GS_KIND_TEXT)
            continue;
        gs_stats stats = {0};
        for (int64_t row = 0; row < batch->length; row++) {
            gs_cell cell = gs_cell_field(gs_cell_at(type, batch, row), i);
            gs_text text = gs_cell_is_null(cell) ? GS_TEXT("") : gs_cell_text(cell);
            bool starts_with_year = text.size > 7 && text.data[4] == '-' && text.data[7] == '-';
            if (text.size > 0 && !starts_with_year)
                gs_stats_add_datetime(&stats, text);
        }
        all |= format->fields[i].notation.facts |= stats.facts & ORDERS;
    }
    return all;
}

gs_status gs_find_date_orders(gs_record_format *format, gs_input *input, gs_error *error)
{
    if (format->use != GS_SCHEMA_CONVERTS || format->date_order != GS_ORDER_UNKNOWN)
        return GS_OK;
    int64_t ready = 0;
    GS_TRY(gs_input_peek(&ready, input, error));
    if (ready == 0 || !add_batch(format, &input->type, input->batch))
        return GS_OK;
    gs_table table = {0};
    gs_status status = gs_table_hold(&table, input, error);
    for (size_t b = 0; status == GS_OK && b < gs_table_batch_count(&table); b++)
        add_batch(format, &table.type, gs_table_batch(&table, b));
    gs_table_free(&table);
    return status;
}
