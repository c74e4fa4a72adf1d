#include "state/merge/widen.h"

#include <inttypes.h>

#include "arrow/json_column.h"
#include "base/host.h"
#include "base/memory.h"
#include "state/convert.h"

#define TRIAL_ROWS 8192

/* The types to try for a column, in order. */
typedef enum attempt {
    AS_BATCH,  /* If nothing is stored but nulls, or text in CSV that reads as that type. */
    AS_COMMON, /* The wider of the two. */
    AS_COARSE, /* The same with microseconds, for dates that nanoseconds cannot reach. */
    AS_TEXT,   /* Or JSON, for nested values. */
} attempt;

typedef struct drift {
    const gs_type *stored, *batch;
    gs_type *united;
    attempt attempt;
    bool is_on_trial, has_failed;
    gs_builder builder;
    bool needs_stats;
    gs_stats stats; /* Of floats that meet decimals, or text that must become date-times. */
} drift;

typedef struct widener {
    gs_stored *stored;
    const gs_table *batch;
    const gs_snapshot_options *options;
    drift *drifts;
    size_t drift_count;
    const char **names; /* Of the stored columns on trial. */
    gs_formatter formatter;
    bool is_counting; /* The rows are read for their stats, before any trial. */
} widener;

static bool is_integer(const gs_type *type)
{
    return type->kind == GS_KIND_INT || type->kind == GS_KIND_UINT;
}

static gs_type common_decimal(const gs_type *a, const gs_type *b, int places)
{
    int scale = a->scale > b->scale ? a->scale : b->scale;
    gs_value_type values = {.kind = GS_VALUE_DECIMAL,
                            .precision = a->precision > 38 || b->precision > 38 ? 76 : 38,
                            .scale = scale > places ? scale : places};
    return values.scale <= values.precision ? gs_type_of_values(values, NULL) : (gs_type){0};
}

/* A type that borrows its zone, or the null type if the two have nothing in common. */
static gs_type common_scalar(const gs_type *a, const gs_type *b, const drift *d)
{
    bool is_same_kind = a->kind == b->kind, is_coarse = d->attempt == AS_COARSE;
    const gs_type *finer = b->ticks_per_second > a->ticks_per_second ? b : a;
    if (is_integer(a) && is_integer(b))
        return is_same_kind ? (gs_type){.kind = a->kind, .width = a->width > b->width ? a->width : b->width}
               : is_coarse  ? (gs_type){.kind = GS_KIND_UINT, .width = 8}
                            : GS_TYPE_INT64;
    if (gs_is_number(a) && gs_is_number(b))
        return a->kind == GS_KIND_DECIMAL || b->kind == GS_KIND_DECIMAL ? common_decimal(a, b, d->stats.places)
                                                                        : GS_TYPE_DOUBLE;
    if (is_same_kind && a->kind == GS_KIND_DATE)
        return GS_TYPE_DATE;
    if (gs_is_moment(a) && gs_is_moment(b)) {
        char *zone = !a->zone ? b->zone : !b->zone || strcmp(a->zone, b->zone) == 0 ? a->zone : "UTC";
        return GS_TYPE_TIMESTAMP(is_coarse ? GS_MICROS_PER_SECOND : finer->ticks_per_second, zone);
    }
    if (is_same_kind && (a->kind == GS_KIND_TIME || a->kind == GS_KIND_DURATION))
        return (gs_type){.kind = a->kind, .width = finer->width, .ticks_per_second = finer->ticks_per_second};
    if (is_same_kind && (a->kind == GS_KIND_TEXT || a->kind == GS_KIND_JSON || a->kind == GS_KIND_BYTES))
        return (gs_type){.kind = a->kind, .layout = a->layout == GS_LAYOUT_FIXED ? GS_LAYOUT_OFFSETS_64 : a->layout};
    return (gs_type){0};
}

static gs_status common_type(gs_type *common, bool *exists, const gs_type *a, const gs_type *b, const drift *d,
                             gs_error *error);

static gs_status common_struct(gs_type *common, bool *exists, const gs_type *a, const gs_type *b, const drift *d,
                               gs_error *error)
{
    gs_names names = {0};
    gs_status status = gs_type_list_names(&names, a, error);
    if (status == GS_OK)
        status = gs_type_list_names(&names, b, error);
    if (status == GS_OK)
        status = gs_type_nest(common, GS_KIND_STRUCT, names.count, error);
    for (size_t i = 0; i < b->child_count && status == GS_OK; i++) {
        const gs_type *given = &b->children[i];
        size_t place = gs_names_find(&names, gs_text_of(gs_type_name(given)));
        const gs_type *kept = place < a->child_count ? &a->children[place] : given;
        gs_type_free(&common->children[place]);
        status = common_type(&common->children[place], exists, kept, given, d, error);
        common->children[place].is_optional = kept->is_optional && given->is_optional;
    }
    for (size_t i = 0; i < a->child_count && i < names.count && status == GS_OK; i++)
        if (!common->children[i].name)
            status = gs_type_copy_plain(&common->children[i], &a->children[i], gs_type_name(&a->children[i]), error);
    /* The keys of a map are new in every batch, while those of a record come again or all at once. */
    size_t repeated = a->child_count + b->child_count - names.count;
    *exists &= names.count == a->child_count || b->child_count > 2 * a->child_count ||
               !gs_struct_is_sparse(names.count, repeated);
    gs_names_free(&names);
    return status;
}

/* Fills a zeroed type under the name of `a`. Clears `exists` if any part of the two has nothing in common. */
static gs_status common_type(gs_type *common, bool *exists, const gs_type *a, const gs_type *b, const drift *d,
                             gs_error *error)
{
    const char *name = gs_type_name(a);
    bool is_part = a != d->stored;
    a = gs_type_values(a);
    b = gs_type_values(b);
    /* JSON has these as strings. */
    bool is_in_text = is_part && b->kind == GS_KIND_TEXT && (gs_is_moment(a) || a->kind == GS_KIND_DECIMAL);
    if (a->kind == GS_KIND_NULL || b->kind == GS_KIND_NULL || is_in_text ||
        (!gs_kind_is_nested(a->kind) && gs_type_equal(a, b)))
        return gs_type_copy_plain(common, a->kind == GS_KIND_NULL ? b : a, name, error);
    if (a->kind != b->kind || !gs_kind_is_nested(a->kind)) {
        gs_type scalar = common_scalar(a, b, d);
        *exists &= scalar.kind != GS_KIND_NULL;
        return gs_type_copy(common, &scalar, name, error);
    }
    GS_TRY(gs_string_copy(&common->name, name, error));
    if (a->kind == GS_KIND_STRUCT)
        return common_struct(common, exists, a, b, d, error);
    bool keeps_length = a->layout == GS_LAYOUT_FIXED && b->layout == GS_LAYOUT_FIXED && a->width == b->width;
    common->layout = a->layout != GS_LAYOUT_FIXED || keeps_length ? a->layout : GS_LAYOUT_OFFSETS_64;
    common->width = keeps_length ? a->width : 0;
    GS_TRY(gs_type_nest(common, a->kind, 1, error));
    return common_type(common->children, exists, a->children, b->children, d, error);
}

/* Sets the united type to that of the column's attempt, or of the first one after it that has a type. */
static gs_status choose(drift *d, gs_error *error)
{
    const gs_type *a = gs_type_values(d->stored), *b = gs_type_values(d->batch);
    bool exists = true;
    gs_builder_free(&d->builder);
    gs_type_free(d->united);
    if (d->attempt == AS_BATCH) {
        GS_TRY(gs_type_copy_plain(d->united, d->batch, NULL, error));
    } else if (d->attempt != AS_TEXT) {
        GS_TRY(common_type(d->united, &exists, d->stored, d->batch, d, error));
    } else {
        bool is_json = a->kind == GS_KIND_JSON || b->kind == GS_KIND_JSON || gs_kind_is_nested(a->kind) ||
                       gs_kind_is_nested(b->kind);
        gs_type text =
            is_json ? GS_TYPE_JSON : GS_TYPE_TEXT(a->kind == GS_KIND_TEXT ? a->layout : GS_LAYOUT_OFFSETS_64);
        GS_TRY(gs_type_copy(d->united, &text, gs_type_name(d->stored), error));
    }
    if (!exists) {
        d->attempt = AS_TEXT;
        return choose(d, error);
    }
    gs_key_text text = gs_is_moment(a) || gs_is_moment(b) ? GS_KEY_DATETIMES
                       : a->kind == GS_KIND_DECIMAL       ? GS_KEY_DECIMALS
                                                          : gs_key_text_of(a);
    if (gs_type_storage(d->united) == GS_KIND_TEXT && text != GS_KEY_EXACT)
        GS_TRY(gs_key_text_set(d->united, text, error));
    d->is_on_trial = d->attempt != AS_TEXT;
    d->has_failed = false;
    return gs_builder_init(&d->builder, d->united, error);
}

static bool needs_cells(const widener *w, const drift *d, const gs_type *from)
{
    gs_kind kind = gs_type_values(from)->kind;
    if (w->is_counting)
        return d->needs_stats && (kind == GS_KIND_FLOAT || kind == GS_KIND_TEXT);
    return d->is_on_trial && !d->has_failed && !(kind == GS_KIND_TEXT && d->united->kind == GS_KIND_TEXT) &&
           !gs_type_equal(from, d->united);
}

static bool must_fit(const widener *w, const drift *d)
{
    return w->options->coerce_types && d->attempt == AS_BATCH && !gs_kind_is_nested(gs_type_values(d->batch)->kind);
}

/* Stored values take the batch's type only if they must, or if CSV has left that open. It has already been found
 * whether its text is numbers. */
static bool may_convert(const widener *w, const drift *d)
{
    if (d->attempt != AS_BATCH || must_fit(w, d))
        return true;
    return w->stored->is_csv && (d->stored->kind == GS_KIND_TEXT ? gs_is_moment(d->united)
                                                                 : gs_is_number(d->stored) && gs_is_number(d->united));
}

static gs_status count_cell(widener *w, drift *d, gs_cell cell, gs_error *error)
{
    w->formatter.text.size = 0;
    GS_TRY(gs_canonical_write_text(&w->formatter, cell, error));
    if (d->stored->kind == GS_KIND_TEXT)
        gs_stats_add_datetime(&d->stats, gs_buffer_text(&w->formatter.text));
    else
        gs_stats_add_number(&d->stats, gs_buffer_text(&w->formatter.text), GS_ALL_PLACES);
    return gs_buffer_check(&w->formatter.text, error);
}

static gs_status try_column(widener *w, drift *d, const gs_type *type, const struct ArrowArray *cells,
                            int64_t first_row, gs_error *error)
{
    bool converts = may_convert(w, d);
    for (int64_t row = 0; row < cells->length && !d->has_failed; row++) {
        gs_cell cell = gs_cell_at(type, cells, row);
        if (gs_cell_is_missing(cell))
            continue;
        gs_status status = w->is_counting ? count_cell(w, d, cell, error)
                           : converts ? gs_convert_cell(&d->builder, cell, w->stored->notation, &w->formatter, error)
                                      : GS_ERROR_DATA;
        if (status != GS_OK && (status != GS_ERROR_DATA || must_fit(w, d)))
            return gs_error_locate_cell(error, status, first_row + row, gs_type_name(type));
        d->has_failed = status != GS_OK;
    }
    gs_builder_free(&d->builder);
    return gs_builder_init(&d->builder, d->united, error);
}

/* Reads until every column on trial has failed, or to the end. */
static gs_status try_batches(widener *w, gs_input *input, const gs_names *columns, gs_error *error)
{
    gs_status status = GS_OK;
    bool goes_on = true;
    for (int64_t first_row = 0; goes_on && status == GS_OK;) {
        struct ArrowArray batch;
        GS_TRY(gs_host_check(w->options->host, error));
        GS_TRY(gs_input_take(&batch, input, TRIAL_ROWS, error));
        goes_on = false;
        for (drift *d = w->drifts; batch.release && d < w->drifts + w->drift_count && status == GS_OK; d++) {
            size_t column = gs_names_find(columns, gs_text_of(gs_type_name(d->stored)));
            if (column == GS_NO_INDEX || !needs_cells(w, d, &input->type.children[column]))
                continue;
            status = try_column(w, d, &input->type.children[column], batch.children[column], first_row, error);
            goes_on |= !d->has_failed;
        }
        first_row += batch.length;
        gs_array_release(&batch);
    }
    return status;
}

static gs_status try_rows(widener *w, gs_input *input, gs_error *error)
{
    gs_names columns = {0};
    gs_status status = gs_type_list_names(&columns, &input->type, error);
    if (status == GS_OK)
        status = try_batches(w, input, &columns, error);
    gs_names_free(&columns);
    return status;
}

static gs_status hold_trial(widener *w, gs_error *error)
{
    gs_input input = {0};
    gs_status status = gs_table_open(&input, w->batch, error);
    if (status == GS_OK)
        status = try_rows(w, &input, error);
    gs_input_close(&input);

    gs_key columns = {w->names, 0};
    for (const drift *d = w->drifts; d < w->drifts + w->drift_count; d++)
        if (needs_cells(w, d, d->stored))
            w->names[columns.count++] = gs_type_name(d->stored);
    if (status != GS_OK || columns.count == 0)
        return status;
    status = gs_stored_rows(&input, w->stored, columns, error);
    if (status == GS_OK)
        status =
            gs_error_locate(error, try_rows(w, &input, error), "%s", w->stored->path ? w->stored->path : "pending");
    gs_input_close(&input);
    return status;
}

/* The stats give a decimal its scale, and date-times their one order of day and month. */
static gs_status collect_stats(widener *w, gs_error *error)
{
    gs_notation *notation = &w->stored->notation;
    notation->order = w->options->date_order;
    GS_TRY(gs_date_order_resolve(&notation->order, error));
    for (size_t i = 0; i < w->drift_count; i++)
        w->is_counting |= w->drifts[i].needs_stats;
    if (w->is_counting)
        GS_TRY(hold_trial(w, error));
    w->is_counting = false;
    for (drift *d = w->drifts; d < w->drifts + w->drift_count; d++) {
        notation->facts |= d->stats.facts & (GS_FACT_DAY_FIRST | GS_FACT_MONTH_FIRST);
        GS_TRY(choose(d, error));
    }
    return GS_OK;
}

static gs_status settle_drifts(widener *w, gs_error *error)
{
    if (w->drift_count > 0)
        GS_TRY(collect_stats(w, error));
    for (bool is_open = w->drift_count > 0; is_open;) {
        GS_TRY(hold_trial(w, error));
        is_open = false;
        for (drift *d = w->drifts; d < w->drifts + w->drift_count; d++) {
            if ((d->is_on_trial &= d->has_failed)) {
                d->attempt++;
                GS_TRY(choose(d, error));
                is_open |= d->is_on_trial;
            }
        }
    }
    return GS_OK;
}

static drift start_drift(const widener *w, const gs_type *stored, const gs_type *given, gs_type *united)
{
    const gs_type *a = gs_type_values(stored), *b = gs_type_values(given);
    bool coerces = w->options->coerce_types && !gs_kind_is_nested(b->kind);
    bool is_inferred = w->stored->is_csv && gs_is_number(a);
    bool meets_decimal = (a->kind == GS_KIND_FLOAT && b->kind == GS_KIND_DECIMAL) ||
                         (a->kind == GS_KIND_DECIMAL && b->kind == GS_KIND_FLOAT);
    return (drift){.stored = stored,
                   .batch = given,
                   .united = united,
                   .attempt = a->kind == b->kind && !coerces && !is_inferred ? AS_COMMON : AS_BATCH,
                   .needs_stats = coerces ? a->kind == GS_KIND_TEXT && gs_is_moment(b) : meets_decimal};
}

static gs_status unite_columns(gs_type *united, widener *w, gs_names *names, gs_error *error)
{
    const gs_type *stored = &w->stored->table.type, *batch = &w->batch->type;
    GS_TRY(gs_allocate(w->drifts, batch->child_count, error));
    GS_TRY(gs_allocate(w->names, batch->child_count, error));
    GS_TRY(gs_type_list_names(names, stored, error));
    GS_TRY(gs_type_list_names(names, batch, error));
    GS_TRY(gs_type_nest(united, GS_KIND_STRUCT, names->count, error));
    for (size_t i = 0; i < stored->child_count; i++)
        GS_TRY(gs_type_copy_plain(&united->children[i], &stored->children[i], NULL, error));

    for (size_t i = 0; i < batch->child_count; i++) {
        const gs_type *given = &batch->children[i];
        size_t column = gs_names_find(names, gs_text_of(gs_type_name(given)));
        gs_type *type = &united->children[column];
        if (type->kind == GS_KIND_NULL) {
            gs_type_free(type);
            GS_TRY(gs_type_copy_plain(type, given, NULL, error));
        } else if ((gs_kind_is_nested(type->kind) || !gs_type_equal(type, given)) && gs_table_has_values(w->batch, i)) {
            w->drifts[w->drift_count++] = start_drift(w, &stored->children[column], given, type);
        }
    }
    GS_TRY(settle_drifts(w, error));

    /* The catalog may have changed since the rows were stored. */
    for (const gs_type *given = batch->children; given < batch->children + batch->child_count; given++)
        if (gs_type_declaration(given).size > 0)
            GS_TRY(gs_type_declare(&united->children[gs_names_find(names, gs_text_of(gs_type_name(given)))],
                                   gs_type_declaration(given), error));
    return GS_OK;
}

gs_status gs_widen(gs_type *united, gs_stored *stored, const gs_table *batch, const gs_snapshot_options *options,
                   gs_error *error)
{
    widener w = {.stored = stored, .batch = batch, .options = options};
    gs_names names = {0};
    gs_status status = unite_columns(united, &w, &names, error);
    for (size_t i = 0; options->localize_datetimes && i < stored->table.type.child_count && status == GS_OK; i++)
        if (united->children[i].kind == GS_KIND_TIMESTAMP && !united->children[i].zone)
            status = gs_string_copy(&united->children[i].zone, "UTC", error);
    for (size_t i = 0; i < w.drift_count; i++)
        gs_builder_free(&w.drifts[i].builder);
    free(w.drifts);
    free(w.names);
    gs_formatter_free(&w.formatter);
    gs_names_free(&names);
    return status;
}
