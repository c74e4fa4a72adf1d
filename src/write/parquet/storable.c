#include "write/parquet/storable.h"

#include <inttypes.h>

#include "arrow/json_column.h"
#include "arrow/table.h"
#include "base/host.h"
#include "base/memory.h"

#define BATCH_ROWS 65536
/* A bad row costs the batch that it is in, so those after one start small. */
#define ROWS_AFTER_A_BAD_ONE 16

typedef struct storable {
    gs_input input;
    const gs_host *host;
    gs_type type;
    gs_builder *builders; /* Zeroed for the columns that stay as they are. */
    gs_json_parser parser;
    int64_t next_row, batch_rows;
    gs_export_rows *export; /* May be NULL. */
} storable;

static gs_status append_cell(gs_builder *builder, gs_cell cell, gs_json_parser *parser, gs_error *error)
{
    const gs_json *value = NULL;
    if (gs_cell_is_null(cell) || cell.type->kind == GS_KIND_JSON || cell.type->holds_decimals) {
        if (!gs_cell_is_null(cell))
            GS_TRY(gs_json_parse(&value, parser, gs_cell_text(cell), GS_JSON_OR_PYTHON, error));
        return gs_builder_append_json(builder, value, error);
    }
    return gs_builder_append_as_json(builder, cell, error);
}

/* After a failure, `bad_row` is the row at fault, if one is. */
static gs_status convert_batch(int64_t *bad_row, struct ArrowArray *batch, storable *s, gs_error *error)
{
    for (size_t i = 0; i < s->type.child_count; i++) {
        const gs_type *column = &s->input.type.children[i];
        if (!s->builders[i].type)
            continue;
        for (int64_t row = 0; row < batch->length; row++) {
            gs_status status =
                append_cell(&s->builders[i], gs_cell_at(column, batch->children[i], row), &s->parser, error);
            if (status != GS_OK) {
                *bad_row = row;
                gs_builder_free(&s->builders[i]);
                GS_TRY(gs_builder_init(&s->builders[i], &s->type.children[i], error));
                return gs_error_locate_cell(error, status, s->next_row + row, gs_type_name(column));
            }
        }
        gs_array_release(batch->children[i]);
        GS_TRY(gs_builder_finish(batch->children[i], &s->builders[i], error));
    }
    return GS_OK;
}

/* Sees that the next batch ends before the bad row or, if that comes first, skips it. */
static gs_status pass_bad_row(storable *s, int64_t row, gs_status status, gs_error *error)
{
    gs_cell record = gs_cell_at(&s->input.type, gs_shared_array(s->input.batch), s->input.taken + row);
    if (!gs_export_rows_skip(s->export, status))
        return gs_export_rows_blame(error, status, s->export, record);
    s->batch_rows = row > 0 ? row : ROWS_AFTER_A_BAD_ONE;
    if (row > 0)
        return GS_OK;
    s->input.taken++;
    s->export->count++;
    gs_rejects *rejects = &s->export->rejects;
    GS_TRY(gs_rejects_add(rejects, record, s->next_row++, error->message, error));
    return gs_rejects_are_many(rejects) ? gs_rejects_flush(rejects, error) : GS_OK;
}

static gs_status next_batch(struct ArrowArray *batch, void *state, gs_error *error)
{
    storable *s = state;
    for (;;) {
        GS_TRY(gs_host_check(s->host, error));
        GS_TRY(gs_input_take(batch, &s->input, s->batch_rows, error));
        int64_t bad_row = -1, length = batch->length;
        gs_status status = length > 0 ? convert_batch(&bad_row, batch, s, error) : GS_OK;
        if (status == GS_OK) {
            s->next_row += length;
            s->batch_rows = 2 * s->batch_rows < BATCH_ROWS ? 2 * s->batch_rows : BATCH_ROWS;
            if (s->export)
                s->export->count += length;
        }
        if (bad_row < 0 || !s->export)
            return status;
        gs_array_release(batch);
        s->input.taken -= length;
        GS_TRY(pass_bad_row(s, bad_row, status, error));
    }
}

/* For a column of JSON, or of text that stands for decimals. */
static gs_status choose_from_values(gs_type *type, const gs_table *table, size_t column, bool stringify,
                                    gs_error *error)
{
    const gs_type text = GS_TYPE_TEXT(GS_LAYOUT_OFFSETS_64);
    gs_stats stats = {0};
    gs_status status = gs_stats_add_column(&stats, table, column, error);
    if (table->type.children[column].holds_decimals)
        stats.facts |= GS_FACT_PAST_DOUBLE; /* They stay decimals, also where doubles would hold them. */
    if (status == GS_OK)
        status =
            gs_type_from_json_stats(type, stringify && stats.kinds & GS_HAS_CONTAINERS ? NULL : &stats, &text, error);
    gs_stats_free(&stats);
    return status;
}

/* Columns of any JSON values get the type that all of theirs fit, which takes the whole table to see. */
static gs_status choose_types(storable *s, const gs_table *table, bool stringify, gs_error *error)
{
    const gs_type text = GS_TYPE_TEXT(GS_LAYOUT_OFFSETS_64);
    size_t count = s->input.type.child_count;
    GS_TRY(gs_allocate(s->builders, count, error));
    GS_TRY(gs_type_nest(&s->type, GS_KIND_STRUCT, count, error));
    for (size_t i = 0; i < count; i++) {
        const gs_type *column = &s->input.type.children[i];
        gs_type *stored = &s->type.children[i];
        if (column->kind == GS_KIND_JSON || (s->export && column->holds_decimals)) {
            GS_TRY(choose_from_values(stored, table, i, stringify, error));
        } else if ((stringify && gs_kind_is_nested(gs_type_values(column)->kind)) ||
                   (s->export && column->kind == GS_KIND_NULL)) {
            *stored = text;
        } else {
            GS_TRY(gs_type_copy(stored, column, NULL, error));
            GS_TRY(gs_type_declare(stored, (gs_text){0}, error)); /* A later catalog may say otherwise. */
            continue;
        }
        GS_TRY(gs_string_copy(&stored->name, gs_type_name(column), error));
        GS_TRY(gs_builder_init(&s->builders[i], stored, error));
    }
    return GS_OK;
}

static gs_status prepare(storable *s, bool stringify, gs_error *error)
{
    gs_table table = {0};
    bool needs_values = gs_type_holds(&s->input.type, GS_KIND_JSON);
    for (size_t i = 0; s->export && i < s->input.type.child_count; i++)
        needs_values |= s->input.type.children[i].holds_decimals;
    gs_status status = needs_values ? gs_table_hold(&table, &s->input, error) : GS_OK;
    if (status == GS_OK)
        status = choose_types(s, &table, stringify, error);
    gs_table_free(&table);
    return status;
}

static void free_storable(void *state)
{
    storable *s = state;
    for (size_t i = 0; i < s->type.child_count; i++)
        gs_builder_free(&s->builders[i]);
    free(s->builders);
    gs_type_free(&s->type);
    gs_json_parser_free(&s->parser);
    gs_input_close(&s->input);
    free(s);
}

static gs_status open_storable(struct ArrowArrayStream *stream, gs_input *input, gs_export_rows *export, bool stringify,
                               const gs_host *host, gs_error *error)
{
    storable *s;
    GS_TRY(gs_allocate(s, 1, error));
    *s = (storable){*input, host, .next_row = export ? export->count : 0, .batch_rows = BATCH_ROWS, .export = export};
    *input = (gs_input){0};
    gs_status status = prepare(s, stringify, error);
    if (status == GS_OK && export) /* The next chunk is united with these columns. */
        status = gs_type_copy(&input->type, &s->type, NULL, error);
    if (status == GS_OK)
        return gs_stream_new(stream, &s->type, (gs_source){s, next_batch, free_storable}, error);
    free_storable(s);
    return status;
}

gs_status gs_storable_rows(struct ArrowArrayStream *rows, gs_input *input, bool stringify, const gs_host *host,
                           gs_error *error)
{
    return open_storable(rows, input, NULL, stringify, host, error);
}

gs_status gs_storable_export_rows(struct ArrowArrayStream *stream, gs_export_rows *rows, gs_error *error)
{
    return open_storable(stream, rows->input, rows, rows->options->stringify_objects, rows->options->host, error);
}
