#include "state/changes/legacy.h"

#include <stdlib.h>

#include "arrow/cell_format.h"
#include "text/number/number.h"

static void format_float(gs_buffer *out, double value)
{
    char *room = gs_buffer_reserve(out, GS_NUMBER_ROOM);
    if (room)
        gs_buffer_commit(out, isinf(value) ? stpcpy(room, value < 0 ? "-inf" : "inf") : gs_double_format(room, value));
}

/* What the two variants differ in. */
typedef struct variant {
    bool as_float, swaps_zone;
} variant;

static void format_timestamp(gs_buffer *out, gs_cell cell, bool has_zone)
{
    char text[GS_DATETIME_ROOM];
    gs_instant at = gs_cell_instant(cell);
    if (!gs_instant_is_writable(at))
        return;
    gs_instant_format(text, at);
    gs_buffer_printf(out, "%.10s %.8s", text, text + sizeof "YYYY-MM-DD");
    if (at.nanos % 1000)
        gs_buffer_printf(out, ".%09d", (int)at.nanos);
    else if (at.nanos)
        gs_buffer_printf(out, ".%06d", (int)at.nanos / 1000);
    if (has_zone)
        gs_buffer_append_string(out, "+00:00");
}

static gs_status format_cell(gs_formatter *formatter, gs_cell cell, variant how, gs_error *error)
{
    gs_buffer *out = &formatter->text;
    gs_kind kind = cell.type->kind;
    if (kind == GS_KIND_FLOAT)
        format_float(out, gs_cell_double(cell));
    else if (how.as_float)
        format_float(out, kind == GS_KIND_INT ? (double)gs_cell_int(cell) : (double)gs_cell_uint(cell));
    else if (kind == GS_KIND_BOOLEAN)
        gs_buffer_append_string(out, gs_cell_boolean(cell) ? "True" : "False");
    else if (kind == GS_KIND_TIMESTAMP)
        format_timestamp(out, cell, (cell.type->zone != NULL) != how.swaps_zone);
    else
        return kind == GS_KIND_DECIMAL ? gs_cell_write_text(out, cell, error)
                                       : gs_canonical_write_text(formatter, cell, error);
    return GS_OK;
}

static bool has_only_numbers(const gs_type *type)
{
    for (const gs_type *column = type->children; column < type->children + type->child_count; column++)
        if (column->kind != GS_KIND_INT && column->kind != GS_KIND_UINT && column->kind != GS_KIND_FLOAT)
            return false;
    return true;
}

typedef struct printer {
    gs_legacy_print *prints;
    const uint8_t *wanted;
    size_t *order;
    size_t variant_count;
    variant variants[GS_LEGACY_VARIANTS];
} printer;

static gs_status print_row(char hex[GS_DIGEST_HEX_SIZE], gs_slice *slice, const size_t *order, int64_t row, variant how,
                           gs_error *error)
{
    slice->formatter.text.size = 0;
    for (size_t i = 0; i < slice->type->child_count; i++) {
        gs_cell cell = gs_slice_cell(slice, order[i], row);
        if (!gs_cell_is_missing(cell))
            GS_TRY(format_cell(&slice->formatter, cell, how, error));
    }
    gs_digest_to_hex(hex, gs_md5(gs_buffer_text(&slice->formatter.text)), false);
    return gs_buffer_check(&slice->formatter.text, error);
}

static gs_status print_slice(void *context, gs_slice *slice, gs_error *error)
{
    const printer *p = context;
    for (int64_t row = 0, at = slice->first_row; row < slice->count; row++, at++) {
        char (*hex)[GS_DIGEST_HEX_SIZE] = p->prints[at].variants;
        for (size_t i = 0; p->wanted[at] && i < p->variant_count; i++)
            GS_TRY(print_row(hex[i], slice, p->order, row, p->variants[i], error));
        if (p->variant_count == 1)
            memcpy(hex[1], hex[0], sizeof *hex);
    }
    return GS_OK;
}

gs_status gs_legacy_fingerprints(gs_legacy_print *prints, const gs_table *rows, const uint8_t *wanted,
                                 const gs_host *host, gs_error *error)
{
    gs_type type = {0};
    printer p = {.prints = prints, .wanted = wanted};
    gs_status status = gs_type_copy_plain(&type, &rows->type, NULL, error);
    if (status == GS_OK)
        status = gs_sort_fields(&p.order, &type, error);
    if (status == GS_OK) {
        if (has_only_numbers(&type))
            p.variants[gs_type_holds(&type, GS_KIND_FLOAT) ? 0 : 1].as_float = true;
        p.variants[1].swaps_zone = gs_type_holds(&type, GS_KIND_TIMESTAMP);
        p.variant_count = has_only_numbers(&type) || p.variants[1].swaps_zone ? GS_LEGACY_VARIANTS : 1;
        status = gs_walk_table((gs_walk){.host = host, .type = &type, .context = &p, .work = print_slice}, rows, error);
    }
    free(p.order);
    gs_type_free(&type);
    return status;
}
