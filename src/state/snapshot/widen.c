#include "state/snapshot/widen.h"

#include <inttypes.h>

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
} drift;

typedef struct widener {
    const gs_stored *stored;
    const gs_table *batch;
    const gs_snapshot_options *options;
    drift *drifts;
    size_t drift_count;
    const char **names; /* Of the stored columns on trial. */
    gs_speller speller;
} widener;

static bool is_integer(const gs_type *type)
{
    return type->kind == GS_KIND_INT || type->kind == GS_KIND_UINT;
}

/* A type that borrows its zone, or the null type if the two have nothing in common. */
static gs_type common_scalar(const gs_type *a, const gs_type *b, bool is_coarse)
{
    bool is_same_kind = a->kind == b->kind;
    const gs_type *finer = b->ticks_per_second > a->ticks_per_second ? b : a;
    if (is_integer(a) && is_integer(b))
        return is_same_kind ? (gs_type){.kind = a->kind, .width = a->width > b->width ? a->width : b->width}
               : is_coarse  ? (gs_type){.kind = GS_KIND_UINT, .width = 8}
                            : GS_TYPE_INT64;
    if ((is_integer(a) || a->kind == GS_KIND_FLOAT) && (is_integer(b) || b->kind == GS_KIND_FLOAT))
        return GS_TYPE_DOUBLE;
    if ((is_integer(a) || a->kind == GS_KIND_DECIMAL) && (is_integer(b) || b->kind == GS_KIND_DECIMAL))
        return (gs_type){
            .kind = GS_KIND_DECIMAL, .width = 16, .precision = 38, .scale = a->scale > b->scale ? a->scale : b->scale};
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

/* Fills a zeroed type under the name of `a`. Clears `exists` if any part of the two has nothing in common. */
static gs_status common_type(gs_type *common, bool *exists, const gs_type *a, const gs_type *b, bool is_coarse,
                             gs_error *error)
{
    const char *name = gs_type_name(a);
    a = gs_type_values(a);
    b = gs_type_values(b);
    if (a->kind == GS_KIND_NULL || b->kind == GS_KIND_NULL || gs_type_equal(a, b))
        return gs_type_copy_plain(common, a->kind == GS_KIND_NULL ? b : a, name, error);
    if (a->kind != b->kind || !gs_kind_is_nested(a->kind)) {
        gs_type scalar = common_scalar(a, b, is_coarse);
        *exists &= scalar.kind != GS_KIND_NULL;
        return gs_type_copy(common, &scalar, name, error);
    }

    bool is_struct = a->kind == GS_KIND_STRUCT;
    GS_TRY(gs_string_copy(&common->name, name, error));
    GS_TRY(gs_type_nest(common, a->kind, is_struct ? a->child_count + b->child_count : 1, error));
    if (!is_struct) {
        common->layout = a->kind == GS_KIND_MAP ? GS_LAYOUT_OFFSETS_32 : GS_LAYOUT_OFFSETS_64;
        return common_type(common->children, exists, a->children, b->children, is_coarse, error);
    }
    common->child_count = a->child_count;
    for (size_t i = 0; i < a->child_count; i++) {
        size_t other = gs_type_find(b, gs_type_name(&a->children[i]));
        GS_TRY(common_type(&common->children[i], exists, &a->children[i],
                           other == SIZE_MAX ? &a->children[i] : &b->children[other], is_coarse, error));
    }
    for (size_t i = 0; i < b->child_count; i++)
        if (gs_type_find(a, gs_type_name(&b->children[i])) == SIZE_MAX)
            GS_TRY(gs_type_copy_plain(&common->children[common->child_count++], &b->children[i], NULL, error));
    return GS_OK;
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
        GS_TRY(common_type(d->united, &exists, d->stored, d->batch, d->attempt == AS_COARSE, error));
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
    d->is_on_trial = d->attempt != AS_TEXT;
    d->has_failed = false;
    return gs_builder_init(&d->builder, d->united, error);
}

static bool needs_trial(const drift *d, const gs_type *from)
{
    bool is_text = gs_type_values(from)->kind == GS_KIND_TEXT && d->united->kind == GS_KIND_TEXT;
    return d->is_on_trial && !d->has_failed && !is_text && !gs_type_equal(from, d->united);
}

static gs_status try_column(widener *w, drift *d, const gs_type *type, const struct ArrowArray *cells,
                            int64_t first_row, gs_error *error)
{
    bool must_fit = w->options->coerce_types && d->attempt == AS_BATCH;
    bool is_csv_text = w->stored->is_csv && type->kind == GS_KIND_TEXT &&
                       (gs_is_moment(d->united) || d->united->kind == GS_KIND_DECIMAL);
    for (int64_t row = 0; row < cells->length && !d->has_failed; row++) {
        gs_cell cell = gs_cell_at(type, cells, row);
        if (gs_cell_is_missing(cell))
            continue;
        gs_status status = d->attempt != AS_BATCH || must_fit || is_csv_text
                               ? gs_convert_cell(&d->builder, cell, &w->speller, error)
                               : GS_ERROR_DATA;
        if (status != GS_OK && (status != GS_ERROR_DATA || must_fit))
            return gs_error_locate(error, status, "row %" PRId64 ", column %s", first_row + row,
                                   GS_QUOTE_STRING(gs_type_name(type)));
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
            if (column == GS_NO_INDEX || !needs_trial(d, &input->type.children[column]))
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
        if (needs_trial(d, d->stored))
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

static gs_status settle_drifts(widener *w, gs_error *error)
{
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
        } else if (!gs_type_equal(type, given) && gs_table_has_values(w->batch, i)) {
            bool is_same_kind = type->kind == gs_type_values(given)->kind;
            drift *d = &w->drifts[w->drift_count++];
            *d = (drift){.stored = &stored->children[column],
                         .batch = given,
                         .united = type,
                         .attempt = is_same_kind && !w->options->coerce_types ? AS_COMMON : AS_BATCH};
            GS_TRY(choose(d, error));
        }
    }
    return settle_drifts(w, error);
}

gs_status gs_widen(gs_type *united, const gs_stored *stored, const gs_table *batch, const gs_snapshot_options *options,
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
    gs_speller_free(&w.speller);
    gs_names_free(&names);
    return status;
}
